"""Rolling-horizon evolution. It uses only `kit`, so it is also the example of a whole search.

Like GVGAI's sample agent, it has ten plans of ten moves, uniform crossover and one mutation. It departs from that agent
in three ways. A child replaces the worst plan at once, so that the search can stop after any iteration. Rewards are
discounted, so that it does not put off a gain. And plans move on by a tick between moves, in a *shift buffer*.
"""

# A compiled method fills the function field of its name.
# pyright: reportIncompatibleVariableOverride=false, reportIncompatibleMethodOverride=false

import math
from dataclasses import dataclass

import numpy as np

from .kit import (
    Budget,
    CompiledSearch,
    Const,
    OtherPlayerSettings,
    SearchController,
    Span,
    Table,
    compiled,
    copy,
    current,
    outcome,
    part,
    points,
    random_below,
    setting,
)

ENDING = 1e6  # what a win adds to a plan's fitness, and a loss takes from it
SHOWN_MOVES = 20


@dataclass(frozen=True)
class RheaSettings(OtherPlayerSettings, Budget):
    population: int = setting(10, "Plans that evolve together.", 2, 1_000, live=False)
    horizon: int | None = setting(None, "Moves in a plan.", 1, 1_000, live=False, unset=lambda game: game.horizon)
    mutations: int = setting(1, "Moves of each new plan that are drawn afresh.", 0, 1_000)
    discount: float = setting(0.95, "What a reward is worth for each tick that it comes later.", 0.5, 1)
    shift: bool = setting(True, "Start each move from the last move's plans, less their first action.")


class RollingHorizon(CompiledSearch):
    """An iteration plays one plan: first each of the population, and from then on a new child."""

    plans: Span[int]  # [population + 1, length] the last is the child
    fitness: Span[float]  # [population]
    length: Const[int]
    rated: int  # plans of the population that have been played in this move
    last_tick: int = -2
    mutations: Const[int]
    discount: Const[float]
    shift: Const[bool]

    def __init__(self, actions: tuple[str, ...], population: int, length: int) -> None:
        super().__init__(plans=np.zeros((population + 1, length), int), fitness=np.zeros(population), length=length)
        self._actions = actions

    def table(self) -> Table:
        moves = np.asarray(self.plans)[:-1, :SHOWN_MOVES, None]
        shares = (moves == np.arange(len(self._actions))).mean(axis=0)
        return Table(tuple(f"move {number + 1}" for number in range(len(shares))), self._actions, shares)

    def note(self) -> str:
        return "The share of the population's plans that have each action as that move."

    @compiled
    def begin_move(self) -> None:
        tick = current(self.simulation).tick
        kept = self.length - 1 if self.shift and tick == self.last_tick + 1 else 0
        self.last_tick, self.rated = tick, 0
        self.put_best_first()
        for number in range(len(self.fitness)):
            plan, self.fitness[number] = self.plan(number), -math.inf
            for move in range(self.length):
                plan[move] = plan[move + 1] if move < kept else random_below(self.simulation.rng, self.actions)

    @compiled
    def iterate(self) -> None:
        is_child = self.rated == len(self.fitness)
        if is_child:
            self.breed()
        fitness = self.play_plan(self.plan(self.rated))
        place = self.worst() if is_child else self.rated
        if self.report(fitness) and fitness >= self.fitness[place]:
            copy(self.plan(place), self.plan(self.rated))
            self.fitness[place] = fitness
            self.rated += not is_child

    @compiled
    def play_plan(self, plan: Span[int]) -> float:
        fitness, weight = 0.0, 1.0
        for action in plan:
            before = points(self.simulation)
            goes_on = self.play(action)
            fitness += weight * (points(self.simulation) - before + ENDING * outcome(self.simulation))
            weight *= self.discount
            if not goes_on:
                break
        return fitness

    @compiled
    def breed(self) -> None:
        rng, child = self.simulation.rng, self.plan(len(self.fitness))
        first, second = self.plan(self.tournament()), self.plan(self.tournament())
        for move in range(self.length):
            child[move] = first[move] if random_below(rng, 2) else second[move]
        for _ in range(self.mutations):
            child[random_below(rng, self.length)] = random_below(rng, self.actions)

    @compiled
    def tournament(self) -> int:
        first = random_below(self.simulation.rng, len(self.fitness))
        second = random_below(self.simulation.rng, len(self.fitness))
        return first if self.fitness[first] >= self.fitness[second] else second

    @compiled
    def worst(self) -> int:
        """The last of equals, so that the plan which is being followed stays."""
        worst = 0
        for number in range(len(self.fitness)):
            worst = number if self.fitness[number] <= self.fitness[worst] else worst
        return worst

    @compiled
    def put_best_first(self) -> None:
        """It is then played first, and so is followed unless another is better."""
        best = 0
        for number in range(len(self.fitness)):
            best = number if self.fitness[number] > self.fitness[best] else best
        first, chosen = self.plan(0), self.plan(best)
        for move in range(self.length):
            first[move], chosen[move] = chosen[move], first[move]

    @compiled
    def plan(self, number: int) -> Span[int]:
        return part(self.plans, number * self.length, self.length)


class Rhea(SearchController[RheaSettings]):
    Settings = RheaSettings

    def new_search(self) -> RollingHorizon:
        return RollingHorizon(self.actions, self.settings.population, self.settings.horizon or self.game.horizon)
