"""A bar for each action: its visits, or else its value."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ....engine import Decision
from .. import icons, theme
from .basics import number
from .drawing import LEFT, RIGHT, draw_text
from .export import Rows, Tables
from .overlays import action_shares

_HEADER_PX, _NAME_PX, _VALUE_PX = 16, 62, 48


def value_rows(decision: Decision) -> list[tuple[str, float, int | None]]:
    """Each action with its value and its visits."""
    if (values := decision.values) is None:
        return []
    visits = [None] * len(values.actions) if values.visits is None else values.visits.tolist()
    return list(zip(values.actions, values.values.tolist(), visits, strict=True))


class ActionBars(QWidget):
    """The chosen action is in bold. One that was ruled out is struck through, and says "unsafe"."""

    def __init__(self) -> None:
        super().__init__()
        self.decision: Decision | None = None
        self._controller = ""
        self.setMinimumSize(190, 96)

    def sizeHint(self) -> QSize:
        return QSize(220, 150)

    def show_decision(self, decision: Decision | None, controller: str = "") -> None:
        self.decision, self._controller = decision, controller
        self.update()

    def tables(self) -> Tables:
        return {"actions": self.rows}

    def rows(self) -> Rows:
        header = ("action", "visits", "value", "chosen", "unsafe")
        if (decision := self.decision) is None or decision.values is None:
            return header, []
        return header, [
            (action, visits, value, action == decision.action, action in decision.values.unsafe)
            for action, value, visits in value_rows(decision)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.decision is None or not (rows := self.rows()[1]):
            return
        colors, color = theme.current(), theme.controller_color(self._controller)
        pitch = min(46.0, (self.height() - _HEADER_PX) / len(rows))
        track_px = self.width() - _NAME_PX - _VALUE_PX
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            header = QRectF(0, 0, self.width(), _HEADER_PX)
            draw_text(painter, header, "action", colors.muted, theme.font(10))
            painter.drawText(header.adjusted(_NAME_PX, 0, 0, 0), LEFT, "" if rows[0][1] is None else "visits")
            painter.drawText(header, RIGHT, "value")
            shares = action_shares(self.decision).tolist()
            for index, (action, visits, value, chosen, unsafe) in enumerate(rows):
                line = QRectF(0, _HEADER_PX + index * pitch, self.width(), pitch)
                ink = colors.text if chosen else colors.muted
                icons.draw_action(painter, action, QPointF(6, line.center().y()), 5, ink)
                thickness = min(max(16.0, pitch / 2), pitch - 2)
                track = QRectF(_NAME_PX, line.center().y() - thickness / 2, track_px, thickness)
                fill = color if chosen else theme.blend(colors.field, color, 0.3)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colors.field))
                painter.drawRoundedRect(track, 3, 3)
                painter.setBrush(fill)
                painter.drawRoundedRect(track.adjusted(0, 0, (shares[index] - 1) * track_px, 0), 3, 3)
                font = theme.font(11, bold=chosen)
                count = "unsafe" if unsafe else "" if visits is None else f"{visits:,}"
                count_ink = theme.ink_on(fill) if chosen and shares[index] > 0.3 else colors.text
                draw_text(painter, track.adjusted(5, 0, 0, 0), count, count_ink, font)
                draw_text(painter, line, number(value, 4 if abs(value) >= 1 else 3), ink, align=RIGHT)
                font.setStrikeOut(unsafe)
                draw_text(painter, QRectF(16, line.top(), _NAME_PX - 18, pitch), action.capitalize(), ink, font)
