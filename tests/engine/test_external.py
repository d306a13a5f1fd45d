"""Any Gymnasium environment as a game."""

import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from rollscope.app.cli import main
from rollscope.controllers import make_controller, missing_capability
from rollscope.controllers.registry import BUILT_IN
from rollscope.engine import Action, RollscopeError, load_game, load_source, play_episode
from rollscope.engine.external import EnvironmentFault, making
from rollscope.engine.external.consent import ALLOWED_MODULES
from rollscope.engine.key_maps import KeyMap
from rollscope.engine.recording import Recording, load_recording, save_recording
from rollscope.learners.demonstrations import read_demonstration
from support import environments  # noqa: F401 - it registers them here too
from support.examples import example

SAMPLE = Path(__file__).parent / "recording" / "walk-v4.rollscope"
DEMONSTRATION = Path(__file__).parents[1] / "learners" / "samples" / "version-3-walk.rolldemo"


def played(game, actions, seed=5):
    return Recording.of_actions(game, seed, [game.codes[action] for action in actions], "scripted")


def observations(branch):
    return [state.observation.tolist() for state in branch.states(0, branch.ticks)]


def test_it_plays_as_the_environment_does(walk):
    env, state = gymnasium.make("Walk-v0", render_mode="rgb_array"), walk.start(5)
    assert walk.actions == ("NIL", "LEFT", "RIGHT", "LEAP")
    assert (state.observation == env.reset(seed=5)[0]).all()
    for number in (2, 2, 1, 2, 0, 3, 3, 3, 3):
        state.step(number)
        observation, reward, *_ = env.step(number + 1)
        assert (state.observation == observation).all() and (state.draw() == env.render()).all()
        assert state.reward == reward
    assert (state.tick, state.score, state.status, state.terminated) == (9, 0.3, "win", True)
    cut = played(walk, ["NIL"] * 40).branch.state_at(40)
    assert (cut.status, cut.terminated, cut.ending) == ("loss", False, "The environment cut the episode short.")


def test_only_what_needs_no_model_can_play_it(walk):
    assert [name for name in BUILT_IN if not missing_capability(name, walk)] == ["human", "random", "dqn"]
    with pytest.raises(RollscopeError, match="no forward model"):
        walk.start().fork(0).step("LEFT")


def test_playing_on_from_the_past_replays_and_checks(walk, fault):
    recording = played(walk, ["RIGHT"] * 6)
    recording.play(3, "LEFT", "scripted")
    assert observations(recording.branch) == observations(played(walk, ["RIGHT"] * 3 + ["LEFT"]).branch)
    fault("drift")
    with pytest.raises(RollscopeError, match="does not repeat itself"):
        recording.play(2, "LEAP", "scripted")
    assert "rewinding is disabled" in walk.why_no_rewinding
    assert len(recording.branches) == 2


def test_a_recording_of_one_that_does_not_repeat_holds_what_was_seen(restless, tmp_path, capsys):
    assert "does not repeat itself" in restless.start().notice
    recording = played(restless, ["RIGHT", "LEFT"] * 18)
    save_recording(recording.snapshot(), path := tmp_path / "a.rollscope")
    assert observations(load_recording(path).branch) == observations(recording.branch)
    assert main(["replay", str(path), "--verify"]) == 1
    assert "Not verified" in capsys.readouterr().out


def test_after_each_kind_of_fault_the_game_goes_on(walk, fault, monkeypatch):
    recording = played(walk, ["RIGHT"])
    for kind, words in (
        ("raise", "(?s)raised KeyError: 'tripped'.*in step"),
        ("hang", "did not answer"),
        ("crash", "code 7"),
    ):
        tick = recording.branch.ticks
        fault(kind)
        with monkeypatch.context() as patch, pytest.raises(EnvironmentFault, match=words):
            patch.setenv("ROLLSCOPE_GYM_TIMEOUT", "0.2" if kind == "hang" else "60")
            recording.play(tick, "RIGHT", "scripted")
        assert recording.branch.state_at(tick).draw().any()
        fault("")
        recording.play(tick, "RIGHT", "scripted")
    assert observations(recording.branch) == observations(played(walk, ["RIGHT"] * 4).branch)


def test_a_file_never_imports_the_module_that_it_names(tmp_path, monkeypatch, capsys):
    """The samples name the module `walker`."""
    (tmp_path / "walker.py").write_text("open('imported', 'w')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv(ALLOWED_MODULES, raising=False)
    recording = load_recording(SAMPLE)
    assert [(branch.ticks, branch.score) for branch in recording.branches] == [(4, 0.3), (3, 0.2)]
    assert [place for place, _ in observations(recording.branches[0])] == [0, 1, 2, 1, 2]
    assert observations(read_demonstration(DEMONSTRATION).recording().branch) == observations(recording.branches[0])
    with pytest.raises(RollscopeError, match="imports the module 'walker'"):
        recording.play(1, "LEAP", "scripted")
    assert main(["replay", str(SAMPLE), "--verify"]) == 1
    assert main(["export", str(DEMONSTRATION), "--to", "a.npz"]) == 0
    assert "imports the module 'walker'" in capsys.readouterr().out
    assert not (tmp_path / "imported").exists()


def test_keys_follow_its_own_map_or_the_users(walk):
    def move(game, *keys):
        human = make_controller("human", game)
        for key in keys:
            human.keys.press(key)
        return human.decide(state).action

    state = walk.start()
    assert [move(walk, *keys) for keys in ([], [Action.LEFT], [Action.LEFT, Action.RIGHT], ["J", Action.RIGHT])] == [
        *("NIL", "LEFT", "RIGHT", "LEAP")
    ]
    walk.set_keys({"leap": "space, q", "LEFT": "none"})
    again = load_source(walk.source)
    assert [move(again, *keys) for keys in ([], [Action.USE], ["Q"], [Action.RIGHT])] == [
        "LEFT",
        "LEAP",
        "LEAP",
        "LEFT",
    ]
    with pytest.raises(RollscopeError, match="Unknown key 'Spce'"):
        KeyMap({"LEFT": "spce"})
    with pytest.raises(RollscopeError, match="cannot play both"):
        KeyMap({"LEFT": "A+B", "RIGHT": "b + a"})


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Pendulum-v1", "continuous action space"),
        ("Unseen-v0", "render_mode='rgb_array'"),
        ("Modeless-v0", "render_mode='rgb_array'"),
        ("Nowhere/Thing-v0", "write gym:MODULE:ID"),
        ("no_such_module:Thing-v0", "needs the module 'no_such_module'"),
        ("ALE/Pong-v5", "pip install ale-py"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_what_cannot_be_played_gets_a_clear_message(name, words, monkeypatch):
    monkeypatch.setitem(sys.modules, "ale_py", None)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    with pytest.raises(RollscopeError, match=words):
        making.register(f"gym:{name}")
        making.describe(f"gym:{name}")


def test_compound_spaces_are_flattened():
    pairs = making.action_values(spaces.MultiDiscrete([2, 3], start=[1, 0]), "it")
    assert [pair.tolist() for pair in pairs] == [[first, second] for first in (1, 2) for second in range(3)]
    space = spaces.Dict({"a": spaces.Discrete(2), "b": spaces.Box(0, 9, (1,)), "words": spaces.Text(5)})
    assert making.flattened(space, {"a": 1, "b": np.array([7.0]), "words": "hi"}).tolist() == [0, 1, 7]


def test_an_atari_game_has_its_keys_and_rewinds():
    game = load_game("gym:ALE/Breakout-v5")
    assert game.key_map.texts == {"NIL": "None", "FIRE": "Space", "RIGHT": "Right", "LEFT": "Left"}
    assert (game.ticks_per_second, game.why_no_rewinding) == (15, "")
    recording = played(game, ["FIRE", *["RIGHT"] * 9])
    after = recording.play(5, "LEFT", "scripted")
    assert after.draw().shape == (210, 160, 3) and (after.draw() == after.observation).all()


def test_the_manuals_pygame_game_is_played_by_an_own_agent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(ALLOWED_MODULES, "")
    example("my_game.py", tmp_path, "any-game.md")
    (tmp_path / "chase.py").write_text(
        "class Chase:\n    def decide(self, state):\n        return 2 if state.observation[0] > 0 else 1\n"
    )
    game = load_game("gym:my_game:Basket-v0")
    state, agent = game.start(1), make_controller("chase.py", game)
    for move in play_episode(state, agent.decide):
        if move.tick == 59:
            break
    agent.close()
    assert (state.score, game.key_map.texts["LEFT"], state.draw().shape) == (2, "Left", (240, 320, 3))
