"""A table of numbers, each on a colour: orange for high and blue for low."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from ....engine.actions import ACTIONS
from ....engine.decision import Table
from .. import icons, theme
from .action_order import is_by_action, ordered_table
from .basics import number, tooltip
from .drawing import CENTRE, draw_text
from .export import Rows, Tables

_HEADER_PX, _LOWEST_PX, _HIGHEST_PX, _WIDEST_PX = 18, 16, 30, 130


class HeatMap(QWidget):
    """Colour compares a number with its row's mean, since that is how a weight favours an action.

    Where the columns are no actions, or with `from_zero`, it compares it with zero. So it does with `by_column`, which
    gives each column its own scale.
    """

    chosen = Signal(str)  # a row's name

    def __init__(self, row_title: str, *, by_column: bool = False, from_zero: bool = False) -> None:
        super().__init__()
        self.table = Table((), (), np.empty((0, 0)))
        self._row_title, self._by_column, self._from_zero = row_title, by_column, from_zero or by_column
        self._selected = ""
        self._name_px = 0
        theme.follow(self, self._fit)

    def show_table(self, table: Table, selected: str = "") -> None:
        before, self.table, self._selected = self.table, ordered_table(table), selected
        if (self.table.rows, self.table.columns) != (before.rows, before.columns):
            self._fit()
        self.update()

    def tables(self) -> Tables:
        return {"table": self.rows}

    def rows(self) -> Rows:
        listed = zip(self.table.rows, self.table.values.tolist(), strict=True)
        return (self._row_title, *self.table.columns), [(name, *values) for name, values in listed]

    def shades(self) -> np.ndarray:
        """Each cell's colour, from -1 to 1."""
        known = np.isfinite(self.table.values)
        values = np.where(known, self.table.values, 0.0)
        if self._compares_with_zero():
            return values / np.maximum(np.abs(values).max(axis=0 if self._by_column else None), 1e-300)
        means = values.sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=1, keepdims=True), 1)
        leads = np.where(known, values - means, 0.0)
        return leads / max(np.abs(leads).max(), 1e-6 * np.abs(values).max(), 1e-300)  # rounding is no preference

    def height_for(self, row_px: int) -> int:
        return theme.zoomed(_HEADER_PX) + theme.zoomed(row_px) * len(self.table.rows)

    def cell(self, row: int, column: int) -> QRectF:
        """Row -1 is the header, and column -1 the names."""
        count = max(1, len(self.table.columns))
        left = max(min(self._name_px, 70), min(self._name_px, self.width() - 32 * count))
        width = min(theme.zoomed(_WIDEST_PX), (self.width() - left) // count)
        height = min(
            theme.zoomed(_HIGHEST_PX), (self.height() - theme.zoomed(_HEADER_PX)) // max(1, len(self.table.rows))
        )
        x, width = (0, left) if column < 0 else (left + column * width, width)
        return (
            QRectF(x, 0, width, theme.zoomed(_HEADER_PX))
            if row < 0
            else QRectF(x, theme.zoomed(_HEADER_PX) + row * height, width, height)
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.table.values.size:
            return
        colors = theme.current()
        shades, values = self.shades().tolist(), self.table.values.tolist()
        with QPainter(self) as painter:
            self._paint_header(painter)
            for row, name in enumerate(self.table.rows):
                label, box = self.cell(row, -1), self.cell(row, 0).adjusted(0, 0, -1, -1)
                if label.bottom() < event.rect().top() or label.top() > event.rect().bottom():
                    continue
                if name == self._selected:
                    painter.fillRect(label.adjusted(0, 0, -1, -1), QColor(colors.selected))
                draw_text(painter, label.adjusted(4, 0, -3, 0), name, colors.text, self.font())
                painter.setFont(theme.font(10 if box.width() >= 38 else 9))
                for value, shade in zip(values[row], shades[row], strict=True):
                    fill = theme.blend(colors.field, colors.positive if shade > 0 else colors.negative, abs(shade))
                    painter.fillRect(box, fill)
                    draw_text(painter, box, _figure(painter, value, box.width()), theme.ink_on(fill), align=CENTRE)
                    box.translate(box.width() + 1, 0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := self._row_at(event.position().y())) is not None:
            self.chosen.emit(self.table.rows[row])

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        text = ""
        if (row := self._row_at(event.pos().y())) is not None:
            figures = zip(self.table.columns, self.table.values[row].tolist(), strict=True)
            text = "\n".join([self.table.rows[row], *(f"{name}: {value:.6g}" for name, value in figures)])
            middle = "zero" if self._compares_with_zero() else "the row's mean"
            text += f"\nOrange is above {middle}, and blue below."
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True

    def _compares_with_zero(self) -> bool:
        return self._from_zero or not is_by_action(self.table)

    def _fit(self) -> None:
        self.setFont(theme.font(11))
        widest = max(self.fontMetrics().horizontalAdvance(name) for name in (self._row_title, *self.table.rows))
        self._name_px = min(widest, theme.zoomed(150)) + 12
        self.setMinimumSize(min(self._name_px, 70) + 16 * len(self.table.columns), self.height_for(_LOWEST_PX))

    def _row_at(self, y: float) -> int | None:
        row = int((y - theme.zoomed(_HEADER_PX)) // max(1, self.cell(0, -1).height()))
        return row if 0 <= row < len(self.table.rows) else None

    def _paint_header(self, painter: QPainter) -> None:
        muted = theme.current().muted
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_text(painter, self.cell(-1, -1).adjusted(4, 0, 0, 0), self._row_title, muted, theme.font(10))
        for column, name in enumerate(self.table.columns):
            box = self.cell(-1, column)
            if name in icons.DEGREES:
                icons.draw_action(painter, name, box.center(), theme.zoomed(5), muted)
            else:
                draw_text(painter, box, name.capitalize() if name in ACTIONS else name, muted, align=CENTRE)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def _figure(painter: QPainter, value: float, width: float) -> str:
    """The most exact form that fits, down to the bare sign."""
    for digits in (4, 3, 2, 1) if width >= 64 else (3, 2, 1) if width >= 38 else (2, 1):
        text = number(value, digits)
        text = text if width >= 38 or not 0 < abs(value) < 1 else text.replace("0.", ".")
        if painter.fontMetrics().horizontalAdvance(text) <= width - 2:
            return text
    return "" if math.isnan(value) or value == 0 else "+" if value > 0 else "−"
