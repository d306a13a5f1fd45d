"""The list of words that fit at the cursor."""

from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QMouseEvent, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from ...editing.language import Suggestion
from .. import theme
from ..widgets.basics import Index, tooltip
from ..widgets.drawing import draw_text

_WIDTH_PX, _WORD_PX, _PICTURE_PX = 520, 150, 24
_MOST_ROWS = 10
_HELP = Qt.ItemDataRole.UserRole


class CompletionList(QListWidget):
    """It lies over its editor. As a pop-up it would grab the mouse, and swallow the click that closes it."""

    taken = Signal(str)

    def __init__(self, editor: QWidget) -> None:
        super().__init__(editor)
        self._editor = editor
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setUniformItemSizes(True)
        self.setItemDelegate(_SuggestionRow(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setProperty("role", "completion")
        self.itemClicked.connect(lambda item: self.taken.emit(item.text()))
        self.hide()

    def offer(self, suggestions: Sequence[Suggestion], stem: QRect) -> None:
        """Open under the word that is being typed, or over it if there is more room there. With none, close."""
        self.clear()
        self.setVisible(bool(suggestions))
        if not suggestions:
            return
        self.setFont(self._editor.font())
        self.setIconSize(QSize(theme.zoomed(_PICTURE_PX), theme.zoomed(_PICTURE_PX)))
        for suggestion in suggestions:
            item = QListWidgetItem(suggestion.text, self)
            item.setData(_HELP, suggestion.help)
            item.setToolTip(tooltip(suggestion.help))
            if suggestion.picture:
                item.setIcon(QIcon(str(suggestion.picture)))
        self.setCurrentRow(0)
        self._place(stem, suggestions)
        self.raise_()
        if window := self.window().windowHandle():
            window.installEventFilter(self)

    def word(self) -> str:
        return self.currentItem().text()

    def move_mark(self, rows: int) -> None:
        """One row at a time goes round the ends."""
        row = self.currentRow() + rows
        self.setCurrentRow(row % self.count() if abs(rows) == 1 else min(max(row, 0), self.count() - 1))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A press anywhere else closes the list, and goes on to what was pressed."""
        if event.type() == QEvent.Type.MouseButtonPress and watched.isWindowType():
            if not self.rect().contains(self.mapFromGlobal(cast(QMouseEvent, event).globalPosition().toPoint())):
                self.hide()
            return False
        return not watched.isWindowType() and super().eventFilter(watched, event)

    def _place(self, stem: QRect, suggestions: Sequence[Suggestion]) -> None:
        room = self._editor.rect()
        longest = self.fontMetrics().horizontalAdvance(max((each.text for each in suggestions), key=len))
        has_help = any(each.help for each in suggestions)
        width = min(room.width(), theme.zoomed(_WIDTH_PX) if has_help else longest + theme.zoomed(_PICTURE_PX + 40))
        wanted = self.sizeHintForRow(0) * min(_MOST_ROWS, self.count()) + 2 * self.frameWidth()
        below, above = room.bottom() - stem.bottom() - 2, stem.top() - 2
        is_below = below >= min(wanted, above)
        height = min(wanted, below if is_below else above)
        top = stem.bottom() + 2 if is_below else stem.top() - 2 - height
        self.setGeometry(max(0, min(stem.left(), room.width() - width)), top, width, height)


class _SuggestionRow(QStyledItemDelegate):
    """The word, and after it its help."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        word_px = max(theme.zoomed(_WORD_PX), option.fontMetrics.horizontalAdvance(index.data()) + 16)
        painter.save()
        room = option.rect.adjusted(word_px, 0, -4, 0)
        draw_text(painter, room, index.data(_HELP).replace("`", ""), theme.current().muted, theme.font(11))
        painter.restore()
