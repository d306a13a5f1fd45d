"""A bar for each action: its visits, or else its value. Its prior has a bar too."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ....engine import Decision
from .. import icons, theme
from .action_order import ordered_values
from .basics import number
from .drawing import LEFT, RIGHT, draw_text
from .export import Rows, Tables
from .overlays import action_shares

_HEADER_PX, _NAME_PX, _PRIOR_PX, _VALUE_PX = 16, 62, 44, 48


def value_rows(decision: Decision) -> list[tuple[str, float, int | None]]:
    """Each action with its value and its visits."""
    if decision.values is None:
        return []
    values = ordered_values(decision.values)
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
        rows = [
            (action, visits, value, action == decision.action, action in decision.values.unsafe)
            for action, value, visits in value_rows(decision)
        ]
        if (priors := ordered_values(decision.values).priors) is None:
            return header, rows
        return (*header, "prior"), [(*cells, prior) for cells, prior in zip(rows, priors.tolist(), strict=True)]

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.decision is None or self.decision.values is None or not (rows := self.rows()[1]):
            return
        colors, color = theme.current(), theme.controller_color(self._controller)
        judged = ordered_values(self.decision.values)
        header_px, name_px, value_px = map(theme.zoomed, (_HEADER_PX, _NAME_PX, _VALUE_PX))
        prior_px = (
            0 if judged.priors is None else max(theme.zoomed(_PRIOR_PX), (self.width() - name_px - value_px) // 3)
        )
        pitch = min(theme.zoomed(46), (self.height() - header_px) / len(rows))
        thickness = min(max(theme.zoomed(16), pitch / 2), pitch - 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            header = QRectF(0, 0, self.width(), header_px)
            draw_text(painter, header, "action", colors.muted, theme.font(10))
            painter.drawText(header.adjusted(name_px, 0, 0, 0), LEFT, "prior" if prior_px else "")
            painter.drawText(header.adjusted(name_px + prior_px, 0, 0, 0), LEFT, "" if rows[0][1] is None else "visits")
            painter.drawText(header, RIGHT, "value")
            shares = action_shares(judged).tolist()
            for index, (action, visits, value, chosen, unsafe, *prior) in enumerate(rows):
                line = QRectF(0, header_px + index * pitch, self.width(), pitch)
                ink, font = colors.text if chosen else colors.muted, theme.font(11, bold=chosen)
                icons.draw_action(painter, action, QPointF(theme.zoomed(6), line.center().y()), theme.zoomed(5), ink)
                track = QRectF(name_px, line.center().y() - thickness / 2, line.width() - name_px - value_px, thickness)
                painter.setFont(font)
                if prior:
                    grey = theme.blend(colors.field, colors.muted, 0.4)
                    _draw_bar(
                        painter,
                        QRectF(name_px, track.top(), prior_px - 5, thickness),
                        prior[0],
                        grey,
                        f"{prior[0]:.0%}",
                    )
                count = "unsafe" if unsafe else "" if visits is None else f"{visits:,}"
                fill = color if chosen else theme.blend(colors.field, color, 0.3)
                _draw_bar(painter, track.adjusted(prior_px, 0, 0, 0), shares[index], fill, count)
                draw_text(painter, line, number(value, 4 if abs(value) >= 1 else 3), ink, align=RIGHT)
                font.setStrikeOut(unsafe)
                name = QRectF(theme.zoomed(16), line.top(), name_px - theme.zoomed(18), pitch)
                draw_text(painter, name, action.capitalize(), ink, font)


def _draw_bar(painter: QPainter, track: QRectF, share: float, fill: QColor, text: str) -> None:
    colors = theme.current()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colors.field))
    painter.drawRoundedRect(track, 3, 3)
    painter.setBrush(fill)
    painter.drawRoundedRect(track.adjusted(0, 0, (share - 1) * track.width(), 0), 3, 3)
    draw_text(painter, track.adjusted(5, 0, 0, 0), text, theme.ink_on(fill) if share > 0.3 else colors.text)
