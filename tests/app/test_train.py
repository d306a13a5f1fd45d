import signal
import subprocess
import sys

import pytest

from rollscope.app.cli import main
from rollscope.controllers import make_controller
from rollscope.engine import load_game
from rollscope.learners.demonstrations import record_game
from rollscope.learners.dqn import Policy, Trainer, read_run
from support.dqn import TINY, train

HARD = "rapid-roll-hard"
SETTINGS = [f"--set={name}={value}" for name, value in TINY.items()]


def dqn(folder, *words):
    return main(["train", "dqn", HARD, "--out", str(folder), *SETTINGS, *map(str, words)])


def test_the_same_command_with_resume_goes_on_exactly(tmp_path, capsys):
    assert dqn(tmp_path / "whole", "--steps", 800, "--seed", 4) == 0
    assert "GB of memory" in (out := capsys.readouterr().out) and "Best, at " in out
    assert dqn(tmp_path / "parts", "--steps", 400, "--seed", 4) == 0
    assert dqn(tmp_path / "parts", "--steps", 800, "--seed", 4, "--resume") == 0
    whole, parts = (tmp_path / name / "weights.safetensors" for name in ("whole", "parts"))
    assert whole.read_bytes() == parts.read_bytes()
    game = load_game(HARD)
    assert make_controller("dqn", game, weights=parts).decide(game.start()).action in game.actions


def test_steps_since_the_last_evaluation_are_not_thrown_away(tmp_path, capsys):
    command = ["train", "dqn", HARD, "--out", str(tmp_path), "--set", "evaluation_games=4", "evaluate_every=1000000"]
    assert main([*command, "--steps", "19200"]) == 0
    assert "Best, at 19,200 steps" in capsys.readouterr().out
    kept = Policy.load(tmp_path / "weights.safetensors", load_game(HARD))
    with Trainer.resume(tmp_path) as trainer:
        assert all((kept.weights[name] == newest).all() for name, newest in trainer.policy.weights.items())
        assert [evaluation.steps for evaluation in trainer.evaluations] == [0]
        train(trainer, 19_264)
        trainer.save()
    assert (Policy.load(tmp_path / "weights.safetensors", load_game(HARD)).vector == kept.vector).all()


def test_a_resumed_run_takes_live_settings(tmp_path):
    dqn(tmp_path, "--minutes", 0.001)
    assert dqn(tmp_path, "--resume", "--minutes", 0.001, "--set", "learning_rate=0.5") == 0
    assert read_run(tmp_path).settings.learning_rate == 0.5


def test_demos_enter_the_run(tmp_path, capsys):
    game = load_game(HARD)
    record_game(game, 0, make_controller("scripted", game).decide, "scripted", tmp_path / "demos", 60)
    assert dqn(tmp_path / "run", "--steps", 100, "--demos", tmp_path / "demos") == 0
    assert "Demonstrations: 1, with 60 ticks" in capsys.readouterr().out
    with Trainer.resume(tmp_path / "run") as trainer:
        assert train(trainer, 104).demonstration_steps == 30


def test_fvi_trains_and_resumes(tmp_path):
    command = ["train", "fvi", HARD, "--out", str(tmp_path), "--set", "states=200", "evaluation_games=1"]
    assert main([*command, "iterations=2"]) == 0
    assert main([*command, "iterations=2"]) == 1
    assert main([*command, "iterations=3", "--resume"]) == 0
    game = load_game(HARD)
    assert make_controller("fvi", game, weights=tmp_path / "weights.safetensors").decide(game.start()).values


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["dqn", HARD], "already holds a run"),
        (["dqn", "rapid-roll-easy", "--resume"], "made for rapid-roll-hard"),
        (["dqn", HARD, "--resume", "--seed", "9"], "has seed 0"),
        (["dqn", HARD, "--resume", "--preset", "poster"], "is locked"),
        (["dqn", HARD, "--resume", "--set", "widht=3"], "Did you mean 'width'"),
        (["dqn", HARD, "--set", "width"], "NAME=VALUE"),
        (["dqn", HARD, "--minutes", "nan"], "more than 0"),
        (["dqn", HARD, "--resume", "--demos", "nowhere"], "nowhere"),
        (["fvi", HARD], "already holds a run"),
        (["fvi", HARD, "--steps", "5"], "for dqn only"),
    ],
)
def test_a_mistake_gets_a_message_and_harms_nothing(tmp_path, capsys, words, message):
    dqn(tmp_path, "--steps", 4)
    before = (tmp_path / "weights.safetensors").read_bytes()
    assert main(["train", *words, "--out", str(tmp_path)]) == 1
    assert message in capsys.readouterr().err
    assert (tmp_path / "weights.safetensors").read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="a test cannot send Ctrl-C to a child there")
def test_ctrl_c_saves(tmp_path):
    command = [sys.executable, "-m", "rollscope.app", "train", "dqn", HARD, "--out", str(tmp_path), *SETTINGS]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        next(line for line in child.stdout if line.startswith("200 steps"))
        child.send_signal(signal.SIGINT)
        assert "Saved" in child.stdout.read()
    assert child.returncode == 130
    with Trainer.resume(tmp_path) as trainer:
        assert trainer.steps >= 200
