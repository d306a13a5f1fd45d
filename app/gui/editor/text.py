"""A plain text editor with line numbers, in which problems are marked on their lines."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QToolTip, QWidget

from ...editing.checking import Finding
from .. import theme
from ..widgets.basics import tooltip
from ..widgets.drawing import CENTRE, RIGHT, draw_text

_MARK_PX = 16


class TextEditor(QPlainTextEdit):
    def __init__(self, name: str, font_px: int = 12) -> None:
        super().__init__()
        self.findings: Sequence[Finding] = ()
        self.fired_lines: frozenset[int] = frozenset()
        self.setAccessibleName(name)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._gutter = _Gutter(self)
        self.blockCountChanged.connect(self._fit_gutter)
        self.updateRequest.connect(lambda: self._gutter.update())
        theme.follow(self, lambda: self._restyle(font_px))

    def text(self) -> str:
        """The text as it was typed. `toPlainText` would turn a no-break space into a space."""
        return self.document().toRawText().replace("\u2029", "\n")

    def replace_text(self, text: str) -> None:
        """Change the whole text, as one step that can be undone."""
        if text != self.text():
            place, cursor = self.textCursor().position(), QTextCursor(self.document())
            cursor.beginEditBlock()
            cursor.select(QTextCursor.SelectionType.Document)
            cursor.insertText(text)
            cursor.endEditBlock()
            cursor.setPosition(min(place, cursor.position()))
            self.setTextCursor(cursor)

    def show_findings(self, findings: Sequence[Finding]) -> None:
        self.findings = findings
        self._mark()

    def show_fired(self, lines: frozenset[int]) -> None:
        if lines != self.fired_lines:
            self.fired_lines = lines
            self._mark()

    def go_to(self, line: int) -> None:
        """Put the cursor on a line, counted from 1."""
        self.setTextCursor(self._words_of(line, select=False))
        self.centerCursor()
        self.setFocus()

    def help_at(self, cursor: QTextCursor) -> str:
        """What to say when the pointer rests here."""
        return "\n".join(found.message for found in self.findings if found.line == cursor.blockNumber() + 1)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            cursor = self.cursorForPosition(self.viewport().mapFromGlobal(event.globalPos()))
            QToolTip.showText(event.globalPos(), tooltip(self.help_at(cursor)), self)
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_gutter()
        if self.hasFocus():  # the list of problems may have opened over the line that is being typed
            self.ensureCursorVisible()

    def paint_gutter(self, painter: QPainter) -> None:
        colors, height = theme.current(), self.fontMetrics().height()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        marks = self._marks()
        block = self.firstVisibleBlock()
        while block.isValid():
            top = round(self.blockBoundingGeometry(block).translated(self.contentOffset()).top())
            if top > self.height():
                break
            line = block.blockNumber() + 1
            ink = colors.text if block == self.textCursor().block() else colors.muted
            draw_text(painter, QRect(0, top, self._gutter.width() - 6, height), str(line), ink, self.font(), RIGHT)
            if line in marks:
                color, symbol = marks[line]
                place = QRectF(2, top + (height - 12) / 2, 12, 12)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(color))
                painter.drawEllipse(place)
                draw_text(
                    painter, place, symbol, theme.ink_on(QColor(color)), theme.font(10, True, zooms=False), CENTRE
                )
            block = block.next()

    def _restyle(self, font_px: int) -> None:
        self.setFont(theme.fixed_font(font_px))
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance(" "))
        self._fit_gutter()
        self._mark()

    def _marks(self) -> dict[int, tuple[str, str]]:
        """Each marked line's colour and symbol. An error outranks a warning, and that a rule that fired."""
        colors = theme.current()
        marks: dict[int, tuple[str, str]] = dict.fromkeys(self.fired_lines, (colors.accent, "›"))
        for found in sorted(self.findings, key=lambda found: found.is_error):
            marks[found.line] = (colors.danger, "×") if found.is_error else (colors.warning, "!")
        return {line: mark for line, mark in marks.items() if 1 <= line <= self.blockCount()}

    def _mark(self) -> None:
        selections = []
        lines_with_findings = {found.line for found in self.findings}
        for line, (color, _) in self._marks().items():
            tint, wave = QTextCharFormat(), QTextCharFormat()
            tint.setBackground(theme.blend(theme.current().card, color, 0.16))
            tint.setProperty(QTextFormat.Property.FullWidthSelection, True)
            selections.append(_selection(self._words_of(line, select=False), tint))
            if line in lines_with_findings:
                wave.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
                wave.setUnderlineColor(color)
                selections.append(_selection(self._words_of(line, select=True), wave))
        self.setExtraSelections(selections)
        self._gutter.update()

    def _words_of(self, line: int, select: bool) -> QTextCursor:
        block = self.document().findBlockByNumber(min(max(line, 1), self.blockCount()) - 1)
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + len(block.text()) - len(block.text().lstrip()))
        if select:
            cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _fit_gutter(self) -> None:
        width = _MARK_PX + 6 + self.fontMetrics().horizontalAdvance("9" * max(2, len(str(self.blockCount()))))
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.viewport().height())


class _Gutter(QWidget):
    def __init__(self, editor: TextEditor) -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._editor.paint_gutter(painter)


def _selection(cursor: QTextCursor, look: QTextCharFormat) -> QTextEdit.ExtraSelection:
    selection = QTextEdit.ExtraSelection()
    selection.cursor, selection.format = cursor, look
    return selection
