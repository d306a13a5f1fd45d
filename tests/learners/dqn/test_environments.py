"""DQN and demonstrations on Gymnasium environments."""

import collections
import random

import numpy as np
import pytest

from rollscope.app.cli import main
from rollscope.app.experiments.results import ExperimentResults
from rollscope.controllers.dqn import Dqn
from rollscope.engine import Decision, RollscopeError, load_game, make_seeds, play_episode
from rollscope.engine.external import EnvironmentFault
from rollscope.engine.external.consent import ALLOWED_MODULES
from rollscope.engine.frames import CUT, REST
from rollscope.learners.demonstrations import collect, record_game
from rollscope.learners.dqn import Trainer, play_games, preset_settings
from rollscope.learners.dqn.sight import batch_for, camera_for

SMALL = {"games": 4, "observe_steps": 40, "memory": 1000, "demonstration_limit": 1000, "evaluation_games": 2}


def train(trainer, steps):
    collections.deque(trainer.run(steps), maxlen=0)
    return trainer


def test_the_defaults_balance_the_pole():
    game = load_game("gym:CartPole-v1")
    settings = preset_settings(game, evaluation_games=8, evaluation_share=None)
    with train(Trainer(game, settings), 82_000) as trainer:
        assert trainer.play_best(make_seeds(10, "test")).scores.mean() >= 475


def test_minatars_planes_are_the_networks_inputs():
    game = load_game("gym:MinAtar/Breakout-v1")
    with train(Trainer(game, Trainer.preset(game, **SMALL)), 200) as trainer:
        state, [seed] = game.start(0), make_seeds(1, "test")
        assert camera_for(game, trainer.settings).draw(state).tobytes() == state.observation.tobytes()
        state = game.start(seed)
        collections.deque(play_episode(state, Dqn.playing(game, trainer.policy).decide))
        results = play_games(game, trainer.policy, [seed])
    assert (results.scores[0], results.ticks[0]) == (state.score, state.tick)


@pytest.mark.parametrize("view", ["observation", "screen"])
def test_a_batch_gives_the_frames_of_the_games_states(walk, view):
    settings, rng = Trainer.preset(walk, view=view), random.Random(0)
    assert settings.network == {"observation": "mlp", "screen": "conv"}[view]
    batch, camera, states = batch_for(walk, settings, 3), camera_for(walk, settings), [*map(walk.start, range(3))]
    for index in range(3):
        batch.begin(index, walk, index)
    for _ in range(40):
        actions = [rng.choice(["LEFT", "RIGHT"]), "LEFT"]
        batch.step(np.array([*map(walk.codes.get, actions), REST], np.uint8))
        for state, action in zip(states, actions, strict=False):
            state.step(action)
        assert (batch.frames == [camera.draw(state) for state in states]).all()
        assert batch.results["score"] == pytest.approx([state.score for state in states])
    assert batch.results["outcome"][1] == CUT


def test_a_run_resumes_exactly_and_survives_a_fault(walk, fault, tmp_path):
    settings = preset_settings(walk, **SMALL)
    with train(Trainer(walk, settings), 400) as unbroken:
        pass
    with pytest.raises(EnvironmentFault), train(Trainer(walk, settings, folder=tmp_path), 200) as trainer:
        fault("raise")
        train(trainer, 400)
    fault("")
    with Trainer.resume(tmp_path) as resumed:
        assert (resumed.steps, train(resumed, 240).steps) == (200, 240)
    with train(Trainer(walk, settings, folder=tmp_path / "b"), 200):
        pass
    with train(Trainer.resume(tmp_path / "b"), 400) as resumed:
        assert (resumed.policy.vector == unbroken.policy.vector).all()
    with pytest.raises(RollscopeError, match="'view' is one of observation, screen"):
        Trainer(walk, preset_settings(walk, view="pooled"))


def test_demonstrations_hold_what_was_seen_though_it_never_repeats(restless, tmp_path):
    seen = []

    def decide(state):
        seen.append(state.observation)
        return Decision("RIGHT")

    for _ in range(2):  # the same seed and moves, and yet two games
        assert record_game(restless, 1, decide, "scripted", tmp_path).score == 1
    assert main(["export", str(tmp_path), "--to", str(tmp_path / "a.npz")]) == 0
    with np.load(tmp_path / "a.npz") as arrays:
        assert (arrays["observations"] == seen).all()
        assert (arrays["actions"].tolist(), arrays["rewards"].tolist()) == ([2] * 20, [0.1] * 20)
        assert arrays["terminations"].nonzero()[0].tolist() == [9, 19] and not arrays["truncations"].any()
    with Trainer(restless, preset_settings(restless, **SMALL, pretraining_updates=1)) as trainer:
        for stretch in collect(tmp_path, restless).stretches:
            trainer.demonstrate(*stretch)
        *_, report = trainer.run(4)
        frames = trainer._training.demonstrations.memory.frames
    assert report.demonstration_steps == 20
    assert (frames[:10] == camera_for(restless, trainer.settings).encoding.frames(np.array(seen[:10]))).all()


@pytest.mark.parametrize("words", [[], ["--observation", "pixels"]])
def test_both_exports_hold_what_was_seen_and_import_no_module(walk, tmp_path, monkeypatch, words):
    minari, seen = pytest.importorskip("minari"), []

    def decide(state):
        seen.append(state.draw() if words else state.observation)
        return Decision("LEFT")

    record_game(walk, 1, decide, "scripted", tmp_path / "demos")  # the limit of 40 ticks truncates it
    last = walk.start(1)
    for _ in range(40):
        last.step("LEFT")
    decide(last)
    monkeypatch.delenv(ALLOWED_MODULES)
    monkeypatch.setattr("rollscope.engine.external.host.EnvironmentHost.ask", None)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))
    for target in (["--to", str(tmp_path / "a.npz")], ["--minari", "walk/left-v0"]):
        assert main(["export", str(tmp_path / "demos"), *target, *words]) == 0
    [episode] = dataset = minari.load_dataset("walk/left-v0")
    np.testing.assert_array_equal(episode.observations, seen)
    assert dataset.observation_space.contains(seen[0]) and dataset.action_space.n == 4
    with np.load(tmp_path / "a.npz") as arrays:
        np.testing.assert_array_equal([*arrays["observations"], *arrays["final_observations"]], seen)
        for steps in (arrays, vars(episode)):
            assert steps["actions"].tolist() == [1] * 40 and not steps["terminations"].any()
            assert steps["truncations"].nonzero()[0].tolist() == [39]


def test_the_commands_train_and_evaluate(walk, tmp_path):
    run, results = str(tmp_path / "run"), tmp_path / "results"
    assert main(["train", "dqn", walk.name, "--steps", "256", "--out", run]) == 0
    players = ["random", f"dqn:weights={run}/weights.safetensors"]
    options = ["--repeats", "2", "--jobs", "1", "--out", str(results)]
    assert main(["eval", "--games", walk.name, "--controllers", *players, *options]) == 0
    stored = ExperimentResults.read(results)
    scores = [stored.outcome(number).score for number in range(4)]
    assert scores == [stored.recording(number).branch.score for number in range(4)]
    assert any(score % 1 for score in scores)
