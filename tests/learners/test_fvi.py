import dataclasses
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from rollscope.controllers import make_controller
from rollscope.engine import RollscopeError, load_game
from rollscope.learners.fvi import FEATURES, FviSettings, FviTrainer, Greedy, Weights, play_games, read_run
from rollscope.learners.fvi.policy import SampledStates
from rollscope.learners.fvi.trainer import fit
from rollscope.learners.fvi.weights import shipped_weights

SAMPLE = Path(__file__).parent / "samples" / "fvi-version-1"
QUICK = FviSettings(iterations=6, states=500, evaluate_every=2, evaluation_games=1)
pytestmark = pytest.mark.bounds


@pytest.fixture(scope="module")
def game():
    return load_game("rapid-roll-hard")


def train(game, settings=QUICK, seed=0, folder=None):
    with FviTrainer(game, settings, seed, folder) as trainer:
        return trainer, list(trainer.run())


def wander(game, games):
    rng = random.Random(0)
    for seed in range(games):
        state = game.start(seed)
        while state.status == "running":
            yield state.copy()
            state.step(rng.choice(game.actions))


def test_fitting_finds_the_known_values_of_a_chain():
    """From each of three states, stop for 1, or move on for 0. Moving on from the last pays 10 and ends."""
    successors = np.zeros((3, 2, 3))
    successors[0, 1, 1] = successors[1, 1, 2] = 1
    chain = SampledStates(np.eye(3), np.array([[1.0, 0], [1, 0], [1, 10]]), successors)
    weights = Weights(np.zeros(3), discount=0.25)
    for _ in range(4):
        theta, error = fit(chain, weights, ridge=0)
        weights = Weights(theta, 0.25)
    assert theta == pytest.approx([1, 2.5, 10])
    assert error == pytest.approx(0, abs=1e-9)


def test_the_values_are_one_step_of_the_real_game_whatever_the_dice(game):
    weights = Weights(np.random.default_rng(0).normal(size=len(FEATURES)), 0.9)
    greedy, used = Greedy(game, weights), np.zeros(len(FEATURES))
    for state in wander(game, 12):
        choice, expected = greedy.choose(state), []
        for action in game.actions:
            after = state.fork(state.tick)
            after.step(action)
            later = 0 if after.status == "loss" else weights.theta @ greedy.choose(after).features
            expected.append(after.reward + 0.9 * later)
        assert choice.values == pytest.approx(expected)
        assert choice.values[choice.best] == choice.values.max()
        assert ((choice.features >= 0) & (choice.features <= 1)).all()
        used += choice.features
    assert used.all()


@pytest.mark.parametrize(("name", "target"), [("rapid-roll-easy", 3.5 * 163.7), ("rapid-roll-hard", 5 * 102.1)])
def test_a_short_run_passes_the_posters_scores(name, target):
    game = load_game(name)
    trainer, _ = train(game, FviSettings(iterations=30, states=3000, evaluation_games=2))
    assert play_games(game, trainer.best_weights, range(5)).scores.mean() > target


@pytest.mark.parametrize("name", ["rapid-roll-easy", "rapid-roll-hard"])
def test_the_shipped_weights_reach_the_cap(name):
    game = load_game(name)
    assert play_games(game, Weights.load(shipped_weights(game), game), range(5)).wins.all()


def test_the_controller_plays_as_the_compiled_games_do_and_names_its_weights(game, tmp_path):
    weights = Weights(np.random.default_rng(1).normal(size=len(FEATURES)), 0.9)
    (tmp_path / "weights.safetensors").write_bytes(weights.pack(game))
    controller, state = make_controller("fvi", game, weights=tmp_path / "weights.safetensors"), game.start(4)
    while state.status == "running":
        decision = controller.decide(state)
        state.step(decision.action)
    results = play_games(game, weights, [4])
    assert (state.score, state.tick) == (results.scores[0], results.ticks[0])
    assert dict(zip(decision.weights.rows, decision.weights.values[:, 0], strict=True)) == weights.by_name


def test_stopping_and_resuming_changes_nothing(game, tmp_path):
    whole, reports = train(game)
    with FviTrainer(game, QUICK, 0, tmp_path) as trainer:
        next(report for report in trainer.run() if report.iteration == 3)
    with FviTrainer.resume(tmp_path) as resumed:
        rest = list(resumed.run())
    assert [report.theta for report in rest] == [report.theta for report in reports[3:]]
    assert Weights.load(tmp_path, game).by_name == whole.best_weights.by_name
    assert read_run(tmp_path) == resumed.summary
    assert reports[-1].share == 1
    assert reports[-1].theta != train(game, seed=1)[1][-1].theta


def test_the_best_weights_are_kept_and_not_the_last(game):
    trainer = FviTrainer(game, dataclasses.replace(QUICK, iterations=20, states=3000, evaluate_every=20))
    good = list(trainer.run())[-1]
    trainer.policy = Weights(-trainer.policy.theta, QUICK.discount)
    trainer.configure(iterations=21)
    (bad,) = trainer.run()
    assert bad.evaluations[-1].score < good.best.score
    assert trainer.best_weights.by_name == good.theta


def test_an_earlier_run_is_never_overwritten(game, tmp_path):
    train(game, folder=tmp_path)
    with pytest.raises(RollscopeError, match="already holds a run"):
        FviTrainer(game, QUICK, 0, tmp_path)


def test_a_locked_setting_is_refused(game):
    with pytest.raises(RollscopeError, match="discount"):
        FviTrainer(game, QUICK).configure(discount=0.5)


def test_bad_weights_are_refused_by_name(game, tmp_path):
    path = tmp_path / "mine.safetensors"
    good = shipped_weights(game).read_bytes()
    cases = {
        "no such file": None,
        "damaged": good[:-9],
        "for rapid-roll-easy": shipped_weights(load_game("rapid-roll-easy")),
    }
    for message, content in cases.items():
        if content:
            path.write_bytes(content if isinstance(content, bytes) else content.read_bytes())
        with pytest.raises(RollscopeError, match=f"mine.safetensors.*{message}"):
            make_controller("fvi", game, weights=path)
    path.write_bytes(Weights(np.full(len(FEATURES), np.nan), 0.9).pack(game))
    with pytest.raises(RollscopeError, match="damaged"):
        Weights.load(path, game)


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"format": "rollscope-fvi-run", "version": 1, "history": [3]}'])
def test_a_damaged_run_is_refused_by_name(tmp_path, content):
    (tmp_path / "fvi.json").write_text(content)
    with pytest.raises(RollscopeError, match=r"fvi\.json: this file is damaged"):
        FviTrainer.resume(tmp_path)


def test_a_run_in_the_first_format_still_resumes(game, tmp_path):
    with FviTrainer.resume(shutil.copytree(SAMPLE, tmp_path / "run")) as trainer:
        assert Weights.load(SAMPLE, game).by_name == trainer.best_weights.by_name
        trainer.configure(iterations=3)
        assert [report.iteration for report in trainer.run()] == [3]


def test_a_feature_that_no_sample_has_keeps_its_weight():
    only_first = SampledStates(np.array([[1.0, 0]]), np.array([[3.0]]), np.zeros((1, 1, 2)))
    assert fit(only_first, Weights(np.array([0.0, -7]), 0.9), ridge=1e-6)[0] == pytest.approx([3, -7], abs=1e-4)
