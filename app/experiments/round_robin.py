"""What the matches of a two-player experiment add up to: a cross table and ratings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import statistics
from .documents import TextTable
from .experiment import Experiment
from .results import WIN
from .statistics import Interval

RESULTS = ("won_alone", "lost_alone", "both_won", "both_lost")
MOST_NAMED_COLUMNS = 8  # beyond this, a cross table's columns are headed by their rows' numbers


@dataclass(frozen=True)
class CrossTable:
    controllers: Sequence[str]
    counts: np.ndarray  # [controller, opponent, RESULTS]

    @classmethod
    def of(cls, experiment: Experiment, cube: np.ndarray) -> "CrossTable":
        status, size = cube["status"].ravel(), len(experiment.entrants)
        numbers = np.flatnonzero(status)
        if size == 1:  # both episodes of a match are its own
            numbers = numbers[experiment.schedule.fixture(numbers).player == 0]
        others = experiment.schedule.other_side(numbers)
        numbers, others = numbers[status[others] > 0], others[status[others] > 0]  # a run may be storing a match
        fixtures, won, other_won = experiment.schedule.fixture(numbers), status[numbers] == WIN, status[others] == WIN
        counts = np.zeros((size, size, len(RESULTS)), int)
        np.add.at(counts, (fixtures.controller, fixtures.opponent, 2 * (won == other_won) + ~won), 1)
        return cls([entrant.label for entrant in experiment.entrants], counts)

    def ratings(self) -> list[Interval]:
        """A match that both win, or both lose, is a draw, and counts as half a win for each."""
        return statistics.bradley_terry(self.counts @ np.array([1, 0, 0.5, 0.5]))

    def as_text(self, order: Sequence[str]) -> TextTable:
        places = [self.controllers.index(label) for label in order]
        is_numbered = len(order) > MOST_NAMED_COLUMNS
        numbers = [str(number) for number in range(1, len(order) + 1)]
        rows = [
            (number, label, *("–".join(map(str, cell)) if any(cell) else "" for cell in cells))
            for number, label, cells in zip(numbers, order, self.counts[np.ix_(places, places)].tolist(), strict=True)
        ]
        note = (
            "From both sides together: the matches that the row alone won, that the column alone won, that both won, "
            "and that both lost."
        )
        return TextTable("Cross table", ("No.", "Controller", *(numbers if is_numbered else order)), rows, 2, note)
