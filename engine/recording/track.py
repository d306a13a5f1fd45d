"""The storage of one branch. It is only ever appended to, so another thread may read any part that is complete."""

from __future__ import annotations

import zlib
from bisect import bisect_left
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from ..capabilities import SPRITES
from ..decision import Table
from ..state import State
from .packing import without_extremes

KEYFRAME_TICKS = 32  # so a seek replays at most 31
RUN_TICKS = 1024  # of weights in one array, which bounds what growing or branching copies

T = TypeVar("T", bound=tuple[Any, ...])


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
class WeightRun:
    """One controller's weights over ticks in which their rows and columns stayed the same."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    ticks: GrowingArray  # [n]
    values: GrowingArray  # [n, rows, columns]

    def before(self, tick: int) -> tuple[np.ndarray, np.ndarray]:
        ticks = self.ticks.first(self.ticks.length)
        count = int(np.searchsorted(ticks, tick))
        return ticks[:count], self.values.first(count)


class Track:
    def __init__(self, start: State) -> None:
        self.game = start.game
        self.end = start
        self.actions = GrowingArray(np.empty(0, np.uint8))
        self.scores = GrowingArray(np.array([start.score], np.int64))  # one for each state
        self.summaries: list[bytes] = []  # packed decisions
        self.keyframes = [zlib.compress(start.data, 1)]
        self.turns: list[tuple[int, str]] = []  # from this tick on, this controller chose
        self.lives: list[tuple[int, bool]] = []  # the move in this tick left the avatar alive, or dead
        self.weights: dict[str, list[WeightRun]] = {}
        self._alive = _is_alive(start)

    def append(self, action: str, controller: str, summary: bytes, weights: Table | None) -> None:
        tick = self.actions.length
        state = self.end.copy()
        state.step(action)
        if not self.turns or self.turns[-1][1] != controller:
            self.turns.append((tick, controller))
        if _is_alive(state) != self._alive:
            self._alive = not self._alive
            self.lives.append((tick, self._alive))
        if (tick + 1) % KEYFRAME_TICKS == 0:
            self.keyframes.append(zlib.compress(state.data, 1))
        if weights is not None:
            self._append_weights(tick, controller, weights)
        self.summaries.append(summary)
        self.scores.append(state.score)
        self.actions.append(self.game.codes[action])
        self.end = state

    def state_at(self, tick: int) -> State:
        keyframe = tick // KEYFRAME_TICKS
        state = self.game.restore(zlib.decompress(self.keyframes[keyframe]))
        for code in self.actions.first(tick)[keyframe * KEYFRAME_TICKS :].tolist():
            state.step(self.game.all_actions[code])
        return state

    def fork(self, tick: int) -> Track:
        """A track that shares this one's first `tick` moves."""
        track = Track(self.state_at(tick))
        track.actions = GrowingArray(self.actions.first(tick))
        track.scores = GrowingArray(self.scores.first(tick + 1))
        track.summaries = self.summaries[:tick]
        track.keyframes = self.keyframes[: tick // KEYFRAME_TICKS + 1]
        track.turns = before(self.turns, tick)
        track.lives = before(self.lives, tick)
        for controller, runs in tuple(self.weights.items()):
            parts = ((run, *run.before(tick)) for run in runs)
            track.weights[controller] = [
                WeightRun(run.rows, run.columns, GrowingArray(ticks), GrowingArray(values))
                for run, ticks, values in parts
                if len(ticks)
            ]
        return track

    def _append_weights(self, tick: int, controller: str, weights: Table) -> None:
        runs = self.weights.setdefault(controller, [])
        names = tuple(weights.rows), tuple(weights.columns)
        if not runs or (runs[-1].rows, runs[-1].columns) != names or runs[-1].ticks.length == RUN_TICKS:
            values = np.empty((0, *map(len, names)), np.float64)
            runs.append(WeightRun(*names, GrowingArray(np.empty(0, np.int64)), GrowingArray(values)))
        runs[-1].values.append(without_extremes(weights.values))
        runs[-1].ticks.append(tick)  # last, since readers count these


def _is_alive(state: State) -> bool:
    """A game without sprites has no avatar that could die."""
    return SPRITES not in state.game.capabilities or state.avatar.alive


def before(entries: list[T], tick: int) -> list[T]:
    """The entries whose first field is less than `tick`."""
    return entries[: bisect_left(entries, tick, key=itemgetter(0))]
