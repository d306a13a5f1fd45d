"""One line of play from tick 0, as it stood at some moment. Any thread may read it."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import Literal, NamedTuple, get_args

import numpy as np

from ..decision import Decision
from ..errors import RollscopeError
from ..game import Game
from ..state import State, Status
from .packing import unpack
from .table_log import WeightHistory
from .track import PlayerTrack, Track, before

MarkKind = Literal["score", "death", "win", "loss"]


class ControllerSpan(NamedTuple):
    """`controller` chose the moves of ticks `start` to `end - 1`."""

    start: int
    end: int
    controller: str


class Mark(NamedTuple):
    """Something that first shows in the state at `tick`."""

    tick: int
    kind: MarkKind
    change: int  # of the score, in the move that led to it


@dataclass(frozen=True, eq=False)
class Branch:
    """States are numbered 0 to `ticks`. The move of tick t is made on state t and leads to state t + 1.

    With two players its states are of the whole game, and its moves, decisions, scores and marks are those of `player`.
    """

    game: Game
    seed: int
    number: int  # its position among the recording's branches
    parent: int | None  # the branch whose first `fork_tick` moves it shares
    fork_tick: int
    ticks: int
    results: tuple[tuple[int, Status], ...]  # each player's score and status at its end
    _track: Track = field(repr=False)
    player: int = 0

    @property
    def score(self) -> int:
        return self.results[self.player][0]

    @property
    def status(self) -> Status:
        return self.results[self.player][1]

    @property
    def sides(self) -> "tuple[Branch, ...]":
        """The same branch as each player's, player 0 first."""
        return tuple(self if n == self.player else replace(self, player=n) for n in range(len(self.results)))

    @property
    def _own(self) -> PlayerTrack:
        return self._track.players[self.player]

    @property
    def name(self) -> str:
        return "Original" if self.parent is None else f"Branch {self.number}"

    @property
    def actions(self) -> np.ndarray:
        """[ticks] the code of each move."""
        return self._own.actions.first(self.ticks)

    @property
    def scores(self) -> np.ndarray:
        """[ticks + 1] the score of each state."""
        return self._own.scores.first(self.ticks + 1)

    def state_at(self, tick: int) -> State:
        """The state after `tick` moves, which is the caller's to change."""
        self.check_tick(tick)
        end = self._track.end
        return end.copy() if end.tick == tick else self._track.state_at(tick)

    def states(self, start: int, end: int) -> Iterator[State]:
        """The states of ticks `start` to `end`. They are one object, which each move changes."""
        yield (state := self.state_at(start))
        for move in self._track.moves(start, min(end, self.ticks)):
            state.step(move)
            yield state

    def seen(self, start: int, end: int) -> tuple[bytes, ...]:
        """`State.seen` after each move of ticks `start` to `end - 1`, or nothing if the game needs none."""
        return tuple(state.seen() for state in self.states(start, end))[1:] if self.game.is_external else ()

    def decision_at(self, tick: int) -> Decision | None:
        """The decision that was made on `state_at(tick)`, if there was one."""
        if not 0 <= tick < self.ticks:
            return None
        return unpack(self._own.summaries[tick], self.game.all_actions[self.actions[tick]], self.game)

    def packed_decisions(self, start: int) -> list[bytes]:
        """The decisions from tick `start` on, as they are stored."""
        return self._own.summaries[start : self.ticks]

    def controller_at(self, tick: int) -> str | None:
        """Who chose the move of this tick, if there was one."""
        if not 0 <= tick < self.ticks:
            return None
        return self._own.turns[bisect_right(self._own.turns, tick, key=itemgetter(0)) - 1][1]

    @cached_property
    def spans(self) -> tuple[ControllerSpan, ...]:
        turns = before(self._own.turns, self.ticks)
        ends = [start for start, _ in turns[1:]] + [self.ticks]
        return tuple(ControllerSpan(start, end, name) for (start, name), end in zip(turns, ends, strict=False))

    def mark_ticks(self, kind: MarkKind | None = None) -> np.ndarray:
        """The ticks of the marks of one kind, or of any, in order."""
        if kind is None:
            return np.unique(np.concatenate([self.mark_ticks(each) for each in get_args(MarkKind)]))
        if kind == "score":
            return np.flatnonzero(np.diff(self.scores)) + 1
        if kind == "death":
            return np.array([tick + 1 for tick, alive in before(self._own.lives, self.ticks) if not alive], np.int64)
        return np.array([self.ticks] if self.status == kind else [], np.int64)

    @cached_property
    def marks(self) -> tuple[Mark, ...]:
        changes = np.diff(self.scores, prepend=self.scores[0]).tolist()
        found = (Mark(t, kind, changes[t]) for kind in get_args(MarkKind) for t in self.mark_ticks(kind).tolist())
        return tuple(sorted(found, key=itemgetter(0)))

    def next_mark(self, tick: int) -> int | None:
        ticks = self.mark_ticks()
        return next(iter(ticks[ticks > tick][:1].tolist()), None)

    def previous_mark(self, tick: int) -> int | None:
        ticks = self.mark_ticks()
        return next(iter(ticks[ticks < tick][-1:].tolist()), None)

    def weight_history(self, controller: str, feature: str, until: int | None = None) -> WeightHistory:
        """One row of a controller's weights, in each of its decisions up to and including tick `until`."""
        end = self.ticks if until is None else min(until + 1, self.ticks)
        return self._own.learning.weights.history(controller, feature, end)

    def gauge_history(self, controller: str, gauge: str) -> WeightHistory:
        """One of a controller's gauges, in each of its decisions."""
        return self._own.learning.gauges.history(controller, gauge, self.ticks)

    def count_weights(self, start: int) -> int:
        """How many weights the decisions from tick `start` on hold."""
        return self._own.learning.weights.count(start, self.ticks)

    def check_tick(self, tick: int) -> None:
        if not 0 <= tick <= self.ticks:
            raise RollscopeError(f"There is no tick {tick}. This game runs from tick 0 to tick {self.ticks}.")
