"""Every controller's choice and values for the same state, side by side."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from ....engine import Game
from ...session import Opinion
from .. import icons, theme
from ..widgets.action_bars import value_rows
from ..widgets.action_order import ordered_values
from ..widgets.basics import number, tooltip
from ..widgets.drawing import draw_text
from ..widgets.export import Rows, Tables
from ..widgets.overlays import action_shares
from ..widgets.search_panel import label_of

_HEADER_PX, _ROW_PX, _NAME_PX, _CHOICE_PX = 18, 22, 82, 64


class Opinions(QWidget):
    """Values have each controller's own unit, so compare along a row. A bar shows how much an action is favoured."""

    def __init__(self) -> None:
        super().__init__()
        self.opinions: tuple[Opinion, ...] = ()
        self._actions: list[str] = []
        theme.follow(self, self._fit)

    def show_opinions(self, opinions: tuple[Opinion, ...], game: Game | None) -> None:
        if opinions is self.opinions or game is None:
            return
        valued = [each.decision.values.actions for each in opinions if each.decision and each.decision.values]
        self.opinions = opinions
        self._actions = [
            action for action in game.all_actions if any(action in each for each in (game.actions, *valued))
        ]
        self._fit()
        self.update()

    def tables(self) -> Tables:
        return {"opinions": self.rows}

    def rows(self) -> Rows:
        rows = []
        for opinion in self.opinions:
            if (decision := opinion.decision) is not None:
                name = label_of(opinion.controller)
                rows += [(name, decision.action, *cells) for cells in value_rows(decision) or [(None, None, None)]]
        return ("controller", "choice", "action", "value", "visits"), rows

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        index = int((event.pos().y() - theme.zoomed(_HEADER_PX)) // self._pitch())
        refusal = self.opinions[index].refusal if 0 <= index < len(self.opinions) else ""
        QToolTip.showText(event.globalPos(), tooltip(refusal or self.__doc__ or ""), self)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, pitch = theme.current(), self._pitch()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            header = QRectF(0, 0, self.width(), theme.zoomed(_HEADER_PX))
            draw_text(painter, header, "controller", colors.muted, theme.font(10))
            draw_text(painter, header.adjusted(theme.zoomed(_NAME_PX), 0, 0, 0), "choice", colors.muted)
            for action in self._actions:
                painter.drawText(self._cell(header, action), Qt.AlignmentFlag.AlignCenter, action.capitalize())
            for index, opinion in enumerate(self.opinions):
                self._paint_row(
                    painter, QRectF(0, theme.zoomed(_HEADER_PX) + index * pitch, self.width(), pitch), opinion
                )

    def _fit(self) -> None:
        self.setMinimumHeight(theme.zoomed(_HEADER_PX + _ROW_PX * len(self.opinions)))

    def _pitch(self) -> int:
        return min(
            theme.zoomed(36),
            max(theme.zoomed(_ROW_PX), (self.height() - theme.zoomed(_HEADER_PX)) // max(1, len(self.opinions))),
        )

    def _cell(self, line: QRectF, action: str) -> QRectF:
        width = (line.width() - theme.zoomed(_NAME_PX) - theme.zoomed(_CHOICE_PX)) / len(self._actions)
        left = theme.zoomed(_NAME_PX) + theme.zoomed(_CHOICE_PX) + self._actions.index(action) * width
        return QRectF(left, line.top(), width, line.height()).adjusted(1.5, 1.5, -1.5, -1.5)

    def _paint_row(self, painter: QPainter, line: QRectF, opinion: Opinion) -> None:
        colors, color, decision = theme.current(), theme.controller_color(opinion.controller), opinion.decision

        def write(left: float, right: float, text: str, ink: str) -> None:
            draw_text(painter, QRectF(left, line.top(), right - left, line.height()), text, ink, theme.font(11))

        painter.fillRect(QRectF(0, line.center().y() - 6, 4, 12), color)
        write(10, theme.zoomed(_NAME_PX) - 4, label_of(opinion.controller), colors.text)
        if decision is None:
            write(theme.zoomed(_NAME_PX), line.width(), opinion.refusal.partition("\n")[0] or "Thinking…", colors.muted)
            return
        icons.draw_action(
            painter, decision.action, QPointF(theme.zoomed(_NAME_PX) + 5, line.center().y()), 5, colors.text
        )
        write(
            theme.zoomed(_NAME_PX) + 15,
            theme.zoomed(_NAME_PX) + theme.zoomed(_CHOICE_PX),
            decision.action.capitalize(),
            colors.text,
        )
        if decision.values is None:
            write(
                theme.zoomed(_NAME_PX) + theme.zoomed(_CHOICE_PX) + 4, line.width(), "It gives no values.", colors.muted
            )
            return
        shares = action_shares(ordered_values(decision.values)).tolist()
        for (action, value, _), share in zip(value_rows(decision), shares, strict=True):
            cell, chosen = self._cell(line, action), action == decision.action
            painter.fillRect(cell, QColor(colors.field))
            painter.fillRect(cell.adjusted(0, 0, (share - 1) * cell.width(), 0), theme.blend(colors.field, color, 0.35))
            painter.setFont(theme.font(10, bold=chosen))
            painter.setPen(QPen(QColor(colors.text), 1.2))
            text = "unsafe" if action in decision.values.unsafe else number(value)
            painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, text)
            if chosen:
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(cell)
