"""A review under the timeline, on the same scale of ticks: the danger, the value, and a mark for each finding."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QWidget

from ...review import Grade, Review
from .. import theme
from ..widgets.basics import number, tooltip
from ..widgets.drawing import RIGHT, draw_text
from ..widgets.plot import peaks

_MARKS_PX, _CURVES_PX, _KEY_PX = 14, 30, 15  # from the top
_SNAP_PX = 7
_LEAST_RANGE = 10  # points, so that a search's noise does not look like drama
_SIGNS = {Grade.BLUNDER: "??", Grade.MISTAKE: "?", Grade.INACCURACY: "?!", Grade.UNLUCKY: "%", Grade.LOST: "×"}


def _paint_mark(painter: QPainter, box: QRectF, grade: Grade) -> None:
    """The signs of chess, so that no grade is told by colour alone."""
    colors = theme.current()
    color = QColor({Grade.BLUNDER: colors.danger, Grade.MISTAKE: colors.warning}.get(grade, colors.muted))
    painter.setPen(QColor(colors.card))
    painter.setBrush(color)
    painter.drawRoundedRect(box, box.height() / 4, box.height() / 4)
    painter.setFont(theme.font(round(box.height() * 0.72), bold=True, zooms=False))
    painter.setPen(theme.ink_on(color))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, _SIGNS[grade])


def mark_icon(grade: Grade) -> QIcon:
    picture = QPixmap(36, 32)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint_mark(painter, QRectF(picture.rect()), grade)
    return QIcon(picture)


class ReviewCurves(QWidget):
    """Hidden while there is no review. `x_of` and `tick_at` are the timeline's."""

    sought = Signal(int)

    def __init__(self, x_of: Callable[[float], float], tick_at: Callable[[float], int]) -> None:
        super().__init__()
        self._x_of, self._tick_at = x_of, tick_at
        self._review: Review | None = None
        self._tick = 0
        self._dangers = self._values = np.empty(0)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Review")
        self.setToolTip(
            tooltip(
                "Danger is the share of the moves that lose. Value is the score that the search expects, with 10 more "
                "for a win and 10 less for a loss. ?? is a blunder, ? a mistake, ?! an inaccuracy, % bad luck and × a "
                "loss with no way out. M goes to the next."
            )
        )
        theme.follow(self, lambda: self.setFixedHeight(theme.zoomed(_MARKS_PX + _CURVES_PX + _KEY_PX)))
        self.hide()

    def show_review(self, review: Review | None, tick: int) -> None:
        if review is not self._review:
            self._dangers, self._values = review.curves() if review else np.empty((2, 0))
            self.setVisible(review is not None)
        self._review, self._tick = review, tick
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._review is not None and event.button() == Qt.MouseButton.LeftButton:
            x = event.position().x()
            near = [(abs(self._x_of(each.tick) - x), each.tick) for each in self._review.findings]
            distance, tick = min(near, default=(np.inf, 0))
            self.sought.emit(tick if distance <= _SNAP_PX else self._tick_at(x))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.sought.emit(self._tick_at(event.position().x()))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._review is None:
            return
        colors, left = theme.current(), self._x_of(0)
        area = QRectF(left, theme.zoomed(_MARKS_PX), self.width() - 2 * left, theme.zoomed(_CURVES_PX))
        with QPainter(self) as painter:
            painter.fillRect(area, QColor(colors.field))
            if len(self._values):
                self._paint_curves(painter, area)
            painter.fillRect(QRectF(self._x_of(self._tick) - 0.5, area.top(), 1, area.height()), QColor(colors.text))
            self._paint_key(painter, QRectF(left, area.bottom(), area.width(), theme.zoomed(_KEY_PX)))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            order = list(_SIGNS)
            for finding in sorted(self._review.findings, key=lambda each: -order.index(each.grade)):
                box = QRectF(0, 0, area.top() + 2, area.top())
                box.moveLeft(min(max(self._x_of(finding.tick) - box.width() / 2, 0), self.width() - box.width()))
                _paint_mark(painter, box, finding.grade)

    def _paint_curves(self, painter: QPainter, area: QRectF) -> None:
        colors, (low, high) = theme.current(), self._value_range()
        danger = self._points(self._dangers, area)
        painter.setPen(QColor(colors.danger))
        painter.setBrush(theme.blend(colors.field, QColor(colors.danger), 0.45))
        painter.drawPolygon(
            [QPointF(danger[0].x(), area.bottom() - 1), *danger, QPointF(danger[-1].x(), area.bottom() - 1)]
        )
        shares = (self._values - low) / (high - low)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colors.good), 1))
        painter.drawPolyline(QPolygonF(self._points(shares, area.adjusted(0, 2, 0, -2))))

    def _value_range(self) -> tuple[int, int]:
        low = math.floor(self._values.min())
        return low, max(math.ceil(self._values.max()), low + _LEAST_RANGE)

    def _points(self, shares: np.ndarray, area: QRectF) -> list[QPointF]:
        ticks, shares = peaks(np.arange(len(shares), dtype=float), shares, max(1, self.width() // 2))
        start, scale = self._x_of(0), self._x_of(1) - self._x_of(0)
        xs, ys = start + scale * ticks, area.bottom() - 1 - shares * (area.height() - 1)
        return [QPointF(x, y) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]

    def _paint_key(self, painter: QPainter, box: QRectF) -> None:
        colors, font, tick = theme.current(), theme.font(10), self._tick
        danger, value = "■ danger, 0 to 100%", "— value"
        if len(self._values):
            value += ", {:,} to {:,}".format(*self._value_range())
        draw_text(painter, box, danger, colors.danger, font)
        offset = painter.fontMetrics().horizontalAdvance(danger) + 14
        draw_text(painter, box.adjusted(offset, 0, 0, 0), value, colors.good)
        if tick < len(self._values):
            here = f"here: danger {self._dangers[tick]:.0%}, value {number(self._values[tick])}"
            offset += painter.fontMetrics().horizontalAdvance(value) + 14
            draw_text(painter, box.adjusted(offset, 0, 0, 0), here, colors.muted, align=RIGHT)
