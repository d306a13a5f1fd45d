"""The planner as a controller."""

import dataclasses

from ...engine import MODEL, SPRITES, Action, Decision, Game, State
from ...engine.kernels import array_of
from ..base import Controller
from .explanation import explain
from .planning import PlannerState
from .settings import PlannerSettings


class Planner(Controller[PlannerSettings]):
    Settings = PlannerSettings
    needs = (MODEL, SPRITES)

    def __init__(self, game: Game, seed: int, settings: PlannerSettings) -> None:
        super().__init__(game, seed, settings)
        self._player = PlannerState(game)
        self._analyst: PlannerState | None = None

    def decide(self, state: State) -> Decision:
        return self._think(self._player, state, self.settings, 1.0)

    def analyse(self, state: State, effort: float = 1.0) -> Decision:
        """Answer from a copy of what the planner knows. The move is wanted now, so the copy does not deliberate."""
        self._analyst = self._analyst or PlannerState(self.game)
        self._analyst.copy_from(self._player)
        return self._think(self._analyst, state, dataclasses.replace(self.settings, deliberation=False), effort)

    def interrupt(self) -> None:
        for planner in (self._player, self._analyst):
            if planner is not None:
                planner.sim.interrupted = True

    def _think(self, planner: PlannerState, state: State, settings: PlannerSettings, effort: float) -> Decision:
        if state.status != "running" or not state.avatar.alive:
            return Decision(Action.NIL, line=(Action.NIL,), notes={"mode": "nothing left to decide"})
        planner.budget.open(settings, effort)
        if planner.budget.is_too_small:
            return Decision(Action.NIL, line=(Action.NIL,), notes={"mode": "too few ticks to plan with"})
        planner.sim.interrupted, planner.sim.tracing = False, self.explain
        if self.explain:
            array_of(planner.sim.visits)[:] = array_of(planner.sim.deaths)[:] = 0
        action = planner.think(state, settings, self.seed)
        planner.budget.close()
        return explain(planner, state, action, self.explain)
