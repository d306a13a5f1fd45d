"""The storage of one branch. It is only ever appended to, so another thread may read any part that is complete."""

from __future__ import annotations

import zlib
from bisect import bisect_left
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from ..capabilities import SPRITES
from ..decision import Decision
from ..state import State
from .table_log import GrowingArray, LearningLog

KEYFRAME_TICKS = 32  # so a seek replays at most 31

T = TypeVar("T", bound=tuple[Any, ...])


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
        self.learning = LearningLog()
        self._alive = _is_alive(start)

    def append(self, action: str, controller: str, summary: bytes, decision: Decision) -> None:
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
        self.learning.append(tick, controller, decision)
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
        track.learning = self.learning.fork(tick)
        return track


def _is_alive(state: State) -> bool:
    """A game without sprites has no avatar that could die."""
    return SPRITES not in state.game.capabilities or state.avatar.alive


def before(entries: list[T], tick: int) -> list[T]:
    """The entries whose first field is less than `tick`."""
    return entries[: bisect_left(entries, tick, key=itemgetter(0))]
