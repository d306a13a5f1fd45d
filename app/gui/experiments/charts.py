"""An experiment's chart, painted in the window's colours while the run goes on."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from ...experiments.charts import ResultsChart
from ...experiments.documents import printable
from ...experiments.statistics import Interval
from .. import theme
from ..widgets.basics import number
from ..widgets.drawing import CENTRE, RIGHT, draw_text
from ..widgets.export import Rows, Tables

LINE = 20  # the height of a title, of an axis, and of a controller's row at its tightest
TALLEST_ROW = 64
NARROWEST_PANEL = 150
WIDEST_LABEL = 220
GAP = 18


class ChartView(QWidget):
    """It takes the width that it is given, and asks for the height that it then needs."""

    def __init__(self) -> None:
        super().__init__()
        self.chart: ResultsChart | None = None
        theme.changed.connect(self._repaint)

    def show_chart(self, chart: ResultsChart) -> None:
        self.chart = chart
        self.setAccessibleName(chart.caption)
        self._repaint()

    def tables(self) -> Tables:
        return {"chart": self._rows}

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._ask_for_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (chart := self.chart) is None:
            return
        left, (columns, rows), count = self._label_width(chart), self._grid(chart), len(chart.controllers)
        width, line = (self.width() - left) / columns, theme.zoomed(LINE)
        row_height = min(theme.zoomed(TALLEST_ROW), ((self.height() - line) / rows - 2 * line) / count)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_text(
                painter, QRectF(0, 0, self.width(), line), chart.caption, theme.current().muted, theme.font(11), CENTRE
            )
            for index, (game, points) in enumerate(chart.panels):
                row, column = divmod(index, columns)
                top = 3 * line + row * (count * row_height + 2 * line)
                plot = QRectF(left + column * width + GAP, top, width - 2 * GAP, count * row_height)
                if top - 2 * line <= event.rect().bottom() and plot.bottom() >= event.rect().top():
                    _draw_panel(painter, plot, game, points, chart.is_percent)
                    if column == 0:
                        _draw_labels(painter, QRectF(0, top, left, plot.height()), chart.controllers)

    def _repaint(self) -> None:
        self._ask_for_height()
        self.update()

    def _label_width(self, chart: ResultsChart) -> int:
        metrics = QFontMetrics(theme.font())
        return min(
            theme.zoomed(WIDEST_LABEL),
            6 + max(metrics.horizontalAdvance(printable(label)) for label in chart.controllers),
        )

    def _grid(self, chart: ResultsChart) -> tuple[int, int]:
        """How many panels go across and down."""
        fitting = max(1, (self.width() - self._label_width(chart)) // theme.zoomed(NARROWEST_PANEL))
        rows = math.ceil(len(chart.panels) / fitting)
        return math.ceil(len(chart.panels) / rows), rows

    def _ask_for_height(self) -> None:
        if self.chart:
            lines = 1 + self._grid(self.chart)[1] * (len(self.chart.controllers) + 2)
            self.setMinimumHeight(lines * theme.zoomed(LINE))

    def _rows(self) -> Rows:
        panels, labels = (self.chart.panels, self.chart.controllers) if self.chart else ((), ())
        rows = [(game, label, *point) for game, points in panels for label, point in zip(labels, points, strict=True)]
        return ("game", "controller", "value", "low", "high"), rows


def _draw_labels(painter: QPainter, box: QRectF, labels: Sequence[str]) -> None:
    """The end of a long one is kept, since that is where the controllers of a sweep differ."""
    height, metrics = box.height() / len(labels), QFontMetrics(theme.font())
    for row, label in enumerate(labels):
        text = metrics.elidedText(printable(label), Qt.TextElideMode.ElideLeft, int(box.width()) - 2)
        line = QRectF(box.left(), box.top() + row * height, box.width(), height)
        draw_text(painter, line, text, theme.current().text, theme.font(), RIGHT)


def _draw_panel(painter: QPainter, plot: QRectF, title: str, points: Sequence[Interval], is_percent: bool) -> None:
    """The axis is at the top, where it is in sight when a tall chart is not scrolled."""
    colors, line = theme.current(), theme.zoomed(LINE)
    ticks = (
        [0.0, 25.0, 50.0, 75.0, 100.0] if is_percent else round_ticks([value for point in points for value in point])
    )

    def across(value: float) -> float:
        return plot.left() + plot.width() * (value - ticks[0]) / (ticks[-1] - ticks[0])

    heading = QRectF(plot.left() - GAP / 2, plot.top() - 1.8 * line, plot.width() + GAP, line)
    draw_text(painter, heading, printable(title), colors.text, theme.font(12, bold=True), CENTRE)
    for tick in ticks:
        painter.setPen(QColor(colors.border))
        painter.drawLine(QPointF(across(tick), plot.top()), QPointF(across(tick), plot.bottom()))
        box = QRectF(across(tick) - 1.2 * line, plot.top() - 0.8 * line, 2.4 * line, 0.8 * line)
        draw_text(painter, box, number(tick, 4), colors.muted, theme.font(10), CENTRE)
    for row, (value, low, high) in enumerate(points):
        down, color = plot.top() + plot.height() * (row + 0.5) / len(points), theme.series_color(row)
        painter.setPen(QPen(color, 2))
        painter.setBrush(color)
        if not math.isnan(low):
            painter.drawLine(QPointF(across(low), down), QPointF(across(high), down))
        if not math.isnan(value):
            painter.drawEllipse(QPointF(across(value), down), 3, 3)


def round_ticks(values: Sequence[float]) -> list[float]:
    """Two to five evenly spaced round numbers that span the values."""
    known = [value for value in values if not math.isnan(value)] or [0.0]
    low, high = min(known), max(known)
    if low == high:
        low, high = low - 1, high + 1
    power = 10.0 ** math.floor(math.log10((high - low) / 3))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= (high - low) / 3)
    return [count * step for count in range(math.floor(low / step), math.ceil(high / step) + 1)]
