"""The vector environment as Stable-Baselines3 takes one. Only this module imports that library."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from ..errors import RollscopeError


class Sb3VecEnv(VecEnv):
    """`PPO("MlpPolicy", Sb3VecEnv(gymnasium.make_vec(...)))`. It gives what that library's `DummyVecEnv` would."""

    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        if envs.metadata.get("autoreset_mode") is AutoresetMode.SAME_STEP:
            raise RollscopeError("Sb3VecEnv resets finished games itself. Leave 'autoreset_mode' at its default.")
        self.envs = envs
        self._actions = np.zeros(0)
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata["render_fps"] = envs.metadata["render_fps"]

    def reset(self) -> np.ndarray:
        names = {name for each in self._options for name in each}
        options = {name: [each.get(name) for each in self._options] for name in names}
        seeds: Any = self._seeds
        observations, infos = self.envs.reset(seed=seeds, options=options)
        self.reset_infos = self._for_each_game(infos)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminations, truncations, columns = self.envs.step(self._actions)
        infos = self._for_each_game(columns | {"TimeLimit.truncated": truncations & ~terminations})
        dones = terminations | truncations
        if dones.any():
            last = observations
            observations, columns = self.envs.reset(options={"reset_mask": dones})
            reset_infos = self._for_each_game(columns)
            for index in dones.nonzero()[0]:
                infos[index]["terminal_observation"], self.reset_infos[index] = last[index].copy(), reset_infos[index]
        return observations, rewards.astype(np.float32), dones, infos

    def _for_each_game(self, infos: dict[str, Any]) -> list[dict[str, Any]]:
        games: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for name, column in infos.items():
            if not name.startswith("_"):
                values = self._for_each_game(column) if isinstance(column, dict) else column.tolist()
                for index in np.flatnonzero(infos.get(f"_{name}", [True] * self.num_envs)).tolist():
                    games[index][name] = values[index]
        return games

    def get_images(self) -> list[np.ndarray | None]:
        pictures: Any = self.envs.render()
        return list(pictures or [None] * self.num_envs)

    def close(self) -> None:
        self.envs.close()

    # The games share one object, so its attributes and methods are those of each.

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.envs.unwrapped, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self.envs.unwrapped, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        result = getattr(self.envs.unwrapped, method_name)(*args, **kwargs)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
