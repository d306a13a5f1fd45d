"""The main window: a header, a banner and the tabs."""

import importlib
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol, cast

from PySide6.QtCore import QByteArray, QEvent, QEventLoop, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QLayout,
    QMainWindow,
    QMenu,
    QMenuBar,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QWidget,
)

from ...engine.recording import Recording
from ..problems import Problem
from ..session import Session
from ..session.recent import Autosave, RecentGames
from . import icons, theme
from .key_layouts import key_name
from .keyboard import Keyboard
from .placement import place, room_for
from .preferences import Preferences
from .recent_files import RecentFiles
from .tab_page import TabPage
from .widgets import dialogs
from .widgets.banner import Banner, Level
from .widgets.basics import STRETCH, IconButton, Label, boxed, column, row
from .widgets.flow import shed
from .zoom import Zoom

FRAME_MS = 16
SHUT_DOWN_S = 10.0


class FileOpener(Protocol):
    def open_recording(self, recording: Recording | Path, message: str | None = None) -> None: ...

    def open_path(self, path: Path) -> None: ...

    def open_gallery(self, folder: Path | None = None, then_play: bool = False) -> None: ...


class Workbench(QMainWindow):
    """It starts with no tab, so that it can be on the screen before one is imported. `show_tab` makes them."""

    opener: FileOpener  # which the Play tab sets

    def __init__(self, tabs: Mapping[str, str]) -> None:
        super().__init__()
        self._tab_classes = tabs
        self.preferences = Preferences()
        theme.apply(theme.THEMES.get(self.preferences.get("theme", "dark"), theme.DARK))
        self.zoom = Zoom(self, self.preferences)
        dialogs.remember_folders_in(self.preferences)
        self.recent, self.recent_files = RecentGames(), RecentFiles(self.preferences)
        self.session = Session()
        self.session.observe(Autosave(self.recent))
        self.banner = Banner()
        self.keyboard = Keyboard(self, self.current_tab)
        self._tabs: dict[str, TabPage] = {}
        self._splitters: dict[str, QSplitter] = {}
        self._recent_problem: Problem | None = None
        self._closing = False
        self._asks = True
        self._pages = QStackedWidget()
        self._pages.addWidget(QWidget())
        self.tab_bar = QTabBar(expanding=False, documentMode=True)
        self._menu_bar = QMenuBar()
        self.menus: dict[str, QMenu] = {
            title: self._menu_bar.addMenu(f"&{title}") for title in ("File", "Game", "View", "Help")
        }
        body = column(self.banner, (self._pages, 1), spacing=8, margin=8)
        self.setCentralWidget(boxed(column(self._header(), body, spacing=0)))
        self._fill_menus()
        self.setWindowTitle("Rollscope")
        self.setWindowIcon(icons.icon("logo"))
        self.setAcceptDrops(True)
        cast(QLayout, self.layout()).setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        place(self, _decoded(self.preferences.get("geometry", "")))
        self._frames = QTimer(self, interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._frames.timeout.connect(self._refresh)
        self._frames.start()

    def tab(self, title: str) -> TabPage:
        """A tab by its title. It is made if it has not been shown yet."""
        if title not in self._tabs:
            module, _, name = self._tab_classes[title].partition(":")
            self._tabs[title] = getattr(importlib.import_module(f".{module}", __package__), name)(self)
            self._pages.addWidget(self._tabs[title])
        return self._tabs[title]

    def current_tab(self) -> TabPage | None:
        page = self._pages.currentWidget()
        return page if isinstance(page, TabPage) else None

    def show_tab(self, title: str) -> TabPage:
        old = self.current_tab()
        if old is not None and old is not self._tabs.get(title):
            self.banner.set_aside(list(self._tabs.values()))
        try:
            new = self.tab(title)
            if new is not old:
                if old is not None:
                    self.keyboard.release_all()
                    old.left()
                self._pages.setCurrentWidget(new)
                self.banner.bring_back(new)
                new.entered()
        finally:
            self._mark_current_tab()
        return new

    def show_waiting(self, page: QWidget) -> None:
        """Show this in place of the tabs, which cannot be reached until `show_tab` is called."""
        self._pages.setCurrentIndex(self._pages.addWidget(page))
        self._mark_current_tab()

    def open_recording(self, recording: Recording | Path, message: str | None = None) -> None:
        """Replay a recording in the Play tab, which takes it over. A file is read in the background."""
        self.show_tab("Play")
        self.opener.open_recording(recording, message)

    def open_path(self, path: Path) -> None:
        """Open whatever this is: a game, a level, a folder, a recording, an action file or an agent."""
        self.show_tab("Play")
        self.opener.open_path(path)

    def report(self, problem: BaseException | Problem | str, level: Level = "error") -> None:
        self.banner.report(problem, level)

    def splitter(self, name: str, orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
        """A splitter of (widget, share) that is remembered between runs under `name`."""
        splitter = self._splitters[name] = QSplitter(orientation)
        for index, (widget, _) in enumerate(parts):
            splitter.addWidget(widget)
            splitter.setStretchFactor(index, 1)
        splitter.setSizes([share * 1000 for _, share in parts])
        splitter.setHandleWidth(8)
        splitter.setChildrenCollapsible(False)
        splitter.setProperty("defaults", splitter.saveState())
        splitter.restoreState(_decoded(self.preferences.get(f"splitter {name}", "")))
        return splitter

    def add_action(self, menu: str, text: str, act: Callable[[], object], shortcut: str = "") -> QAction:
        """Add to a menu, or to a submenu such as "File > Export", which is made when it is first named.

        A shortcut here needs Ctrl or a function key; single keys belong in `Tab.hotkeys`.
        """
        if menu not in self.menus:
            parent, _, title = menu.rpartition(" > ")
            self.menus[menu] = self.menus[parent].addMenu(title)
        action = self.menus[menu].addAction(text)
        action.setShortcut(shortcut)
        action.triggered.connect(lambda: act())
        return action

    def add_to_header(self, widget: QWidget) -> None:
        self._header_row.insertWidget(self._header_row.indexOf(self._menu_bar), widget)

    def show_title(self) -> None:
        """Name the tab that is shown, and what it has open."""
        tab = self.current_tab()
        parts = (tab.subject(), self.tab_bar.tabText(self.tab_bar.currentIndex())) if tab else ()
        title = " – ".join(filter(None, (*parts, "Rollscope"))).replace("[*]", "[*][*]")  # Qt's mark for "modified"
        if title != self.windowTitle():
            self.setWindowTitle(title)

    def toggle_theme(self) -> None:
        theme.apply(theme.LIGHT if theme.current() is theme.DARK else theme.DARK)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            shed(self._header_row, self.width(), [self._name])
        if event.type() == QEvent.Type.LayoutRequest:  # no tab or long message may push the window off the screen
            self.setMinimumSize(self.minimumSizeHint().boundedTo(room_for(self).size()))
        elif event.type() == QEvent.Type.WindowStateChange:
            self.zoom.follow_window()
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.current_tab() is not None and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:
            event.acceptProposedAction()
            QTimer.singleShot(0, self, lambda: self.open_path(paths[0]))  # a dialog here would hold up the dragger

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closing:
            return
        if self._asks and not all(tab.may_close() for tab in list(self._tabs.values())):
            event.ignore()
            return
        self._closing = True
        self._frames.stop()
        geometry = self.saveGeometry()
        self.session.close()
        for tab in self._tabs.values():
            tab.shut_down()
        self.preferences.set("geometry", _encoded(geometry))
        self.preferences.set("theme", theme.current().name)
        for name, splitter in self._splitters.items():
            self.preferences.set(f"splitter {name}", _encoded(splitter.saveState()))
        self.preferences.save()

    def close_without_asking(self) -> None:
        """As for Ctrl-C in the terminal. Workers still save."""
        self._asks = False
        self.close()

    def has_shut_down(self) -> bool:
        have_stopped = self.session.is_closed and all(tab.has_shut_down() for tab in self._tabs.values())
        return have_stopped and not self.recent.is_saving

    def wait_for_shut_down(self) -> None:
        """Once the window has gone from the screen, give its workers time to save."""
        deadline = time.perf_counter() + SHUT_DOWN_S
        while not self.has_shut_down() and time.perf_counter() < deadline:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            time.sleep(0.01)

    def _header(self) -> QFrame:
        logo = Label()
        logo.setPixmap(icons.icon("logo").pixmap(22, 22))
        self.tab_bar.setProperty("role", "main")
        self.tab_bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title in self._tab_classes:
            self.tab_bar.addTab(title)
        self.tab_bar.currentChanged.connect(lambda index: self.show_tab(list(self._tab_classes)[index]))
        switch = IconButton("theme", f"Light or dark ({key_name('Ctrl+T')})", self.toggle_theme, "flat")
        leave = IconButton("close", f"Leave the full screen ({key_name('F11')})", self.zoom.toggle_full_screen, "flat")
        leave.hide()
        self.zoom.changed.connect(lambda: leave.setVisible(self.isFullScreen()))
        name = self._name = Label("Rollscope", "heading")
        layout = self._header_row = row(logo, name, self.tab_bar, STRETCH, self._menu_bar, switch, leave, spacing=8)
        layout.insertSpacing(2, 12)
        layout.setAlignment(self._menu_bar, Qt.AlignmentFlag.AlignVCenter)
        layout.setContentsMargins(10, 0, 10, 0)
        header = QFrame()
        header.setProperty("role", "header")
        header.setLayout(layout)
        return header

    def _fill_menus(self) -> None:
        file = self.menus["File"]
        leave = file.addAction("Quit", "Ctrl+Q", self.close)
        file.aboutToShow.connect(lambda: file.addAction(leave))  # adding it again moves it below the tabs' actions
        self.add_action("View", "Light or dark", self.toggle_theme, "Ctrl+T")
        larger = self.add_action("View", "Larger text", lambda: self.zoom.change(1))
        larger.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        self.add_action("View", "Smaller text", lambda: self.zoom.change(-1), "Ctrl+-")
        self.add_action("View", "Usual text", self.zoom.reset, "Ctrl+0")
        self.add_action("View", "Full screen", self.zoom.toggle_full_screen, "F11")
        self.add_action("View", "Reset the layout", self._reset_layout)
        self.menus["View"].addSeparator()
        for number, title in enumerate(self._tab_classes, 1):
            self.add_action("View", title, lambda title=title: self._go_to(title), f"Ctrl+{number}")

    def _go_to(self, title: str) -> None:
        if self.tab_bar.isEnabled():
            self.show_tab(title)

    def _mark_current_tab(self) -> None:
        current = self.current_tab()
        self.tab_bar.setEnabled(current is not None)
        pages = [self._tabs.get(title) for title in self._tab_classes]
        with QSignalBlocker(self.tab_bar):
            self.tab_bar.setCurrentIndex(pages.index(current) if current in pages else 0)
        self.show_title()

    def _reset_layout(self) -> None:
        for splitter in self._splitters.values():
            splitter.restoreState(splitter.property("defaults"))

    def _refresh(self) -> None:
        if (tab := self.current_tab()) is not None:
            tab.refresh()
            self.show_title()
        if (problem := self.recent.problem) is not self._recent_problem:
            self._recent_problem = problem
            if problem is None:
                self.banner.dismiss_from(self.recent)
            else:
                self.banner.report(problem, "warning", source=self.recent)


def _encoded(state: QByteArray) -> str:
    return bytes(state.toBase64().data()).decode()


def _decoded(text: str) -> QByteArray:
    return QByteArray.fromBase64(text.encode(errors="replace"))
