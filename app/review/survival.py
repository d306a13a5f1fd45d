"""How each move of one position fared in the search for a way to stay alive."""

import math
from dataclasses import dataclass, field

from .exhaustive import EXHAUSTED, FOUND, GAVE_UP

STANDARD_ERRORS = 2.0  # by which one move must beat another to be clearly safer


@dataclass
class Survival:
    until: int  # the tick to be alive at
    results: dict[str, list[int]]  # for each move, how the search ended on each fork
    lines: dict[str, tuple[int, list[str]]] = field(
        default_factory=dict
    )  # for each move, a fork and a line it lives by
    chance: bool = False  # whether any search drew a random number; if none did, one fork stands for all
    ticks: int = 0  # that were simulated

    @property
    def forks(self) -> int:
        return len(next(iter(self.results.values())))

    @property
    def gave_up(self) -> bool:
        return any(GAVE_UP in results for results in self.results.values())

    def lives(self, move: str) -> int:
        """The forks in which a line that survives was found."""
        return self.results[move].count(FOUND)

    def risk(self, move: str) -> float:
        """The share of the forks in which every line loses."""
        return self.results[move].count(EXHAUSTED) / self.forks

    def safest(self, preferred: str | None = None, other_than: str | None = None) -> str:
        return max(self.results, key=lambda move: (self.lives(move), move != other_than, move == preferred))

    def is_clearly_safer(self, move: str, other: str) -> bool:
        """By McNemar's test, on the forks in which one of them lives and the other does not."""
        pairs = list(zip(self.results[move], self.results[other], strict=True))
        better, worse = pairs.count((FOUND, EXHAUSTED)), pairs.count((EXHAUSTED, FOUND))
        return better > worse and (not self.chance or better - worse >= STANDARD_ERRORS * math.sqrt(better + worse))

    def proves_fatal(self, move: str) -> bool:
        return not self.chance and self.risk(move) == 1

    def evidence(self, played: str, better: str) -> str:
        if self.proves_fatal(played):
            return (
                f"chance plays no part, every line after {played} was tried and loses, and the line after {better} "
                f"wins or is alive at tick {self.until:,}."
            )
        if not self.chance:
            return f"the line after {better} wins or is alive at tick {self.until:,}. After {played} none was found."
        return (
            f"in {self.forks} forks, a way to live until tick {self.until:,} was found in {self.lives(better)} after "
            f"{better}, and in {self.lives(played)} after {played}."
        )
