"""The Trainer contract, for every learner in the registry."""

import pickle

import pytest

from rollscope.app.cli import main
from rollscope.controllers import make_controller
from rollscope.controllers.registry import controller_class
from rollscope.engine import RollscopeError, load_game
from rollscope.engine.settings import describe
from rollscope.learners.registry import LEARNERS
from rollscope.learners.reports import TrainingReport, evaluation_seeds
from support.dqn import TINY

SMALL = {"dqn": TINY, "fvi": {"states": 200, "evaluate_every": 1, "evaluation_games": 2}}


@pytest.fixture(params=LEARNERS)
def learner(request):
    return LEARNERS[request.param]


def start(learner, folder=None):
    game = load_game("rapid-roll-hard")
    return learner(game, learner.preset(game, **SMALL[learner.name]), 3, folder)


def test_reports_have_one_shape_and_agree_with_the_stored_run(learner, tmp_path):
    with start(learner, tmp_path) as trainer:
        report = pickle.loads(pickle.dumps(list(trainer.run(steps=600))[-1]))
    run = learner.read(tmp_path)
    assert type(report) is TrainingReport
    assert report.steps == report.sample.steps == trainer.progress.steps == run.history[-1].steps == 600
    assert (run.seed, run.best, run.evaluations) == (3, report.best, report.evaluations)
    assert all(trainer.progress.curves(chart) for chart in learner.charts)
    assert run.source == trainer.game.source


def test_the_best_weights_play_as_they_evaluated(learner, tmp_path):
    trainer = start(learner)
    best = list(trainer.run(steps=600))[-1].best
    assert trainer.play_best(evaluation_seeds(2)).scores.mean() == best.score
    (path := tmp_path / "weights.safetensors").write_bytes(trainer.pack_best())
    assert make_controller(learner.name, trainer.game, weights=path).decide(trainer.game.start()).values


def test_one_trainer_at_a_time_holds_a_folder(learner, tmp_path):
    with start(learner, tmp_path):
        for other in LEARNERS.values():
            with pytest.raises(RollscopeError, match="in use"):
                start(other, tmp_path)
        with pytest.raises(RollscopeError, match="in use"):
            learner.resume(tmp_path)
    for other in LEARNERS.values():
        with pytest.raises(RollscopeError, match="already holds a run"):
            start(other, tmp_path)
    with pytest.raises(RollscopeError, match="rapid-roll-hard"):
        learner.resume(tmp_path, load_game("rapid-roll-easy"))
    learner.resume(tmp_path).close()


def test_a_locked_setting_may_be_repeated_but_not_changed(learner):
    trainer = start(learner)
    trainer.configure(**{field.name: getattr(trainer.settings, field.name) for field in describe(trainer.settings)})
    with pytest.raises(RollscopeError, match="'evaluation_games' is locked"):
        trainer.configure(evaluation_games=3)


def test_a_game_without_its_needs_is_refused_with_the_reason(learner, catch, tmp_path, capsys):
    assert learner.needs == controller_class(learner.name).needs
    assert main(["train", learner.name, "catch", "--out", str(tmp_path / "run")]) == 1
    assert f"{learner.label} needs {learner.needs[0]}" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()
