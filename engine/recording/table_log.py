"""Tables over the ticks of a game, such as weights. A log is only appended to, so another thread may read it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..decision import Decision, Table
from .packing import without_extremes

RUN_TICKS = 1024  # of tables in one array, which bounds what growing copies
COPIED_TICKS = 32  # a branch shares a longer array and starts another, but copies a shorter one, so that they stay few


class WeightHistory(NamedTuple):
    ticks: np.ndarray  # [n]
    columns: tuple[str, ...]
    values: np.ndarray  # [n, columns]


class GrowingArray:
    """An array that grows at its end. It shares the items that it starts with until it first grows."""

    def __init__(self, items: np.ndarray) -> None:
        self._items = items
        self.length = len(items)

    def append(self, item: Any) -> None:
        if self.length == len(self._items):
            room = np.empty((max(self.length, 1), *self._items.shape[1:]), self._items.dtype)
            self._items = np.concatenate((self._items, room))
        self._items[self.length] = item
        self.length += 1

    def first(self, count: int) -> np.ndarray:
        items = self._items[:count]
        items.flags.writeable = False
        return items


@dataclass(frozen=True)
class _Run:
    """One controller's tables over ticks in which their rows and columns stayed the same."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    ticks: GrowingArray  # [n]
    values: GrowingArray  # [n, rows, columns]
    room: int = RUN_TICKS  # the ticks at which it is full

    def before(self, tick: int) -> tuple[np.ndarray, np.ndarray]:
        ticks = self.ticks.first(self.ticks.length)
        count = int(np.searchsorted(ticks, tick))
        return ticks[:count], self.values.first(count)


class TableLog:
    """One table for each controller and tick."""

    def __init__(self) -> None:
        self._runs: dict[str, list[_Run]] = {}

    def append(self, tick: int, controller: str, table: Table) -> None:
        runs = self._runs.setdefault(controller, [])
        names = tuple(table.rows), tuple(table.columns)
        if not runs or (runs[-1].rows, runs[-1].columns) != names or runs[-1].ticks.length == runs[-1].room:
            values = np.empty((0, *map(len, names)), np.float64)
            runs.append(_Run(*names, GrowingArray(np.empty(0, np.int64)), GrowingArray(values)))
        runs[-1].values.append(without_extremes(table.values))
        runs[-1].ticks.append(tick)  # last, since readers count these

    def fork(self, tick: int) -> TableLog:
        """A log that shares this one's tables from before `tick`."""
        log = TableLog()
        for controller, runs in tuple(self._runs.items()):
            parts = ((run, *run.before(tick)) for run in runs)
            log._runs[controller] = [
                _Run(run.rows, run.columns, GrowingArray(ticks), GrowingArray(values), max(len(ticks), COPIED_TICKS))
                for run, ticks, values in parts
                if len(ticks)
            ]
        return log

    def history(self, controller: str, row: str, end: int) -> WeightHistory:
        """One row of a controller's tables before tick `end`."""
        runs = ((run, *run.before(end)) for run in tuple(self._runs.get(controller, ())))
        parts = [(run, ticks, values) for run, ticks, values in runs if len(ticks) and row in run.rows]
        if not parts:
            return WeightHistory(np.empty(0, np.int64), (), np.empty((0, 0)))
        columns = parts[-1][0].columns
        parts = [(ticks, values[:, run.rows.index(row)]) for run, ticks, values in parts if run.columns == columns]
        ticks, values = zip(*parts, strict=True)
        return WeightHistory(np.concatenate(ticks), columns, np.concatenate(values))

    def count(self, start: int, end: int) -> int:
        """How many numbers the tables of these ticks hold."""
        runs = (run for runs in tuple(self._runs.values()) for run in tuple(runs))
        return sum(run.before(end)[1].size - run.before(start)[1].size for run in runs)


def gauge_table(gauges: Mapping[str, float]) -> Table:
    return Table(tuple(gauges), ("value",), np.array(list(gauges.values()), np.float64).reshape(-1, 1))


class LearningLog:
    """The weights and the gauges of decisions."""

    def __init__(self) -> None:
        self.weights, self.gauges = TableLog(), TableLog()

    def append(self, tick: int, controller: str, decision: Decision) -> None:
        if decision.weights is not None:
            self.weights.append(tick, controller, decision.weights)
        if decision.gauges:
            self.gauges.append(tick, controller, gauge_table(decision.gauges))

    def fork(self, tick: int) -> LearningLog:
        log = LearningLog()
        log.weights, log.gauges = self.weights.fork(tick), self.gauges.fork(tick)
        return log
