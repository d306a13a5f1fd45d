import dataclasses
import math

import numpy as np
import pytest

from rollscope.engine import RollscopeError, load_game
from rollscope.engine.seeds import SEED_BITS
from rollscope.learners.dqn import Policy, Trainer, curves, memory_needed, play_games, preset_settings
from rollscope.learners.reports import evaluation_seeds
from support.dqn import tiny_trainer, train


def test_the_default_run_learns_hard_rapid_roll():
    trainer = Trainer(game := load_game("rapid-roll-hard"), preset_settings(game, evaluation_games=8, device="cpu"))
    train(trainer, 61_440)
    assert play_games(game, trainer.best_policy, range(16)).scores.mean() > 10 * 102.1


def test_it_learns_a_vgdl_game_with_no_code_for_it():
    trainer = Trainer(game := load_game("frogs"), preset_settings(game, explore_steps=40_000, evaluation_games=4))
    for report in trainer.run(400_000):
        if report.best and report.best.wins == 4:
            break
    assert trainer.evaluations[0].wins == 0
    assert play_games(game, trainer.best_policy, range(10)).wins.sum() >= 7


def test_the_poster_preset_has_the_posters_numbers_and_trains():
    poster = preset_settings(game := load_game("rapid-roll-easy"), "poster")
    assert (poster.view, poster.network, poster.loss, poster.batch) == ("screen", "conv", "squared", 32)
    assert (poster.memory, poster.observe_steps, poster.explore_steps) == (200_000, 50_000, 2_000_000)
    assert memory_needed(game, poster) < 2e9
    trainer = Trainer(game, dataclasses.replace(poster, observe_steps=20, memory=100, evaluation_games=1))
    first, report = trainer.policy, train(trainer, 36)
    assert report.sample.updates == 4 and math.isfinite(report.sample.loss)
    assert list(report.sample.layers) == ["conv1", "conv2", "conv3", "hidden", "head"]
    assert all((first.weights[name] != weights).any() for name, weights in trainer.policy.weights.items())


def test_a_seed_fixes_the_run_however_it_is_paced():
    whole, paced, other = tiny_trainer(), tiny_trainer(), tiny_trainer(seed=1)
    for trainer, stops in ((whole, [600]), (paced, [4, 200, 204, 600]), (other, [600])):
        for steps in stops:
            train(trainer, steps)
    assert (whole.policy.vector == paced.policy.vector).all()
    assert (whole.policy.vector != other.policy.vector).any()


def test_the_best_policy_is_the_one_that_evaluated_best():
    trainer = tiny_trainer(evaluation_share=None)
    report = train(trainer, 2000)
    assert [evaluation.steps for evaluation in report.evaluations] == list(range(0, 2001, 200))
    assert report.best.score == max(evaluation.score for evaluation in report.evaluations)
    seeds = evaluation_seeds(2)
    assert play_games(trainer.game, trainer.best_policy, seeds).scores.mean() == report.best.score


def test_an_evaluation_plays_different_games_on_seeds_that_no_test_uses():
    game, seeds = load_game("zelda"), evaluation_seeds(32)

    def different_openings(seeds):
        states = [game.start(seed) for seed in seeds]
        for state in states * 20:
            state.step("NIL")
        return len({state.fingerprint() for state in states})

    assert different_openings(seeds) > 2 * different_openings(range(2**40, 2**40 + 32))
    assert min(seeds) >= 2**40 > 2**SEED_BITS


def test_epsilon_falls_after_observing():
    trainer = tiny_trainer(epsilon_start=0.9, epsilon_end=0.1)
    samples = [train(trainer, steps).sample for steps in (40, 140, 240, 400)]
    assert [sample.epsilon for sample in samples] == pytest.approx([0.9, 0.5, 0.1, 0.1])
    assert [sample.updates for sample in samples] == [0, 12, 25, 45]
    assert math.isnan(samples[0].loss) and samples[-1].loss > 0


def test_a_timed_run_ends_with_an_evaluation():
    train(trainer := tiny_trainer(evaluate_every=10**9), 100)
    last = list(trainer.run(minutes=0.002))[-1]
    assert last.sample.seconds >= 0.12
    assert [evaluation.steps for evaluation in last.evaluations] == [0, trainer.steps]


def test_a_run_that_stops_before_its_second_evaluation_keeps_its_newest_weights(tmp_path):
    with tiny_trainer(folder=tmp_path) as trainer:
        train(trainer, 100)
    np.testing.assert_equal(Policy.load(tmp_path / "weights.safetensors", trainer.game).weights, trainer.policy.weights)


def test_live_settings_apply_and_locked_ones_are_refused():
    trainer = tiny_trainer()
    train(trainer, 200)
    before = trainer._training.learner.online.copy()
    trainer.configure(learning_rate=0, batch=4)
    assert train(trainer, 240).sample.updates == 20 + 10
    assert (trainer._training.learner.online == before).all()
    with pytest.raises(RollscopeError, match="'width' is locked"):
        trainer.configure(width=64)


def test_the_history_stays_bounded_and_spans_the_run(monkeypatch):
    monkeypatch.setattr(curves, "MAX_POINTS", 20)
    kept, training = curves.CurveRecorder(), tiny_trainer()._training
    for _ in range(500):
        kept.measure(training, 0.1)
        assert len(kept.to_now()) <= 20
    seconds = [sample.seconds for sample in kept.to_now()]
    assert (seconds[0], seconds[-1]) == pytest.approx((0.1, 50)) and (np.diff(seconds) > 0).all()


@pytest.mark.parametrize(
    ("game", "changes", "message"),
    [
        ("rapid-roll-hard", {"memory": 2 * 10**9, "view_rows": 256, "view_columns": 256}, "need 131,1.*GB"),
        ("rapid-roll-hard", {"network": "conv"}, "at least 36"),
        ("rapid-roll-hard", {"discount": 2}, "at most 1"),
        ("zelda", {"mirror": True}, "'mirror' needs"),
    ],
)
def test_impossible_settings_are_refused_before_anything_is_made(tmp_path, game, changes, message):
    with pytest.raises(RollscopeError, match=message):
        tiny_trainer(game, tmp_path / "run", **changes)
    assert not (tmp_path / "run").exists()
