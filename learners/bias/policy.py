"""From features and weights to a choice. A choice is a position in `Game.actions`."""

import math

from ...engine.kernels import Span, f64, inline, part
from ...engine.kernels.rng import Rng, random_below, random_unit


@inline
def weighted_sum(weights: Span[f64], inputs: Span[f64], floor: float) -> float:
    """An input below `floor` counts as `floor`: with a floor of 0, an absent type adds nothing."""
    total = 0.0
    for index in range(len(inputs)):
        total += weights[index] * max(inputs[index], floor)
    return total


@inline
def preference(weights: Span[f64], inputs: Span[f64], action: int, floor: float) -> float:
    """a_i = Σ_j w_ij · f_j, formula (2) of Perez, Samothrakis and Lucas (2014), for `weights` [actions, inputs]."""
    return weighted_sum(part(weights, action * len(inputs), len(inputs)), inputs, floor)


@inline
def preference_of(weights: Span[f64], inputs: Span[f64], action: int, floor: float, shared: bool) -> float:
    """If the weights are `shared`, the inputs have a row for each action instead, and a_i = Σ_j w_j · f_ij.

    Callers pass a constant, so that each form is compiled by itself and pays nothing for the other.
    """
    return preference(inputs, weights, action, -math.inf) if shared else preference(weights, inputs, action, floor)


@inline
def sample_softmax(weights: Span[f64], inputs: Span[f64], floor: float, odds: Span[f64], rng: Rng, shared: bool) -> int:
    """Draw from P(i) ∝ exp(a_i), using `odds` as scratch.

    Their formula (3) has exp(−a_i). Their code has this sign, under which larger is better, as for Q.
    """
    largest = -math.inf
    for action in range(len(odds)):
        odds[action] = preference_of(weights, inputs, action, floor, shared)
        largest = max(largest, odds[action])
    total = 0.0
    for action in range(len(odds)):
        total += math.exp(odds[action] - largest)
        odds[action] = total
    drawn = random_unit(rng) * total
    chosen = 0
    for action in range(len(odds) - 1):
        chosen += drawn >= odds[action]
    return chosen


@inline
def greedy(weights: Span[f64], inputs: Span[f64], actions: int, floor: float, rng: Rng, shared: bool) -> int:
    """The action of the largest preference, with ties broken at random."""
    best, largest, ties = 0, preference_of(weights, inputs, 0, floor, shared), 1
    for action in range(1, actions):
        value = preference_of(weights, inputs, action, floor, shared)
        if value == largest:
            ties += 1
            if random_below(rng, ties) == 0:
                best = action
        elif value > largest:
            best, largest, ties = action, value, 1
    return best
