"""Ruling out first moves: all are sampled a little, and the one that is about to be played a lot.

This extends the safety prepruning of Soemers et al. (2016), which counts only immediate losses.
"""

import math

import numpy as np

from ...engine.kernels import array_of
from . import tuning
from .budget import MoveBudget
from .plans import MovePlan
from .risk import RiskEstimator, sample_risks
from .simulator import Simulator


class SafetyFilter:
    def __init__(self, estimator: RiskEstimator, sim: Simulator, budget: MoveBudget) -> None:
        self.estimator, self._sim, self._budget = estimator, sim, budget
        self._actions: list[int] = array_of(sim.actions).tolist()
        self._stochastic, self._tolerance_scale = False, 1.0
        self.risks: dict[int, float] = {}  # by action code
        self.unsafe: list[int] = []

    @property
    def allowed(self) -> int:
        """A bit for each action code that is not ruled out."""
        return sum(1 << action for action in self._actions if action not in self.unsafe)

    def clear(self) -> None:
        self.risks, self.unsafe = {}, []
        array_of(self.estimator.harm)[:] = array_of(self.estimator.deaths)[:] = array_of(self.estimator.samples)[:] = 0

    def screen(self, plan: MovePlan, stochastic: bool, tolerance_scale: float) -> None:
        """Sample every move a few times, and more often if some move is risky without being always fatal."""
        self._stochastic, self._tolerance_scale = stochastic, tolerance_scale
        self._suggest(plan)
        self._budget.grant(tuning.SCREEN_SHARE)
        self._sample(self.allowed, tuning.SCREEN_SAMPLES)
        if any(self.estimator.deaths[move] < self.estimator.samples[move] for move in self.risks if self.risks[move]):
            self._sample(self.allowed, tuning.DOUBTFUL_SAMPLES)

    def confirm(self, plan: MovePlan) -> bool:
        """Sample the plan's first move further, and the others if it shows a risk. Return whether it is allowed."""
        move = int(plan.moves[0])
        self._suggest(plan)
        self._budget.grant(tuning.CONFIRM_SHARE)
        self._sample(1 << move, tuning.CONFIRM_SAMPLES)
        if self.risks[move]:
            self._budget.grant(tuning.RECHECK_SHARE)
            self._sample(self.allowed & ~(1 << move), tuning.DOUBTFUL_SAMPLES)
        return move not in self.unsafe

    def _suggest(self, plan: MovePlan) -> None:
        """The rest of a plan is the likeliest escape after its first move."""
        if plan.length:
            onward = array_of(plan.moves)[1 : min(plan.length, tuning.MAX_ESCAPE + 1)]
            array_of(self.estimator.escapes)[plan.moves[0], : len(onward)] = np.searchsorted(self._actions, onward)

    def _sample(self, moves: int, rounds: int) -> None:
        sample_risks(self.estimator, self._sim, moves, rounds if self._stochastic else 1, self._stochastic)
        harm, samples = array_of(self.estimator.harm).tolist(), array_of(self.estimator.samples).tolist()
        self.risks = {move: harm[move] / samples[move] for move in self._actions}
        safest = min(self._actions, key=self.risks.__getitem__)
        least = self.risks[safest]
        error = math.sqrt(least * (1 - least) / samples[safest]) if self._stochastic else 0.0
        limit = least + tuning.RISK_STANDARD_ERRORS * error + tuning.RISK_TOLERANCE * self._tolerance_scale
        self.unsafe = [move for move, risk in self.risks.items() if risk > limit]
