"""A run's evaluations, and the choice of the weights that it keeps."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..reports import Evaluation
from .policy import Policy


def best_of(evaluations: tuple[Evaluation, ...]) -> Evaluation | None:
    """The most wins, then the highest score, then the latest."""
    return max(
        reversed(evaluations),
        key=lambda evaluation: (evaluation.wins + evaluation.varied_wins, evaluation.score),
        default=None,
    )


class Candidate(NamedTuple):
    evaluation: Evaluation
    policy: Policy


class Selection:
    def __init__(self, first: Policy) -> None:
        self.evaluations: tuple[Evaluation, ...] = ()
        self.best: Evaluation | None = None
        self.best_policy = first
        self.final: Candidate | None = None  # evaluated as the run stopped; the next evaluation drops it

    def add(self, candidate: Candidate) -> None:
        """The next point of the run's curve."""
        self.evaluations += (candidate.evaluation,)
        self.final = None
        self.consider(candidate)

    def consider(self, candidate: Candidate) -> None:
        if self._wins(candidate):
            self.best, self.best_policy = candidate

    def kept(self) -> Candidate | None:
        """What the weights file should hold. None while only the untrained weights have been evaluated."""
        if self.final and self._wins(self.final):
            return self.final
        if self.best is None or not (self.best.steps or self.final or len(self.evaluations) > 1):
            return None
        return Candidate(self.best, self.best_policy)

    def stored(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        arrays = {"best": self.best_policy.vector}
        facts = {"evaluations": list(map(vars, self.evaluations)), "best": self.best and vars(self.best)}
        if self.final:  # the format's name for it is "last_word"
            facts["last_word"], arrays["last_word"] = vars(self.final.evaluation), self.final.policy.vector
        return arrays, facts

    def restore(
        self,
        arrays: Mapping[str, np.ndarray],
        facts: Mapping[str, Any],
        evaluations: tuple[Evaluation, ...],
        best: Evaluation | None,
    ) -> None:
        layout = self.best_policy.layout
        self.evaluations, self.best, self.best_policy = evaluations, best, Policy(layout, arrays["best"])
        if "last_word" in facts:
            self.final = Candidate(Evaluation(**facts["last_word"]), Policy(layout, arrays["last_word"]))

    def _wins(self, candidate: Candidate) -> bool:
        return self.best is None or best_of((self.best, candidate.evaluation)) is candidate.evaluation
