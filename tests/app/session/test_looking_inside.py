"""Stepping through a search, and thinking along, in a session."""

import numpy as np
import pytest

from rollscope.app.session import Session, Stage, search_steps
from rollscope.controllers import make_controller
from support.sessions import hurry, settled, step

BOTH = ("mcts-es", "mcts-q")


@pytest.fixture
def session():
    with Session() as session:
        hurry(session)
        session.set_explain(True)
        session.load("survivezombies", seed=2, controller="mcts-q", play=False)
        yield session


def reached(session, number, stage):
    def is_there(snapshot):
        shown = snapshot.search_step
        return shown.iteration and (shown.iteration.number, shown.stage) == (number, stage)

    return session.wait_until(is_there).search_step.iteration


def thought(session, tick):
    return session.wait_until(lambda s: [each.tick for each in s.thinkers] == [tick, tick])


def test_steps_go_by_stages_and_by_iterations_in_both_directions(session):
    for move, place in (
        ((0, 1), (1, Stage.SELECTION)),
        ((0, 2), (1, Stage.ROLLOUT)),
        ((1, 0), (1, Stage.BACKUP)),
        ((0, 1), (2, Stage.SELECTION)),
        ((-1, 0), (1, Stage.BACKUP)),
        ((100, 0), (101, Stage.BACKUP)),
        ((-10, 0), (91, Stage.BACKUP)),
        ((-500, 0), (1, Stage.SELECTION)),
    ):
        session.step_search(*move)
        reached(session, *place)


def test_stepping_ends_in_the_decision_that_is_shown_and_the_game_goes_on_as_it_would_have(session):
    decision = step(session, 5).decision
    session.seek_search(12)
    after = reached(session, 12, Stage.BACKUP).after
    assert np.array_equal(after.tree.value, decision.tree.value)
    assert np.array_equal(after.weights.values, decision.weights.values)
    stepped = step(session, 5)
    reached(session, 1, Stage.SELECTION)
    session.stop_stepping()
    session.restart()
    plain = step(session, 10)
    assert plain.search_step is None
    assert np.array_equal(plain.decision.weights.values, stepped.decision.weights.values)


def test_a_far_jump_gives_way_to_the_next_request(session, monkeypatch):
    monkeypatch.setattr(search_steps, "_PATIENCE_S", 0.0)
    decision = settled(session).decision
    session.seek_search(2_000_000_000)
    session.wait_until(lambda snapshot: snapshot.thinking_since)
    session.seek_search(12)
    assert np.array_equal(reached(session, 12, Stage.BACKUP).after.tree.value, decision.tree.value)


def test_another_controller_or_setting_is_shown_at_the_same_iteration(session):
    session.switch("random")
    session.step_search(7)
    assert "can be stepped through" in session.wait_until(lambda s: s.search_step.refusal).search_step.refusal
    session.switch("mcts")
    assert reached(session, 7, Stage.BACKUP).after.weights is None
    session.configure("mcts", exploration=0.25)
    assert reached(session, 7, Stage.BACKUP).playout.exploration == 0.25
    session.play()
    assert session.wait_until(lambda s: True).search_step is None


@pytest.mark.parametrize("player", ["mcts-q", "random", "human"])
def test_those_who_think_along_learn_just_what_they_would_from_the_same_positions(session, player):
    session.switch(player)
    session.think_along(BOTH)
    for tick in range(5):
        thought(session, tick)
        session.step()
    snapshot = thought(session, 5)
    for thinker in snapshot.thinkers:
        alone = make_controller(thinker.controller, snapshot.game, 2, iterations=12)
        expected = [alone.decide(state).weights for state in snapshot.history.branch.states(0, 5)]
        history = thinker.weight_history(thinker.controller, "honey")
        assert history.ticks.tolist() == list(range(6))
        assert np.array_equal(history.values, [table.values[table.rows.index("honey")] for table in expected])


def test_thoughts_follow_a_rewind_and_one_who_cannot_think_holds_nobody_up(session):
    session.think_along(BOTH)
    step(session, 6)
    session.seek(2)
    thought(session, 2)
    session.step()
    assert thought(session, 3).thinkers[0].weight_history("mcts-es", "honey").ticks.tolist() == [0, 1, 2, 3]
    session.think_along(["fvi"])
    step(session, 2)
    assert settled(session).thinkers[0].refusal
