"""What the commands say to someone who has read nothing else."""

import argparse
import importlib
import re
import shlex
from unittest.mock import Mock

import pytest

from rollscope.app.cli import COMMANDS, main
from rollscope.controllers import make_controller
from rollscope.engine import load_game
from support.examples import DOCS, example


def parse(name, *words):
    importlib.import_module(f"rollscope.app.commands.{name}").configure(parser := argparse.ArgumentParser())
    parser.parse_args(words)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_accepts_the_example_in_its_help(name, capsys):
    typed = COMMANDS[name][1]
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert typed in capsys.readouterr().out
    parse(name, *typed.split())


def test_every_command_in_the_manual_is_accepted():
    pages = "".join(page.read_text("utf-8") for page in DOCS.glob("*.md")).replace("\\\n", "")
    typed = re.findall(r"^(?:\$ | {4})?rollscope (\w.*)", pages, re.MULTILINE)
    typed += re.findall(r"`rollscope (\w[^`]*)`", (DOCS.parent / "README.md").read_text("utf-8"))
    assert len(typed) > 50
    for command in typed:
        parse(*shlex.split(command, comments=True))


def test_the_first_pages_compiled_agent_walks_to_the_far_side_of_an_empty_room(tmp_path):
    game = load_game("zelda").with_level("wwwwwwwwww\nwA.......w\nwwwwwwwwww\nwk.Dwwwwww\nwwwwwwwwww")
    agent = make_controller(example("roamer.py", tmp_path, "start.md"), game, iterations=500)
    assert agent.decide(game.start()).action == "RIGHT"
    agent.close()


def test_a_narrow_terminal_lists_each_name_whole(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "24")
    with pytest.raises(SystemExit):
        main(["play", "--help"])
    assert {"rapid-roll-easy,", "mcts-linear-q,", "snowfight,"} <= set(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("game", "message"), [("zelad", "Did you mean 'zelda'"), ("gym:CartPole-v1", "not written in")]
)
def test_check_says_why_a_name_has_no_file(game, message, capsys):
    assert main(["check", game]) == 1
    assert message in capsys.readouterr().err


def test_a_folder_of_demonstrations_is_not_taken_for_an_experiment(tmp_path, capsys):
    (tmp_path / "one.rolldemo").touch()
    assert main(["replay", str(tmp_path)]) == 1
    assert "one.rolldemo" in capsys.readouterr().err


def test_play_takes_settings_as_eval_does_and_a_budget_clears_the_remembered_ones(monkeypatch):
    workbench = Mock()
    monkeypatch.setattr("rollscope.app.commands.play.open_workbench", lambda opening: opening(workbench))
    sides = ["--controller", "mcts:depth=5", "--second-controller", "rhea:budget_ms=3"]
    main(["play", "snowfight", *sides, "--sim-ticks", "90"])
    assert [tuple(call) for call in workbench.session.configure.call_args_list] == [
        (("mcts", 0), {"depth": 5, "iterations": None, "sim_ticks": 90}),
        (("rhea", 1), {"budget_ms": 3, "iterations": None, "sim_ticks": None}),
    ]


@pytest.mark.parametrize(
    ("typed", "message"), [("mcts:dept=5", "Did you mean 'depth'"), ("mcts:depth=5,9", "one value")]
)
def test_play_refuses_a_bad_setting_before_any_window(typed, message, capsys):
    assert main(["play", "zelda", "--controller", typed]) == 1
    assert message in capsys.readouterr().err
