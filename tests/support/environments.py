"""Gymnasium environments for the tests. They run in a child process, so a file tells them how to misbehave."""

import os
import time
from pathlib import Path

import gymnasium
import numpy as np

FAULT_FILE = "ROLLSCOPE_TEST_FAULT"


class Walk(gymnasium.Env):
    """A walk along a line, blown about by a seeded wind. Each step to the right pays a tenth."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012
    action_space = gymnasium.spaces.Discrete(4, start=1)
    observation_space = gymnasium.spaces.Box(-50, 50, (2,), np.float64)

    def __init__(self, render_mode=None, repeats=True):
        self.render_mode, self.repeats = render_mode, repeats

    def get_action_meanings(self):
        return ["NOOP", "LEFT", "RIGHT", "LEAP"]

    def get_keys_to_action(self):
        return {("a",): 2, (ord("d"),): 3, ("d", "j"): 4}

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.place = 0
        return self.observe(), {}

    def step(self, action):
        fault = Path(os.environ[FAULT_FILE]).read_text()
        if fault == "raise":
            raise KeyError("tripped")
        if fault == "hang":
            time.sleep(600)
        if fault == "crash":
            os._exit(7)
        self.place += {1: 0, 2: -1, 3: 1, 4: 2}[action] + (fault == "drift")
        return self.observe(), 0.1 * (action == 3), self.place >= 10, False, {"is_success": self.place == 10}

    def observe(self):
        return np.array([self.place, (self.np_random if self.repeats else np.random.default_rng()).random()])

    def render(self):
        picture = np.zeros((8, 32, 3), np.uint8)
        picture[:, (self.place + 16) % 32] = 255
        return picture


class Unseen(Walk):
    def render(self):
        return None


gymnasium.register("Walk-v0", Walk, max_episode_steps=40)
gymnasium.register("Restless-v0", Walk, max_episode_steps=40, kwargs={"repeats": False})
gymnasium.register("Unseen-v0", Unseen)
gymnasium.register("Modeless-v0", lambda: Walk())
