"""Intervals, paired tests and rankings. Every interval is 95%, and every test is two-sided."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

Z = 1.959963984540054
LEVEL = 0.05
FORMULA_1 = (25, 18, 15, 12, 10, 8, 6, 4, 2, 1)
EXACT_RANKS_UP_TO = 100


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def wilson(wins: int, games: int) -> Interval:
    """A win rate with the score interval of Wilson (1927)."""
    if games == 0:
        return Interval(math.nan, math.nan, math.nan)
    centre = (wins + Z**2 / 2) / (games + Z**2)
    half = Z * math.sqrt(wins * (games - wins) / games + Z**2 / 4) / (games + Z**2)
    return Interval(wins / games, centre - half if wins else 0.0, centre + half if wins < games else 1.0)


def mean_and_error(values: np.ndarray) -> tuple[float, float]:
    """The mean and its standard error. Either is NaN where there are too few values."""
    mean = float(values.mean()) if len(values) else math.nan
    return mean, float(values.std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else math.nan


def mean_interval(values: np.ndarray) -> Interval:
    """A mean with Student's interval."""
    from scipy.special import stdtrit

    mean, error = mean_and_error(values)
    half = error * float(stdtrit(max(1, len(values) - 1), 1 - LEVEL / 2))
    return Interval(mean, mean - half, mean + half)


def paired_rate_difference(only_first: int, only_second: int, pairs: int) -> Interval:
    """The first's win rate less the second's, with the adjusted Wald interval of Bonett and Price (2012)."""
    if pairs == 0:
        return Interval(math.nan, math.nan, math.nan)
    first, second = (only_first + 1) / (pairs + 2), (only_second + 1) / (pairs + 2)
    half = Z * math.sqrt((first + second - (first - second) ** 2) / (pairs + 2))
    return Interval((only_first - only_second) / pairs, max(-1, first - second - half), min(1, first - second + half))


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact p-value for paired wins, from the seeds on which only one of the two won."""
    from scipy.special import bdtr

    if only_first == only_second:
        return 1.0
    return min(1.0, 2 * float(bdtr(min(only_first, only_second), only_first + only_second, 0.5)))


def signed_rank(differences: np.ndarray) -> float:
    """The p-value of Wilcoxon's signed-rank test, with zeros dropped.

    Scores tie all the time, and SciPy's exact test does not allow for ties. This one counts the sums of the tied ranks.
    """
    differences = differences[differences != 0]
    _, group, sizes = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    ranks = (2 * np.cumsum(sizes) - sizes + 1)[group]  # doubled, so that a shared rank is whole
    smaller = int(min(ranks[differences > 0].sum(), ranks[differences < 0].sum()))
    if len(ranks) > EXACT_RANKS_UP_TO:
        z = (ranks.sum() / 2 - smaller) / math.sqrt(np.square(ranks, dtype=float).sum() / 4)
        return math.erfc(z / math.sqrt(2))
    chances = np.zeros(smaller + 1)  # of each sum up to the one observed
    chances[0] = 1.0
    for rank in ranks:
        chances[rank:] += chances[:-rank].copy()
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def welch(first: np.ndarray, second: np.ndarray) -> tuple[Interval, float]:
    """The difference of two independent means, and its p-value by Welch's test."""
    from scipy.special import stdtr, stdtrit

    (a, a_error), (b, b_error) = mean_and_error(first), mean_and_error(second)
    error = math.hypot(a_error, b_error)
    if not error > 0:
        return Interval(a - b, math.nan, math.nan), 1.0
    freedom = error**4 / (a_error**4 / (len(first) - 1) + b_error**4 / (len(second) - 1))
    half = error * float(stdtrit(freedom, 1 - LEVEL / 2))
    return Interval(a - b, a - b - half, a - b + half), 2 * float(stdtr(freedom, -abs(a - b) / error))


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values corrected for their number by the step-down method of Holm (1979)."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values, float)[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1.0).tolist()


def places(keys: Sequence[tuple[float, ...]]) -> list[int]:
    """Each one's place from 1, the largest key first. Equal keys share the better place."""
    return [1 + sum(other > key for other in keys) for key in keys]


def formula_1_points(keys: Sequence[tuple[float, ...]]) -> list[int]:
    return [FORMULA_1[place - 1] if place <= len(FORMULA_1) else 0 for place in places(keys)]
