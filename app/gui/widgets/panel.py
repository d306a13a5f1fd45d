"""A titled card of one or more pages, each of which can be exported and can say why it is empty."""

from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QScrollArea, QStackedLayout, QStackedWidget, QTabBar, QToolButton, QWidget

from .basics import STRETCH, Card, IconButton, Label, column, literal, row
from .export import Tables, fill_export_menu


class Page(QWidget):
    """Content, or the reason that there is none."""

    def __init__(self, content: QWidget, reason: str = "") -> None:
        super().__init__()
        self._content = content
        self._reason = Label(role="muted", wrap=True)
        self._reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._reason.setMargin(12)
        self._layers = QStackedLayout(self)
        self._layers.addWidget(content)
        self._layers.addWidget(self._reason)
        self.set_reason(reason)

    @property
    def reason(self) -> str:
        return self._reason.text()

    def set_reason(self, reason: str) -> None:
        """Say why there is nothing to show or, with "", show the content."""
        self._reason.setText(reason)
        self._layers.setCurrentIndex(1 if reason else 0)

    def tables(self) -> Tables:
        return _tables_of(self._content)


class Panel(Card):
    """A widget with a `tables()` method, which names functions that give `Rows`, gets CSV export too."""

    page_changed = Signal()

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._bar = QTabBar(expanding=False, documentMode=True)
        self._bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._title = Label(title, "title")
        self._title.setContentsMargins(2, 4, 0, 4)
        self._pages = QStackedWidget()
        self._bar.currentChanged.connect(self._pages.setCurrentIndex)
        self._pages.currentChanged.connect(self.page_changed)
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        export = IconButton("export", "Save as a picture or as data", role="flat")
        export.setMenu(self._menu)
        export.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._header = row(self._title, self._bar, STRETCH, export)
        self.setLayout(column(self._header, (self._pages, 1), margin=(9, 4, 9, 8)))
        self.add_page(title, content)

    def add_page(self, title: str, content: QWidget) -> None:
        self._pages.addWidget(content)
        self._bar.addTab(literal(title))
        self._bar.setVisible(self._bar.count() > 1)
        self._title.setVisible(self._bar.count() == 1)

    def add_control(self, control: QWidget) -> None:
        """Put a small control at the right of the title."""
        self._header.insertWidget(self._header.count() - 1, control)

    def set_title(self, title: str) -> None:
        self._title.setText(title)
        self._bar.setTabText(0, literal(title))

    def page(self) -> QWidget:
        return cast(QWidget, self._pages.currentWidget())

    def show_page(self, content: QWidget) -> None:
        self._bar.setCurrentIndex(self._pages.indexOf(content))

    def offer_page(self, content: QWidget, offered: bool) -> None:
        """Show or hide a page's tab."""
        index = self._pages.indexOf(content)
        if self._bar.isTabVisible(index) != offered:
            if not offered and self.page() is content:
                self._bar.setCurrentIndex(0)
            self._bar.setTabVisible(index, offered)
            self._bar.updateGeometry()  # Qt does not, and would scroll the tabs in their old width

    def _fill_menu(self) -> None:
        fill_export_menu(self._menu, self.page(), self._bar.tabText(self._bar.currentIndex()), _tables_of(self.page()))


def _tables_of(widget: QWidget) -> Tables:
    return getattr(widget.widget() if isinstance(widget, QScrollArea) else widget, "tables", dict)()
