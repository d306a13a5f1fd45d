"""DQN's defaults for a Gymnasium environment, which go by what it learns from."""

from typing import Any

from ...engine.external import EnvironmentGame
from ...engine.external.encoding import IMAGE_SIDE, frame_shape

# An environment's own rewards are all that it is trained on, since an ending may be its goal.
_ANY = {"repeat": 1, "mirror": False, "ink_planes": False, "ending_reward": 0.0, "teacher_memory": 100}

_FROM_OBSERVATIONS = {
    "hidden_norm": True,
    "games": 128,
    "explore_steps": 5_000,
    "epsilon_spread": 1.0,
    "batch": 128,
    "replay_ratio": 4.0,  # an update costs far less than a step in Python
    "rate_halving_steps": 200_000,
    "n_step": 2,
    "double": False,
    "target_every": 2,
    "death_share": 0.0,
    "reward_limit": 1e6,
    "reward_scale": 0.5,
    "overlap": True,
    "threads": 2,
    "demonstration_limit": 200_000,
    "evaluation_games": 32,
    "evaluation_share": 0.3,
}

# Planes of booleans mostly show a game, where rewards come late and better play keeps reaching new states.
_FROM_FLAGS = _FROM_OBSERVATIONS | {
    "memory": 50_000,
    "n_step": 5,
    "gap": 0.0,
    "averaging": 0.08,
    "evaluation_share": 0.1,
}

# Mostly Mnih et al. (2015), with the shorter schedules and n-step returns of van Hasselt, Hessel and Aslanides (2019).
_FROM_IMAGES = {
    "view_columns": IMAGE_SIDE,
    "view_rows": IMAGE_SIDE,
    "stack": 4,
    "network": "conv",
    "width": 256,
    "repeat_penalty": 0.01,
    "games": 8,
    "memory": 100_000,
    "explore_steps": 50_000,
    "epsilon_end": 0.05,
    "batch": 32,
    "replay_ratio": 4.0,
    "learning_rate": 2.5e-4,
    "rate_halving_steps": None,
    "discount": 0.99,
    "n_step": 8,
    "gap": 0.5,
    "target_every": 100,
    "averaging": 0.05,
    "reward_scale": 1.0,
    "overlap": True,
    "threads": 2,
    "demonstration_limit": 50_000,
    "evaluate_every": 10_000,
    "evaluation_games": 4,
    "evaluation_share": 0.2,
}


def environment_preset(game: EnvironmentGame, view: object) -> dict[str, Any]:
    """By default it learns from the observation, if a frame can hold that."""
    shape = frame_shape(game.facts)
    if shape is None or view == "screen":
        return _ANY | _FROM_IMAGES | {"view": "screen"}
    values = {"image": _FROM_IMAGES, "flags": _FROM_FLAGS}.get(game.facts.observations.kind, _FROM_OBSERVATIONS)
    return _ANY | values | {"view": "observation", "view_rows": shape[0], "view_columns": shape[1]}
