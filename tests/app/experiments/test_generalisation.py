import itertools

import numpy as np
import pytest

from rollscope.app import cli
from rollscope.app.experiments.experiment import episode_seed
from rollscope.app.experiments.reproductions import generalisation
from rollscope.engine import load_game
from rollscope.learners.dqn import DqnTrainer, Policy, play_games
from support.dqn import TINY
from support.experiments import InProcess, rows_of

SETTINGS = [f"--set={name}={value}" for name, value in (TINY | {"variations": 2, "repeat": 8}).items()]


@pytest.fixture
def reproduce(monkeypatch, tmp_path):
    """The command, on a clock that gains a second whenever it is read."""
    monkeypatch.setattr("rollscope.app.experiments.cluster.LocalPool", lambda jobs: InProcess())
    monkeypatch.setattr(generalisation, "_cpu_seconds", itertools.count().__next__)
    command = ["reproduce", "generalisation", "--games", "zelda", "aliens", "--repeats", "2", *SETTINGS]
    return lambda *words: cli.main([*command, "--out", str(tmp_path), *map(str, words)])


def test_arms_are_run_apart_and_reported_together(reproduce, tmp_path, monkeypatch, capsys):
    runs = []
    monkeypatch.setattr(generalisation, "DqnTrainer", type("Spy", (DqnTrainer,), {"run": spied_run(runs)}))
    assert reproduce("--arms", "alone", "--minutes", 0.1) == 0
    assert list(rows_of(tmp_path, "unseen.csv")[0]) == ["Game", "Random", "Alone"]
    assert reproduce("--arms", "teacher", "--minutes", 0.05) == 0
    assert list(rows_of(tmp_path, "unseen.csv")[0]) == ["Game", "Random", "Alone", "With the planner"]
    assert (
        "Alone: 0.1 minutes" in (report := (tmp_path / "report.md").read_text()) and "planner: 0.05 minutes" in report
    )
    for trainer in runs:
        assert ([level.level for level in trainer.levels.training], trainer.levels.test) == (["0", "1", "2"], ())
        assert trainer.settings.threads == 1

    level = load_game("aliens", 4)
    policy = Policy.load(tmp_path / "weights" / "alone" / "aliens" / "weights.safetensors", level)
    scores, _, wins = play_games(level, policy, [episode_seed(0, "aliens", "4", repeat) for repeat in range(2)])
    row = rows_of(tmp_path, "levels.csv")[-1]
    assert (row["Level"], row["Use"], row["Alone"]) == ("4", "unseen", f"{wins.sum()} ({scores.mean():.1f})")

    runs.clear()
    (tmp_path / "runs" / "alone" / "1.npz").unlink()
    assert reproduce("--show") == 0
    assert [row["Alone"] == "" for row in rows_of(tmp_path, "unseen.csv")] == [False, True, True, True]
    assert reproduce("--arms", "alone", "--minutes", 0.1) == 0
    assert {trainer.game.name for trainer in runs} == {"aliens"}
    assert reproduce("--arms", "alone", "--minutes", 0.2) == 1
    assert "it has minutes = 0.1" in capsys.readouterr().err


def spied_run(runs):
    def run(self, *arguments, **keywords):
        runs.append(self)
        return DqnTrainer.run(self, *arguments, **keywords)

    return run


def test_the_mean_weighs_games_alike_and_stays_a_percentage():
    assert generalisation._mean_of_games([np.ones((1, 2)), np.zeros((3, 2))]) == "50.0 (0.0–100.0)"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--levels", "0-3"], "zelda: The test level 3 is the same"),
        (["--minutes", "0"], "more than 0"),
        (["--repeats", "0"], "repeats"),
        (["--games", "rapid-roll-hard"], "no levels to choose from"),
        (["--games", "zelda", "zelda"], "same name"),
    ],
)
def test_a_mistake_gets_a_message_before_any_work(reproduce, tmp_path, capsys, words, message):
    assert reproduce(*words) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.glob("runs"))


def test_training_ends_by_the_cpu_clock_with_room_for_its_last_evaluation(reproduce, tmp_path, monkeypatch):
    trainers = []
    monkeypatch.setattr(generalisation, "DqnTrainer", type("Spy", (DqnTrainer,), {"run": spied_run(trainers)}))
    monkeypatch.setattr("rollscope.learners.dqn.trainer.REPORT_EVERY_S", 0.0)  # a report after each step

    def clock():
        """A second for every 100 steps, and five for an evaluation."""
        return sum(each.steps / 100 + 5 * len(each.evaluations) for each in set(trainers))

    monkeypatch.setattr(generalisation, "_cpu_seconds", clock)
    assert reproduce("--games", "zelda", "--arms", "alone", "--minutes", 0.3, "--set", "evaluation_share=none") == 0
    (row,) = rows_of(tmp_path, "training.csv")
    assert (row["CPU seconds"], int(row["Steps"])) == ("18", pytest.approx(300, abs=8))
    assert trainers[0].evaluations[-1].steps == trainers[0].steps
