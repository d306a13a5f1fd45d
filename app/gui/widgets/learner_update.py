"""What a search's learner took from one iteration."""

import math

import numpy as np
from PySide6.QtWidgets import QWidget

from ....engine.decision import Table
from ....engine.iteration import Iteration
from .basics import STRETCH, Label, boxed, column, number, scrolling
from .export import Tables
from .heat_map import HeatMap

_MOST_FACTS = 4


def table_change(before: Table | None, after: Table) -> Table:
    """Each figure less what it was. One whose row is new has nothing to be compared with."""
    old = np.full(after.values.shape, np.nan)
    if before is not None and before.columns == after.columns:
        for index, name in enumerate(after.rows):
            if name in before.rows:
                old[index] = before.values[before.rows.index(name)]
    return Table(after.rows, after.columns, after.values - old)


def _changed_facts(iteration: Iteration) -> list[str]:
    """The gauges, and then whatever has changed in the knowledge base."""
    before, after = iteration.before, iteration.after
    figures = [(name, before.gauges.get(name, math.nan), value) for name, value in after.gauges.items()]
    if known := after.knowledge:
        change = np.nan_to_num(table_change(before.knowledge, known).values)
        for row, place in np.argwhere(change).tolist():
            now = known.values[row, place]
            figures.append((f"{known.rows[row]}, {known.columns[place]}", now - change[row, place], now))
    return [f"{name}: {_from_to(old, new)}" for name, old, new in figures[:_MOST_FACTS]]


def _figure(value: float) -> str:
    """A count keeps its last digit, since an iteration adds only a few."""
    if 1000 <= abs(value) < 1e7:
        return f"{value:,.0f}"
    return f"{value:.3g}" if abs(value) < 1 else number(value, 4)


def _from_to(old: float, new: float) -> str:
    was, now = _figure(old), _figure(new)
    return now if was == now or math.isnan(old) else f"{was} → {now}"


class LearnerUpdate(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.summary, self.facts = Label(role="caption", wrap=True), Label(wrap=True)
        self.heat_map = HeatMap("feature", from_zero=True)
        details = scrolling(boxed(column(self.facts, self.summary, (self.heat_map, 100), STRETCH, spacing=3)))
        self.setLayout(column(Label("The learner's update", "title"), (details, 1), spacing=2))

    def show_iteration(self, iteration: Iteration, is_done: bool) -> None:
        """The update is held back until `is_done`, so that it is seen to follow from the rollout."""
        weights = iteration.after.weights
        change = weights and table_change(iteration.before.weights, weights)
        has_changed = is_done and change is not None and bool(np.nan_to_num(change.values).any())
        facts = _changed_facts(iteration) if is_done else []
        self.setVisible(weights is not None or bool(iteration.after.gauges))
        if is_done:
            summary = "What this iteration added to each weight" if has_changed else "No weight has changed."
        else:
            summary = "It is shown with the backup."
        self.summary.setText(summary)
        self.facts.setText("\n".join(facts))
        self.facts.setVisible(bool(facts))
        self.heat_map.setVisible(has_changed)
        if change is not None:
            self.heat_map.show_table(change)

    def tables(self) -> Tables:
        return {} if self.heat_map.isHidden() else {"update": self.heat_map.rows}
