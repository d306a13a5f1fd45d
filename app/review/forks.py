"""Playing lines on reseeded forks. Nothing in a review ever steps a state that has the real game's random numbers."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...engine import Action, State
from ...engine.recording import Branch
from ...engine.seeds import nth_seed
from .findings import BetterLine

_TICK_BITS = 24


def fork_seed(fork: int) -> int:
    """A tick's number is added to this, so that lines on one fork meet nearly the same luck."""
    return nth_seed(fork, "review") << _TICK_BITS


def own_state(branch: Branch, tick: int) -> State:
    """As the branch's player has it. On its forks, any other player moves at random."""
    return branch.state_at(tick).side(branch.player)


def has_lost(state: State) -> bool:
    return state.status == "loss" or (state.status == "running" and not state.avatar.alive)


def after(state: State, move: str, fork: int = 0) -> State:
    future = state.fork(fork_seed(fork) + state.tick)
    future.step(move)
    return future


def follow(state: State, moves: Sequence[str], fork: int = 0) -> Iterator[State]:
    """The state after each move, until the game ends."""
    for move in moves:
        if state.status != "running":
            return
        yield (state := after(state, move, fork))


def end_of(state: State, moves: Sequence[str], fork: int = 0) -> State:
    return [state, *follow(state, moves, fork)][-1]


def draws_no_random_number(state: State, moves: Sequence[str]) -> bool:
    """Whether each tick leaves the generator as it was, so that the moves play alike with every seed."""
    return all(each.data == each.fork(fork_seed(0) + each.tick - 1).data for each in follow(state, moves))


def line_of(state: State, moves: Sequence[str], fork: int = 0) -> BetterLine:
    """The moves with their path, less any waiting at the end."""
    length = max((place + 1 for place, move in enumerate(moves) if move != Action.NIL), default=1)
    states = [state, *follow(state, moves[:length], fork)]
    corners = [(each.avatar.x, each.avatar.y) for each in states]
    return BetterLine(tuple(moves[:length]), np.array(corners) + state.game.block // 2)
