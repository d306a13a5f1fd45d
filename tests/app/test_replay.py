import re
from pathlib import Path

import pytest
from PIL import Image

from rollscope.app.cli import main
from rollscope.app.commands import replay
from rollscope.app.gui import launch
from rollscope.controllers import make_controller
from rollscope.engine import load_game
from rollscope.engine.recording import load_recording, save_recording
from rollscope.learners.demonstrations import record_game
from support.games import GVGAI, needs_gvgai, official_file
from support.recordings import branched_corridor


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(replay, "compile_with_progress", lambda only_imported: None)
    monkeypatch.setattr(launch, "why_no_window", lambda: "There is no display.")
    save_recording(branched_corridor().snapshot(), "game.rollscope")


def test_with_no_display_it_prints_each_branch(capsys):
    assert main(["replay", "game.rollscope"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "tiny, level 0, seed 5",
        "Original (mcts-q, human): a win with 2 points after 3 ticks",
        "Branch 1 from tick 1 (mine.py): a loss with 1 point after 10 ticks",
        "Branch 2 from tick 2 (mcts-q): an unfinished game with 2 points after 3 ticks",
        "Verified: it replays exactly as it was played.",
    ]


@needs_gvgai
def test_gvgais_action_file(capsys):
    command = ["replay", str(GVGAI / "actionsFile_aliens_lvl0.txt"), "--game", str(official_file("aliens"))]
    assert main([*command, "--export", "aliens.rollscope"]) == 0
    out = capsys.readouterr().out
    assert "Result: a win with 72 points at tick 608" in out and "header claims a loss with 56 points" in out
    assert load_recording("aliens.rollscope").branch.score == 72
    assert main([*command, "--verify"]) == 1
    assert main(command[:2]) == 1 and "Add --game" in capsys.readouterr().err


def test_a_demonstration_replays_and_exports():
    game = load_game("rapid-roll-hard")
    made = record_game(game, 0, make_controller("scripted", game).decide, "scripted", Path(), 30)
    assert main(["replay", f"{made.name}.rolldemo", "--export", "shown.rollscope"]) == 0
    branch = load_recording("shown.rollscope").branch
    assert (branch.ticks, branch.score) == (30, made.score)


def test_exports():
    for name in ("a.gif", "a.png", "a.csv", "a.txt"):
        assert main(["replay", "game.rollscope", "--branch", "0", "--export", name]) == 0
    with Image.open("a.gif") as gif, Image.open("a.png") as png:
        assert (gif.n_frames, gif.size) == (4, png.size)
    assert len(Path("a.csv").read_text().splitlines()) == 4
    assert Path("a.txt").read_text().startswith("5 1 2 2\n")


@pytest.mark.parametrize("suffix", replay.EXPORTS)
def test_an_export_replaces_a_file_only_when_told_to(suffix, capsys):
    out, earlier = Path(f"mine{suffix}"), b"1 0 0 0\nACTION_NIL\n"
    out.write_bytes(earlier)
    command = ["replay", "game.rollscope", "--export", str(out)]
    assert main(command) == 1 and "add --overwrite" in capsys.readouterr().err
    assert out.read_bytes() == earlier
    assert main([*command, "--overwrite"]) == 0
    assert out.read_bytes() != earlier


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ("--branch 3", "no branch 3"),
        ("--export a.avi", "must end in"),
        ("--export game.rollscope", "being replayed"),
        ("--export game.rollscope --overwrite", "being replayed"),
        ("--export rules.txt --overwrite", "not an action file"),
        ("--overwrite", "is for --export"),
        ("--export rules.txt", "not an action file"),
        ("--export no/a.csv", "no folder"),
        ("--start 1", "--start is for"),
        ("--game zelda", "holds its own game"),
    ],
)
def test_bad_options(options, problem, capsys):
    Path("rules.txt").write_text("BasicGame")
    assert main(["replay", "game.rollscope", *options.split()]) == 1
    assert problem in capsys.readouterr().err


def test_the_manuals_example(capsys):
    page = (Path(__file__).parents[2] / "docs" / "recordings.md").read_text(encoding="utf-8")
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], {})
    assert re.findall(r"^(Original 30|Branch 1 11)", capsys.readouterr().out, re.MULTILINE) == [
        "Original 30",
        "Branch 1 11",
    ]
