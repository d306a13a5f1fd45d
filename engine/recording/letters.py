"""Moves as text, with a letter for each action code. Recordings and demonstrations store them this way."""

from collections.abc import Iterable
from string import ascii_lowercase, digits
from typing import Annotated

import msgspec

from ..errors import RollscopeError
from ..game import Game

LETTERS = "UDLRS." + ascii_lowercase + digits + "ABCEFGHIJKMNOPQTVWYZ"
"""The standard actions, where S is USE, the space bar, and then room for a game's own."""

Moves = Annotated[str, msgspec.Meta(pattern=rf"\A[{LETTERS}]*\Z")]


def letters_of(codes: Iterable[int]) -> str:
    return "".join(LETTERS[code] for code in codes)


def actions_of(moves: str, game: Game) -> list[str]:
    try:
        return [game.all_actions[LETTERS.index(letter)] for letter in moves]
    except IndexError:
        raise RollscopeError(f"It has a move that is not an action of {game.name}.") from None
