"""The rollout policy in the position that is shown, and how its learning has gone."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from ....engine import Decision
from ....engine.actions import ACTIONS
from ....engine.recording import Branch
from .. import icons, theme
from .action_order import display_order
from .basics import Label, boxed, column, timer
from .drawing import CENTRE, draw_text
from .export import Rows, Tables
from .plot import StreamPlot, with_gaps
from .search_panel import label_of

_MOST_GAUGES = 4
_CURVES_MS = 150
_STEP_SIZE = "σ"  # it changes by factors
_FITNESS, _ENDING_FITNESS = "fitness", 5e6  # a win counts 10⁷ in it, and would flatten the rest of its curve


class ProbabilityBars(QWidget):
    """An upright bar for each action."""

    def __init__(self) -> None:
        super().__init__()
        self.odds: list[tuple[str, float]] = []
        self._controller = ""
        theme.follow(self, lambda: self.setMinimumHeight(theme.zoomed(56)))
        theme.follow(self, lambda: self.setMaximumHeight(theme.zoomed(150)))

    def show_odds(self, odds: list[tuple[str, float]], controller: str) -> None:
        self.odds, self._controller = [odds[i] for i in display_order([action for action, _ in odds])], controller
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, name_px = theme.current(), theme.zoomed(18)
        fill = theme.blend(colors.field, theme.controller_color(self._controller), 0.55)
        pitch = self.width() / max(1, len(self.odds))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (action, probability) in enumerate(self.odds):
                track = QRectF(index * pitch + 2, 0, pitch - 4, self.height() - name_px)
                painter.setPen(Qt.PenStyle.NoPen)
                for brush, share in ((QColor(colors.field), 1.0), (fill, probability)):
                    painter.setBrush(brush)
                    painter.drawRoundedRect(track.adjusted(0, (1 - share) * track.height(), 0, 0), 3, 3)
                draw_text(painter, track, f"{probability:.0%}", colors.text, theme.font(13, bold=True), CENTRE)
                name = QRectF(track.left() + name_px / 2, track.bottom(), track.width() - name_px / 2, name_px)
                draw_text(painter, name, action.capitalize(), colors.muted, theme.font(11), CENTRE)
                letters_px = min(painter.fontMetrics().horizontalAdvance(action.capitalize()), name.width())
                symbol = name.center() - QPointF(letters_px / 2 + name_px * 0.45, 0)
                icons.draw_action(painter, action, symbol, theme.zoomed(5), colors.muted)


class PolicyView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars = ProbabilityBars()
        self.plots: dict[str, StreamPlot] = {}
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._no_gauges = Label(role="muted", wrap=True)
        self._no_gauges.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._source: tuple[Decision, str, int, Branch | None] | None = None
        self._timer = timer(self, _CURVES_MS, self.draw_curves)
        self._caption = Label("What a rollout would play first, here and now", "caption", wrap=True)
        self.setLayout(
            column(self._caption, (self.bars, 1), (boxed(column(self._no_gauges, self._grid)), 3), spacing=4)
        )

    def show_decision(self, decision: Decision, controller: str, tick: int, branch: Branch | None) -> None:
        self._source, odds = (decision, controller, tick, branch), []
        if (found := decision.rollout_map) is not None:
            names = branch.game.all_actions if branch else ACTIONS
            here = zip(found.actions.tolist(), found.probabilities[0].tolist(), strict=True)
            odds = [(names[code], probability) for code, probability in here]
        self.bars.show_odds(odds, controller)
        for widget in (self._caption, self.bars):
            widget.setVisible(bool(odds))
        self._no_gauges.setText(f"{label_of(controller)} has no learning to plot.")
        self._no_gauges.setHidden(bool(decision.gauges))
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def draw_curves(self) -> None:
        if self._source is None:
            return
        _, controller, tick, branch = self._source
        curves = self._curves()
        self._make_plots(list(curves)[:_MOST_GAUGES])
        for name, plot in self.plots.items():
            ticks, values = curves[name]
            is_ending = (np.abs(values) > _ENDING_FITNESS) & (name == _FITNESS)
            plot.set_marks("an ending in sight", ticks[is_ending], 5)
            plot.set_series(
                name, *with_gaps(ticks, np.where(is_ending, np.nan, values)), theme.controller_series(controller)
            )
            plot.legend.setVisible(bool(is_ending.any()))
            plot.set_cursor(tick if branch is not None and tick < branch.ticks - 1 else None)
            plot.redraw()

    def tables(self) -> Tables:
        return {"policy": lambda: (("action", "probability"), self.bars.odds), "learning": self._gauge_rows}

    def showEvent(self, event: QShowEvent) -> None:
        self.draw_curves()

    def _make_plots(self, names: list[str]) -> None:
        """One for each gauge, since their units differ."""
        if names == list(self.plots):
            return
        for plot in self.plots.values():
            plot.hide()
            plot.deleteLater()
        self.plots = {name: StreamPlot("tick", name, log_y=name == _STEP_SIZE) for name in names}
        for index, plot in enumerate(self.plots.values()):
            self._grid.addWidget(plot, *divmod(index, 2))

    def _curves(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        if self._source is None:
            return {}
        decision, controller, tick, branch = self._source
        curves = {}
        for name, value in decision.gauges.items():
            past = branch and branch.gauge_history(controller, name)
            ticks, values = (past.ticks, past.values.ravel()) if past else (np.empty(0, int), np.empty(0))
            is_next = branch is None or tick == branch.ticks
            curves[name] = (np.append(ticks, tick), np.append(values, value)) if is_next else (ticks, values)
        return curves

    def _gauge_rows(self) -> Rows:
        rows = [
            (name, tick, value)
            for name, (ticks, values) in self._curves().items()
            for tick, value in zip(ticks.tolist(), values.tolist(), strict=True)
        ]
        return ("gauge", "tick", "value"), rows
