"""Intervals, paired tests and rankings. Every interval is 95%, and every test is two-sided.

SciPy is imported only where it is used, since workers do not need it. `scipy.stats` takes longer to import than a small
experiment takes to play, so the usual tables do without it.
"""

import math
import warnings
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any, NamedTuple, cast

import numpy as np

LEVEL = 0.05
_Z = NormalDist().inv_cdf(1 - LEVEL / 2)
FORMULA_1 = (25, 18, 15, 12, 10, 8, 6, 4, 2, 1)
EXACT_RANKS_UP_TO = 100
MEAN_RATING, ELO_SCALE = 1500.0, 400 / math.log(10)


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def wilson(wins: int, games: int) -> Interval:
    """A win rate with the score interval of Wilson (1927)."""
    if games == 0:
        return Interval(math.nan, math.nan, math.nan)
    centre = (wins + _Z**2 / 2) / (games + _Z**2)
    half = _Z * math.sqrt(wins * (games - wins) / games + _Z**2 / 4) / (games + _Z**2)
    return Interval(wins / games, centre - half if wins else 0.0, centre + half if wins < games else 1.0)


def mean_and_error(values: np.ndarray) -> tuple[float, float]:
    """The mean and its standard error. Either is NaN where there are too few values."""
    mean = float(values.mean()) if len(values) else math.nan
    return mean, float(values.std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else math.nan


def mean_interval(values: np.ndarray) -> Interval:
    """A mean with the interval of Student (1908)."""
    from scipy import special

    mean, error = mean_and_error(values)
    half = error * float(special.stdtrit(max(1, len(values) - 1), 1 - LEVEL / 2))
    return Interval(mean, mean - half, mean + half)


def paired_rate_difference(only_first: int, only_second: int, pairs: int) -> Interval:
    """The first's win rate less the second's, with the adjusted Wald interval of Bonett and Price (2012)."""
    if pairs == 0:
        return Interval(math.nan, math.nan, math.nan)
    first, second = (only_first + 1) / (pairs + 2), (only_second + 1) / (pairs + 2)
    half = _Z * math.sqrt((first + second - (first - second) ** 2) / (pairs + 2))
    return Interval((only_first - only_second) / pairs, max(-1, first - second - half), min(1, first - second + half))


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact p-value of McNemar (1947) for paired wins, from the seeds on which only one of the two won."""
    from scipy import special

    tail = float(special.bdtr(min(only_first, only_second), only_first + only_second, 0.5))
    return 1.0 if abs(only_first - only_second) <= 1 else 2 * tail


def signed_rank(differences: np.ndarray) -> float:
    """The p-value of the signed-rank test of Wilcoxon (1945), with zeros dropped.

    Scores tie all the time, and SciPy's exact test does not allow for ties. So for a small sample this builds the exact
    distribution of the sum of ranks, adding one rank at a time (Streitberg and Röhmel, 1986).
    """
    differences = differences[differences != 0]
    if len(differences) > EXACT_RANKS_UP_TO:
        from scipy import stats

        return float(cast(Any, stats.wilcoxon(differences)).pvalue)
    sizes = np.abs(differences)
    ordered = np.sort(sizes)
    ranks = 1 + ordered.searchsorted(sizes) + ordered.searchsorted(sizes, "right")  # doubled, so that ties' are whole
    smaller = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    chances = np.zeros(smaller + 1)  # of each sum up to the one observed
    chances[0] = 1.0
    for rank in ranks:
        chances[rank:] += chances[:-rank].copy()
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def welch(first: np.ndarray, second: np.ndarray) -> tuple[Interval, float]:
    """The difference of two independent means, and its p-value by the test of Welch (1947)."""
    from scipy import stats

    (a, a_error), (b, b_error) = mean_and_error(first), mean_and_error(second)
    if not a_error + b_error > 0:
        return Interval(a - b, math.nan, math.nan), 1.0
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # that one side's values are all equal
        test: Any = stats.ttest_ind(first, second, equal_var=False)
    return Interval(a - b, *map(float, test.confidence_interval())), float(test.pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values corrected for their number by the step-down method of Holm (1979)."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values, float)[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1.0).tolist()


def bradley_terry(points: np.ndarray) -> list[Interval]:
    """Ratings on Elo's scale, from the points that each row took from each column (Bradley and Terry, 1952).

    They maximise the likelihood under P(i beats j) = 1 / (1 + 10^((r_j - r_i) / 400)). Everyone also has one draw,
    shared among its opponents, which keeps a perfect record finite. The intervals are Wald's, about the mean rating.
    """
    from scipy import optimize, special

    size = len(points)
    points = (points + 0.5 / max(size - 1, 1)) * ~np.eye(size, dtype=bool)
    games = points + points.T

    def loss_and_gradient(strengths: np.ndarray) -> tuple[float, np.ndarray]:
        leads, mean = strengths[:, None] - strengths, strengths.mean()  # the mean is held at 0
        loss = size * mean**2 / 2 - (points * special.log_expit(leads)).sum()
        return loss, mean + (games * special.expit(leads) - points).sum(axis=1)

    def hessian(strengths: np.ndarray) -> np.ndarray:
        chances = special.expit(strengths[:, None] - strengths)
        weights = games * chances * chances.T
        return np.diag(weights.sum(axis=1)) - weights + 1 / size

    fit = optimize.minimize(loss_and_gradient, np.zeros(size), jac=True, hess=hessian, method="trust-exact", tol=1e-8)
    errors = np.sqrt(np.maximum(np.diag(np.linalg.inv(hessian(fit.x))) - 1 / size, 0))
    ratings, halves = MEAN_RATING + ELO_SCALE * fit.x, ELO_SCALE * _Z * errors
    return [Interval(r, r - half, r + half) for r, half in zip(ratings.tolist(), halves.tolist(), strict=True)]


def places(keys: Sequence[tuple[float, ...]]) -> list[int]:
    """Each one's place from 1, the largest key first. Equal keys share the better place."""
    return [1 + sum(other > key for other in keys) for key in keys]


def formula_1_points(keys: Sequence[tuple[float, ...]]) -> list[int]:
    return [FORMULA_1[place - 1] if place <= len(FORMULA_1) else 0 for place in places(keys)]
