"""A game behind Gymnasium's interface."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from ..errors import RollscopeError, unknown
from ..frames import Camera, View, choices_of
from ..frames.playing import TICK_LIMIT
from ..game import Game
from ..loading import Location, load_game
from ..model import Head
from ..seeds import SEED_BITS
from ..state import State

OBSERVATIONS = ("pixels", "inks", "symbolic")
RESET_OPTIONS = ("game_seed",)


class GameEnv(gymnasium.Env[np.ndarray, Any]):
    """Action `i` is `actions[i]`, held for `repeat` ticks. The reward is the sum of those ticks' `State.reward`."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 25}  # noqa: RUF012 - each instance has its own

    def __init__(
        self,
        game: Location | None = None,
        level: int | Location = 0,
        observation: str = "pixels",
        view: View | None = None,
        repeat: int = 1,
        render_mode: str | None = None,
    ) -> None:
        if game is None:
            raise RollscopeError("Give the path of a VGDL file: gymnasium.make('rollscope/vgdl-v0', game=PATH).")
        if observation not in OBSERVATIONS:
            raise unknown("observation", observation, OBSERVATIONS)
        if render_mode not in (None, "rgb_array"):
            raise unknown("render mode", str(render_mode), ["rgb_array"])
        if not isinstance(repeat, int) or repeat < 1:
            raise RollscopeError(f"'repeat' must be a whole number of ticks, at least 1, not {repeat!r}.")
        if view is not None and not isinstance(view, View):
            raise RollscopeError(f"'view' must be a rollscope.engine.frames.View, not {view!r}.")
        if view is not None and observation == "symbolic":
            raise RollscopeError("A 'view' shapes only the 'pixels' and 'inks' observations, not 'symbolic'.")
        self.game: Game = load_game(game, level)
        self.actions = choices_of(self.game)
        self.camera = Camera(self.game, view or View())
        self.game_seed = 0
        self.state: State = self.game.start(self.game_seed)
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": self.game.ticks_per_second / repeat}
        self._observation = observation
        self._repeat = repeat
        highest = {"pixels": 255, "inks": len(self.camera.palette) - 1, "symbolic": 1}[observation]
        self.observation_space = spaces.Box(0, highest, self._observe().shape, np.uint8)
        self.action_space = spaces.Discrete(len(self.actions))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """The game's seed is drawn from the generator that `seed` seeds, or given as the option `game_seed`.

        Vector environments seed their games 0, 1, 2 and so on, which as game seeds would play nearly one game.
        """
        for name in options or ():
            if name not in RESET_OPTIONS:
                raise unknown("reset option", str(name), RESET_OPTIONS)
        super().reset(seed=seed)
        game_seed = (options or {}).get("game_seed", int(self.np_random.integers(2**SEED_BITS)))
        self.state, self.game_seed = self.game.start(game_seed), game_seed
        return self._observe(), self._info()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if action not in range(len(self.actions)):
            raise RollscopeError(f"An action is a number from 0 to {len(self.actions) - 1}, not {action!r}.")
        state, reward = self.state, 0.0
        for _ in range(self._repeat):
            if state.status == "running":
                state.step(self.actions[int(action)])
                reward += state.reward
        ended = state.status != "running"
        truncated = ended and self._is_cut_short()
        return self._observe(), reward, ended and not truncated, truncated, self._info()

    def render(self) -> Any:
        return None if self.render_mode is None else self.state.draw()

    def _is_cut_short(self) -> bool:
        return bool(np.frombuffer(self.state.data, Head.dtype, count=1)["ending"][0] == TICK_LIMIT)

    def _observe(self) -> np.ndarray:
        if self._observation == "symbolic":
            return self.state.grid().astype(np.uint8)
        frame = self.camera.draw(self.state)
        return frame if self._observation == "inks" else self.camera.picture(frame)

    def _info(self) -> dict[str, Any]:
        return {"score": self.state.score, "tick": self.state.tick, "status": self.state.status}
