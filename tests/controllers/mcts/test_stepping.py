"""Stepping through a search, and the rollout policy that a decision shows."""

import dataclasses
import math
import re
from pathlib import Path

import numpy as np
import pytest

from rollscope.controllers import make_controller
from rollscope.controllers.mcts import Mcts, stepping
from rollscope.controllers.mcts.settings import SearchSettings
from rollscope.controllers.registry import BUILT_IN
from rollscope.engine import RollscopeError, load_game
from rollscope.engine.iteration import pack_iteration, unpack_iteration
from rollscope.engine.kernels import Span, entry, f32, i64
from rollscope.engine.kernels.rng import random_below, random_unit
from rollscope.learners.bias import Evaluator, RolloutPolicy, Simulation
from support.recordings import assert_same_decision
from support.sessions import field

pytestmark = pytest.mark.bounds

SEARCHES = [name for name in BUILT_IN if name.startswith("mcts")]


class Repeating(RolloutPolicy):
    last: i64


@entry
def mostly_repeat(policy: Repeating, simulation: Simulation) -> int:
    if random_unit(simulation.rng) > 0.8:
        policy.last = random_below(simulation.rng, len(simulation.codes))
    return policy.last


@entry
def rising_priors(evaluator: Evaluator, simulation: Simulation, priors: Span[f32]) -> None:
    for choice in range(len(priors)):
        priors[choice] = (choice + 1) / 10


class Guided(Mcts):
    def new_parts(self):
        return Repeating(choose=mostly_repeat), Evaluator(fill_priors=rising_priors)


@pytest.fixture(scope="module")
def game():
    return load_game("survivezombies")


def make(name, game, explain=True, **settings):
    settings = {"iterations": 50} | settings
    agent = (
        Guided(game, 3, SearchSettings(**settings)) if name == "puct" else make_controller(name, game, 3, **settings)
    )
    agent.explain = explain
    return agent


def under_way(agent, moves=3):
    state = agent.game.start(4)
    for _ in range(moves):
        state.step(agent.decide(state).action)
    return state


def assert_same(first, second):
    np.testing.assert_equal(
        *(dataclasses.asdict(dataclasses.replace(d, elapsed_ms=0, notes={})) for d in (first, second))
    )


@pytest.mark.parametrize("name", [*SEARCHES, "puct"])
def test_after_n_steps_in_any_order_all_is_as_after_a_search_of_n_iterations(name, game, monkeypatch):
    monkeypatch.setattr(stepping, "CHECKPOINT_EVERY", 20)
    agent = make(name, game)
    state = under_way(agent)
    for number in (1, 2, 3, 13, 12, 113, 114, 102, 99, 2):
        iteration = agent.trace_iteration(state.fork(number), number)
        assert iteration.number == number
        assert_same(iteration.after, agent.analyse(state, number / 50))
        if number > 1:
            assert_same(iteration.before, agent.analyse(state, (number - 1) / 50))


@pytest.mark.parametrize("name", [*SEARCHES, "puct"])
def test_stepping_repeats_the_search_of_a_move_just_made_and_changes_no_later_one(name, game):
    agent, twin = make(name, game), make(name, game, explain=False)
    state, _ = under_way(agent), under_way(twin)
    later = state.copy()
    later.step("UP")
    decided = agent.decide(state)
    agent.decide(later)
    assert_same(agent.trace_iteration(state, 50).after, decided)
    twin.decide(state), twin.decide(later)
    agent.explain = False
    assert_same(agent.decide(state), twin.decide(state))


@pytest.mark.parametrize("name", ["mcts", "mcts-es", "puct"])
def test_the_numbers_that_are_shown_are_those_that_selection_compared(name, game):
    agent = make(name, game, exploration=0.7)
    state = under_way(agent)
    for number in range(1, 60):
        iteration = agent.trace_iteration(state, number)
        playout, root = iteration.playout, iteration.playout.selections[0]
        assert root.visits == number - 1
        assert [child.visits for child in root.children] == iteration.before.values.visits.tolist()
        assert root.value_after == iteration.after.values.values[game.actions.index(root.action)]
        for selection in playout.selections:
            assert selection.chosen.bound == pytest.approx(max(child.bound for child in selection.children))
        if playout.expanded:
            assert playout.selections[-1].value_after == pytest.approx(playout.value)
    child = root.children[2]
    if name == "puct":
        assert iteration.after.values.priors == pytest.approx([0.1, 0.2, 0.3, 0.4])
        assert child.bonus == pytest.approx(0.7 * 0.3 * math.sqrt(58) / (1 + child.visits))
    else:
        assert iteration.after.values.priors is None
        assert child.bonus == pytest.approx(0.7 * math.sqrt(math.log(58) / child.visits))


@pytest.mark.parametrize("name", ["survivezombies", "rapid-roll-hard"])
def test_a_playout_can_be_played_again_on_a_fork(name):
    agent = make("mcts", load_game(name), depth=30)
    state, rewards = under_way(agent, 25), set()
    for number in range(1, 30):
        iteration = agent.trace_iteration(state, number)
        playout, fork = iteration.playout, state.fork(iteration.playout.seed)
        for move in playout.moves:
            fork.step(move)
        assert fork.tick - state.tick == iteration.after.simulated_ticks - iteration.before.simulated_ticks
        assert (playout.reward, playout.ending) == (fork.score - state.score, -(fork.status == "loss"))
        rewards.add(playout.reward)
    assert len(rewards) > 1


def test_an_iteration_can_be_sent_as_bytes(game):
    iteration = make("mcts-q", game).trace_iteration(game.start(0), 3)
    packed = pack_iteration(iteration)
    received = unpack_iteration(packed, game)
    np.testing.assert_equal(dataclasses.asdict(received.playout), dataclasses.asdict(iteration.playout))
    assert_same_decision(received.before, iteration.before)
    assert_same_decision(received.after, iteration.after)
    for damaged in (packed[:-9], packed.replace(b"LEFT", b"LIFT")):
        with pytest.raises(ValueError, match=r"truncated|no action|not among"):
            unpack_iteration(damaged, game)


def test_the_manuals_example_runs(capsys):
    page = (Path(__file__).parents[3] / "docs" / "inside-a-search.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], {})
    assert capsys.readouterr().out.startswith("LEFT ")


def test_what_cannot_be_stepped_through_says_why():
    game = field("Ap")
    with pytest.raises(RollscopeError, match="no number 0"):
        make("mcts", game).trace_iteration(game.start(0), 0)
    with pytest.raises(RollscopeError, match="can be stepped through"):
        make_controller("random", game).trace_iteration(game.start(0), 1)
    (lost := game.start(0)).step("RIGHT")
    with pytest.raises(RollscopeError, match="over"):
        make("mcts", game).trace_iteration(lost, 1)


def test_the_rollout_map_covers_the_cells_that_can_be_reached_alive():
    game = field("......\n...Ap.")
    found = make("mcts", game).decide(game.start(0)).rollout_map
    cells = [tuple(cell) for cell in found.cells.tolist()]
    assert cells[0] == (3, 1)
    assert sorted(cells) == sorted({(x, y) for x in range(6) for y in range(2)} - {(4, 1), (0, 0)})
    assert (found.probabilities == 0.25).all()
    assert (found.samples[:, 0] == np.array([3, 1]) * game.block + game.block // 2).all()
    assert (np.abs(np.diff(found.samples, axis=1)).sum(axis=2) <= game.block).all()
    assert len({sample.tobytes() for sample in found.samples}) > 1


def test_the_rollout_map_has_the_probabilities_of_policies_whose_odds_are_known(game):
    decision = make("mcts-linear-q", game, epsilon=0.2).decide(game.start(0))
    assert np.sort(decision.rollout_map.probabilities[0]) == pytest.approx([0.05, 0.05, 0.05, 0.85], abs=0.02)
    remembering = make("puct", game).decide(game.start(0)).rollout_map.probabilities[0]
    assert np.sort(remembering) == pytest.approx([0.05, 0.05, 0.05, 0.85], abs=0.02)
