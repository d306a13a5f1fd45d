"""Timelines, recordings and action files of two-player games."""

import csv
from pathlib import Path

import pytest

from rollscope.engine import RollscopeError
from rollscope.engine.recording import (
    Recording,
    is_action_file,
    load_recording,
    read_action_file,
    save_recording,
    write_action_file,
)
from rollscope.engine.recording.export import export_frame, export_moves
from rollscope.engine.recording.storage import describe
from support.duels import duel, moves, played
from support.recordings import assert_same_decision, corridor, full_decision, rewrite

LEVEL, MOVES = "pAc ccB", "RL LL L. .R .. .."  # red takes a coin and falls into the pit, and blue takes two


def recorded(text=MOVES):
    recording = Recording(duel(LEVEL), 4)
    for tick, (first, second) in enumerate(moves(text)):
        recording.play(tick, (first, full_decision(recording.game, second, tick)), ("human", f"agent {tick // 2}"))
    return recording


def branched():
    recording = recorded()
    recording.play(1, ("NIL", "NIL"), "random")
    return recording


def assert_is_branched(recording):
    original, branch = recording.branches
    first, second = original.sides
    assert original.results == ((1, "loss"), (4, "win"))
    assert (first.scores.tolist(), second.scores.tolist()) == ([0, 1, 1, 1, 1, 1, 1], [0, 2, 4, 4, 4, 4, 4])
    assert [(mark.tick, mark.kind) for mark in first.marks] == [(1, "score"), (3, "death"), (6, "loss")]
    assert [(mark.tick, mark.kind) for mark in second.marks] == [(1, "score"), (2, "score"), (6, "win")]
    assert [[span.controller for span in side.spans] for side in branch.sides] == [
        ["human", "random"],
        ["agent 0", "random"],
    ]
    assert_same_decision(second.decision_at(3), full_decision(recording.game, "RIGHT", 3))
    assert second.weight_history("agent 1", "near").ticks.tolist() == [2, 3]
    assert (first.decision_at(3).values, branch.state_at(2).scores) == (None, (1, 2))


def test_each_side_of_a_branch_has_its_own_moves_decisions_and_marks(tmp_path):
    assert_is_branched(branched())
    save_recording(branched().snapshot(), tmp_path / "duel")
    assert_is_branched(load_recording(tmp_path / "duel"))
    assert describe(recorded().branch) == (
        "a loss with 1 point for player 0 and a win with 4 points for player 1 after 6 ticks"
    )


def test_the_sample_of_format_3_opens():
    assert_is_branched(load_recording(Path(__file__).with_name("duel-v3.rollscope")))


def test_seeking_past_a_keyframe_replays_both_players():
    game, text = duel("A    B", endings=""), "RL LU DD .R " * 20
    recording = Recording(game, 0)
    for tick, move in enumerate(moves(text)):
        recording.play(tick, move, "script")
    assert recording.branch.state_at(70).data == played(game, text[: 70 * 3]).data


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda branch: branch.update(second=None), "each of its game's players"),
        (lambda branch: branch["second"].update(actions="L"), "different numbers of moves"),
        (lambda branch: branch["second"].update(score=5), "does not replay"),
    ],
)
def test_a_damaged_second_side_is_refused(edit, message, tmp_path):
    save_recording(recorded().snapshot(), tmp_path / "duel")
    rewrite(tmp_path / "duel", lambda root: edit(root["branches"][0]))
    with pytest.raises(RollscopeError, match=message):
        load_recording(tmp_path / "duel")


def test_a_single_move_is_refused_and_starts_no_branch():
    recording = recorded()
    with pytest.raises(RollscopeError, match="a move is a pair"):
        recording.play(1, "UP", "human")
    assert len(recording.branches) == 1


def test_one_side_against_random_play_is_recorded_like_a_one_player_game(tmp_path):
    recording = Recording.of_actions(duel(LEVEL).side(1), 9, [2] * 6, "human")
    save_recording(recording.snapshot(), tmp_path / "side")
    assert load_recording(tmp_path / "side").branch.state_at(6).data == recording.branch.state_at(6).data


def test_an_action_file_has_gvgais_heading_and_both_columns(tmp_path):
    write_action_file(recorded().branch, path := tmp_path / "actions.txt")
    assert path.read_text().replace("ACTION_", "").split("\n") == [
        *("4 5", "1.0 4.0 ", "0 1 "),
        *("RIGHT LEFT ", "LEFT LEFT ", "LEFT NIL ", "NIL RIGHT ", "NIL NIL ", "NIL NIL ", ""),
    ]
    read = read_action_file(path, duel(LEVEL))
    assert (is_action_file(path), read.message, read.recording.branch.results) == (
        True,
        None,
        ((1, "loss"), (4, "win")),
    )


def test_player_1_alone_on_a_line_is_read_as_gvgai_wrote_it(tmp_path):
    lines = ["4 5", "0.0 4.0", "0 1", "ACTION_LEFT ACTION_NIL", *["ACTION_LEFT"] * 2, *["ACTION_NIL"] * 3]
    (tmp_path / "actions.txt").write_bytes(" \r\n".join(lines).encode("utf-8-sig"))
    assert read_action_file(tmp_path / "actions.txt", duel(LEVEL)).message is None


@pytest.mark.parametrize(("text", "last_tick"), [("RL", 1), ("RL ..", 1), ("", 0)])
def test_an_unfinished_game_is_stopped_as_a_loss_for_both(text, last_tick, tmp_path):
    write_action_file(recorded(text).branch, tmp_path / "actions.txt")
    read = read_action_file(tmp_path / "actions.txt", duel(LEVEL))
    assert (read.message, [(each.status, each.last_tick) for each in read.result]) == (None, [("loss", last_tick)] * 2)


def test_an_action_file_for_another_number_of_players_says_so(tmp_path):
    write_action_file(recorded().branch, tmp_path / "two.txt")
    (tmp_path / "one.txt").write_text("1 0 0 0\nACTION_NIL\n")
    with pytest.raises(RollscopeError, match="is for two players"):
        read_action_file(tmp_path / "two.txt", corridor())
    with pytest.raises(RollscopeError, match="is for one player"):
        read_action_file(tmp_path / "one.txt", duel(LEVEL))


def test_exports_show_both_players(tmp_path):
    export_moves(recorded().branch, tmp_path / "moves.csv")
    with (tmp_path / "moves.csv").open(encoding="utf-8-sig") as file:
        rows = [row[:5] for row in csv.reader(file)]
    assert rows[:3] == [
        ["tick", "player", "controller", "action", "score_after"],
        ["0", "0", "human", "RIGHT", "1"],
        ["0", "1", "agent 0", "LEFT", "2"],
    ]
    export_frame(recorded().branch, tmp_path / "frame.png", 2)
    assert (tmp_path / "frame.png").read_bytes().startswith(b"\x89PNG")
