import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rollscope.app.experiments import statistics


@pytest.mark.parametrize(
    ("wins", "games", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)],
)
def test_wilson_gives_newcombes_examples(wins, games, low, high):
    assert statistics.wilson(wins, games) == pytest.approx((wins / games, low, high), abs=5e-5)


def test_wilson_agrees_with_scipy_and_holds_its_estimate():
    for games in (1, 5, 100):
        for wins in {0, 1, games // 2, games}:
            rate, low, high = statistics.wilson(wins, games)
            assert (low, high) == pytest.approx(stats.binomtest(wins, games).proportion_ci(method="wilson"))
            assert 0 <= low <= rate <= high <= 1


def test_mean_with_its_error_and_interval():
    values = np.array([2.0, 4, 4, 4, 5, 5, 7, 9])
    assert statistics.mean_and_error(values) == pytest.approx((5, math.sqrt(32 / 7 / 8)))
    assert statistics.mean_interval(values)[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert math.isnan(statistics.mean_and_error(values[:1])[1])
    assert math.isnan(statistics.mean_interval(values[:0]).value)


@pytest.mark.parametrize(("a", "b", "p"), [(6, 0, 2 / 64), (1, 9, 22 / 1024), (4, 4, 1), (0, 0, 1), (2, 3, 1)])
def test_mcnemar_is_the_two_sided_binomial_tail(a, b, p):
    assert statistics.mcnemar(a, b) == pytest.approx(p)


def test_mcnemar_agrees_with_scipy():
    for a, b in itertools.product((0, 1, 2, 7, 30, 500), (1, 3, 31, 440)):
        assert statistics.mcnemar(a, b) == pytest.approx(stats.binomtest(a, a + b).pvalue, rel=1e-9, abs=0)


def test_the_paired_interval_covers_the_truth():
    pairs, chances = 40, (0.25, 0.1, 0.65)
    intervals = [
        statistics.paired_rate_difference(first, second, pairs)
        for first, second, _ in np.random.default_rng(0).multinomial(pairs, chances, 4000)
    ]
    assert 0.94 <= np.mean([each.low <= 0.15 <= each.high for each in intervals]) <= 0.975


@given(st.lists(st.integers(-3, 3), max_size=9))
def test_signed_rank_equals_counting_every_flip_of_signs(differences):
    kept = np.array([each for each in differences if each])
    ranks = stats.rankdata(np.abs(kept))
    observed = abs((ranks * np.sign(kept)).sum())
    flips = [abs((ranks * signs).sum()) >= observed for signs in itertools.product((-1, 1), repeat=len(kept))]
    assert statistics.signed_rank(np.array(differences, float)) == pytest.approx(np.mean(flips))


def test_signed_rank_agrees_with_scipy_on_a_large_tied_sample():
    differences = np.random.default_rng(1).integers(-5, 7, 400).astype(float)
    assert statistics.signed_rank(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)


def test_welch_agrees_with_scipy():
    first, second = np.array([3.0, 9, 4, 7, 8]), np.array([1.0, 2, 2.5, 1.5])
    expected = stats.ttest_ind(first, second, equal_var=False)
    difference, p = statistics.welch(first, second)
    assert (*difference[1:], p) == pytest.approx((*expected.confidence_interval(), expected.pvalue))
    assert statistics.welch(first[:1], second)[1] == 1


def test_holm_steps_down_and_keeps_the_order():
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert statistics.holm([0.6, 0.9]) == [1, 1]
    assert statistics.holm([]) == []


def test_formula_1_points_are_shared_by_equals_and_end_at_tenth_place():
    assert statistics.formula_1_points([(0.5, 1), (0.5, 2), (0.9, 0), (0.5, 2)]) == [12, 18, 25, 18]
    assert statistics.formula_1_points([(-place,) for place in range(12)])[8:] == [2, 1, 0, 0]
