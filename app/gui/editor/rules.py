"""The text editor for VGDL, with highlighting and completion."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFont,
    QKeyEvent,
    QMouseEvent,
    QSyntaxHighlighter,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
)

from ....engine.vgdl.description import Description
from ....engine.vgdl.language import SECTIONS
from ...editing.language import TOP, Role, explain, section_after, suggest, tokens
from .. import theme
from .completion import CompletionList
from .text import TextEditor

Key = Qt.Key
_STATES = (TOP, *SECTIONS)  # a block's state is the index of the section that the next one is in
_INDENT = "    "
_ROWS_MOVED: dict[int, int] = {Key.Key_Up: -1, Key.Key_Down: 1, Key.Key_PageUp: -10, Key.Key_PageDown: 10}
_LONGEST_COLORED = 2000


class RulesEditor(TextEditor):
    """Suggestions appear as one types, or on Ctrl+Space. Tab takes the marked one, and Enter one that was chosen."""

    def __init__(self) -> None:
        super().__init__("The rules")
        self.description: Description | None = None
        self._highlighter = _Highlighter(self.document())
        self.pictures: Callable[[], Mapping[str, Path]] = dict  # the files that `img=` can name
        self.popup = CompletionList(self)
        self.popup.taken.connect(self._complete)
        self.verticalScrollBar().actionTriggered.connect(self.popup.hide)
        self._stem = ""
        self._is_chosen = False  # whether the user asked for the list or moved in it
        theme.changed.connect(self._highlighter.rehighlight)

    def help_at(self, cursor: QTextCursor) -> str:
        return super().help_at(cursor) or explain(*_context(cursor), self.description)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, is_open = event.key(), self.popup.isVisible()
        is_enter, has_control = key in (Key.Key_Return, Key.Key_Enter), _has_control(event)
        if is_open and (key == Key.Key_Tab or (is_enter and self._is_chosen)):
            self._complete(self.popup.word())
        elif is_open and key in _ROWS_MOVED:
            self.popup.move_mark(_ROWS_MOVED[key])
            self._is_chosen = True
        elif is_open and key == Key.Key_Escape:
            self.popup.hide()
        elif key == Key.Key_Space and has_control:
            self._offer(is_asked=True)
        elif is_enter and not has_control:
            self.popup.hide()
            self._break_line()
        elif key in (Key.Key_Tab, Key.Key_Backtab) and not has_control:
            self._indent(outwards=key == Key.Key_Backtab)
        else:
            super().keyPressEvent(event)
            if re.fullmatch(r"[\w=,/-]", event.text()) or (is_open and key == Key.Key_Backspace):
                self._offer(is_asked=False)
            elif key != Key.Key_Shift:
                self.popup.hide()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.popup.hide()
        super().focusOutEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.popup.hide()
        super().mousePressEvent(event)

    def _offer(self, is_asked: bool) -> None:
        before, after, section = _context(self.textCursor())
        self._stem, suggestions = suggest(before, after, section, self.description, self.pictures)
        if not is_asked:
            is_in_word = bool(after[:1].strip())
            is_begun = bool(self._stem) or before.endswith(("=", ","))
            starting = [found for found in suggestions if found.picture or found.starts_with(self._stem)]
            is_whole = [found.text for found in starting] == [self._stem]
            suggestions = starting if is_begun and not is_in_word and not is_whole else []
        stem_px = self.fontMetrics().horizontalAdvance(self._stem)
        self.popup.offer(suggestions, self.cursorRect().translated(self.viewport().x() - stem_px, 0))
        self._is_chosen = is_asked

    def _complete(self, word: str) -> None:
        cursor = self.textCursor()
        cursor.setPosition(cursor.position() - _units(self._stem), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(word)
        self.popup.hide()
        self.ensureCursorVisible()
        if word.endswith("="):
            self._offer(is_asked=False)

    def _break_line(self) -> None:
        """Start the new line at this one's depth, or one deeper under a header."""
        before, block = _context(self.textCursor())[0], self.textCursor().block()
        while not before and not block.text() and (block := block.previous()).isValid():
            before = block.text()
        indent = before[: len(before) - len(before.lstrip())]
        if before.split()[:1] in ([name] for name in ("BasicGame", *SECTIONS)):
            indent += self._step()
        self.textCursor().insertText("\n" + indent)
        self.ensureCursorVisible()

    def _indent(self, outwards: bool) -> None:
        cursor, step = self.textCursor(), self._step()
        if not outwards and not cursor.hasSelection():
            cursor.insertText(step)
            return
        first = self.document().findBlock(cursor.selectionStart()).blockNumber()
        last = self.document().findBlock(max(cursor.selectionStart(), cursor.selectionEnd() - 1)).blockNumber()
        cursor.beginEditBlock()
        for block in map(self.document().findBlockByNumber, range(first, last + 1)):
            edit = QTextCursor(block)
            if outwards:
                blanks = len(block.text()) - len(block.text().lstrip())
                edit.setPosition(block.position() + min(blanks, len(step)), QTextCursor.MoveMode.KeepAnchor)
            edit.insertText("" if outwards else step)
        cursor.endEditBlock()

    def _step(self) -> str:
        """One level of indentation. VGDL counts a tab as one space, so a file that uses tabs must go on doing so."""
        return "\t" if "\n\t" in self.text() else _INDENT


class _Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        section = _section_of(self.currentBlock())
        self.setCurrentBlockState(_STATES.index(section_after(text, section)))
        for start, end, role in tokens(text[:_LONGEST_COLORED], section):
            self.setFormat(_units(text[:start]), _units(text[start:end]), _look(role))


def _look(role: Role) -> QTextCharFormat:
    colors, look = theme.current(), QTextCharFormat()
    series = {Role.TYPE: 0, Role.VALUE: 2, Role.SECTION: 3, Role.KEYWORD: 6}
    plain = colors.text if role is Role.PARAMETER else colors.muted
    look.setForeground(theme.series_color(series[role]) if role in series else QColor(plain))
    look.setFontItalic(role is Role.COMMENT)
    if role is Role.SECTION:
        look.setFontWeight(QFont.Weight.Bold)
    return look


def _section_of(block: QTextBlock) -> str:
    return _STATES[max(0, block.previous().userState())]


def _context(cursor: QTextCursor) -> tuple[str, str, str]:
    """The line before the cursor and after it, and its section."""
    head = QTextCursor(cursor.block())
    head.setPosition(cursor.position(), QTextCursor.MoveMode.KeepAnchor)
    before = head.selectedText()
    return before, cursor.block().text()[len(before) :], _section_of(cursor.block())


def _units(text: str) -> int:
    """A length as Qt counts it, in which an emoji is two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _has_control(event: QKeyEvent) -> bool:
    return bool(event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier))
