"""A (μ+1) evolution strategy over rollout weights, in which one play-out is one evaluation.

Perez, Samothrakis and Lucas (2014) use μ = 1. They give no details, so the constants are those of their code.
"""

import math

from ...engine.kernels import Const, Span, Struct, copy, f64, flag, i64, inline, kernel, part
from ...engine.kernels.dice import Dice, random_below, random_normal
from .features import ABSENT

SIGMA_FACTOR = 1.02
MAX_SIGMA = 1.0  # every tie is a success, so σ would overflow wherever all play-outs score alike


class Progress(Struct):
    sigma: f64
    scored: i64  # parents whose fitness is current; the others are tried before any child
    age: i64  # moves since the weights were drawn; 0 before the first


class Evolution(Struct):
    progress: Progress
    parents: Span[f64]  # [μ, actions, features]
    fitness: Span[f64]  # [μ]
    trial: Span[f64]  # [actions, features] the weights of the play-out that is under way
    odds: Span[f64]  # [actions] scratch
    sigma: Const[f64]  # these are EvolutionSettings
    start_spread: Const[f64]
    max_weight: Const[f64]
    restart_ticks: Const[i64]
    rescore: Const[flag]


@kernel
def begin_move(evolution: Evolution, dice: Dice) -> None:
    """Restart if it is time to. Fitness and step size belong to a position, so they are otherwise found afresh."""
    progress = evolution.progress
    restart = progress.age == 0 or 0 < evolution.restart_ticks <= progress.age
    if restart:
        progress.age = 0
        for index in range(len(evolution.parents)):
            evolution.parents[index] = _bounded(evolution, evolution.start_spread * random_normal(dice))
    if restart or evolution.rescore:
        progress.scored = 0
        progress.sigma = evolution.sigma
        for parent in range(len(evolution.fitness)):
            evolution.fitness[parent] = -math.inf
    progress.age += 1


@kernel
def propose(evolution: Evolution, distances: Span[f64], dice: Dice) -> None:
    """Fill `trial` with a parent that needs a score, or else a child. Only features in `distances` mutate."""
    trial, progress = evolution.trial, evolution.progress
    if progress.scored < len(evolution.fitness):
        copy(trial, _parent(evolution, progress.scored))
        return
    _cross(evolution, dice)
    for action in range(len(evolution.odds)):
        for feature in range(len(distances)):
            if distances[feature] != ABSENT:
                index = action * len(distances) + feature
                trial[index] = _bounded(evolution, trial[index] + progress.sigma * random_normal(dice))


@kernel
def select_survivors(evolution: Evolution, fitness: float) -> None:
    """Take the fitness of `trial`. A child replaces the worst parent unless it is worse still."""
    progress = evolution.progress
    if progress.scored < len(evolution.fitness):
        evolution.fitness[progress.scored] = fitness
        progress.scored += 1
        return
    worst = 0
    for parent in range(1, len(evolution.fitness)):
        if evolution.fitness[parent] < evolution.fitness[worst]:
            worst = parent
    if fitness >= evolution.fitness[worst]:
        copy(_parent(evolution, worst), evolution.trial)
        evolution.fitness[worst] = fitness
        progress.sigma = min(progress.sigma * SIGMA_FACTOR, MAX_SIGMA)
    else:
        progress.sigma /= SIGMA_FACTOR


@inline
def _cross(evolution: Evolution, dice: Dice) -> None:
    """Uniform crossover of two different parents, or a copy of the only one."""
    count = len(evolution.fitness)
    if count == 1:
        copy(evolution.trial, evolution.parents)
        return
    first = random_below(dice, count)
    second = (first + 1 + random_below(dice, count - 1)) % count
    for index in range(len(evolution.trial)):
        evolution.trial[index] = _parent(evolution, second if random_below(dice, 2) else first)[index]


@inline
def _parent(evolution: Evolution, parent: int) -> Span[f64]:
    return part(evolution.parents, parent * len(evolution.trial), len(evolution.trial))


@inline
def _bounded(evolution: Evolution, weight: float) -> float:
    return min(max(weight, -evolution.max_weight), evolution.max_weight)
