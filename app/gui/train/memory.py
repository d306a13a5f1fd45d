"""Demonstrated play entering the replay memory, and being drawn into batches."""

import math
import time
from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ....controllers import HUMAN
from ....learners.reports import TrainingReport
from .. import theme
from ..widgets.export import Rows

_GLOW_S = 0.6
_CELLS, _CELL_ROWS = 64, 2
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class MemoryMeter(QWidget):
    """Demonstrations are in the human player's colour, and always come first, so they need no colour to be found."""

    def __init__(self) -> None:
        super().__init__()
        self.report: TrainingReport | None = None
        self._capacity = 1
        self._grew_at = -math.inf
        self.setMinimumSize(170, 148)

    def sizeHint(self) -> QSize:
        return QSize(200, 148)

    def show_report(self, report: TrainingReport | None, capacity: int) -> None:
        if report is not self.report:
            if report and self.report and report.demonstration_steps > self.report.demonstration_steps:
                self._grew_at = time.perf_counter()
            self.report, self._capacity = report, capacity
            self.update()

    def tables(self) -> dict[str, Callable[[], Rows]]:
        return {"memory": lambda: (("count", "steps"), list(self.counts().items()))}

    def counts(self) -> dict[str, int]:
        if self.report is None:
            return {}
        return {
            "Demonstrated steps": self.report.demonstration_steps,
            "Times sampled": self.report.demonstrations_sampled,
            "Agent's steps": self.report.memory_steps,
        }

    def paintEvent(self, event: QPaintEvent) -> None:
        if (report := self.report) is None:
            return
        is_growing = time.perf_counter() - self._grew_at < _GLOW_S
        with QPainter(self) as painter:
            for line, (name, count) in enumerate(self.counts().items()):
                self._line(painter, 19 * line, name, f"{count:,}", lit=line == 0 and is_growing)
            self._line(painter, 64, "Share of memory", _percent(report.sample.memory_share))
            self._memory(painter, QRectF(0, 84, self.width(), 12), report)
            self._line(painter, 104, "Share of each batch", _percent(report.sample.batch_share))
            self._batch(painter, QRectF(0, 124, self.width(), 20), report.sample.batch_share)

    def _line(self, painter: QPainter, top: int, name: str, value: str, lit: bool = False) -> None:
        colors, box = theme.current(), QRectF(0, top, self.width(), 18)
        painter.setFont(theme.font(11))
        painter.setPen(colors.text if lit else colors.muted)
        painter.drawText(box, _LEFT, name)
        painter.setFont(theme.font(12, bold=True))
        painter.setPen(theme.controller_color(HUMAN) if lit else QColor(colors.text))
        painter.drawText(box, _RIGHT, value)

    def _memory(self, painter: QPainter, box: QRectF, report: TrainingReport) -> None:
        per_step = box.width() / (max(self._capacity, report.memory_steps) + report.demonstration_steps)
        shown = max(3.0, report.demonstration_steps * per_step) if report.demonstration_steps else 0.0
        own = min(report.memory_steps * per_step, box.width() - shown)
        painter.fillRect(box, QColor(theme.current().field))
        painter.fillRect(QRectF(shown, box.top(), own, box.height()), _agents_color())
        painter.fillRect(QRectF(0, box.top(), shown, box.height()), theme.controller_color(HUMAN))

    def _batch(self, painter: QPainter, box: QRectF, share: float) -> None:
        width, height = box.width() * _CELL_ROWS / _CELLS, box.height() / _CELL_ROWS
        shown, own = theme.controller_color(HUMAN), _agents_color()
        for cell in range(_CELLS):
            across, down = divmod(cell, _CELL_ROWS)
            place = QRectF(across * width, box.top() + down * height, width - 1.5, height - 1.5)
            painter.fillRect(place, shown if cell < math.ceil(share * _CELLS) else own)


def _agents_color() -> QColor:
    return theme.blend(theme.current().field, theme.current().muted, 0.4)


def _percent(share: float) -> str:
    if 0 < share < 0.0001:
        return "<0.01%"
    return f"{share:.2%}" if 0 < share < 0.01 else f"{share:.1%}"
