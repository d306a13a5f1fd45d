"""What the episodes add up to: cells, a ranking and paired comparisons."""

import dataclasses
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import statistics
from .entrants import Entrant
from .experiment import Experiment
from .results import CRASH, LOSS, OVERRUN, WIN
from .statistics import Interval


@dataclass(frozen=True)
class Cell:
    """One controller on one game, or on all of them. A crash is not a win, and is left out of the score."""

    episodes: int
    wins: int
    win_rate: Interval
    score: float
    score_error: float
    ticks: float
    iterations: float  # a move; NaN if unknown
    crashes: int
    overruns: int  # moves
    disqualified: int  # episodes that an overrun ended
    simulated_ticks: float  # a move; NaN if unknown

    @classmethod
    def of(cls, figures: np.ndarray, entrant: Entrant) -> "Cell":
        played = figures[figures["status"] > 0]
        counts = np.bincount(played["status"], minlength=OVERRUN + 1).tolist()
        finished = played[~np.isnan(played["score"])]

        def for_a_move(name: str) -> float:
            moves, count = int(played["ticks"].sum()), float(played[name].sum(dtype=float))
            return count / moves if moves and entrant.known(count) else math.nan

        return cls(
            len(played),
            counts[WIN],
            statistics.wilson(counts[WIN], len(played)),
            *statistics.mean_and_error(finished["score"]),
            statistics.mean_and_error(finished["ticks"])[0],
            for_a_move("iterations"),
            counts[CRASH],
            int(played["overruns"].sum()),
            counts[OVERRUN],
            for_a_move("simulated_ticks"),
        )

    @property
    def merit(self) -> tuple[float, float, float]:
        """GVGAI's order: more wins, then a higher score, then less time."""
        rate, score, ticks = (-math.inf if math.isnan(v) else v for v in (self.win_rate.value, self.score, -self.ticks))
        return rate, score, ticks


@dataclass(frozen=True)
class Summary:
    controllers: tuple[str, ...]
    cells: dict[str, list[Cell]]  # by game, in the order of the controllers
    totals: list[Cell]
    points: dict[str, list[int]]  # Formula 1, by game

    @property
    def with_totals(self) -> dict[str | None, list[Cell]]:
        """`cells`, and if there are several games, `totals` under None."""
        return {**self.cells, None: self.totals} if len(self.cells) > 1 else {**self.cells}

    @property
    def total_points(self) -> list[int]:
        return [sum(column) for column in zip(*self.points.values(), strict=True)]


@dataclass(frozen=True)
class Comparison:
    """Two controllers on the seeds that both have played."""

    game: str | None  # None for all the games together
    first: str
    second: str
    measure: str  # "wins" or "score"
    pairs: int
    difference: Interval  # first less second; not corrected
    p: float
    corrected_p: float = math.nan

    @property
    def is_clear(self) -> bool:
        return self.corrected_p < statistics.LEVEL


def summarise(experiment: Experiment, cube: np.ndarray) -> Summary:
    columns = list(enumerate(experiment.entrants))
    cells = {game: [Cell.of(cube[:, levels, c], e) for c, e in columns] for game, levels in experiment.games.items()}
    points = {}
    for game, row in cells.items():
        earned = statistics.formula_1_points([cell.merit for cell in row])
        points[game] = [0 if math.isnan(cell.score) else n for cell, n in zip(row, earned, strict=True)]
    labels = tuple(entrant.label for entrant in experiment.entrants)
    return Summary(labels, cells, [Cell.of(cube[:, :, c], e) for c, e in columns], points)


def cells_by_level(experiment: Experiment, cube: np.ndarray) -> dict[tuple[str, str], list[Cell]]:
    """By game and level, with each game's levels together."""
    columns = list(enumerate(experiment.entrants))
    positions = itertools.chain.from_iterable(experiment.games.values())
    return {experiment.levels[p].key: [Cell.of(cube[:, p, c], e) for c, e in columns] for p in positions}


def compare(experiment: Experiment, cube: np.ndarray, only: Sequence[tuple[str, str]] = ()) -> list[Comparison]:
    """Every pair of controllers, or only these.

    The tests over all games are one family for Holm's correction, and those within games another. Scores are compared
    only within a game, since their units differ.
    """
    labels = [entrant.label for entrant in experiment.entrants]
    pairs = [[(labels.index(label), label) for label in pair] for pair in only or itertools.combinations(labels, 2)]
    overall, by_game = [], []
    if len(experiment.games) > 1:
        overall = [_wins(None, first, second, cube[:, :, a], cube[:, :, b]) for (a, first), (b, second) in pairs]
    for game, levels in experiment.games.items():
        part = cube[:, levels]
        for ((a, first), (b, second)), test in itertools.product(pairs, (_wins, _scores)):
            by_game.append(test(game, first, second, part[:, :, a], part[:, :, b]))
    return _corrected(overall) + _corrected(by_game)


def _wins(game: str | None, first: str, second: str, a: np.ndarray, b: np.ndarray) -> Comparison:
    both = (a["status"] > 0) & (b["status"] > 0)
    a_won, b_won = a["status"][both] == WIN, b["status"][both] == WIN
    only = int((a_won & ~b_won).sum()), int((b_won & ~a_won).sum())
    difference = statistics.paired_rate_difference(*only, len(a_won))
    return Comparison(game, first, second, "wins", len(a_won), difference, statistics.mcnemar(*only))


def _scores(game: str, first: str, second: str, a: np.ndarray, b: np.ndarray) -> Comparison:
    both = np.isin(a["status"], (WIN, LOSS)) & np.isin(b["status"], (WIN, LOSS))
    gaps = (a["score"] - b["score"])[both]
    p = statistics.signed_rank(gaps)
    return Comparison(game, first, second, "score", len(gaps), statistics.mean_interval(gaps), p)


def _corrected(family: list[Comparison]) -> list[Comparison]:
    family = [comparison for comparison in family if comparison.pairs]
    corrected = statistics.holm([comparison.p for comparison in family])
    return [dataclasses.replace(c, corrected_p=p) for c, p in zip(family, corrected, strict=True)]
