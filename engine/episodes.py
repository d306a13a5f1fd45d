"""The one loop that plays a game without a window."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .decision import Decision
from .state import State


class Move(NamedTuple):
    tick: int  # in which it was played
    decision: Decision
    elapsed_ms: float  # that the decision took, by the caller's clock


def play_episode(state: State, decide: Callable[[State], Decision]) -> Iterator[Move]:
    """Step `state` until the game ends, yielding after each move. To stop sooner, stop iterating."""
    while state.status == "running":
        tick, began = state.tick, time.perf_counter()
        decision = decide(state)
        elapsed_ms = (time.perf_counter() - began) * 1000
        state.step(decision.action)
        yield Move(tick, decision, elapsed_ms)
