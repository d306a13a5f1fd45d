"""The baseline: a uniformly random action in every tick."""

import random

from ..engine import Decision, Game, State
from .base import Controller, NoSettings


class RandomPlay(Controller[NoSettings]):
    def __init__(self, game: Game, seed: int, settings: NoSettings) -> None:
        super().__init__(game, seed, settings)
        self._rng = random.Random(seed)

    def decide(self, state: State) -> Decision:
        return Decision(self._rng.choice(self.game.actions))

    def analyse(self, state: State, effort: float = 1.0) -> Decision:
        return Decision(random.Random(f"{self.seed} {state.tick}").choice(self.game.actions))
