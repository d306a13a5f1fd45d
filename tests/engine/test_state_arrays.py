"""`simulate` and the lists and arrays of sprites, against the plain Python that games without a model use."""

import gc
import random

import numpy as np
import pytest

from rollscope.engine import RollscopeError, State, load_game
from rollscope.engine.metering import TickMeter
from rollscope.engine.plans import first_fork_seed
from support.games import tiny_game

pytestmark = pytest.mark.bounds

CORRIDOR = """
    BasicGame
        SpriteSet
            coin > Immovable
            pit > Immovable
            ghost > Immovable hidden=True
        LevelMapping
            c > coin
            p > pit
            g > ghost
        InteractionSet
            coin avatar > killSprite scoreChange=3
            avatar pit > killSprite
        TerminationSet
            SpriteCounter stype=coin win=True
            SpriteCounter stype=avatar win=False
"""


def states(name, count):
    rng, state = random.Random(0), load_game(name).start(1)
    for _ in range(count):
        yield state.copy()
        state.step(rng.choice(state.game.actions))


def test_plans_give_their_scores_ticks_and_outcomes():
    state = tiny_game(CORRIDOR, "pAcc\ng   ").start()
    state.step("RIGHT")
    left, right, down = map(state.game.actions.index, ("LEFT", "RIGHT", "DOWN"))
    before, found = state.data, state.simulate([[right] * 3, [left] * 3, [down, left, left]], seed=0)
    assert np.array([found.scores, found.ticks, found.outcomes]).tolist() == [[6, 3, 3], [1, 2, 3], [1, -1, 0]]
    assert state.data == before
    state.step("RIGHT")
    assert np.array(state.simulate([[left]], 0)).tolist() == [[6], [0], [1]]


@pytest.mark.parametrize("name", ["survivezombies", "aliens", "rapid-roll-hard"])
def test_each_plan_is_played_on_a_fork_of_its_own(name):
    *_, state = states(name, 5)
    plans = np.random.default_rng(0).integers(len(state.game.actions), size=(120, 12)).T  # not contiguous
    expected = np.empty((3, 12), np.int64)
    State._play_plans(state, plans, first_fork_seed(7), expected)
    np.testing.assert_equal(np.array(state.simulate(plans, 7)), expected)
    np.testing.assert_equal(np.array(state.fork(3).simulate(plans, 7)), expected, "the game's own luck is not used")


def test_equal_plans_meet_different_luck():
    state, plans = load_game("survivezombies").start(), np.zeros((40, 300), int)
    first, second = state.simulate(plans, 0).ticks, state.simulate(plans, 1).ticks
    assert len(set(first.tolist())) > 5
    assert first[1:].tolist() != second[:-1].tolist()


@pytest.mark.parametrize(
    ("plans", "problem"),
    [
        ([[0, 5]], "holds 5"),
        ([[-1]], "holds -1"),
        (np.array([[256]], np.uint64), "holds 256"),
        ([0, 1], r"shape \[2\]"),
        ([[0.0]], "whole numbers"),
        ([["UP"]], "whole numbers"),
        ([[0], [0, 1]], "same length"),
        (None, "shape"),
        (np.broadcast_to(0, (10**6, 10**6)), "at most"),
        (np.zeros((10**10, 0), int), "at most"),
    ],
)
def test_bad_plans_are_refused(plans, problem):
    with pytest.raises(RollscopeError, match=problem):
        load_game("zelda").start().simulate(plans, 0)


def test_no_plans_and_empty_plans():
    state = load_game("zelda").start()
    assert state.simulate(np.zeros((0, 4), int), 0).scores.shape == (0,)
    assert state.simulate([[], []], 0).ticks.tolist() == [0, 0]


@pytest.mark.parametrize("name", ["aliens", "butterflies", "boulderdash", "rapid-roll-hard"])
def test_sprite_lists_are_right_in_any_order_of_states(name):
    shuffled = list(states(name, 40))
    random.Random(0).shuffle(shuffled)
    for state in shuffled:
        state.sprites().clear()
        assert state.observe() == State.observe(state)
        assert state.sprites() == State.sprites(state)
        np.testing.assert_equal(np.square(state.nearest()).sum(axis=1), np.square(State.nearest(state)).sum(axis=1))


def test_the_arrays_leave_out_what_is_hidden():
    state = tiny_game(CORRIDOR, "pA c\ng  c").start()
    names, block = [kind.name for kind in state.game.types], state.game.block
    assert sorted(names[kind] for kind in state.sprite_array()["type"]) == ["avatar", "coin", "coin", "pit"]
    nearest = dict(zip(names, state.nearest().tolist(), strict=True))
    np.testing.assert_equal([nearest[n] for n in ("coin", "pit", "ghost")], [[2 * block, 0], [-block, 0], [np.nan] * 2])


def test_a_meter_counts_steps_and_plans_with_or_without_a_model(catch):
    meter = TickMeter()
    with meter.running():
        for state in (tiny_game(CORRIDOR, "A c").start(), catch.start()):
            state.fork(0).step("NIL")
            assert state.simulate(np.zeros((3, 1), int), 0).ticks.tolist() == [1, 1, 1]
    del state
    gc.collect()
    catch.start().step("NIL")
    assert meter.read() == meter.read() == 8


def test_a_model_that_is_taken_is_no_longer_the_threads():
    game = load_game("zelda")
    state = game.start(1)
    sprites, before = state.sprites(), game.thread_model()
    assert game.take_model() is before is not game.thread_model()
    state.step("RIGHT")
    assert state.sprites() != sprites
