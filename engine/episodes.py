"""The one loop that plays a game without a window."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple, overload

from .actions import Action
from .decision import Decision
from .errors import RollscopeError
from .game import Game
from .seeds import nth_seed
from .state import State

Decide = Callable[[State], Decision]


class Move(NamedTuple):
    tick: int  # in which it was played
    decision: Decision
    elapsed_ms: float  # that the decision took, by the caller's clock


@overload
def play_episode(state: State, decide: Decide) -> Iterator[Move]: ...
@overload
def play_episode(state: State, decide: Decide, second: Decide) -> Iterator[tuple[Move, Move]]: ...
def play_episode(state: State, decide: Decide, second: Decide | None = None) -> Iterator[Move | tuple[Move, Move]]:
    """Step `state` until the game ends, yielding after each move. To stop sooner, stop iterating.

    In a two-player game `decide` plays for player 0 and `second` for player 1, and each tick yields a pair of moves.
    """
    if (second is not None) != state.game.is_joint:
        needed = "two controllers, one for each player" if second is None else "one controller, not two"
        raise RollscopeError(f"This game of {state.game.name} needs {needed}.")
    while state.status == "running":
        if second is None:
            move = _ask(decide, state)
            state.step(move.decision.action)
            yield move
        else:
            moves = _ask_if_alive(decide, state.side(0)), _ask_if_alive(second, state.side(1))
            state.step((moves[0].decision.action, moves[1].decision.action))
            yield moves


def controller_seed(game: Game, player: int, seed: int) -> int:
    """For a game of this seed. Each of two players has its own, or copies of a controller would mirror each other."""
    return nth_seed(player, "side", seed) if game.is_joint else seed


def _ask(decide: Decide, state: State) -> Move:
    tick, began = state.tick, time.perf_counter()
    decision = decide(state)
    return Move(tick, decision, (time.perf_counter() - began) * 1000)


def _ask_if_alive(decide: Decide, side: State) -> Move:
    """A dead player's action is ignored, so it spends no time on one."""
    return _ask(decide, side) if side.avatar.alive else Move(side.tick, Decision(Action.NIL), 0.0)
