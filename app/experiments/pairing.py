"""How an experiment's episodes are numbered, and who meets whom in a two-player game.

An episode is one controller's game, so a match between two is two episodes. Each controller meets every other from
both sides. One that is alone meets a copy of itself.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Fixture(NamedTuple):
    """What an episode's number stands for. Levels and controllers are positions in the experiment's lists."""

    repeat: Any
    level: Any
    controller: Any
    opponent: Any  # in a one-player game, the controller itself
    player: Any

    def from_other_side(self) -> "Fixture":
        return Fixture(self.repeat, self.level, self.opponent, self.controller, 1 - self.player)


@dataclass(frozen=True)
class Schedule:
    """The controller changes fastest, then the level, the side, the opponent and the repeat. Arrays work as numbers."""

    levels: int
    controllers: int
    players: int

    @property
    def opponents(self) -> int:
        return self.controllers - 1 if self.has_rivals else 1

    @property
    def has_rivals(self) -> bool:
        return self.players > 1 and self.controllers > 1

    def fixture(self, number: Any) -> Fixture:
        rest, controller = divmod(number, self.controllers)
        rest, level = divmod(rest, self.levels)
        rest, player = divmod(rest, self.players)
        repeat, rival = divmod(rest, self.opponents)
        opponent = rival + (rival >= controller) if self.has_rivals else controller
        return Fixture(repeat, level, controller, opponent, player)

    def number(self, fixture: Fixture) -> Any:
        repeat, level, controller, opponent, player = fixture
        rival = opponent - (opponent > controller) if self.has_rivals else 0
        row = (repeat * self.opponents + rival) * self.players + player
        return (row * self.levels + level) * self.controllers + controller

    def other_side(self, number: Any) -> Any:
        """The opponent's episode in the same match."""
        return self.number(self.fixture(number).from_other_side())

    def match(self, number: int) -> tuple[int, ...]:
        """The episodes that are played together with this one, player 0's first."""
        if self.players == 1:
            return (number,)
        other = self.other_side(number)
        return (other, number) if self.fixture(number).player else (number, other)
