"""Errors, warnings and news, in a strip that never blocks the window."""

from collections.abc import Collection
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFrame, QPlainTextEdit, QSizePolicy

from ...problems import Problem
from .. import icons, theme
from .basics import Button, IconButton, Label, column, row, timer

Level = Literal["error", "warning", "info"]
_INFO_MS = 6000
_HEADLINE_LETTERS = 400
_DETAIL_LINES = 9


class Banner(QFrame):
    """Shows a message's first line, and under it the rest, such as a traceback or a list of problems."""

    def __init__(self) -> None:
        super().__init__()
        self.level: Level = "info"
        self.text = ""
        self._source: object = None
        self._set_aside: dict[object, tuple[str, Level]] = {}  # by source
        self._icon = Label()
        self._headline = Label(wrap=True)
        self._headline.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._details = QPlainTextEdit(readOnly=True)
        theme.follow(self, lambda: self._details.setFont(theme.fixed_font(11)))
        self._details.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._copy = Button("Copy", lambda: QApplication.clipboard().setText(self.text), role="small")
        self._more = Button("Details", lambda: self._details.setVisible(self._details.isHidden()), role="small")
        close = IconButton("close", "Dismiss", self.dismiss, "flat")
        top = row(self._icon, (self._headline, 1), self._more, self._copy, close)
        self.setLayout(column(top, self._details, spacing=2, margin=7))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._timer = timer(self, _INFO_MS, self.dismiss)
        theme.changed.connect(self._restyle)
        self.hide()

    def report(
        self,
        problem: BaseException | Problem | str,
        level: Level = "error",
        source: object = None,
        folded: bool = False,
    ) -> None:
        """News ("info") goes away by itself; errors and warnings stay until they are dismissed."""
        self._source = source
        self._set_aside.pop(source, None)
        if isinstance(problem, BaseException):
            problem = Problem.of(problem)
        self.level, self.text = level, str(problem)
        headline, _, details = self.text.strip().partition("\n")
        if len(headline) > _HEADLINE_LETTERS:
            headline, details = headline[:_HEADLINE_LETTERS] + "…", self.text
        self._headline.setText(headline)
        self._details.setPlainText(details.strip("\n"))
        lines = min(_DETAIL_LINES, sum(1 + len(line) // 140 for line in details.strip("\n").split("\n")))
        self._details.setFixedHeight(lines * self._details.fontMetrics().lineSpacing() + 14)
        self._details.setVisible(bool(details) and not folded)
        self._more.setVisible(bool(details))
        self._copy.setVisible(level != "info")
        self._restyle()
        self.show()
        self._timer.start() if level == "info" else self._timer.stop()

    def dismiss(self) -> None:
        self.text = ""
        self.hide()

    def dismiss_from(self, source: object) -> None:
        """Take back what `source` reported, if that is still shown."""
        self._set_aside.pop(source, None)
        if source is self._source:
            self.dismiss()

    def dismiss_error(self, source: object = None) -> None:
        """Something has just worked, so an error from `source`, or from nobody in particular, is out of date."""
        if self.level == "error" and self._source in (None, source):
            self.dismiss()

    def set_aside(self, pages: Collection[object]) -> None:
        """Another page is coming. What one of `pages` reported waits for `bring_back`; a passing problem is dropped."""
        if self.text and self._source in pages:
            self._set_aside[self._source] = self.text, self.level
            self.dismiss()
        elif self._source is None and self.level != "info":
            self.dismiss()

    def bring_back(self, page: object) -> None:
        if (message := self._set_aside.pop(page, None)) and not (self.text and self.level != "info"):
            self.report(*message, source=page, folded=True)

    def _restyle(self) -> None:
        colors = theme.current()
        color = {"error": colors.danger, "warning": colors.warning, "info": colors.accent}[self.level]
        self._icon.setPixmap(icons.icon(self.level, color).pixmap(18, 18))
        self.setProperty("role", self.level)
        self.style().polish(self)
