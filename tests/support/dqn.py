"""DQN runs that take a moment."""

import dataclasses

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


def trainer_on_levels(game="zelda", levels=(0, 1), test_levels=(), folder=None, teacher=None, network=None, **changes):
    """Levels are numbers or games. Episodes are short, so that a few hundred steps finish many."""
    levels, test_levels = (
        [load_game(game, level) if isinstance(level, int) else level for level in some]
        for some in (levels, test_levels)
    )
    settings = preset_settings(levels[0], **TINY | {"patience": 20, "variations": 4, "teacher_memory": 500} | changes)
    return Trainer(
        levels[0], settings, 0, folder, levels=levels, test_levels=test_levels, teacher=teacher, network=network
    )


def everything(trainer):
    """All that decides the rest of a run."""
    arrays, facts = trainer._training.stored()
    memories = trainer._training.memories.values()
    return (
        {name: array.tobytes() for name, array in arrays.items()},
        facts,
        [(memory.frames.tobytes(), memory.steps[["action", "outcome", "age"]].tolist()) for memory in memories],
        [dataclasses.replace(evaluation, seconds=0) for evaluation in trainer.evaluations],
        trainer.best_policy.vector.tobytes(),
    )


def train(trainer, steps):
    """The last report."""
    return list(trainer.run(steps))[-1]
