"""A row of labelled figures that change many times a second."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from .. import theme
from .basics import tooltip
from .drawing import draw_text

_GAP_PX = 18


class Facts(QWidget):
    """Painted as one widget, so that a new figure never lays out the window again. Columns widen while they fit."""

    def __init__(self, value_px: int = 14, *, bold: bool = True) -> None:
        super().__init__()
        self.facts: dict[str, str] = {}
        self._widths: dict[str, int] = {}
        self._value_px, self._bold = value_px, bold
        theme.follow(self, self._fit)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_facts(self, facts: dict[str, str]) -> None:
        if facts == self.facts:
            return
        if facts.keys() != self.facts.keys() or sum(self._widths.values()) + _GAP_PX * len(facts) > self.width():
            self._widths = {}
        self.facts = facts
        self.setToolTip(tooltip("\n".join(f"{name}: {value}" for name, value in facts.items())))
        self.update()

    def _fit(self) -> None:
        self._widths = {}
        self.setFixedHeight(theme.zoomed(self._value_px + 19))

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, small, large = theme.current(), theme.font(10), theme.font(self._value_px, self._bold)
        left = self.contentsMargins().left()
        with QPainter(self) as painter:
            for name, value in self.facts.items():
                lines = ((name, small, colors.muted, 0), (value, large, colors.text, theme.zoomed(13)))
                width = max(QFontMetrics(font).horizontalAdvance(text) for text, font, _, _ in lines)
                self._widths[name] = max(width, self._widths.get(name, 0))
                for text, font, color, top in lines:
                    box = QRectF(left, top, self.width() - left, self.height())
                    draw_text(painter, box, text, color, font, Qt.TextFlag.TextSingleLine)
                left += self._widths[name] + _GAP_PX
