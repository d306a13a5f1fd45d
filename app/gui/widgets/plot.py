"""Curves that grow while they are watched."""

import html
import math
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from .. import theme
from .basics import boxed, column, timer
from .drawing import draw_text
from .export import Rows, Tables, fill_export_menu
from .flow import Flow

HISTORY_POINTS = 200_000
_REDRAW_MS = 100
_MOST_DOTS = 60


@dataclass
class _Series:
    curve: pg.PlotCurveItem
    color: int
    dashed: bool
    dots: pg.ScatterPlotItem | None  # on the points of a bold curve
    xs: array = field(default_factory=lambda: array("d"))
    ys: array = field(default_factory=lambda: array("d"))

    def pen(self) -> QPen:
        style = Qt.PenStyle.DashLine if self.dashed else Qt.PenStyle.SolidLine
        return pg.mkPen(theme.series_color(self.color), width=1 if self.dots is None else 2, style=style)


def peaks(xs: np.ndarray, ys: np.ndarray, buckets: int) -> tuple[np.ndarray, np.ndarray]:
    """The ends and each bucket's lowest and highest point, in order, so that no spike is lost. NaN is a gap."""
    if len(xs) <= 2 * buckets:
        return xs, ys
    size = -(-len(ys) // buckets)
    groups = np.pad(ys, (0, -len(ys) % size), mode="edge").reshape(-1, size)
    gaps, starts = np.isnan(groups), np.arange(len(groups)) * size
    lows = starts + np.where(gaps, np.inf, groups).argmin(axis=1)
    highs = starts + np.where(gaps, -np.inf, groups).argmax(axis=1)
    kept = np.unique(np.concatenate([[0, len(ys) - 1], lows, highs, starts + gaps.argmax(axis=1) * gaps.any(axis=1)]))
    kept = kept[kept < len(ys)]
    return xs[kept], ys[kept]


def with_gaps(ticks: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A curve that breaks off over the ticks that it lacks, as where another controller played."""
    gaps = np.flatnonzero(np.diff(ticks) > 1) + 1
    return np.insert(ticks, gaps, ticks[gaps - 1] + 1), np.insert(values, gaps, np.nan)


class _Canvas(pg.PlotWidget):
    def sizeHint(self) -> QSize:
        """Small, or it would squeeze its neighbours. It still expands."""
        return QSize(300, 110)


class StreamPlot(QWidget):
    """Named curves with a legend. Each keeps its newest `limit` points, and is redrawn at most ten times a second."""

    def __init__(self, x_label: str, y_label: str, *, limit: int = HISTORY_POINTS, log_y: bool = False) -> None:
        super().__init__()
        self._x_label, self._y_label, self._limit, self._log_y = x_label, y_label, limit, log_y
        self._series: dict[str, _Series] = {}
        self._cursor_x: float | None = None
        self._view = _Canvas(enableMenu=False)
        self._view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._view.setMinimumSize(140, 80)
        self.item: pg.PlotItem = self._view.getPlotItem()  # pyright: ignore[reportAttributeAccessIssue]
        self.item.hideButtons()
        self.item.setContentsMargins(0, 6, 6, 0)
        self._box: pg.ViewBox = self.item.getViewBox()  # pyright: ignore[reportAttributeAccessIssue]
        self._box.setMouseEnabled(False, False)
        self._box.disableAutoRange()
        self.item.getAxis("left").setLogMode(log_y)
        self._cursor = pg.InfiniteLine()
        self._cursor.hide()
        self.item.addItem(self._cursor, ignoreBounds=True)
        self._marks = pg.PlotCurveItem()
        self._marks.setZValue(-1)
        self._mark_name, self._mark_color, self.marks = "", 0, np.empty(0)
        self._box.addItem(self._marks, ignoreBounds=True)
        self._extent = np.empty(0), np.empty(0)
        self._legend = Flow(10, 0)
        self.legend = boxed(self._legend)  # which an owner may move into a layout of its own
        self.setLayout(column((self._view, 1), self.legend, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._timer = timer(self, _REDRAW_MS, self.redraw)
        self._legend_is_stale = False
        self._restyle()
        theme.changed.connect(self._restyle)

    def append(self, name: str, x: float, y: float) -> None:
        """Add a point to a curve, which is made if it is new. NaN leaves a gap."""
        series = self._series.get(name) or self._add(name, len(self._series), False)
        series.xs.append(x)
        series.ys.append(y)
        if len(series.xs) > self._limit + self._limit // 10:
            del series.xs[: -self._limit], series.ys[: -self._limit]
        self._schedule()

    def set_series(
        self,
        name: str,
        xs: Iterable[float],
        ys: Iterable[float],
        color: int | None = None,
        dashed: bool = False,
        bold: bool = False,
    ) -> None:
        """Replace a curve's points. `color` numbers the theme's series colours."""
        color = len(self._series) if color is None else color
        series = self._series.get(name) or self._add(name, color, dashed, bold)
        series.xs, series.ys = (array("d", _floats(values)[-self._limit :].tobytes()) for values in (xs, ys))
        self._schedule()

    def set_marks(self, name: str, xs: Iterable[float], color: int) -> None:
        """Upright lines behind the curves, with one entry in the legend."""
        marks = _floats(xs)
        self._legend_is_stale |= (name, bool(len(marks))) != (self._mark_name, bool(len(self.marks)))
        self._mark_name, self._mark_color, self.marks = name, color, marks
        self._schedule()

    def set_extent(self, xs: Iterable[float], ys: Iterable[float]) -> None:
        """Values that the axes reach, wherever the curves lie."""
        self._extent = _floats(xs), _floats(ys)
        self._schedule()

    def remove(self, name: str) -> None:
        if series := self._series.pop(name, None):
            self.item.removeItem(series.curve)
            if series.dots is not None:
                self.item.removeItem(series.dots)
            self._legend_is_stale = True
            self._schedule()

    def clear(self, keep: Iterable[str] = ()) -> None:
        for name in self._series.keys() - keep:
            self.remove(name)

    def names(self) -> list[str]:
        return list(self._series)

    def points(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return np.array(self._series[name].xs), np.array(self._series[name].ys)

    def set_labels(self, x_label: str, y_label: str) -> None:
        if (x_label, y_label) != (self._x_label, self._y_label):
            self._x_label, self._y_label = x_label, y_label
            self._restyle()

    def set_cursor(self, x: float | None) -> None:
        """An upright line, such as the tick that is shown."""
        if x != self._cursor_x:
            self._cursor_x = x
            self._schedule()

    def tables(self) -> Tables:
        return {"curves": self.rows}

    def rows(self) -> Rows:
        """Every point that is kept, not only those that are drawn."""
        rows = [
            (name, int(x) if x.is_integer() else x, y)
            for name, series in self._series.items()
            for x, y in zip(series.xs, series.ys, strict=True)
        ]
        rows += [(self._mark_name, x, math.nan) for x in self.marks.tolist()]
        return ("series", self._x_label, self._y_label), rows

    def redraw(self) -> None:
        self._timer.stop()
        if self._legend_is_stale:
            self._legend_is_stale = False
            keys: list[QWidget] = [_Key(name, series.pen()) for name, series in self._series.items()]
            if len(self.marks):
                keys.append(_Key(self._mark_name, pg.mkPen(theme.series_color(self._mark_color)), upright=True))
            self._legend.replace(keys)
        drawn = [np.empty((2, 0))]
        for name, series in self._series.items():
            xs, ys = peaks(*self.points(name), buckets=max(50, self._view.width() // 2))
            if self._log_y:
                ys = np.log10(np.where(ys > 0, ys, np.nan))
            series.curve.setData(xs, ys, connect="finite")
            if series.dots is not None:
                shown = len(xs) * (len(xs) <= _MOST_DOTS)
                series.dots.setData(xs[:shown], ys[:shown], pen=None, brush=theme.series_color(series.color))
            drawn.append(np.stack([xs, ys])[:, np.isfinite(ys)])
        xs, ys = np.concatenate(drawn, axis=1)
        heights = _span(np.concatenate([ys, self._extent[1]]), 0.06)
        widths = _span(np.concatenate([xs, self._extent[0]]), 0.015 if len(self._extent[0]) else 0.0)
        self._box.setRange(xRange=widths, yRange=heights, padding=0)
        self._draw_marks(heights)
        self._cursor.setVisible(self._cursor_x is not None)
        self._cursor.setValue(self._cursor_x or 0)

    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._schedule()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        fill_export_menu(menu, self, self._y_label, self.tables())
        menu.exec(event.globalPos())

    def _draw_marks(self, heights: tuple[float, float]) -> None:
        pen = pg.mkPen(theme.blend(theme.current().card, theme.series_color(self._mark_color), 0.35), width=2)
        self._marks.setData(self.marks.repeat(2), np.tile(heights, len(self.marks)), connect="pairs", pen=pen)

    def _add(self, name: str, color: int, dashed: bool, bold: bool = False) -> _Series:
        """A bold curve is not smoothed, which at its width would take twenty times as long."""
        is_first = all(series.dots is None for series in self._series.values())  # so it shows under an equal curve
        dots = pg.ScatterPlotItem(size=9 if is_first else 5) if bold else None
        series = self._series[name] = _Series(pg.PlotCurveItem(antialias=not bold), color, dashed, dots)
        if dots is not None:
            self.item.addItem(dots)
        series.curve.setPen(series.pen())
        self.item.addItem(series.curve)
        self._legend_is_stale = True
        return series

    def _schedule(self) -> None:
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def _restyle(self) -> None:
        colors = theme.current()
        self._view.setBackground(colors.card)
        self._cursor.setPen(pg.mkPen(colors.text, style=Qt.PenStyle.DotLine))
        for side, text in (("bottom", self._x_label), ("left", self._y_label)):
            axis = self.item.getAxis(side)
            axis.setPen(colors.border)
            axis.setTextPen(colors.muted)
            axis.setStyle(tickFont=theme.font(10), maxTickLevel=0, maxTextLevel=0, tickLength=3)
            # No range may get an SI prefix. With `enableAutoSIPrefix(False)` the ticks can still be scaled by 1,000.
            look = {"color": colors.muted, "font-size": f"{theme.zoomed(11)}px"}
            axis.setLabel(html.escape(text), siPrefixEnableRanges=(), **look)
        self.item.getAxis("bottom").setHeight(theme.zoomed(29))
        self.item.getAxis("left").setTickDensity(1.5)
        for series in self._series.values():
            series.curve.setPen(series.pen())
        self._legend_is_stale = True
        self._schedule()


class _Key(QWidget):
    """One entry of a legend."""

    def __init__(self, name: str, pen: QPen, upright: bool = False) -> None:
        super().__init__()
        self._name, self._pen = name[:60], pen
        height = theme.zoomed(15)
        self._line = (8, 3, 8, height - 3) if upright else (1, height // 2, 11, height // 2)
        self._pen.setWidth(3 if pen.style() == Qt.PenStyle.SolidLine else 1)
        self.setFont(theme.font(10))
        self.setFixedSize(17 + self.fontMetrics().horizontalAdvance(self._name), height)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(self._pen)
            painter.drawLine(*self._line)
            draw_text(painter, self.rect().adjusted(16, 0, 0, 0), self._name, theme.current().muted)


def _floats(values: Iterable[float]) -> np.ndarray:
    return np.asarray(values if isinstance(values, np.ndarray) else list(values), np.float64)


def _span(values: np.ndarray, margin: float) -> tuple[float, float]:
    if not len(values):
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    if low == high == 0:  # a share or a count that is still nothing should not show negative values
        return -margin, 1.0
    room = (high - low) * margin if high > low else max(abs(high) * 0.1, 0.5)
    return low - room, high + room
