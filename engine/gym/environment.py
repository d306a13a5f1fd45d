"""A game behind Gymnasium's interface."""

import operator
from typing import Any, cast

import gymnasium

from ..compiled import CompiledState
from ..frames import CUT, LOST, WON
from ..game import Game
from ..state import STATUSES, State
from .base import RENDER_MODES, EnvBase
from .levels import EpisodeSeries


class GameEnv(EnvBase, gymnasium.Env[Any, Any]):
    """Action `i` is `actions[i]`, held for `repeat` ticks. The reward is the sum of those ticks' `State.reward`."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 25}  # noqa: RUF012 - each instance has its own

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.observation_space, self.action_space = self.observer.observation_space, self.observer.action_space
        self.game_seed = 0
        self.state = self.observer.game.start(self.game_seed)
        self._episodes = EpisodeSeries(self.observer.levels)
        self._text = self.observer.text
        self._level = self.observer.game.level if self.observer.levels.changes_level else None

    @property
    def state(self) -> State:
        return self._state

    @state.setter
    def state(self, state: State) -> None:
        self._stepper = self.observer.stepper(state.game)
        self._state = cast(CompiledState, state)

    @property
    def game(self) -> Game:
        """The level that is being played."""
        return self._state.game

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """The game's seed is drawn from the generator that `seed` seeds, or given as the option `game_seed`."""
        super().reset(seed=seed)
        played = self._state.tick if seed is None else 0
        self.state, self.game_seed, level = self._episodes.start(self.np_random, options, played)
        self._level = self._level and level
        observation, _, _, _, info = self._play(0, 0)
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        try:
            code = self._codes[action]
        except (KeyError, TypeError):
            code = self._code_of_array(action)
        return self._play(code, self._repeat)

    def _code_of_array(self, action: Any) -> int:
        try:
            return self._codes[operator.index(action)]
        except (KeyError, TypeError):
            raise self._bad_action(action) from None

    def _play(self, code: int, ticks: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """A step takes about a microsecond, so this calls as little as it can."""
        state, stepper = self._state, self._stepper
        stepper.memory[: len(state.data)] = state.data
        size, reward, score, tick, status, outcome = stepper.step(stepper.address, code, ticks)
        state.data = stepper.memory[:size].tobytes()
        info = {"score": score, "tick": tick, "status": STATUSES[status]}
        if self._level:
            info["level"] = self._level
        observation = self._text.describe(stepper.frame, state) if self._text else stepper.frame.copy()
        return observation, reward, outcome in (WON, LOST), outcome == CUT, info

    def render(self) -> Any:
        return None if self.render_mode is None else self._state.draw()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_stepper": None}

    def __setstate__(self, members: dict[str, Any]) -> None:
        vars(self).update(members)
        self.state = self._state
