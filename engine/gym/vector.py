"""Many games behind Gymnasium's vector interface, stepped and painted by one call of compiled code."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..errors import RollscopeError, unknown
from ..frames import CUT, LOST, REST, WON, GameBatch
from ..state import STATUSES, State
from .base import RENDER_MODES, EnvBase
from .levels import EpisodeSeries

MAX_ENVS = 16_384

_STATUS_NAMES = np.array(STATUSES, object)


class GameVectorEnv(EnvBase, VectorEnv[Any, np.ndarray, np.ndarray]):
    """It gives just what Gymnasium's `SyncVectorEnv` gives over `num_envs` of `GameEnv`."""

    metadata = {"render_modes": RENDER_MODES, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,  # `gymnasium.make` takes it, and there is no checker here
        **options: Any,
    ) -> None:
        if not isinstance(num_envs, int | np.integer) or not 1 <= num_envs <= MAX_ENVS:
            raise RollscopeError(f"'num_envs' must be a whole number from 1 to {MAX_ENVS:,}, not {num_envs!r}.")
        if max_episode_steps is not None and not (isinstance(max_episode_steps, int) and max_episode_steps >= 1):
            raise RollscopeError(f"'max_episode_steps' must be a whole number, at least 1, not {max_episode_steps!r}.")
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            raise unknown("autoreset mode", str(autoreset_mode), (mode.value for mode in AutoresetMode)) from None
        super().__init__(**options)
        self.metadata["autoreset_mode"] = self.autoreset_mode
        self.num_envs = count = int(num_envs)
        self.single_observation_space = self.observer.observation_space
        self.single_action_space = self.observer.action_space
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)
        self.game_seeds = [0] * count
        self._max_steps = max_episode_steps
        self._code_table = np.array(list(self._codes.values()), np.uint8)
        self._rngs = [seeding.np_random()[0] for _ in range(count)]
        self._episodes = [EpisodeSeries(self.observer.levels) for _ in range(count)]
        self._levels = np.full(count, None, object)
        self._steps = np.zeros(count, np.int64)  # in each episode
        self._ended: list[int] = []  # the games that wait for a reset
        self._games = GameBatch(self.observer, count, self._repeat)
        self._has_reset = False

    @property
    def states(self) -> list[State]:
        """A copy of each game's current state."""
        return [self._games.state(index) for index in range(self.num_envs)] if self._has_reset else []

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """An option is one value for all games, or a list with one for each."""
        options = dict(options or {})
        mask = self._checked_mask(options.pop("reset_mask", None))
        if isinstance(seed, int):
            super().reset(seed=seed)
            seed = range(seed, seed + self.num_envs)
        seeds = self._for_each("seed", seed)
        columns = {name: self._for_each(name, value) for name, value in options.items()}
        self._games.renew_frames()
        for index in range(self.num_envs):
            if not mask[index]:
                self._games.put(index, self._games.state(index))
                continue
            if seeds[index] is not None:
                self._rngs[index] = seeding.np_random(seeds[index])[0]
            self._start(index, {name: values[index] for name, values in columns.items()}, seeds[index] is not None)
        self._ended, self._has_reset = [index for index in self._ended if not mask[index]], True
        return self._observations(), self._infos(mask)

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        codes, games = self._codes_of(actions), self._games
        games.renew_frames()
        self._steps += 1
        if self._ended:
            codes[self._ended] = REST
        games.step(codes)
        for index in self._ended:
            self._start(index)
        rewards, outcomes = games.results["exact_reward"].copy(), games.results["outcome"]
        terminations, truncations = (outcomes == WON) | (outcomes == LOST), outcomes == CUT
        if self._max_steps:
            truncations |= self._steps >= self._max_steps
        ended = terminations | truncations
        self._ended = ended.nonzero()[0].tolist()
        finals = self._reset_at_once(ended) if self._ended and self.autoreset_mode is AutoresetMode.SAME_STEP else {}
        return self._observations(), rewards, terminations, truncations, self._infos() | finals

    def render(self) -> Any:
        return None if self.render_mode is None else tuple(state.draw() for state in self.states)

    def _start(self, index: int, options: dict[str, Any] | None = None, is_seeded: bool = False) -> None:
        played = 0 if is_seeded else int(self._games.results["tick"][index])
        state, game_seed, level = self._episodes[index].start(self._rngs[index], options, played)
        self._games.put(index, state)
        self.game_seeds[index], self._levels[index], self._steps[index] = game_seed, level, 0

    def _reset_at_once(self, ended: np.ndarray) -> dict[str, Any]:
        """Returns the infos that tell how the games ended."""
        last, infos = np.full(self.num_envs, None, object), self._infos(ended)
        for index in self._ended:
            last[index] = self._text(index) if self.observer.text else self._games.frames[index].copy()
            self._start(index)
        self._ended = []
        return {"final_obs": last, "_final_obs": ended, "final_info": infos, "_final_info": ended.copy()}

    def _observations(self) -> Any:
        return tuple(map(self._text, range(self.num_envs))) if self.observer.text else self._games.frames

    def _text(self, index: int) -> str:
        assert self.observer.text
        return self.observer.text.describe(self._games.frames[index], self._games.state(index))

    def _infos(self, mask: np.ndarray | None = None) -> dict[str, Any]:
        results = self._games.results
        values = {"score": results["score"].copy(), "tick": results["tick"].astype(np.int64)}
        values["status"] = _STATUS_NAMES.take(results["status"])
        if self.observer.levels.changes_level:
            values["level"] = self._levels.copy()
        if mask is None:
            mask = np.ones(self.num_envs, np.bool_)
        else:
            for column in values.values():
                column[~mask] = None if column.dtype == object else 0
        return values | {f"_{name}": mask.copy() for name in values}

    def _codes_of(self, actions: Any) -> np.ndarray:
        if not self._has_reset:
            raise ResetNeeded("Call reset() before step().")
        if self._ended and self.autoreset_mode is AutoresetMode.DISABLED:
            raise ResetNeeded(f"Game {self._ended[0]} is over. Reset it with the option 'reset_mask'.")
        actions = np.asarray(actions)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise RollscopeError(
                f"A step needs {self.num_envs} whole numbers, not {actions.dtype} of shape {actions.shape}."
            )
        for extreme in (int(actions.min()), int(actions.max())):
            if extreme not in self._codes:
                raise self._bad_action(extreme)
        return self._code_table[actions]

    def _checked_mask(self, mask: Any) -> np.ndarray:
        if mask is None:
            return np.ones(self.num_envs, np.bool_)
        mask = np.asarray(mask)
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise RollscopeError(f"'reset_mask' needs {self.num_envs} booleans.")
        if not (self._has_reset or mask.all()):
            raise ResetNeeded("The first reset must be of every game.")
        return mask

    def _for_each(self, name: str, value: Any) -> Sequence[Any]:
        if isinstance(value, str) or not isinstance(value, Sequence | np.ndarray):
            return [value] * self.num_envs
        if len(value) != self.num_envs:
            raise RollscopeError(f"'{name}' needs one value or a list of {self.num_envs}, not of {len(value)}.")
        return value.tolist() if isinstance(value, np.ndarray) else value

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_games": self.states}

    def __setstate__(self, members: dict[str, Any]) -> None:
        vars(self).update(members)
        self._games = GameBatch(self.observer, self.num_envs, self._repeat)
        for index, state in enumerate(members["_games"]):
            self._games.put(index, state)
