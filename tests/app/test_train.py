import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from rollscope import assets
from rollscope.app.cli import main
from rollscope.controllers import make_controller
from rollscope.engine import load_game
from rollscope.learners.demonstrations import record_game
from rollscope.learners.dqn import Policy, Trainer, gpu_notice, read_run
from support.dqn import TINY, train
from support.open_files import held_open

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


@pytest.fixture
def own_game(tmp_path):
    """A user's copy of zelda, with a level file of another name too."""
    for name in ("zelda.txt", "zelda_lvl0.txt", "zelda_lvl1.txt"):
        shutil.copy(assets.GAMES / name, tmp_path)
    shutil.copy(tmp_path / "zelda_lvl1.txt", tmp_path / "mine.txt")
    return tmp_path / "zelda.txt"


@pytest.mark.parametrize("edit", ["level", "mapping"])
@pytest.mark.parametrize(("level", "file"), [("0", "zelda_lvl0.txt"), ("1", "zelda_lvl1.txt"), (None, "mine.txt")])
def test_resuming_notices_an_edit_but_not_a_comment(own_game, capsys, level, file, edit):
    run, path = own_game.with_name("run"), own_game.with_name(file)
    command = ["train", "dqn", str(own_game), "--out", str(run), *SETTINGS, "--set=repeat=30"]
    assert main([*command, "--steps", "4", "--level", level or str(path)]) == 0
    own_game.write_text(own_game.read_text() + "\n# a comment\n")
    assert main([*command, "--steps", "8", "--resume"]) == 0
    if edit == "level":
        path.write_text("\n".join(reversed(path.read_text().splitlines())))
    else:
        own_game.write_text(own_game.read_text().replace("k > flagstones key", "k > flagstones bat"))
    edited = load_game(own_game, path)
    before = (run / "checkpoint.safetensors").read_bytes()
    for words in ([], ["--level", str(path)]):
        assert main([*command, "--steps", "12", "--resume", *words]) == 1
        assert "has been edited since this run began" in capsys.readouterr().err
    assert (run / "checkpoint.safetensors").read_bytes() == before
    assert make_controller("dqn", edited, weights=run / "weights.safetensors").decide(edited.start()).values


def test_untrained_weights_are_not_saved_without_a_word(tmp_path, capsys):
    assert dqn(tmp_path, "--steps", 20) == 0
    assert "untrained" in capsys.readouterr().err
    assert dqn(tmp_path, "--steps", 2000, "--resume") == 0
    assert "untrained" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ([], ["  repeat=2:", "  iterations=200:", "on rapid-roll-hard"]),
        (["dqn", "zelda"], ["  repeat=1:", "  mirror=False:", "on zelda"]),
        (["dqn", "zelda", "--preset", "poster", "--set", "batch=7"], ["  network=conv:", "  batch=7:"]),
        (["fvi", "rapid-roll-easy", "--set", "states=300"], ["  states=300:"]),
    ],
)
def test_the_listed_settings_are_those_that_the_command_would_use(capsys, words, shown):
    for command in ([*words, "--list-settings"], ["--list-settings", *words]):
        assert main(["train", *command]) == 0
        out = capsys.readouterr().out
        assert [text for text in shown if text in out] == shown


def test_a_resumed_runs_own_settings_are_listed(tmp_path, capsys):
    dqn(tmp_path, "--steps", 4)
    assert main(["train", "dqn", HARD, "--out", str(tmp_path), "--resume", "--list-settings"]) == 0
    assert "  batch=8:" in capsys.readouterr().out


@pytest.mark.parametrize(("file", "status"), [("checkpoint", 0), ("weights", 1)])
def test_a_file_that_stays_open_is_named_and_the_run_is_kept(tmp_path, capsys, monkeypatch, file, status):
    dqn(tmp_path, "--steps", 200)
    held_open(monkeypatch, f"{file}.safetensors")
    assert dqn(tmp_path, "--steps", 800, "--resume") == status
    assert f"{file}.safetensors is read-only or open in another program" in capsys.readouterr().err
    assert read_run(tmp_path).history[-1].steps == 800


@pytest.mark.parametrize(
    ("driver", "cuda", "device", "is_told"),
    [(True, None, "auto", True), (True, None, "cpu", False), (False, None, "auto", False), (True, "12", "auto", False)],
)
def test_a_gpu_that_torch_cannot_use_is_noticed(tmp_path, monkeypatch, driver, cuda, device, is_told):
    (tmp_path / "version.py").write_text(f"cuda = {cuda!r}\nhip = None\n")
    monkeypatch.setattr("shutil.which", lambda name: name if driver else None)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: SimpleNamespace(origin=tmp_path / "__init__.py"))
    assert bool(gpu_notice(device)) == is_told


def test_the_command_says_so_without_importing_torch(tmp_path):
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch" / "__init__.py").write_text("raise SystemExit('torch was imported')")
    (tmp_path / "torch" / "version.py").write_text("cuda = None")
    words = ["train", "dqn", HARD, "--out", str(tmp_path / "run"), *SETTINGS, "--set=device=auto", "--steps", "100"]
    script = (
        f"import shutil, sys; sys.path.insert(0, {str(tmp_path)!r}); shutil.which = lambda name: name\n"
        f"from rollscope.app.cli import main; sys.exit(main({words!r}))"
    )
    assert (
        b"built without CUDA" in subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    )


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
