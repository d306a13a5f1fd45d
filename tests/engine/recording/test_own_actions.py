"""A game with an action of its own, and with no sprites or model, is stored and exported like any other."""

import dataclasses

import pytest
from PIL import Image

from rollscope.app.cli import main
from rollscope.engine import Decision, RollscopeError
from rollscope.engine.actions import MAX_ACTIONS
from rollscope.engine.recording import Recording, load_recording, save_recording, write_action_file
from rollscope.engine.recording.letters import LETTERS
from rollscope.learners.demonstrations import collect, record_game
from support.recordings import assert_same_decision, full_decision


def chase(state):
    gap = (state.ball - state.paddle) % 7
    return Decision("NIL" if gap == 0 else "LEAP" if gap >= 3 else "RIGHT")


@pytest.fixture
def won(catch):
    recording, state = Recording(catch, 2**70), catch.start(2**70)
    while state.status == "running":
        state = recording.play(state.tick, chase(state), "chase")
    assert (state.status, state.tick) == ("win", 50) and catch.codes["LEAP"] in recording.branch.actions
    return recording


def test_every_action_that_a_game_can_have_has_a_letter_of_its_own():
    assert len(set(LETTERS)) == len(LETTERS) >= MAX_ACTIONS


def test_branches_and_decisions_come_back(catch, won, tmp_path):
    decision = full_decision(catch, "NIL", 1)
    decision.tree.action[1] = catch.codes["LEAP"]
    decision = dataclasses.replace(decision, action="LEAP", line=("LEAP", "NIL"))
    won.play(40, decision, "mine.py")
    won.play(41, "leap", "human")
    save_recording(won.snapshot(), tmp_path / "r")
    original, branch = load_recording(tmp_path / "r").branches
    assert original.actions.tolist() == won.branches[0].actions.tolist()
    assert [mark.kind for mark in original.marks] == ["score"] * 10 + ["win"]
    assert (original.state_at(37).draw() == won.branches[0].state_at(37).draw()).all()
    assert_same_decision(branch.decision_at(40), decision)
    assert branch.decision_at(41).action == "LEAP"


def test_replay_exports_it(won, tmp_path):
    save_recording(won.snapshot(), path := tmp_path / "r.rollscope")
    for name in ("r.csv", "r.png", "r.gif"):
        assert main(["replay", str(path), "--export", str(tmp_path / name)]) == 0
    assert ",chase,LEAP," in (tmp_path / "r.csv").read_text()
    with Image.open(tmp_path / "r.gif") as video, Image.open(tmp_path / "r.png") as frame:
        assert (video.n_frames, video.size) == (51, frame.size)
    with pytest.raises(RollscopeError, match="for VGDL games"):
        write_action_file(won.branch, tmp_path / "r.txt")


def test_it_can_be_demonstrated(catch, won, tmp_path):
    demonstration = record_game(catch, won.seed, chase, "scripted", tmp_path)
    ((_, state, actions),) = collect(tmp_path, catch).required().stretches
    assert (state.tick, actions) == (0, [won.branch.decision_at(tick).action for tick in range(50)])
    assert demonstration.recording().branch.status == "win"
