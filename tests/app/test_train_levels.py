import os
import shlex
import shutil

import pytest

from rollscope import assets
from rollscope.app.cli import main
from rollscope.app.level_lists import expand_levels
from rollscope.learners.dqn import Trainer, read_run
from support.dqn import TINY, train
from support.experiments import InProcess, rows_of

SETTINGS = [f"--set={name}={value}" for name, value in TINY.items()]
SETTINGS += ["--set", "variations=2", "patience=5", "teacher_effort=0.2", "teacher_steps=5", "repeat=8"]
SPLIT = ["--levels", "0-2", "--test-levels", "3,4"]
AGENT = "class Agent:\n    def decide(self, state):\n        return 'LEFT'\n"


@pytest.fixture(autouse=True)
def no_workers(monkeypatch):
    monkeypatch.setattr("rollscope.app.experiments.cluster.LocalPool", lambda jobs: InProcess())
    monkeypatch.setattr("rollscope.app.experiments.figures.draw_summary", lambda *_: [])


def dqn(folder, *words, game="zelda"):
    return main(["train", "dqn", str(game), "--out", str(folder), *SETTINGS, *map(str, words)])


@pytest.mark.parametrize(
    ("words", "levels"),
    [
        (["0-2"], ["0", "1", "2"]),
        (["3,4", "0"], ["3", "4", "0"]),
        (["0-1,", "4"], ["0", "1", "4"]),
        (["all", "a,b-1.txt"], ["7", "9", "a,b-1.txt"]),
    ],
)
def test_lists_of_levels(words, levels):
    assert expand_levels(words, [7, 9]) == levels


def test_a_run_on_levels_reports_each_kind_and_its_eval_command_works(tmp_path, capsys):
    assert dqn(tmp_path, "--levels", "all", "--test-levels", "3-4", "--steps", 100) == 0
    run, out = read_run(tmp_path), capsys.readouterr().out
    assert [[each.level for each in part] for part in (run.levels, run.test_levels)] == [["0", "1", "2"], ["3", "4"]]
    assert run.teacher is None
    best = next(line for line in out.splitlines() if line.startswith("Best"))
    assert all(f"of 2 on {place}" in best for place in ("training levels", "fresh variations", "test levels"))
    command = shlex.split(out.partition("To test it: rollscope")[2].replace(os.sep, "/"))
    assert main([*command, "--repeats", "1"]) == 0
    played = rows_of(tmp_path / "eval-100")
    assert [(row["level"], row["status"] in ("win", "loss")) for row in played] == [("3", True), ("4", True)]


def test_a_built_in_teacher_comes_back_with_its_settings(tmp_path):
    taught = [*SPLIT, "--teacher", "mcts:iterations=3:depth=2"]
    assert dqn(tmp_path / "whole", *taught, "--steps", 600) == 0
    assert dqn(tmp_path / "parts", *taught, "--steps", 200) == 0
    Trainer.resume(tmp_path / "parts").close()  # which must not forget it
    assert dqn(tmp_path / "parts", "--resume", "--steps", 600) == 0
    with Trainer.resume(tmp_path / "whole") as whole, Trainer.resume(tmp_path / "parts") as parts:
        assert (whole.policy.vector == parts.policy.vector).all()
        assert train(whole, 600).teacher_moves == train(parts, 600).teacher_moves > 0


def test_a_users_teacher_must_be_given_again(tmp_path, capsys):
    (agent := tmp_path / "mine.py").write_text(AGENT)
    words = ["--set", "teacher_effort=0.001", "--teacher", agent]
    assert dqn(tmp_path / "run", *words, "--steps", 40) == 0
    assert dqn(tmp_path / "run", "--resume", "--steps", 80) == 1
    assert "teacher is mine.py" in (error := capsys.readouterr().err) and "--teacher" in error
    assert dqn(tmp_path / "run", *words, "--resume", "--steps", 44) == 0


@pytest.mark.parametrize("edited", ["zelda_lvl1.txt", "zelda_lvl2.txt", "mine.txt"])
def test_resuming_notices_an_edit_to_any_level(tmp_path, capsys, edited):
    for name in ("zelda.txt", "zelda_lvl0.txt", "zelda_lvl1.txt", "zelda_lvl2.txt"):
        shutil.copy(assets.GAMES / name, tmp_path)
    shutil.copy(assets.GAMES / "zelda_lvl3.txt", tmp_path / "mine.txt")
    game, levels = tmp_path / "zelda.txt", ["--levels", "0,1", tmp_path / "mine.txt", "--test-levels", 2]
    assert dqn(tmp_path / "run", *levels, "--steps", 4, game=game) == 0
    assert dqn(tmp_path / "run", *levels, "--steps", 8, "--resume", game=game) == 0
    assert dqn(tmp_path / "run", "--levels", 0, "--steps", 8, "--resume", game=game) == 1
    assert "began with --levels 0 1 mine.txt" in capsys.readouterr().err
    (tmp_path / edited).write_text("\n".join(reversed((tmp_path / edited).read_text().splitlines())))
    for words in ([], levels):
        assert dqn(tmp_path / "run", *words, "--steps", 12, "--resume", game=game) == 1
        assert "has been edited since this run began" in capsys.readouterr().err


@pytest.mark.parametrize("seeds", [[], ["--seeds", "2", "--steps", "8"]])
@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["dqn", "zelda", "--levels", "0-2", "--test-levels", "2"], "same as the training level 2"),
        (["dqn", "zelda", "--test-levels", "0"], "same as the training level 0"),
        (["dqn", "zelda", "--levels", "all", "--test-levels", "0-4"], "No level of zelda is left"),
        (["dqn", "zelda", "--levels", "2-0"], "runs upwards"),
        (["dqn", "zelda", "--levels", "3-9"], "has no level 5"),
        (["dqn", "rapid-roll-hard", "--levels", "0-2"], "has no levels to choose from"),
        (["dqn", "zelda", "--teacher", "planer"], "Did you mean 'planner'"),
        (["dqn", "zelda", "--teacher", "human"], "Train tab"),
        (["dqn", "zelda", "--teacher", "mcts:depth=5,10"], "one value"),
        (["dqn", "zelda", "--teacher", "scripted"], "needs"),
        (["fvi", "rapid-roll-hard", "--test-levels", "1"], "dqn"),
        (["fvi", "rapid-roll-hard", "--teacher", "planner"], "dqn"),
    ],
)
def test_a_mistake_gets_a_message_and_leaves_no_folder(tmp_path, capsys, words, message, seeds):
    assert main(["train", *words, *seeds, "--out", str(tmp_path / "run")]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_seeds_take_levels_and_a_teacher_and_one_thread_each(tmp_path, capsys):
    words = ["--seeds", 2, "--steps", 200]
    assert dqn(tmp_path, *words, *SPLIT, "--teacher", "random") == 0
    assert "On fresh variations" in (out := capsys.readouterr().out) and "On test levels" in out
    assert b'\\"teacher\\": \\"random\\"' in (weights := (tmp_path / "seed-1" / "weights.safetensors").read_bytes())
    assert b'\\"threads\\": 1' in weights
    assert rows_of(tmp_path / "seed-1", "evaluations.csv")[-1]["test_games"] == "2"
    for other in (SPLIT, ["--levels", "0-1", "--test-levels", "3,4", "--teacher", "random"]):
        assert dqn(tmp_path, *words, *other) == 1
        assert "holds a different experiment" in capsys.readouterr().err
