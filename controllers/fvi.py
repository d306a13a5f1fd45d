"""Greedy play on the values that fitted value iteration learned."""

import time
from dataclasses import dataclass
from typing import Any, Self

from ..engine import Decision, Game, State
from ..engine.decision import ActionValues, Table
from ..engine.rapid_roll import RAPID_ROLL_RULES
from ..engine.settings import changed, setting
from ..learners.fvi import FEATURES, Greedy, Weights
from ..learners.fvi.weights import shipped_weights
from .base import Controller


@dataclass(frozen=True)
class FviPlaySettings:
    weights: str | None = setting(
        None, "A weights file from `rollscope train fvi`. Empty means the shipped weights.", unset="shipped"
    )


class Fvi(Controller[FviPlaySettings]):
    """Tries each action for one tick on a fork, and takes the one with the highest r + γ·θᵀφ(s′)."""

    Settings = FviPlaySettings
    needs = (RAPID_ROLL_RULES,)

    def __init__(self, game: Game, seed: int, settings: FviPlaySettings, policy: Weights | None = None) -> None:
        super().__init__(game, seed, settings)
        self.policy = self._load(settings) if policy is None else policy  # may be replaced between moves
        self._greedy = Greedy(game, self.policy)

    @classmethod
    def playing(cls, game: Game, policy: Weights) -> Self:
        """A controller for weights that are in memory, such as a trainer's."""
        return cls(game, 0, FviPlaySettings(), policy)

    def decide(self, state: State) -> Decision:
        began = time.perf_counter()
        policy = self._greedy.weights = self.policy
        choice = self._greedy.choose(state)
        actions = self.game.actions
        return Decision(
            actions[choice.best],
            iterations=1,
            simulated_ticks=len(actions),
            depth=1,
            elapsed_ms=(time.perf_counter() - began) * 1000,
            values=ActionValues(actions, choice.values),
            weights=Table(FEATURES, ("θ",), policy.theta.reshape(-1, 1).copy()),
            notes={"value θᵀφ(s)": f"{policy.theta @ choice.features:.2f}"},
        )

    def configure(self, **changes: Any) -> None:
        settings = changed(self.settings, changes)
        self.policy, self.settings = self._load(settings), settings

    def _load(self, settings: FviPlaySettings) -> Weights:
        return Weights.load(settings.weights or shipped_weights(self.game), self.game)
