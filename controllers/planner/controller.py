"""The planner as a controller."""

import dataclasses

from ...engine import MODEL, SPRITES, Action, Decision, Game, State
from ...engine.kernels import array_of
from ..base import Controller
from .explanation import explain
from .mind import Mind
from .settings import PlannerSettings


class Planner(Controller[PlannerSettings]):
    Settings = PlannerSettings
    needs = (MODEL, SPRITES)

    def __init__(self, game: Game, seed: int, settings: PlannerSettings) -> None:
        super().__init__(game, seed, settings)
        self._player = Mind(game)
        self._analyst: Mind | None = None

    def decide(self, state: State) -> Decision:
        return self._think(self._player, state, self.settings, 1.0)

    def analyse(self, state: State, effort: float = 1.0) -> Decision:
        """A second mind borrows what the first knows. It is asked for a move now, so it does not wait to think."""
        self._analyst = self._analyst or Mind(self.game)
        self._analyst.take_after(self._player)
        return self._think(self._analyst, state, dataclasses.replace(self.settings, deliberation=False), effort)

    def interrupt(self) -> None:
        for mind in (self._player, self._analyst):
            if mind is not None:
                mind.sim.interrupted = True

    def _think(self, mind: Mind, state: State, settings: PlannerSettings, effort: float) -> Decision:
        if state.status != "running" or not state.avatar.alive:
            return Decision(Action.NIL, line=(Action.NIL,), notes={"mode": "nothing left to decide"})
        mind.allowance.open(settings, effort)
        mind.sim.interrupted, mind.sim.tracing = False, self.explain
        if self.explain:
            array_of(mind.sim.visits)[:] = array_of(mind.sim.deaths)[:] = 0
        action = mind.think(state, settings, self.seed)
        mind.allowance.close()
        return explain(mind, state, action, self.explain)
