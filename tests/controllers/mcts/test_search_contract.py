"""What the searches promise, on a VGDL game and on Rapid Roll."""

import copy
import dataclasses
import functools
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest

from rollscope.controllers import make_controller
from rollscope.controllers.mcts import MctsPath
from rollscope.engine import SPRITES, RollscopeError, load_game
from rollscope.engine.actions import ACTIONS
from rollscope.engine.settings import describe
from support.slow_search import SLOW

pytestmark = pytest.mark.bounds


@pytest.fixture(scope="module", params=["survivezombies", "rapid-roll-hard"])
def game(request):
    return load_game(request.param)


@pytest.fixture(params=[*SLOW, "mcts-path"])
def make(request, game):
    made = []

    def make(seed=1, explain=False, **settings):
        made.append(make_controller(request.param, game, seed, **{"iterations": 60, "depth": 10} | settings))
        made[-1].explain = explain
        return made[-1]

    yield make
    for agent in made:
        agent.close()


def play(agent, moves=6, between=lambda state: None):
    state, decisions = agent.game.start(4), []
    for _ in range(moves):
        between(state)
        decisions.append(agent.decide(state))
        state.step(decisions[-1].action)
    return decisions


def plain(*decisions):
    """Decisions as data that can be compared, without what differs between equal searches."""
    bare = {"elapsed_ms": 0, "trails": None, "path": None, "gauges": {}, "rollout_map": None}
    return [dataclasses.asdict(dataclasses.replace(d, **bare)) for d in decisions]


def assert_same(first, second):
    np.testing.assert_equal(plain(*first), plain(*second))


def assert_different(first, second):
    assert [d.tree.visits.tolist() for d in first] != [d.tree.visits.tolist() for d in second]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_decision_explains_itself(make, game, threads):
    agent, state = make(iterations=1001, threads=threads, explain=True), game.start(4)
    before = state.data
    decision = agent.decide(state)
    values, tree = decision.values, decision.tree
    assert state.data == before
    assert decision.iterations == values.visits.sum() == tree.visits[0] == 1001
    assert 1001 <= decision.simulated_ticks == decision.trails.visits.sum() <= 10_010
    assert decision.elapsed_ms > 0
    assert values.actions == game.actions
    assert values.visits[game.actions.index(decision.action)] == values.visits.max()
    assert decision.line[0] == decision.action
    assert 2 <= len(decision.line) <= decision.depth <= 10

    first = np.flatnonzero(tree.parent == 0)
    choices = [game.actions.index(ACTIONS[code]) for code in tree.action[first]]
    assert sorted(choices) == list(range(len(game.actions)))
    np.testing.assert_array_equal(tree.visits[first], values.visits[choices])
    np.testing.assert_array_equal(tree.value[first], values.values[choices])
    assert len(tree.parent) == 256
    assert tree.parent[0] == -1
    assert (tree.parent < np.arange(256)).all()
    assert (np.bincount(tree.parent[1:], tree.visits[1:], 256) <= tree.visits).all()
    assert (np.diff(tree.visits[1 + len(first) :]) <= 0).all()

    assert decision.trails.visits.shape == decision.trails.deaths.shape == (game.height, game.width)
    assert 2 <= len(decision.path) <= len(decision.line) + 1
    assert decision.path[0].tolist() == [state.avatar.x + game.block // 2, state.avatar.y + game.block // 2]

    learns = SPRITES in agent.needs
    assert (decision.weights is not None) == (decision.knowledge is not None) == learns
    if learns:
        columns = ("approach", "touch") if isinstance(agent, MctsPath) else game.actions
        assert decision.weights.columns == columns
        assert decision.weights.values.shape == (len(decision.weights.rows), len(columns))
        assert decision.weights.values.any()
        assert set(decision.knowledge.rows) & {"honey", "platform"}


@pytest.mark.parametrize("threads", [1, 3])
def test_a_seed_plays_alike_and_another_does_not(make, threads):
    assert_same(play(make(threads=threads)), play(make(threads=threads)))
    assert_different(play(make(threads=threads)), play(make(seed=2, threads=threads)))


def test_the_games_own_dice_are_never_seen(make, game):
    first, second, state = make(explain=True), make(explain=True), game.start(4)
    for tick in range(12):
        ours, theirs = first.decide(state), second.decide(state.fork(tick))
        assert_same([ours], [theirs])
        np.testing.assert_array_equal(ours.path, theirs.path)
        state.step(ours.action)


@pytest.mark.parametrize("threads", [1, 2])
def test_explaining_changes_no_move(make, threads):
    silent = play(make(threads=threads))
    assert_same(silent, play(make(explain=True, threads=threads)))
    assert silent[0].trails is silent[0].path is None


@pytest.mark.parametrize("threads", [1, 2])
def test_analysis_changes_no_move(make, game, threads):
    agent = make(threads=threads)

    def ponder(state):
        assert agent.analyse(state, effort=2.5).iterations == 150
        agent.analyse(game.start(9))

    assert_same(play(agent, between=ponder), play(make(threads=threads)))


def test_a_decision_outlives_later_moves(make, game):
    agent = make(explain=True)
    decision = agent.decide(game.start(0))
    kept = copy.deepcopy(decision)
    play(agent)
    np.testing.assert_equal(dataclasses.asdict(decision), dataclasses.asdict(kept))


def test_settings_apply_live_and_keep_what_was_learned(make, game):
    agent = make()
    assert_same(play(agent, between=lambda _: agent.configure(budget_ms=5)), play(make()))
    agent.configure(iterations=7, depth=1, threads=2, max_nodes=50)
    decision = agent.decide(game.start(0))
    assert (decision.iterations, decision.simulated_ticks, decision.depth) == (7, 7, 1)


def test_every_setting_works_at_both_ends_of_its_range(make, game):
    agent, state = make(iterations=12), game.start(0)
    for setting in describe(agent.settings):
        assert setting.help
        ends = setting.choices or ((False, True) if setting.kind is bool else (setting.low, setting.high))
        for value in ends if setting.name != "iterations" else ():
            agent.configure(**{setting.name: value})
            assert np.isfinite(agent.decide(state).tree.value).all()
        agent.configure(**{setting.name: 12 if setting.name == "iterations" else setting.default})


@pytest.mark.parametrize("threads", [1, 2])
def test_a_full_tree_stops_growing(make, game, threads):
    decision = make(iterations=300, max_nodes=20, threads=threads).decide(game.start(0))
    assert decision.values.visits.sum() == 300
    assert len(decision.tree.parent) <= 20


@pytest.mark.parametrize("threads", [1, 2])
def test_a_finished_game_and_a_rewind(make, game, threads):
    agent, state = make(explain=True, threads=threads), game.start(0)
    while state.status == "running":
        state.step("LEFT")
    over = agent.decide(state)
    assert over.action in game.actions
    assert (over.iterations, over.tree.visits.tolist(), over.values.visits.sum()) == (0, [0], 0)
    assert agent.decide(game.start(0)).iterations == 60


@pytest.mark.parametrize("threads", [1, 2])
def test_an_interrupt_ends_one_search_only(make, game, threads):
    agent, state = make(iterations=None, budget_ms=600_000, threads=threads), game.start(0)
    with ThreadPoolExecutor() as pool:
        for call in (agent.decide, functools.partial(agent.analyse, effort=1e30)):
            thinking = pool.submit(call, state)
            while not wait([thinking], timeout=0.005).done:
                agent.interrupt()
            assert thinking.result().iterations >= 1
    agent.interrupt()
    agent.configure(iterations=500)
    assert agent.decide(state).iterations == 500


def test_a_time_budget_is_used_and_ends(make, game):
    decision = make(iterations=None, budget_ms=3).decide(game.start(0))
    assert decision.iterations >= 1
    assert decision.elapsed_ms >= 2.5


def test_closing_ends_the_helper_threads(make, game):
    before = set(threading.enumerate())
    agent = make(threads=2)
    agent.decide(game.start(0))
    assert set(threading.enumerate()) - before
    agent.close()
    assert not set(threading.enumerate()) - before


def test_bad_requests_are_refused(make, game):
    with pytest.raises(RollscopeError, match="the state is of rapid-roll-easy"):
        make().decide(load_game("rapid-roll-easy").start(0))
    with pytest.raises(RollscopeError, match="effort"):
        make().analyse(game.start(0), effort=0)
