"""Any controller as the fixed opponent of a learner, or of a Gymnasium environment."""

import threading
from collections.abc import Mapping
from typing import Any

from ..engine import Game, RollscopeError, State
from ..engine.opponents import Opponent
from ..engine.seeds import nth_seed
from .base import Controller
from .registry import BUILT_IN, HUMAN, Name, listing, make_controller, stored_settings, with_small_budget

OPPONENT_ITERATIONS = 20  # of a search that is given no budget; it is asked in every tick of training


class _ControllerMoves:
    """One controller for each level plays all the games on it. A copy makes its own."""

    def __init__(self, name: Name | type, seed: int, settings: Mapping[str, Any]) -> None:
        self._name, self._seed, self._settings = name, seed, settings
        self._controllers: dict[str, Controller[Any]] = {}
        self._lock = threading.Lock()

    def __call__(self, state: State) -> str:
        with self._lock:
            level = state.game.level_identity
            if level not in self._controllers:
                seed = nth_seed(0, "opponent", self._seed, level)
                self._controllers[level] = make_controller(self._name, state.game, seed, **self._settings)
            controller = self._controllers[level]
            # `dqn` would carry its frames and its held action from one game into the next.
            return (controller.analyse if self._name == "dqn" else controller.decide)(state).action

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._name, self._seed, self._settings)


def make_opponent(name: Name | type, side: Game, seed: int = 0, **settings: Any) -> Opponent:
    """The controller that plays against `side`, and is tried there at once. The path of a `.py` file runs its code."""
    if side.player is None:
        raise RollscopeError(f"An opponent plays against one side of a two-player game, and not against {side!r}.")
    if name == HUMAN:
        raise RollscopeError("A person cannot be a fixed opponent. Play against an agent in the window.")
    settings = with_small_budget(name, settings, OPPONENT_ITERATIONS)
    moves = _ControllerMoves(name, seed, settings)
    moves(side.start().side(1 - side.player))
    if name not in BUILT_IN:
        return Opponent(listing(name).label, moves)
    return Opponent(str(name), moves, stored_settings(name, settings))


def remake_opponent(run: Any, side: Game) -> Opponent | None:
    """A stored run's opponent, if it is built in. Any other must be given again, since opening a run runs no code."""
    if run.opponent not in BUILT_IN or run.opponent_settings is None:
        return None
    return make_opponent(run.opponent, side, run.seed, **run.opponent_settings)
