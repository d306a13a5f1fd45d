"""Stepping through a search, the rollout policy, thinking along and the marks on the board, in the window."""

import numpy as np
import pytest
from PySide6.QtGui import QFontMetrics

from rollscope.app.gui.widgets.action_bars import ActionBars
from rollscope.app.gui.widgets.basics import Label
from rollscope.app.gui.widgets.overlays import Layer, place_of_death
from rollscope.app.gui.widgets.playout_diagram import fitted
from rollscope.app.gui.widgets.playout_words import decimals_for, describe, formula
from rollscope.app.session import Stage
from rollscope.engine import Decision
from rollscope.engine.decision import ActionValues
from rollscope.engine.iteration import Child, Playout, TreeChoice
from support.sessions import field

ORDER = ["UP", "DOWN", "LEFT", "RIGHT"]


def reached(play, number, stage=Stage.BACKUP):
    def is_there(snapshot):
        step = snapshot.search_step
        return step and step.iteration and (step.iteration.number, step.stage) == (number, stage)

    iteration = play.until(is_there).search_step.iteration
    play.workbench.grab()
    return iteration


def test_keys_and_buttons_step_through_the_search_of_the_move_that_is_shown(play):
    decision, tab = play.start("survivezombies", "mcts-q", ticks=3).decision, play.tab
    page, view = tab.stepping, tab.game_card.view
    play.press("L")
    reached(play, 1, Stage.SELECTION)
    assert tab.search.page() is page
    assert "has not been tried" in page.sentence.text()
    assert page.learner.heat_map.isHidden()
    play.press("I", "E", "C", "U", "K")
    reached(play, 110, Stage.ROLLOUT)
    play.click(page.last)
    iteration = reached(play, 12)
    assert page.tree.nodes.visits == decision.tree.visits.tolist()
    assert [row[2] for row in page.diagram.rows()[1][:4]] == ORDER
    assert "√(ln 11 / " in page.formula.text()
    added = iteration.after.weights.values - iteration.before.weights.values
    assert np.array_equal(page.learner.heat_map.table.values[:, 0], added[:, decision.weights.columns.index("UP")])
    play.until(lambda _: view.ghost.moves == len(iteration.playout.moves))
    assert (view.state.tick, view.ghost.state.tick) == (3, 3 + len(iteration.playout.moves))
    play.press("Escape")
    assert (view.ghost, view.decision, tab.search.page()) == (None, decision, tab.search.search_page)
    assert tab.learned.isVisible()

    tab.search.show_page(page)
    play.session.switch("random")
    play.until(lambda _: "stepped through" in page.reason)


def test_the_policy_page_streams_gauges_and_lends_the_board_its_layer(play):
    branch, tab = play.start("survivezombies", "mcts-es", ticks=4).history.branch, play.tab
    tab.learned.show_page(tab.learned.policy_page)
    policy = tab.learned.policy
    assert [action for action, _ in policy.bars.odds] == ORDER
    assert sum(probability for _, probability in policy.bars.odds) == pytest.approx(1)
    assert list(policy.plots) == ["fitness", "σ"]
    assert policy.plots["σ"].points("σ")[1][:4].tolist() == [branch.decision_at(t).gauges["σ"] for t in range(4)]
    assert {"rollout policy", "rollouts went"} <= {label.text() for label in tab.game_card.findChildren(Label)}
    play.workbench.grab()
    tab.learned.show_page(tab.learned.weights_page)
    assert Layer.POLICY not in tab.game_card.view.layers
    assert tab.learned.weights.note.isHidden()
    play.start("survivezombies", "mcts-q")
    assert "share a row" in tab.learned.weights.note.text()


def test_es_and_q_think_along_while_another_plays(play):
    play.start("survivezombies", "random")
    page = play.tab.along
    play.tab.search.show_page(page)
    play.click(page.switch)
    play.press("N", "N")
    play.until(lambda snapshot: [thinker.tick for thinker in snapshot.thinkers] == [2, 2])
    page.views[0].weights.choose("zombie")
    for view, thinker in zip(page.views, play.tab.snapshot.thinkers, strict=True):
        assert view.verdict.text() == f"would play {thinker.decision.action.capitalize()} at tick 2"
        assert (view.weights.feature, view.weights.plot.points("Up")[0].tolist()) == ("zombie", [0, 1, 2])
    play.workbench.grab()


def test_priors_stand_beside_their_own_actions_visits(qapp):
    bars = ActionBars()
    values = ActionValues(("LEFT", "UP"), np.zeros(2), np.array([7, 3]), priors=np.array([0.25, 0.75]))
    bars.show_decision(Decision("LEFT", values=values))
    assert [(row[0], row[1], row[-1]) for row in bars.rows()[1]] == [("UP", 3, 0.75), ("LEFT", 7, 0.25)]
    bars.grab()


def test_the_words_give_pucts_numbers_and_suit_a_search_without_a_tree():
    choice = TreeChoice(9, (Child("UP", 2, 0.5, 0.4, prior=0.2),), "UP", 0.6)
    assert formula(Playout(2.0, (choice,), (), 0, 1.0, 0, 1.0, (0, 1))).endswith("0.50 + 2.00·0.20·√9 / (1 + 2) = 0.90")
    assert "game is lost" in describe(Playout(0.0, (), ("UP",), 0, 0.0, -1, 0.0, (0, 0)), Stage.BACKUP)


@pytest.mark.parametrize(("rival", "decimals"), [(0.3, 2), (0.398, 3), (0.3999, 4), (0.4, 2)])
def test_sums_get_the_decimals_that_show_which_is_largest(rival, decimals):
    children = (Child("UP", 2, 0.5, 0.4), Child("DOWN", 2, 0.5, rival))
    assert decimals_for(TreeChoice(4, children, "UP", 0.5)) == decimals


@pytest.mark.parametrize("width", [200, 70, 62, 55])
def test_a_sum_in_a_narrow_card_keeps_every_digit(qapp, width):
    text, font = fitted("0.941 + 10.075", width)
    assert [float(term) for term in text.split("+")] == [0.941, 10.075]
    assert QFontMetrics(font).horizontalAdvance(text) < width


def test_the_place_of_death_is_where_the_avatar_died():
    state = field("A.p").start(0)
    state.step("RIGHT")
    assert place_of_death(state) is None
    state.step("RIGHT")
    assert place_of_death(state).x() == 2.5 * state.game.block
