"""The storage of one branch. It is only ever appended to, so another thread may read any part that is complete."""

from __future__ import annotations

import zlib
from bisect import bisect_left
from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..capabilities import SPRITES
from ..decision import Decision
from ..state import State
from .table_log import GrowingArray, LearningLog

KEYFRAME_TICKS = 32  # so a seek replays at most 31

T = TypeVar("T", bound=tuple[Any, ...])
P = TypeVar("P")


class Choice(NamedTuple):
    """One player's part of a tick."""

    action: str
    controller: str
    summary: bytes  # the decision, packed
    decision: Decision


class PlayerTrack:
    """What one player did in each tick, and how it fared."""

    def __init__(self, score: float, alive: bool, kind: type[np.number]) -> None:
        self.actions = GrowingArray(np.empty(0, np.uint8))
        self.scores = GrowingArray(np.array([score], kind))  # one for each state
        self.summaries: list[bytes] = []  # packed decisions
        self.turns: list[tuple[int, str]] = []  # from this tick on, this controller chose
        self.lives: list[tuple[int, bool]] = []  # the move in this tick left the avatar alive, or dead
        self.learning = LearningLog()
        self._alive = alive

    def append(self, choice: Choice, code: int, score: float, alive: bool) -> None:
        tick = self.actions.length
        if not self.turns or self.turns[-1][1] != choice.controller:
            self.turns.append((tick, choice.controller))
        if alive != self._alive:
            self._alive = alive
            self.lives.append((tick, alive))
        self.learning.append(tick, choice.controller, choice.decision)
        self.summaries.append(choice.summary)
        self.scores.append(score)
        self.actions.append(code)

    def share(self, other: PlayerTrack, tick: int) -> None:
        """Take over another's first `tick` moves."""
        self.actions = GrowingArray(other.actions.first(tick))
        self.scores = GrowingArray(other.scores.first(tick + 1))
        self.summaries = other.summaries[:tick]
        self.turns = before(other.turns, tick)
        self.lives = before(other.lives, tick)
        self.learning = other.learning.fork(tick)


class Track:
    def __init__(self, start: State) -> None:
        self.game = start.game
        self.end = start
        self.keyframes = [zlib.compress(start.data, 1)]
        scores = np.float64 if self.game.is_external else np.int64
        self.players = [PlayerTrack(side.score, _is_alive(side), scores) for side in sides_of(start)]

    def append(self, choices: Sequence[Choice]) -> None:
        state = self.end.copy()
        state.step(as_move([choice.action for choice in choices]))
        state.seen()  # an environment can draw a tick only while it stands there
        if (self.players[0].actions.length + 1) % KEYFRAME_TICKS == 0:
            self.keyframes.append(zlib.compress(state.data, 1))
        for player, choice, side in zip(self.players, choices, sides_of(state), strict=True):
            player.append(choice, self.game.codes[choice.action], side.score, _is_alive(side))
        self.end = state

    def moves(self, start: int, end: int) -> list[str | tuple[str, ...]]:
        """What `State.step` was given in these ticks."""
        names = self.game.all_actions
        columns = ([names[code] for code in player.actions.first(end)[start:].tolist()] for player in self.players)
        return [as_move(actions) for actions in zip(*columns, strict=True)]

    def state_at(self, tick: int) -> State:
        keyframe = tick // KEYFRAME_TICKS
        state = self.game.restore(zlib.decompress(self.keyframes[keyframe]))
        for move in self.moves(keyframe * KEYFRAME_TICKS, tick):
            state.step(move)
        return state

    def fork(self, tick: int) -> Track:
        """A track that shares this one's first `tick` moves."""
        track = Track(self.state_at(tick))
        track.keyframes = self.keyframes[: tick // KEYFRAME_TICKS + 1]
        for player, original in zip(track.players, self.players, strict=True):
            player.share(original, tick)
        return track


def sides_of(state: State) -> list[State]:
    """The state as each player who chooses a move in it has it."""
    return [state.side(0), state.side(1)] if state.game.is_joint else [state]


def as_move(parts: Sequence[P]) -> P | tuple[P, ...]:
    """One player's part as it is, and two players' as a pair."""
    return parts[0] if len(parts) == 1 else tuple(parts)


def _is_alive(state: State) -> bool:
    """A game without sprites has no avatar that could die."""
    return SPRITES not in state.game.capabilities or state.avatar.alive


def before(entries: list[T], tick: int) -> list[T]:
    """The entries whose first field is less than `tick`."""
    return entries[: bisect_left(entries, tick, key=itemgetter(0))]
