"""What the window opens on when nothing else is asked for."""

from typing import NamedTuple


class OpeningGame(NamedTuple):
    game: str
    controller: str  # it also plays any other game for which none was chosen


OPENING = OpeningGame(game="survivezombies", controller="mcts-path")
