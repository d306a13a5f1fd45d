"""A (μ+1) evolution strategy over rollout weights, in which one play-out is one evaluation.

Perez, Samothrakis and Lucas (2014) use μ = 1. They give no details, so the constants are those of their code.
"""

import math
from collections.abc import Sequence

from ...engine.decision import Table
from ...engine.kernels import Const, Span, array_of, copy, entry, f64, flag, i64, inline, part, zeros
from ...engine.kernels.rng import Rng, random_below, random_normal
from .parts import Features, RolloutPolicy, Simulation, choose_uniformly, measured
from .policy import sample_softmax
from .settings import MAX_SIGMA, EvolutionSettings

SIGMA_FACTOR = 1.02


class Evolution(RolloutPolicy):
    """Draws rollout moves from a softmax of weighted features."""

    features: Features
    rows: Const[i64]  # of weights: one for each action, or one that they share
    at_root: Span[f64]  # [features] only those that are present there mutate
    parents: Span[f64]  # [μ, rows, features]
    fitness: Span[f64]  # [μ]
    trial: Span[f64]  # [rows, features] the weights of the play-out that is under way
    odds: Span[f64]  # [actions] scratch
    step_size: f64  # σ as it now is
    scored: i64  # parents whose fitness is current; the others are tried before any child
    age: i64  # moves since the weights were drawn; 0 before the first
    sigma: Const[f64]  # these are EvolutionSettings
    start_spread: Const[f64]
    max_weight: Const[f64]
    restart_ticks: Const[i64]
    rescore: Const[flag]

    def __init__(self, features: Features, actions: Sequence[str], parents: int) -> None:
        shape = features.new_weights(len(actions)).shape
        super().__init__(
            features=features,
            rows=shape[0],
            at_root=zeros(shape[1]),
            parents=zeros((parents, *shape)),
            fitness=zeros(parents),
            trial=zeros(shape),
            odds=zeros(len(actions)),
        )
        self._actions = actions

    def configure(self, settings: EvolutionSettings) -> None:
        if settings.sigma != self.sigma:
            self.step_size = settings.sigma
        super().configure(settings)
        if settings.evolution:
            self.set(begin_move=begin_move, begin_playout=propose, learn_playout=select_survivors)
            self.set(choose=choose_by_shared if self.features.by_action else choose)
        else:
            self.set(begin_move=None, begin_playout=None, choose=choose_uniformly, learn_playout=None)

    def table(self) -> Table | None:
        """The weights of the fittest parent."""
        fittest = array_of(self.parents)[array_of(self.fitness).argmax()]
        return self.features.weight_table(self._actions, fittest) if self.learn_playout else None

    def gauges(self) -> dict[str, float]:
        """The fitness of the fittest parent, in which an ending counts ±10⁷, and the step size."""
        if not self.learn_playout:
            return {}
        return {"fitness": float(array_of(self.fitness).max()) if self.scored else math.nan, "σ": self.step_size}


@entry
def begin_move(evolution: Evolution, simulation: Simulation) -> None:
    """Restart if it is time to. Fitness and step size belong to a position, so they are otherwise found afresh."""
    copy(evolution.at_root, part(measured(evolution.features, simulation), 0, len(evolution.at_root)))
    restart = evolution.age == 0 or 0 < evolution.restart_ticks <= evolution.age
    if restart:
        evolution.age = 0
        for index in range(len(evolution.parents)):
            evolution.parents[index] = _bounded(evolution, evolution.start_spread * random_normal(simulation.rng))
    if restart or evolution.rescore:
        evolution.scored = 0
        evolution.step_size = evolution.sigma
        for parent in range(len(evolution.fitness)):
            evolution.fitness[parent] = -math.inf
    evolution.age += 1


@entry
def propose(evolution: Evolution, simulation: Simulation) -> None:
    """Fill `trial` with a parent that needs a score, or else with a mutated child."""
    trial, at_root, rng = evolution.trial, evolution.at_root, simulation.rng
    if evolution.scored < len(evolution.fitness):
        copy(trial, _parent(evolution, evolution.scored))
        return
    _cross(evolution, rng)
    for action in range(evolution.rows):
        for feature in range(len(at_root)):
            if at_root[feature] >= evolution.features.floor:
                index = action * len(at_root) + feature
                trial[index] = _bounded(evolution, trial[index] + evolution.step_size * random_normal(rng))


@entry
def choose(evolution: Evolution, simulation: Simulation) -> int:
    values = measured(evolution.features, simulation)
    return sample_softmax(evolution.trial, values, evolution.features.floor, evolution.odds, simulation.rng, False)


@entry
def choose_by_shared(evolution: Evolution, simulation: Simulation) -> int:
    values = measured(evolution.features, simulation)
    return sample_softmax(evolution.trial, values, evolution.features.floor, evolution.odds, simulation.rng, True)


@entry
def select_survivors(evolution: Evolution, simulation: Simulation, fitness: float) -> None:
    """Take the fitness of `trial`. A child replaces the worst parent unless it is worse still."""
    if evolution.scored < len(evolution.fitness):
        evolution.fitness[evolution.scored] = fitness
        evolution.scored += 1
        return
    worst = 0
    for parent in range(1, len(evolution.fitness)):
        if evolution.fitness[parent] < evolution.fitness[worst]:
            worst = parent
    if fitness >= evolution.fitness[worst]:
        copy(_parent(evolution, worst), evolution.trial)
        evolution.fitness[worst] = fitness
        evolution.step_size = min(evolution.step_size * SIGMA_FACTOR, MAX_SIGMA)
    else:
        evolution.step_size /= SIGMA_FACTOR


@inline
def _cross(evolution: Evolution, rng: Rng) -> None:
    """Uniform crossover of two different parents, or a copy of the only one."""
    count = len(evolution.fitness)
    if count == 1:
        copy(evolution.trial, evolution.parents)
        return
    first = random_below(rng, count)
    second = (first + 1 + random_below(rng, count - 1)) % count
    for index in range(len(evolution.trial)):
        evolution.trial[index] = _parent(evolution, second if random_below(rng, 2) else first)[index]


@inline
def _parent(evolution: Evolution, parent: int) -> Span[f64]:
    return part(evolution.parents, parent * len(evolution.trial), len(evolution.trial))


@inline
def _bounded(evolution: Evolution, weight: float) -> float:
    return min(max(weight, -evolution.max_weight), evolution.max_weight)
