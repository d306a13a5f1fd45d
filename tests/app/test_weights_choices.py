import dataclasses
import os

from rollscope.app.training.runs import runs_folder
from rollscope.app.weights_choices import weights_choices
from rollscope.engine import load_game, load_source
from rollscope.learners.dqn import Trainer, preset_settings
from support.dqn import TINY, ship_weights, tiny_trainer, train


def test_only_runs_that_can_play_these_rules_are_offered_newest_first(tmp_path, monkeypatch):
    zelda = load_game("zelda", 2)
    edited = load_source(dataclasses.replace(zelda.source, rules=zelda.source.rules.replace("Change=", "Change=1", 1)))
    for age, (name, game) in enumerate(
        {"b": zelda, "c": "zelda", "a": zelda, "x": edited, "y": "frogs", "z": zelda}.items()
    ):
        tiny_trainer(game, runs_folder() / name).close()
        os.utime(runs_folder() / name / "weights.safetensors", (1e9 - age,) * 2)
    (runs_folder() / "z" / "weights.safetensors").write_bytes(b"damaged")
    (runs_folder() / "notes.txt").touch()
    ship_weights(monkeypatch, tmp_path, "zelda")
    runs, has_shipped = weights_choices(load_game("zelda", 4))
    assert has_shipped and [run.description for run in runs] == [
        f"{name} · level {level} · not evaluated yet" for name, level in ("b2", "c0", "a2")
    ]
    runs, has_shipped = weights_choices(edited)
    assert not has_shipped and [run.path.parent.name for run in runs] == ["x"]


def test_the_win_rate_is_that_of_the_weights_that_the_run_kept(monkeypatch):
    """Here they are the last, which were evaluated as the run stopped and are on no curve."""
    levels = [load_game("frogs", level) for level in range(3)]
    settings = preset_settings(levels[0], **TINY | {"evaluate_every": 10**6})
    with Trainer(levels[0], settings, 0, runs_folder() / "run", levels=levels[:2], test_levels=levels[2:]) as trainer:
        train(trainer, 100)
        results = {"wins": 3, "games": 4, "varied_wins": 9, "test_wins": 1, "test_games": 4}
        last = dataclasses.replace(trainer.best, steps=trainer.steps, **results)
        monkeypatch.setattr("rollscope.learners.dqn.evaluation.Examination.evaluation", lambda *_: last)
        list(trainer.conclude())
    [run] = weights_choices(levels[0]).runs
    assert run.description == "run · levels 0, 1 · wins 75%, and 25% on test levels"
