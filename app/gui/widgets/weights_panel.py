"""What a controller has learned: its weights now and over the game, its knowledge base, and a network's view."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from ....engine import Decision
from ....engine.actions import ACTIONS
from ....engine.decision import Table
from ....engine.recording import Branch, WeightHistory
from .action_order import display_order, is_by_action
from .basics import ComboBox, Label, boxed, column, row, scrolling, timer
from .export import Rows, Tables
from .heat_map import HeatMap
from .panel import Page, Panel
from .picture import PictureView
from .plot import StreamPlot, with_gaps
from .policy_view import PolicyView
from .search_panel import label_of, why_missing

FAVOURITE_FEATURE = "honey"  # the paper's Figure 1
_CURVES_MS = 150
_COLORS: dict[str, int] = {action: code for code, action in enumerate(ACTIONS)}  # alike in every game
_MOST_CURVES = 10
_BELOW_MAP_PX = 168  # the curves and a note, whether or not there is one, so that columns side by side look alike
_LEAST_MAP_PX = 52
_BLANK_SHARE = 0.01  # of the largest feature's weights


def normalised(values: np.ndarray) -> np.ndarray:
    """Each row over the sum of its absolute values. A row of zeros stays zero."""
    totals = np.nansum(np.abs(values), axis=-1, keepdims=True)
    return values / np.where(totals > 0, totals, 1)


def centred(values: np.ndarray) -> np.ndarray:
    """Each row less its mean, which leaves what it prefers."""
    known = np.maximum(np.isfinite(values).sum(axis=-1, keepdims=True), 1)
    return values - np.nansum(values, axis=-1, keepdims=True) / known


SCALES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "raw": np.asarray,
    "normalised": normalised,
    "centred": centred,
}
_SCALES_HELP = (
    "Normalised divides a feature's weights by the sum of their absolute values. Centred subtracts their mean."
)


class WeightsOverTime(Protocol):
    """A `Branch`, or the thoughts of a controller that thinks along."""

    @property
    def ticks(self) -> int: ...

    def weight_history(self, controller: str, feature: str) -> WeightHistory: ...


class WeightsView(QWidget):
    """The heat map shows the decision's own weights. The curves follow one feature along a branch."""

    feature_chosen = Signal(str)

    def __init__(self, *, shows_gaps: bool = True) -> None:
        super().__init__()
        self._shows_gaps = shows_gaps
        self.note = Label(role="caption", wrap=True)
        self.note.hide()
        self.heat_map = HeatMap("feature")
        self.plot = StreamPlot("tick", "weight")
        self.features = ComboBox("Feature", 8, "The feature to plot. A click on a row chooses it too.")
        self.scale = ComboBox("Scale", 8, _SCALES_HELP)
        self.scale.addItems(list(SCALES))
        self._wanted = FAVOURITE_FEATURE
        self._table: Table | None = None
        self._source: tuple[WeightsOverTime | None, str, int] = (None, "", 0)
        self._timer = timer(self, _CURVES_MS, self.draw_curves)
        self._map_area = scrolling(self.heat_map)
        self._controls = row(self.features, self.scale)
        self._curves_half = column(self._controls, (self.plot, 1), spacing=2)
        self._halves = column((self._map_area, 1), (boxed(self._curves_half), 1), spacing=7)
        self.setLayout(column(self.note, (self._halves, 1), spacing=3))
        self.features.textActivated.connect(self.choose)
        self.heat_map.chosen.connect(self.choose)
        self.scale.currentTextChanged.connect(self._redraw)

    @property
    def feature(self) -> str:
        return self.features.currentText()

    def show_weights(self, table: Table, controller: str, tick: int, branch: WeightsOverTime | None) -> None:
        has_new_rows = self._table is None or table.rows != self._table.rows
        if has_new_rows:
            shown = self.feature
            self.features.clear()
            self.features.addItems(table.rows)
            self.features.setCurrentText(next((name for name in (self._wanted, shown) if name in table.rows), ""))
        if self._wanted not in table.rows:
            self._leave_blank_feature(table)
        self._table, self._source = table, (branch, controller, tick)
        self._draw_heat_map()
        if has_new_rows:
            self._arrange()
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def show_note(self, note: str) -> None:
        self.note.setText(note)
        self.note.setVisible(bool(note))

    def forget(self) -> None:
        self._table, self._source = None, (None, "", 0)

    def choose(self, feature: str) -> None:
        self.show_feature(feature)
        self.feature_chosen.emit(feature)

    def show_feature(self, feature: str) -> None:
        self._wanted = feature
        self.features.setCurrentText(feature)
        self._redraw()

    def tables(self) -> Tables:
        return {"weights": self.heat_map.rows, "curves": self._curve_rows} if self._table else {}

    def draw_curves(self) -> None:
        branch, _, tick = self._source
        curves = self._curves()
        self.plot.clear(keep=curves)
        for index, (name, curve) in enumerate(curves.items()):
            ticks, values = with_gaps(*curve) if self._shows_gaps else curve
            self.plot.set_series(name, ticks, values, _COLORS.get(name.upper(), index))
        self.plot.set_labels("tick", f"{self._scale()} weight".removeprefix("raw "))
        self.plot.set_cursor(tick if branch is not None and tick < branch.ticks - 1 else None)
        self.plot.redraw()

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _leave_blank_feature(self, table: Table) -> None:
        """Until the user chooses one, plot a feature that has been learned about."""
        sizes = np.nansum(np.abs(table.values), axis=1)
        if sizes[self.features.currentIndex()] < _BLANK_SHARE * sizes.max():
            self.features.setCurrentIndex(int(sizes.argmax()))

    def _arrange(self) -> None:
        """The curves want width, so the heat map goes above them unless its rows would not fit there."""
        room_px = min(int(self.height() * 0.42), self.height() - _BELOW_MAP_PX)
        beside = self.width() >= 440 and self.heat_map.height_for(17) > room_px
        self._halves.setDirection(QBoxLayout.Direction.LeftToRight if beside else QBoxLayout.Direction.TopToBottom)
        wanted_px = self.heat_map.height_for(20 if self.height() < 400 else 26)
        self._map_area.setMaximumHeight(self.maximumHeight() if beside else min(wanted_px, max(room_px, _LEAST_MAP_PX)))
        self._halves.setStretch(0, 1 if beside else 100)
        legend_fits = not beside and self.width() >= 480
        (self._controls if legend_fits else self._curves_half).addWidget(self.plot.legend, int(legend_fits))
        self.plot.legend.setContentsMargins(8 * legend_fits, 5 * legend_fits, 0, 0)

    def _redraw(self) -> None:
        self._draw_heat_map()
        self.draw_curves()

    def _scale(self) -> str:
        return self.scale.currentText() if self._table and is_by_action(self._table) else "raw"

    def _scaled(self, values: np.ndarray) -> np.ndarray:
        return SCALES[self._scale()](np.where(np.isfinite(values), values, np.nan))

    def _draw_heat_map(self) -> None:
        if table := self._table:
            self.scale.setEnabled(is_by_action(table))
            self.heat_map.show_table(Table(table.rows, table.columns, self._scaled(table.values)), self.feature)

    def _curves(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        branch, controller, tick = self._source
        if (table := self._table) is None or self.feature not in table.rows:
            return {}
        ticks, values = np.array([tick]), table.values[[table.rows.index(self.feature)]].astype(float)
        if branch is not None and (past := branch.weight_history(controller, self.feature)).columns == table.columns:
            if tick == branch.ticks:
                ticks, values = np.concatenate([past.ticks, ticks]), np.concatenate([past.values, values])
            else:
                ticks, values = past.ticks, past.values.astype(float)
        names, scaled = [name.capitalize() if name in ACTIONS else name for name in table.columns], self._scaled(values)
        return {names[index]: (ticks, scaled[:, index]) for index in display_order(table.columns)[:_MOST_CURVES]}

    def _curve_rows(self) -> Rows:
        curves = self._curves()
        ticks = next((ticks.tolist() for ticks, _ in curves.values()), [])
        columns = [values.tolist() for _, values in curves.values()]
        return ("feature", "tick", *curves), [(self.feature, *line) for line in zip(ticks, *columns, strict=True)]


class WeightsPanel(Panel):
    def __init__(self) -> None:
        self.weights, self.knowledge, self.picture = WeightsView(), HeatMap("sprite", by_column=True), PictureView()
        seen = column((self.picture, 1), Label("What the network was shown for this move.", "caption", wrap=True))
        self.weights_page, self.knowledge_page = Page(self.weights), Page(scrolling(self.knowledge))
        self.policy = PolicyView()
        self.view_page, self.policy_page = Page(boxed(seen)), Page(self.policy)
        super().__init__("Weights", self.weights_page)
        self.add_page("Policy", self.policy_page)
        self.add_page("Knowledge", self.knowledge_page)
        self.add_page("Network's view", self.view_page)
        self.spare_page: QWidget | None = None  # to turn to for a controller that fills none of these
        self._offered: tuple[bool, ...] = ()
        self._wanted = self.page()  # the last page that the user turned to
        self.page_changed.connect(self._note_page)
        self.offer_page(self.view_page, False)
        self.show_decision(None)

    def show_decision(
        self,
        decision: Decision | None,
        controller: str = "",
        tick: int = 0,
        branch: Branch | None = None,
        why_none: str = "No move yet.",
    ) -> None:
        """Show the decision that `controller` made at `tick`. The curves are its weights along `branch`."""
        pages = (self.weights_page, self.knowledge_page, self.view_page)
        if decision is None:
            self.weights.forget()
            for page in (*pages, self.policy_page):
                page.set_reason(why_none)
            return
        label = label_of(controller)
        weights, knowledge = decision.weights, decision.knowledge
        no_weights = why_missing(decision, controller, f"{label} has no weights to show. Path, ES, Q and FVI do.")
        no_knowledge = why_missing(decision, controller, f"{label} keeps no knowledge base.")
        self.weights_page.set_reason(_why_empty(weights, no_weights, label))
        self.knowledge_page.set_reason(_why_empty(knowledge, no_knowledge, label))
        self.view_page.set_reason("" if decision.view is not None else f"{label} does not look at pixels.")
        if weights is not None and weights.values.size:
            self.weights.show_weights(weights, controller, tick, branch)
            self.weights.show_note(decision.weights_note)
        else:
            self.weights.forget()
        if knowledge is not None:
            self.knowledge.show_table(knowledge)
        self.picture.show_pixels(decision.view)
        self.policy.show_decision(decision, controller, tick, branch)
        self.policy_page.set_reason(_why_no_policy(decision, controller))
        offered = (weights is not None, knowledge is not None, decision.view is not None)
        if offered != self._offered:  # another kind of controller: turn to a page that it fills
            self._offered, wanted = offered, self._wanted
            self.offer_page(self.view_page, offered[2])
            filled = [page for page, has in zip(pages, offered, strict=True) if has]
            if wanted in pages:
                self.show_page(wanted if wanted in filled else next(iter(filled), self.spare_page or wanted))
            self._wanted = wanted

    def _note_page(self) -> None:
        self._wanted = self.page()


def _why_no_policy(decision: Decision, controller: str) -> str:
    if decision.rollout_map is not None or decision.gauges:
        return ""
    return why_missing(decision, controller, f"{label_of(controller)} gave no rollout policy for this move.")


def _why_empty(table: Table | None, none: str, label: str) -> str:
    if table is None:
        return none
    return "" if table.values.size else f"{label} has not met any sprite yet."
