"""Who moves for the other player on one side of a two-player game, in place of random play: see `Game.against`."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .actions import Action
from .state import State


class Opponent(NamedTuple):
    name: str
    choose: Callable[[State], str]  # from a state of its own side. It is asked about many games, in any order
    settings: Mapping[str, Any] | None = None  # of a built-in controller; with its name, they make it again


@dataclass(frozen=True)
class _RecordedMoves:
    actions: Sequence[str]
    first_tick: int

    def __call__(self, state: State) -> str:
        index = state.tick - self.first_tick
        return self.actions[index] if 0 <= index < len(self.actions) else Action.NIL


def recorded_opponent(actions: Sequence[str], first_tick: int = 0) -> Opponent:
    """It plays these actions, one in each tick, and otherwise NIL."""
    return Opponent("recorded moves", _RecordedMoves(tuple(actions), first_tick))


def hold_against(state: State, code: int, ticks: int, reward_limit: float = math.inf) -> float:
    """As the kernel `frames.playing.hold`, which cannot ask an opponent."""
    reward = 0.0
    for _ in range(ticks):
        if state.status == "running":
            state.step(state.game.all_actions[code])
            reward += min(max(state.reward, -reward_limit), reward_limit)
    return reward
