"""One run of Stable-Baselines3's DQN for a race: python dqn_rival.py SETTING SEED SOURCE.

It gets our game, view, action repeat and reward shaping. MinAtar it plays directly, in its own process. It speaks as
`dqn_race.py` describes.
"""

import json
import sys
import time
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import DummyVecEnv

from rollscope.engine import GameSource, load_source
from rollscope.engine.external import making
from rollscope.engine.seeds import make_seeds
from rollscope.learners.dqn import play_games, preset_settings
from rollscope.learners.dqn.layout import Layout

GAME = load_source(GameSource(**json.loads(sys.argv[3])))
OURS = preset_settings(GAME)
LAYOUT = Layout(GAME, OURS)
TEST_SEEDS = make_seeds(100, "test")
STEPS = 10**9
LEAST_TEST_GAP_S = 2.0 if GAME.is_external else 0.1

# Each value at setting 0, the Atari defaults of RL Baselines3 Zoo, and at setting 5, ours. The four between are spaced
# geometrically. Periods are in steps.
ENDS = {
    "games": (1, OURS.games),
    "width": (512, OURS.width),
    "learning_rate": (1e-4, OURS.learning_rate),
    "memory": (100_000, OURS.memory),
    "observe_steps": (100_000, OURS.observe_steps),
    "explore_steps": (1_000_000, OURS.observe_steps + OURS.explore_steps),
    "epsilon_end": (0.01, OURS.epsilon_end),
    "batch": (32, OURS.batch),
    "update_period": (4, OURS.batch / OURS.replay_ratio),
    "target_period": (1_000, OURS.target_every * OURS.batch / OURS.replay_ratio),
    "horizon": (100, 1 / (1 - OURS.discount)),
    "n_step": (1, OURS.n_step),
}


def planes(frames: np.ndarray) -> np.ndarray:
    """The inputs of our first layer: one plane for each ink."""
    return frames[..., None, :, :] == np.arange(1, LAYOUT.inks, dtype=np.uint8)[:, None, None]


class AsWeSeeIt(gymnasium.Wrapper):
    def __init__(self) -> None:
        name, view = f"rollscope/{GAME.name}-v0", OURS.frame_view()
        if GAME.is_external:
            super().__init__(making.make(GAME.name).unwrapped)
        else:
            super().__init__(gymnasium.make(name, observation="inks", view=view, repeat=OURS.repeat).unwrapped)
        self.observation_space = gymnasium.spaces.Box(0, 1, (LAYOUT.inks - 1, view.rows, view.columns), np.uint8)

    def reset(self, **options: Any) -> tuple[np.ndarray, dict[str, Any]]:
        frame, info = self.env.reset(**options)
        return self.inputs(frame), info

    def inputs(self, frame: np.ndarray) -> np.ndarray:
        """MinAtar's observation is planes already."""
        return frame.reshape(self.observation_space.shape) if GAME.is_external else planes(frame)

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        frame, reward, terminated, truncated, info = self.env.step(action)
        clipped = min(max(reward, -OURS.reward_limit), OURS.reward_limit)
        shaped = OURS.reward_scale * clipped - OURS.ending_reward * terminated
        return self.inputs(frame), shaped, terminated, truncated, info


class Tests(BaseCallback):
    """Tests the greedy policy whenever its training time has grown by 5%, or by the least gap if that is more."""

    design, actions = OURS, LAYOUT.actions

    def __init__(self) -> None:
        super().__init__()
        self.trained_s, self.due_s, self.since = 0.0, 0.1, time.process_time()

    def values(self, stacks: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            return self.model.q_net(torch.from_numpy(planes(stacks[:, 0]))).numpy()

    def _on_step(self) -> bool:
        trained_s = self.trained_s + time.process_time() - self.since
        if trained_s >= self.due_s and (GAME.is_external or self.num_timesteps > self.model.learning_starts):
            print("testing", flush=True)
            sys.stdin.readline()
            print(self.num_timesteps, play_games(GAME, self, TEST_SEEDS).scores.mean(), flush=True)
            sys.stdin.readline()
            self.trained_s, self.since = trained_s, time.process_time()
            self.due_s = trained_s + max(LEAST_TEST_GAP_S, 0.05 * trained_s)
        return True


def main(setting: int, seed: int) -> None:
    torch.set_num_threads(1)
    if GAME.is_external:
        making.register(GAME.name)
    value = {name: atari * (ours / atari) ** (setting / 5) for name, (atari, ours) in ENDS.items()}
    games = round(value["games"])
    model = DQN(
        "MlpPolicy",
        DummyVecEnv([AsWeSeeIt] * games),
        learning_rate=value["learning_rate"],
        buffer_size=round(value["memory"]),
        learning_starts=round(value["observe_steps"]),
        batch_size=round(value["batch"]),
        gamma=1 - 1 / value["horizon"],
        train_freq=max(1, round(value["update_period"] / games)),
        gradient_steps=max(1, round(games / value["update_period"])),
        n_steps=round(value["n_step"]),
        target_update_interval=round(value["target_period"]),
        exploration_fraction=value["explore_steps"] / STEPS,
        exploration_final_eps=value["epsilon_end"],
        policy_kwargs={"net_arch": [round(value["width"])] * 2},
        seed=2**31 + 10_000 * seed,  # environment i is reset with this seed + i, which it hashes
        device="cpu",
    )
    model.learn(STEPS, Tests())


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
