"""The manual in a window of its own, which leaves the workbench usable beside it."""

import os
from pathlib import Path

from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QKeySequence, QResizeEvent, QShortcut, QTextCursor
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from ....engine import RollscopeError
from ...manual import ManualPage, manual_sections
from .. import theme
from ..placement import room_for
from ..widgets.banner import Banner
from ..widgets.basics import Card, IconButton, column, row, timer
from .typesetting import heading_of, typeset

_SIZE = QSize(1080, 820)
_SETTLE_MS = 120  # after a resize, before the pictures are fitted again
_SCROLL_BAR_PX = 14


class ManualReader(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.page: ManualPage | None = None
        self._visited: list[tuple[ManualPage, int]] = []  # each with how far down it was read
        self.contents, self.text, self.banner = QListWidget(), QTextBrowser(openLinks=False), Banner()
        self._rows: list[list[ManualPage]] = []  # what each row of the contents stands for: a section, or one page
        for aim, pages in manual_sections().items():
            QListWidgetItem(aim, self.contents).setFlags(Qt.ItemFlag.NoItemFlags)
            self.contents.addItems([f"    {page.title}" for page in pages])
            self._rows += [pages, *([page] for page in pages)]
        self.contents.setAccessibleName("Pages")
        self.contents.setSpacing(2)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.back = IconButton("back", "Back to where you were", self.go_back)
        self._side = Card(column(row(self.back, self.search), self.contents, margin=8))
        reading = column(self.banner, (Card(column(self.text, margin=4)), 1), spacing=8)
        self.setLayout(row(self._side, (reading, 1), spacing=8, margin=8))
        room = room_for(parent)
        place = QRect(room.topLeft(), _SIZE.boundedTo(room.size()))
        place.moveCenter(room.center())
        self.setGeometry(place)
        self._resized = timer(self, _SETTLE_MS, self._set_again)
        self.contents.currentRowChanged.connect(lambda index: index >= 0 and self._page_chosen(index))
        self.text.anchorClicked.connect(self.follow_link)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        QShortcut(QKeySequence.StandardKey.Back, self, self.go_back)
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)
        theme.follow(self, self._set_again)

    def open_page(self, path: Path, anchor: str = "") -> None:
        try:
            page = ManualPage.read(path)
        except RollscopeError:
            self.banner.report(f"{path.name} comes with Rollscope's source, and is not installed here.", "info")
            return
        if self.page is not None:
            self._visited.append((self.page, self.text.verticalScrollBar().value()))
        self._show(page, 0)
        if heading := heading_of(self.text.document(), anchor):
            top = self.text.document().documentLayout().blockBoundingRect(heading).top()
            self.text.verticalScrollBar().setValue(round(top))

    def follow_link(self, url: QUrl) -> None:
        if url.scheme() in ("http", "https"):
            QDesktopServices.openUrl(url)
        elif self.page is not None:
            path = Path(os.path.normpath(self.page.path.parent / url.path())) if url.path() else self.page.path
            self.open_page(path, url.fragment())

    def go_back(self) -> None:
        if self._visited:
            self._show(*self._visited.pop())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.oldSize().isValid():
            self._resized.start()

    def _show(self, page: ManualPage, scrolled_px: int) -> None:
        self.page, document = page, self.text.document()
        self.setWindowTitle(f"{page.title} – Rollscope's manual")
        typeset(document, page, self.text.width() - _SCROLL_BAR_PX, self.devicePixelRatioF())
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        document.documentLayout().blockBoundingRect(document.lastBlock())  # lays it all out, so that it can scroll
        self.text.verticalScrollBar().setValue(scrolled_px)
        self.back.setEnabled(bool(self._visited))
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(max((n for n, pages in enumerate(self._rows) if page in pages), default=-1))

    def _set_again(self) -> None:
        self._side.setFixedWidth(theme.zoomed(260))
        if self.page is not None:
            self._show(self.page, self.text.verticalScrollBar().value())

    def _page_chosen(self, index: int) -> None:
        self.open_page(self._rows[index][0].path)
        self._find_next()

    def _filter(self, words: str) -> None:
        """List only the pages that have these words, and show the first place where they stand."""
        having = [n for n, pages in enumerate(self._rows) if any(words.lower() in page.text.lower() for page in pages)]
        for index in range(len(self._rows)):
            self.contents.setRowHidden(index, index not in having)
        self.banner.dismiss() if having else self.banner.report("No page has these words.", "info")
        if having and self.contents.currentRow() not in having:
            self.contents.setCurrentRow(having[1])  # the first is its section's heading
        elif words:
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self._find_next()

    def _find_next(self) -> None:
        if (words := self.search.text()) and not self.text.find(words):
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(words)
