"""One made environment, and what each of its steps gives."""

import math
import struct
import zlib
from typing import Any

import msgspec
import numpy as np
from gymnasium import spaces

from ..frames.playing import CUT, GOING_ON, LOST, WON
from .description import EnvironmentFacts
from .making import action_values, as_picture, flattened, make

SEEDS = 2**32  # many environments take no larger one


class Feedback(msgspec.Struct, frozen=True, array_like=True):
    """What a reset or a step gave."""

    observation: bytes
    reward: float
    outcome: int
    won: bool  # an episode that is cut may be won too

    def digest(self, before: int, action: int) -> int:
        """A checksum of the whole episode so far, given that of all before this step."""
        return zlib.crc32(self.observation, zlib.crc32(struct.pack("<BdB", action, self.reward, self.outcome), before))


class EnvironmentInstance:
    """It is never closed: `pygame.quit()` would break the other instances in its process."""

    def __init__(self, facts: EnvironmentFacts) -> None:
        self._facts, self._env = facts, make(facts.name)
        self._actions = action_values(self._env.action_space, facts.name)
        self._space = self._env.observation_space
        self._is_compound = not isinstance(self._space, spaces.Box | spaces.Discrete)
        self._observed: Any = None
        self.tick, self.score, self.reward, self.outcome, self.won = 0, 0.0, 0.0, GOING_ON, False

    def reset(self, seed: int) -> None:
        self._observed, _ = self._env.reset(seed=seed % SEEDS)
        self.tick, self.score, self.reward, self.outcome, self.won = 0, 0.0, 0.0, GOING_ON, False

    def step(self, action: int) -> None:
        self._observed, reward, terminated, truncated, info = self._env.step(self._actions[action])
        self.reward = reward = float(reward)
        if not math.isfinite(reward):
            raise ValueError(f"step() gave a reward of {reward}")
        self.tick += 1
        self.score += reward
        if terminated or truncated or self.tick >= self._facts.max_ticks:
            goal = self._facts.winning_score
            self.won = bool(info.get("is_success", goal is not None and self.score >= goal))
            self.outcome = CUT if not terminated else WON if self.won else LOST

    def observation(self) -> np.ndarray:
        wanted = self._facts.observations
        observed = flattened(self._space, self._observed) if self._is_compound else self._observed
        if (array := np.array(observed, wanted.dtype)).shape != wanted.shape:
            raise ValueError(f"an observation has the shape {array.shape}, where its space says {wanted.shape}")
        return array

    def picture(self) -> np.ndarray:
        facts = self._facts
        return self.observation() if facts.observes_picture else as_picture(self._env.render(), facts.picture)

    def feedback(self) -> Feedback:
        return Feedback(self.observation().tobytes(), self.reward, self.outcome, self.won)
