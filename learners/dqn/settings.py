"""DQN's settings and presets."""

from dataclasses import dataclass
from typing import Any

from ...engine import Game
from ...engine.errors import unknown
from ...engine.external import EnvironmentGame
from ...engine.frames.view import MAX_SIDE, View
from ...engine.settings import changed, setting
from .environment_presets import environment_preset

_MANY = 10**12


@dataclass(frozen=True)
class Design:
    """What a network sees and how it is built. Its weights file holds these."""

    view: str = setting(
        "follow",
        "Centre the frame on the avatar, or show the whole screen. A pooled view is centred, and loses nothing rare. "
        "A Gymnasium environment shows its screen or its observation.",
        choices=("follow", "pooled", "screen", "observation"),
        live=False,
    )
    view_columns: int = setting(20, "The frame's width in pixels.", 1, MAX_SIDE, live=False)
    view_rows: int = setting(20, "The frame's height in pixels.", 1, MAX_SIDE, live=False)
    view_pixel: float = setting(0.5, "When following: cells in a pixel next to the avatar.", 0.01, 100, live=False)
    view_growth: float = setting(1.17, "When following: how much wider each pixel further out is.", 1, 2, live=False)
    stack: int = setting(1, "Frames that the network sees at once.", 1, 8, live=False)
    repeat: int = setting(2, "Ticks for which an action is held. They make one step.", 1, 30, live=False)
    network: str = setting("mlp", "Fully connected layers, or convolutions.", choices=("mlp", "conv"), live=False)
    width: int = setting(64, "Units in each fully connected layer. Multiples of 32 are fastest.", 1, 4096, live=False)
    hidden_norm: bool = setting(False, "Normalise the hidden layer too, which keeps its units from dying.", live=False)
    dueling: bool = setting(True, "Learn a state's value apart from each action's advantage.", live=False)
    mirror: bool = setting(True, "Treat left and right alike. Only for a game that is symmetric.", live=False)
    ink_planes: bool = setting(True, "Give the convolutions a plane for each ink, and not one of greys.", live=False)
    repeat_penalty: float = setting(
        0.0, "In play, taken off a value each time that the same choice is made on the same frame.", 0, 10, live=False
    )

    def frame_view(self) -> View:
        follows, is_pooled = self.view != "screen", self.view == "pooled" and self.view_pixel >= 1
        return View(self.view_columns, self.view_rows, follows, self.view_pixel, self.view_growth, is_pooled)


@dataclass(frozen=True)
class DqnSettings(Design):
    """The defaults are the default preset on Rapid Roll."""

    games: int = setting(64, "Games that are played at once.", 1, 4096, live=False)
    memory: int = setting(200_000, "Steps of the agent's own play in the replay memory.", 100, 2 * 10**9, live=False)
    observe_steps: int = setting(2_000, "Steps before learning begins.", 0, _MANY, live=False)
    explore_steps: int = setting(8_000, "Steps after that over which ε falls from start to end.", 0, _MANY)
    epsilon_start: float = setting(1.0, "The first chance of a random action.", 0, 1)
    epsilon_end: float = setting(0.1, "The last chance of a random action.", 0, 1)
    epsilon_spread: float = setting(0.0, "The games' chances then range from ε to ε to the power of 1 + this.", 0, 10)
    exploration_hold: float = setting(0.0, "The chance that a random action is held for one more step.", 0, 0.99)

    variation_share: float = setting(0.8, "With several levels: the share of episodes that is on variations.", 0, 1)
    variations: int = setting(256, "How many variations are in play at once.", 1, 4096, live=False)
    restart_share: float = setting(
        0.0, "On a level that is seldom won, the share of episodes that begin along the best one so far.", 0, 1
    )
    patience: int | None = setting(None, "Cut an episode short after this many steps without a reward.", 1, _MANY)

    symmetry: bool = setting(
        False, "Share the weights of an mlp over each way of turning the game over that its rules allow.", live=False
    )
    batch: int = setting(64, "Transitions in each update.", 1, 4096)
    replay_ratio: float = setting(1.0, "Transitions trained on for each step played.", 0.01, 1024)
    learning_rate: float = setting(2e-3, "Adam's step size at the start.", 0, 1)
    rate_halving_steps: int | None = setting(
        100_000, "The learning rate is divided by 1 + steps / this. None keeps it constant.", 1, _MANY
    )
    weight_decay: float = setting(
        0.0, "Each update shrinks a built-in first layer by this times the learning rate.", 0, 1
    )
    discount: float = setting(0.98, "γ, for each step.", 0, 1)
    n_step: int = setting(4, "The most steps in a return. It stops before an exploratory action.", 1, 50)
    double: bool = setting(True, "Choose the next action by the online network and value it by the target.")
    loss: str = setting("huber", "The loss on the temporal difference.", choices=("huber", "squared"))
    gap: float = setting(0.7, "Advantage learning: how much of an action's shortfall is taken off its target.", 0, 0.99)
    target_every: int = setting(8, "Updates between copies to the target network.", 1, _MANY)
    averaging: float = setting(
        0.15, "The policy is an average of the weights over this latest share of the run. 0 uses the newest.", 0, 1
    )
    death_share: float = setting(0.1, "The share of each batch drawn from just before a lost game.", 0, 0.9)
    reward_share: float = setting(0.0, "And the share that is drawn from just before a reward or a win.", 0, 0.9)
    self_imitation: float = setting(0.0, "The weight of the margin loss on those moves before a reward.", 0, 100)

    reward_limit: float = setting(1.0, "A tick's reward is clipped to this size.", 0, 1e9, live=False)
    reward_scale: float = setting(0.1, "What the clipped reward is multiplied by.", 0, 1e6)
    ending_reward: float = setting(1.0, "Added for a win and taken off for a loss. The cap is neither.", 0, 1e6)
    defeat_weight: float = setting(1.0, "What a loss costs, in wins. Below 1, the agent is less timid.", 0, 100)

    demonstration_method: str = setting(
        "dqfd",
        "Injection only replays demonstrations. DQfD also pre-trains on them and imitates them.",
        choices=("injection", "dqfd"),
    )
    demonstration_share: float = setting(0.25, "The most of each batch that is drawn from demonstrations.", 0, 1)
    full_share_steps: int = setting(
        100, "Demonstrated steps that earn the full share and pre-training. A win counts as 50 more.", 1, 10**9
    )
    demonstration_limit: int = setting(500_000, "The most steps of demonstrations that are held.", 0, 10**9, live=False)
    pretraining_updates: int = setting(300, "DQfD: updates on demonstrations alone, before play.", 0, _MANY, live=False)
    margin: float = setting(0.1, "DQfD: by how much a demonstrated action should lead the others.", 0, 1e6)
    imitation_steps: int = setting(
        10_000, "DQfD: steps after the newest demonstration over which imitation fades out.", 1, _MANY
    )

    teacher_effort: float = setting(0.01, "Moves that the teacher makes for each step of the learner's.", 0, 100)
    teacher_steps: int = setting(100, "The most moves in a lesson, unless the level has never been won.", 1, _MANY)
    teacher_share: float = setting(0.2, "The share of each batch that is drawn from the teacher's moves.", 0, 0.5)
    teacher_imitation: float = setting(0.5, "The weight of the margin loss on the teacher's moves.", 0, 100)
    teacher_memory: int = setting(100_000, "How many of the teacher's latest moves are kept.", 100, 10**9, live=False)

    evaluate_every: int = setting(20_480, "Steps between evaluations.", 1, _MANY)
    evaluation_games: int = setting(64, "Games in an evaluation, always on the same seeds.", 1, 4096, live=False)
    evaluation_share: float | None = setting(
        1.0, "Skip evaluations so that they play at most this many steps for each one trained, or none.", 0.001, 1000
    )
    device: str = setting("auto", "auto takes CUDA if it is there.", choices=("auto", "cpu", "cuda"), live=False)
    backend: str = setting(
        "auto",
        "auto trains an mlp on the CPU in compiled code, and all else in torch.",
        choices=("auto", "torch"),
        live=False,
    )
    threads: int = setting(1, "Threads for torch. With `overlap`, a second one plays.", 1, 256, live=False)
    overlap: bool = setting(False, "Learn from earlier steps while the next is played.", live=False)


# For games that move by cells, as VGDL's do.
_ON_A_GRID = {
    "view": "pooled",
    "view_columns": 15,
    "view_rows": 17,
    "view_pixel": 1.0,
    "view_growth": 1.2,
    "width": 128,
    "hidden_norm": True,
    "mirror": False,
    "symmetry": True,
    "repeat": 1,
    "games": 128,
    "memory": 400_000,
    "batch": 128,
    "explore_steps": 100_000,
    "epsilon_end": 0.2,
    "epsilon_spread": 2.0,
    "exploration_hold": 0.6,
    "variations": 64,
    "restart_share": 0.5,
    "patience": 100,
    "rate_halving_steps": 2_000_000,
    "learning_rate": 1.5e-3,
    "weight_decay": 0.1,
    "discount": 0.95,
    "n_step": 8,
    "double": False,
    "gap": 0.0,
    "target_every": 4,
    "averaging": 0.1,
    "reward_share": 0.25,
    "self_imitation": 0.1,
    "reward_scale": 0.5,
    "defeat_weight": 0.5,
    "repeat_penalty": 0.01,
    "imitation_steps": 1_000_000,
    "overlap": True,
    "threads": 2,
    "evaluation_games": 32,
    "evaluation_share": 0.2,
}

# The poster gives the batch, the memory, both phases, Adam and the squared loss. The rest mostly follows the Atari DQN.
_POSTER = {
    "view": "screen",
    "view_columns": 64,
    "view_rows": 80,
    "stack": 4,
    "repeat": 1,
    "network": "conv",
    "width": 512,
    "dueling": False,
    "mirror": False,
    "games": 1,
    "memory": 200_000,
    "observe_steps": 50_000,
    "explore_steps": 2_000_000,
    "epsilon_start": 1.0,
    "epsilon_end": 0.1,
    "batch": 32,
    "replay_ratio": 8.0,
    "learning_rate": 1e-4,
    "rate_halving_steps": None,
    "discount": 0.99,
    "n_step": 1,
    "double": False,
    "loss": "squared",
    "gap": 0.0,
    "target_every": 2_500,
    "averaging": 0.0,
    "death_share": 0.0,
    "reward_limit": 10.0,
    "reward_scale": 1.0,
    "ending_reward": 0.0,
    "demonstration_method": "injection",
    "demonstration_limit": 54_000,
    "teacher_memory": 10_000,
    "margin": 0.8,
    "pretraining_updates": 10_000,
    "imitation_steps": 2_000_000,
    "evaluate_every": 10_000,
    "evaluation_games": 16,
}

PRESETS = ("default", "poster")


def preset_settings(game: Game, preset: str = "default", **changes: Any) -> DqnSettings:
    """A preset's settings for this kind of game, with checked changes."""
    if preset not in PRESETS:
        raise unknown("preset", preset, PRESETS)
    values = _POSTER if preset == "poster" else _ON_A_GRID if game.on_grid else {}
    if isinstance(game, EnvironmentGame):
        values = values | {"ink_planes": False} if preset == "poster" else environment_preset(game, changes.get("view"))
    return changed(DqnSettings(), values | changes)
