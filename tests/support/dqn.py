"""DQN runs that take a moment."""

from rollscope import assets
from rollscope.controllers.dqn import shipped_file
from rollscope.engine import load_game
from rollscope.learners.dqn import Trainer, preset_settings

TINY = {
    "games": 4,
    "memory": 400,
    "observe_steps": 40,
    "explore_steps": 200,
    "batch": 8,
    "width": 32,
    "view_columns": 8,
    "view_rows": 8,
    "evaluation_games": 2,
    "evaluate_every": 200,
    "pretraining_updates": 5,
    "demonstration_limit": 500,
    "device": "cpu",
}


def tiny_trainer(game="rapid-roll-hard", folder=None, seed=0, **changes):
    game = load_game(game) if isinstance(game, str) else game
    return Trainer(game, preset_settings(game, **TINY | changes), seed, folder)


def ship_weights(monkeypatch, folder, name, seed=0):
    """Make an untrained policy the only one that ships, and return it."""
    monkeypatch.setattr(assets, "WEIGHTS", folder)
    trainer = tiny_trainer(name, seed=seed)
    shipped_file(name).write_bytes(trainer.pack_best())
    return trainer.policy


def train(trainer, steps):
    """The last report."""
    return list(trainer.run(steps))[-1]
