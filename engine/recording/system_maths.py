"""Replaying files whose games may have taken sines and cosines from the C library, as format 1's did.

Those differ from ours now and then in the last bit, which can grow into another game. A file does not say which
system wrote it, so it is replayed both ways, and keeps this system's functions only if they make a difference.

The same switch covers format 1's other difference: a StopCounter with min=True held at its limit, and not only above.
"""

from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import TypeVar

from ..errors import RollscopeError
from ..game import Game
from ..loading import load_source
from ..state import State

T = TypeVar("T")


class PlaysDifferently(RollscopeError):
    """A file's moves do not lead where it says that they did."""


def replay_either_way(game: Game, replay: Callable[[Game], T], states: Callable[[T], Iterable[State]]) -> T:
    """What `replay` makes of `game`, or of the same game with the system's functions if the file needs them.

    `replay` raises `PlaysDifferently`, and `states` gives every state of its result.
    """
    if not game.has_old_variant:
        return replay(game)
    try:
        portable = replay(game)
    except PlaysDifferently:
        portable = None
    try:
        native = replay(with_system_maths(game))
    except PlaysDifferently as error:
        if portable is not None:
            return portable
        raise PlaysDifferently(
            f"{error} Or it needs the sines and cosines of the system that it was played on, as Rollscope 0.2.0 used "
            "those: open it on that kind of system."
        ) from None
    # A file checks only scores and last frames, so both may pass. If they differ, it was played with the system's.
    return portable if portable is not None and _look_alike(states(portable), states(native)) else native


def with_system_maths(game: Game) -> Game:
    return load_source(game.source, images=game.images, system_maths=True)


def _look_alike(first: Iterable[State], second: Iterable[State]) -> bool:
    return all(a == b for a, b in zip_longest(map(_frame, first), map(_frame, second)))


def _frame(state: State) -> object:
    return state.score, state.status, state.look()[["type", "x", "y", "width", "height"]].tolist()
