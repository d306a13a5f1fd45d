import random
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rollscope.controllers import make_controller
from rollscope.engine import Decision, RollscopeError, load_game
from rollscope.engine.decision import Table
from rollscope.engine.recording import ControllerSpan, Mark, Recording, table_log
from support.recordings import assert_same_decision, branched_corridor, corridor, full_decision


def test_spans_marks_and_ranking():
    history = branched_corridor().snapshot()
    won, died, last = history.branches
    assert won.spans == (ControllerSpan(0, 2, "mcts-q"), ControllerSpan(2, 3, "human"))
    assert won.marks == (Mark(1, "score", 2), Mark(3, "win", 0))
    assert died.marks == (Mark(1, "score", 2), Mark(4, "score", -1), Mark(4, "death", -1), Mark(10, "loss", 0))
    assert [died.next_mark(tick) for tick in (0, 1, 4, 10)] == [1, 4, 10, None]
    assert [died.previous_mark(tick) for tick in (1, 4, 5)] == [None, 1, 4]
    assert last.marks == (Mark(1, "score", 2),)
    assert [(branch.parent, branch.fork_tick) for branch in history.branches] == [(None, 0), (0, 1), (1, 2)]
    assert history.branch is last
    assert history.ranked() == [won, last, died]


def test_every_part_of_a_decision_comes_back():
    branch = branched_corridor().branch
    assert_same_decision(branch.decision_at(0), full_decision(branch.game, "RIGHT", 0))
    assert branch.decision_at(1) == Decision("LEFT")
    assert branch.decision_at(3) is None and branch.controller_at(3) is None


@pytest.mark.parametrize("name", ["mcts", "mcts-es", "mcts-q", "mcts-linear-q", "planner"])
def test_real_decisions_come_back(name):
    game = load_game("zelda")
    controller, recording = make_controller(name, game, iterations=30), Recording(game, 1)
    controller.explain = True
    for tick in range(3):
        decision = controller.decide(recording.branch.state_at(tick))
        recording.play(tick, decision, name)
        assert_same_decision(recording.branch.decision_at(tick), decision)


@settings(max_examples=20)
@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.integers(1, 45)), min_size=1, max_size=6))
def test_any_branching_matches_a_list_of_every_state(spells):
    game, rng = load_game("aliens"), random.Random(0)
    recording = Recording(game, 3)
    lines = [([game.start(3)], [])]  # each branch's states, and its (controller, weight) for each move
    views = []
    for which, where, length in spells:
        number = round(which * (len(lines) - 1))
        recording.switch(number)
        states, moves = lines[number]
        start = round(where * len(moves))
        if start < len(moves):
            lines.append((states[: start + 1], moves[:start]))
            states, moves = lines[-1]
        for tick in range(start, start + length):
            if states[-1].status == "running":
                action, controller, weight = rng.choice(game.actions), rng.choice("aab"), rng.random()
                states.append(states[-1].copy())
                states[-1].step(action)
                moves.append((controller, weight))
                decision = Decision(action, weights=Table(("f",), ("c",), np.array([[weight]])))
                recording.play(tick, decision, controller).step("LEFT")  # what it returns is the caller's
        views.append((recording.branch, states[:], moves[:]))

    for branch, states, moves in views + [(b, *line) for b, line in zip(recording.branches, lines, strict=True)]:
        assert [branch.state_at(tick).data for tick in range(branch.ticks + 1)] == [state.data for state in states]
        assert branch.scores.tolist() == [state.score for state in states]
        controllers = [controller for controller, _ in moves]
        assert [span.controller for span in branch.spans for _ in range(span.start, span.end)] == controllers
        assert [branch.controller_at(tick) for tick in range(branch.ticks)] == controllers
        curve = branch.weight_history("a", "f")
        expected = [(tick, weight) for tick, (controller, weight) in enumerate(moves) if controller == "a"]
        assert list(zip(curve.ticks.tolist(), curve.values.ravel().tolist(), strict=True)) == expected


def test_weights_follow_a_feature_that_appears_and_moves(monkeypatch):
    monkeypatch.setattr(table_log, "RUN_TICKS", 2)
    recording = Recording(corridor(), 0)
    for tick, rows in enumerate(["a", "ab", "ab", "ab", "ba"]):
        values = np.array([[tick if row == "b" else -1] for row in rows])
        recording.play(tick, Decision("NIL", weights=Table(tuple(rows), ("c",), values)), "q")
    assert recording.branch.weight_history("q", "b").values.tolist() == [[1], [2], [3], [4]]
    assert recording.branch.weight_history("q", "b", until=2).ticks.tolist() == [1, 2]
    assert len(recording.branch.weight_history("es", "b").ticks) == 0


def test_weights_that_have_diverged_come_back_as_unknown():
    recording = Recording(corridor(), 0)
    recording.play(0, Decision("NIL", weights=Table(("f",), tuple("abc"), np.array([[1e308, -np.inf, 2]]))), "q")
    for values in (recording.branch.decision_at(0).weights.values, recording.branch.weight_history("q", "f").values):
        np.testing.assert_equal(values, [[np.nan, np.nan, 2]])


def test_a_copy_of_a_branch_plays_on_by_itself():
    original = branched_corridor()
    copy = Recording.of_branch(original.branch)
    original.play(3, full_decision(original.game, "LEFT", 3), "mcts-q")
    copy.play(3, full_decision(original.game, "RIGHT", 6), "mcts-q")
    assert [each.branch.actions[-1] for each in (original, copy)] == [2, 3]
    assert [each.branch.weight_history("mcts-q", "near").values[-1, 0] for each in (original, copy)] == [1, 2]
    assert (copy.branch.name, len(copy.branches)) == ("Original", 1)


def test_a_refused_move_changes_nothing():
    recording = branched_corridor()
    recording.switch(0)
    before = recording.snapshot()
    for tick, action, problem in [(3, "NIL", "ended at tick 3"), (4, "NIL", "no tick 4"), (1, "JUMP", "Unknown")]:
        with pytest.raises(RollscopeError, match=problem):
            recording.play(tick, action, "human")
    assert recording.snapshot() is before


def test_another_thread_reads_consistent_views():
    game = load_game("rapid-roll-easy")
    recording = Recording(game, 0)

    def write():
        for number in range(400):
            tick = recording.branch.ticks if recording.branch.status == "running" else 5
            recording.play(tick, full_decision(game, "NIL", number), "q")

    writer = threading.Thread(target=write)
    writer.start()
    while writer.is_alive():
        branch = recording.branch
        assert branch.state_at(branch.ticks).score == branch.scores[-1] == branch.score
        assert len(branch.weight_history("q", "near").ticks) == len(branch.actions) == branch.ticks
    assert len(recording.branches) > 1
