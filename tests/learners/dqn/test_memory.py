"""The replay memory against a list of every step that was ever played."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from rollscope.engine.frames import CUT, GOING_ON, LOST, WON
from rollscope.engine.kernels.rng import Rng
from rollscope.learners.dqn.memory import Memory, Minibatch
from rollscope.learners.dqn.sampling import JUST_BEFORE, NO_ACTION, ReturnSettings
from rollscope.learners.dqn.settings import Design

pytestmark = pytest.mark.bounds


def filled(stack, games, rows, length, seed):
    """Each frame holds its own game and time. A log entry is (first time of the stretch, action, explored, ...)."""
    design, rng = Design(view_columns=2, view_rows=1, stack=stack), np.random.default_rng(seed)
    memory, log = Memory(design, games, rows), {}
    began, over, fresh = np.zeros(games, int), np.zeros(games, bool), np.ones(games, bool)
    for time in range(length + 1):
        memory.see(np.array([[[game, time]] for game in range(games)]), fresh)
        began[fresh] = time
        actions = np.where(over | (time == length), NO_ACTION, rng.integers(0, 3, games))
        explored, rewards = rng.random(games) < 0.2, rng.integers(-4, 5, games)
        outcomes = rng.choice([GOING_ON, WON, LOST, CUT], games, p=[0.85, 0.05, 0.05, 0.05]) * (actions != NO_ACTION)
        memory.record(actions, explored, rewards, outcomes)
        log |= {(g, time): (began[g], actions[g], explored[g], rewards[g], outcomes[g]) for g in range(games)}
        fresh, over = over, outcomes != GOING_ON
    return design, memory, log


def drawn(design, memory, n_step, deaths=0, rewards=0):
    batch = Minibatch(design, 100)
    returns = ReturnSettings(discount=0.5, n_step=n_step, reward_scale=0.25, ending_reward=10, defeat_weight=0.5)
    memory.draw(batch, 0, len(batch), returns, Rng(state=1), deaths, rewards)
    return batch


@hypothesis_settings(max_examples=40)
@given(st.integers(1, 4), st.integers(1, 3), st.integers(3, 30), st.integers(1, 80), st.integers(1, 6), st.integers(0))
def test_stacks_and_returns_stay_within_one_stretch_of_play(stack, games, spare_rows, length, n_step, seed):
    design, memory, log = filled(stack, games, stack + spare_rows, length, seed)
    batch = drawn(design, memory, n_step, deaths=30)

    def stack_at(game, time):
        return [[[game, max(log[game, time][0], time - back)]] for back in reversed(range(stack))]

    for index in range(len(batch)):
        game, time = map(int, batch.frames[index, -1, 0])
        assert batch.frames[index].tolist() == stack_at(game, time)
        assert batch.actions[index] == log[game, time][1] != NO_ACTION
        total, discount = 0, 1
        for taken in range(n_step):
            _, action, explored, reward, outcome = log[game, time]
            if action == NO_ACTION or (taken and explored) or not discount:
                break
            total += discount * (reward / 4 + {WON: 10, LOST: -5}.get(outcome, 0))
            discount *= 0.5 * (outcome in (GOING_ON, CUT))
            time += 1
        assert (batch.returns[index], batch.discounts[index]) == (total, discount)
        assert not discount or batch.next_frames[index].tolist() == stack_at(game, time)


def test_the_death_share_comes_from_just_before_deaths():
    design, memory, log = filled(1, 3, 150, 250, seed=0)

    def is_doomed(game, time):
        later = (log.get((game, time + ahead)) for ahead in range(JUST_BEFORE))
        return any(step and step[0] == log[game, time][0] and step[4] == LOST for step in later)

    doomed = [is_doomed(*map(int, frames[0, 0])) for frames in drawn(design, memory, 1, deaths=40).frames]
    assert all(doomed[:40])
    assert sum(doomed[40:]) < 30


def test_the_reward_share_comes_from_just_before_rewards_and_wins():
    design, memory, log = filled(1, 3, 150, 250, seed=0)

    def pays_soon(game, time):
        later = filter(None, (log.get((game, time + ahead)) for ahead in range(JUST_BEFORE)))
        return any(step[0] == log[game, time][0] and (step[3] > 0 or step[4] == WON) for step in later)

    assert all(pays_soon(*map(int, frames[0, 0])) for frames in drawn(design, memory, 1, rewards=100).frames)
    assert not all(pays_soon(*map(int, frames[0, 0])) for frames in drawn(design, memory, 1).frames)


@pytest.mark.parametrize("length", [10, 77])
def test_a_restored_memory_draws_the_same(length):
    design, memory, _ = filled(2, 3, 20, length, seed=1)
    again = Memory(design, 3, 20)
    again.restore(memory.written, memory.steps[: len(memory)], 3)
    again.frames[:] = memory.frames
    assert (drawn(design, again, 3, 50).frames == drawn(design, memory, 3, 50).frames).all()


@pytest.mark.parametrize("action", [3, -2, NO_ACTION])
def test_steps_that_play_could_not_give_are_refused(action):
    design, memory, _ = filled(1, 2, 20, 30, seed=2)
    memory.steps["action"] = action
    with pytest.raises(ValueError, match="not one that play could give"):
        Memory(design, 2, 20).restore(memory.written, memory.steps, 3)
