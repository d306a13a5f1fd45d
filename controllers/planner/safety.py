"""Ruling out first moves: all are sampled a little, and the one that is about to be played a lot."""

import math

import numpy as np

from ...engine.kernels import array_of
from .allowance import Allowance
from .guard import MOST_DEPTH, Guard, assess
from .plans import Plan
from .simulator import Simulator

QUIET_ROUNDS = 12  # samples of each move
DOUBTFUL_ROUNDS = 48  # if some move was safe in some of them and not in others
CHOSEN_ROUNDS = 64
TOLERANCE = 0.004  # by how much a move may be riskier than the safest, at a boldness of 1


class Safety:
    def __init__(self, guard: Guard, sim: Simulator, allowance: Allowance) -> None:
        self.guard, self._sim, self._allowance = guard, sim, allowance
        self._actions: list[int] = array_of(sim.actions).tolist()
        self._chancy, self._boldness = False, 1.0
        self.risks: dict[int, float] = {}  # by action code
        self.unsafe: list[int] = []

    @property
    def allowed(self) -> int:
        """A bit for each action code that is not ruled out."""
        return sum(1 << action for action in self._actions if action not in self.unsafe)

    def clear(self) -> None:
        self.risks, self.unsafe = {}, []
        array_of(self.guard.harm)[:] = array_of(self.guard.deaths)[:] = array_of(self.guard.samples)[:] = 0

    def screen(self, plan: Plan, chancy: bool, boldness: float) -> None:
        """Take a first look at every move."""
        self._chancy, self._boldness = chancy, boldness
        self._suggest(plan)
        self._allowance.grant(0.25)
        self._sample(self.allowed, QUIET_ROUNDS)
        if any(self.guard.deaths[move] < self.guard.samples[move] for move in self.risks if self.risks[move]):
            self._sample(self.allowed, DOUBTFUL_ROUNDS)

    def confirm(self, plan: Plan) -> bool:
        """Look harder at the plan's first move, and at the others if it shows a risk. Return whether it is allowed."""
        move = int(plan.moves[0])
        self._suggest(plan)
        self._allowance.grant(0.5)
        self._sample(1 << move, CHOSEN_ROUNDS)
        if self.risks[move]:
            self._allowance.grant(0.6)
            self._sample(self.allowed & ~(1 << move), DOUBTFUL_ROUNDS)
        return move not in self.unsafe

    def _suggest(self, plan: Plan) -> None:
        """The rest of a plan is the likeliest escape after its first move."""
        if plan.length:
            onward = array_of(plan.moves)[1 : min(plan.length, MOST_DEPTH + 1)]
            array_of(self.guard.escapes)[plan.moves[0], : len(onward)] = np.searchsorted(self._actions, onward)

    def _sample(self, moves: int, rounds: int) -> None:
        assess(self.guard, self._sim, moves, rounds if self._chancy else 1, self._chancy)
        harm, samples = array_of(self.guard.harm).tolist(), array_of(self.guard.samples).tolist()
        self.risks = {move: harm[move] / samples[move] for move in self._actions}
        safest = min(self._actions, key=self.risks.__getitem__)
        least = self.risks[safest]
        noise = 0.5 * math.sqrt(least * (1 - least) / samples[safest]) if self._chancy else 0.0
        self.unsafe = [move for move, risk in self.risks.items() if risk > least + noise + TOLERANCE * self._boldness]
