import pytest

from rollscope import assets
from rollscope.app.cli import main
from rollscope.engine import load_game
from rollscope.learners.demonstrations import Library, collect, demonstrations_folder

HARD = "rapid-roll-hard"


def record(*words, game="zelda"):
    return main(["record", game, "--max-ticks", "6", *map(str, words)])


@pytest.mark.parametrize(
    ("controller", "label"),
    [
        ("random", "random"),
        ("mcts:iterations=5,depth=2", "mcts:iterations=5:depth=2"),
        ("mcts:iterations=5:label=Quick é", "Quick é"),
        (f"dqn:weights={assets.WEIGHTS / f'dqn-{HARD}.safetensors'}", f"dqn:weights=dqn-{HARD}.safetensors"),
    ],
)
def test_any_controller_is_recorded_under_its_own_label(tmp_path, controller, label):
    assert record("--controller", controller, "--out", tmp_path, game=HARD) == 0
    (found,) = collect(tmp_path, load_game(HARD)).required().demonstrations
    assert found.players == {label: 6}
    assert found.recording().branch.controller_at(0) == label


def test_a_users_agent_goes_by_its_files_name(tmp_path):
    (agent := tmp_path / "mine.py").write_text("class Agent:\n    def decide(self, state):\n        return 'LEFT'\n")
    assert record("--controller", agent, "--out", tmp_path) == 0
    ((name, _, actions),) = collect(tmp_path, load_game("zelda")).stretches
    assert name.endswith(":mine.py") and actions == ["LEFT"] * 6


@pytest.mark.parametrize(
    ("words", "is_included"),
    [
        (["--controller", "random"], False),
        (["--controller", "random", "--include"], True),
        ([], True),
        (["--no-include"], False),
    ],
)
def test_the_tabs_folder_feeds_no_run_a_new_kind_of_player_unasked(capsys, words, is_included):
    assert record(*words, game=HARD) == 0
    assert [entry.included for entry in Library(demonstrations_folder()).entries()] == [is_included]
    assert bool(collect(demonstrations_folder(), load_game(HARD)).stretches) == is_included
    assert ("until you include it" in capsys.readouterr().out) != is_included


@pytest.mark.parametrize(
    ("controller", "message"),
    [
        ("human", "in the window"),
        ("random:label=human", "another player's"),
        ("random:label=planner", "another player's"),
        ("random:label=Human", "a label of its own"),
        ("random:label=me:human", "a label of its own"),
        ("mcts:depth=1,2", "one value"),
        ("mtcs", "Did you mean 'mcts'"),
        ("nowhere.py", "no such file"),
    ],
)
def test_a_mistake_gets_a_message_and_records_nothing(tmp_path, capsys, controller, message):
    assert record("--controller", controller, "--out", tmp_path / "demos") == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "demos").exists()
