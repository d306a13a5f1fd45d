"""Each learner's kernels, one call at a time, against numbers worked out on paper."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from rollscope.engine import Category, SpriteType
from rollscope.engine.kernels import entry, f64
from rollscope.engine.kernels.rng import Rng
from rollscope.engine.model import RUNNING, WIN, Collision, Head, Model
from rollscope.learners.bias import (
    Distances,
    Evaluator,
    Evolution,
    EvolutionSettings,
    KnowledgeBase,
    KnowledgeReward,
    KnowledgeSettings,
    Offsets,
    QLearning,
    QLearningSettings,
    Simulation,
    evolution,
    knowledge,
    policy,
    q_learning,
)
from rollscope.learners.bias.features import ABSENT

pytestmark = pytest.mark.bounds


count_events, knowledge_reward = knowledge.count_events, knowledge.knowledge_reward
sample_softmax = policy.sample_softmax

ACTIONS = ("LEFT", "RIGHT")
WALL, BEE, HONEY = range(3)


@pytest.fixture
def features():
    types = [
        SpriteType("wall", Category.IMMOVABLE),
        SpriteType("bee", Category.NPC),
        SpriteType("honey", Category.MOVABLE),
        SpriteType("ghost", Category.NPC, hidden=True),
        SpriteType("unused", Category.RESOURCE, occurs=False),
        SpriteType("sword", Category.FROM_AVATAR),
    ]
    features = Distances(SimpleNamespace(types=types, width=4, height=3, block=10))
    features.met[:] = True
    return features


def simulation(seed):
    """Its version never changes, so features keep the values that a test gives them."""
    return Simulation(model=Model(state=Head()), rng=Rng(state=seed))


def settings_of(kind, **settings):
    return SimpleNamespace(**vars(kind(**settings)), **vars(KnowledgeSettings()))


def test_features_are_the_visible_types_of_four_categories(features):
    assert features.labels() == {0: "bee", 1: "honey"}


@pytest.mark.parametrize(("unit", "pixels"), [("diagonal", 50), ("cell", 10), ("pixel", 1)])
def test_distance_units(features, unit, pixels):
    features.configure(KnowledgeSettings(distance_unit=unit))
    assert features.per_pixel == 1 / pixels


def collide(base, passive_types, gain):
    events = Collision.array(len(passive_types))
    events["passive_type"] = passive_types
    count_events(base, events, gain)


def test_knowledge_counts_a_type_once_a_tick_and_averages_the_score(features):
    base = KnowledgeBase(features)
    collide(base, [HONEY, WALL, HONEY], 3)
    collide(base, [HONEY], 0)
    np.testing.assert_array_equal(base.table().values, [[0, math.nan], [2, 1.5]])


@pytest.mark.parametrize(
    ("known", "counts", "gains", "before", "after", "expected"),
    [
        ((0, 4), (2, 5), (0, 0), (4, 4), (4, 1), 0.66 * (2 + 0.25)),  # honey is known and pays nothing
        ((0, 4), (0, 4), (0, 1), (4, 2), (1, 3), 0.33 * (0.75 - 0.5)),  # bee is unknown, honey pays
        ((3, 4), (3, 4), (-1, 1), (4, 0), (1, 3), 0),  # bee costs, and honey was at distance 0
        ((0, 0), (0, 0), (0, 0), (ABSENT, 2), (1, ABSENT), 0),
    ],
)
def test_knowledge_reward(features, known, counts, gains, before, after, expected):
    reward = KnowledgeReward(KnowledgeBase(features))
    reward.configure(KnowledgeSettings())
    reward.marked_counts[:], reward.marked_distances[:] = known, before
    reward.base.counts[:], reward.base.gains[:] = counts, gains
    assert knowledge_reward(reward, np.array(after, float)) == pytest.approx(expected)


@pytest.mark.parametrize("shared", [0, 1e6])
def test_softmax_odds_ignore_absent_types_and_survive_huge_weights(shared):
    weights = np.array([[shared, 9], [shared + 2 * math.log(3), -9]])
    rng, distances, odds = Rng(state=1), np.array([0.5, ABSENT]), np.zeros(2)
    draws = [sample_softmax(weights, distances, 0.0, odds, rng, False) for _ in range(4000)]
    assert np.mean(draws) == pytest.approx(0.75, abs=0.02)


class Run:
    def __init__(self, features, parents=1, **settings):
        self.strategy, self.simulation = Evolution(features, ACTIONS, parents), simulation(2)
        self.strategy.configure(settings_of(EvolutionSettings, **settings))
        self.next_move()

    def next_move(self):
        evolution.begin_move(self.strategy, self.simulation)

    def evaluate(self, fitness, distances=(1.0, 1.0)):
        self.strategy.at_root[:] = distances
        evolution.propose(self.strategy, self.simulation)
        trial = self.strategy.trial.T.copy()
        evolution.select_survivors(self.strategy, self.simulation, fitness(trial) if callable(fitness) else fitness)
        return trial.tolist()

    @property
    def best(self):
        return self.strategy.table().values.tolist()

    @property
    def sigma(self):
        return self.strategy.step_size


def test_a_child_replaces_its_parent_unless_it_is_worse(features):
    run = Run(features)
    parent = run.evaluate(5.0)
    assert (run.best, run.sigma) == (parent, 0.1)
    assert run.evaluate(4.0) != parent
    assert (run.best, run.sigma) == (parent, 0.1 / 1.02)
    equal = run.evaluate(5.0)
    assert (run.best, run.sigma) == (equal, pytest.approx(0.1))


def test_only_present_features_mutate(features):
    run = Run(features)
    parent, child = run.evaluate(0.0), run.evaluate(0.0, distances=(ABSENT, 0.0))
    assert child[0] == parent[0]
    assert all(new != old for new, old in zip(child[1], parent[1], strict=True))


@pytest.mark.parametrize("rescore", [True, False])
def test_a_lucky_score_blocks_children_only_without_rescoring(features, rescore):
    run = Run(features, rescore=rescore)
    parent = run.evaluate(100.0)
    run.next_move()
    assert (run.evaluate(0.0) == parent) == rescore
    child = run.evaluate(1.0)
    assert run.best == (child if rescore else parent)


@pytest.mark.parametrize(("period", "restarts"), [(0, []), (1, [1, 2, 3, 4, 5, 6]), (3, [3, 6])])
def test_restart_period(features, period, restarts):
    run = Run(features, restart_ticks=period)
    history = [run.best]
    for _ in range(6):
        run.next_move()
        history.append(run.best)
    assert [move for move in range(1, 7) if history[move] != history[move - 1]] == restarts


def test_a_child_of_four_mixes_two_parents_and_replaces_the_worst(features):
    run = Run(features, parents=4, sigma=0)
    parents = np.array([run.evaluate(fitness) for fitness in (3.0, 1.0, 4.0, 2.0)])
    sources = [(parents == run.evaluate(0.0)).sum(axis=(1, 2)) for _ in range(20)]
    assert all(genes.sum() == 4 for genes in sources)
    assert max(np.count_nonzero(genes) for genes in sources) == 2
    run.evaluate(1.5)
    assert run.strategy.fitness.tolist() == [3, 1.5, 4, 2]
    assert run.best == parents[2].tolist()


@pytest.mark.parametrize("parents", [1, 4])
def test_evolution_finds_the_bottom_of_a_bowl(features, parents):
    run = Run(features, parents)
    for _ in range(1500):
        run.evaluate(lambda weights: -np.square(weights - 2).sum())
    np.testing.assert_allclose(run.best, 2, atol=0.01)


def test_endless_ties_leave_sigma_and_weights_bounded(features):
    run = Run(features)
    for _ in range(600):
        run.evaluate(0.0)
    assert run.sigma == 1
    assert np.abs(run.best).max() <= 10


class Given(Evaluator):
    reward: f64


@entry
def given(evaluator: Given, simulation: Simulation) -> float:
    return evaluator.reward


class Lessons:
    def __init__(self, features, linear=False, **settings):
        self.learner = QLearning(Offsets(features) if linear else features, ACTIONS, Given(evaluate=given), linear)
        self.learner.configure(settings_of(QLearningSettings, **settings))
        self.simulation = simulation(3)
        self.weights, self.target = self.learner.weights.T, self.learner.target.T  # [inputs, actions]

    def choose(self, inputs):
        self.learner.features.values[:] = inputs
        return q_learning.choose(self.learner, self.simulation)

    def step(self, before, action, reward, after, terminated=False):
        self.choose(before)
        self.learner.features.values[:] = after
        self.learner.step_reward.reward = self.learner.ending_reward = reward
        self.simulation.model.state.status = WIN if terminated else RUNNING
        q_learning.learn_step(self.learner, self.simulation, action)


@pytest.mark.parametrize(
    ("before", "after", "terminated", "expected"),
    [
        # q(F′) = (0.5·1 + 0.25·3, 0.5·2 + 0.25·4), so a′ is RIGHT, although Q̂ prefers LEFT.
        ((0.9, 0.1), (0.5, 0.25), False, (1 + 0.1 * (2 + 10 - 1), 3 + 0.1 * (2 + 20 - 3))),
        ((0.0, 7.0), (0.5, 0.25), False, (2.1, 4.9)),  # the distances in F are no factor
        ((ABSENT, 0.1), (0.5, 0.25), False, (1, 4.9)),
        ((0.9, 0.1), (0.5, ABSENT), False, (2.1, 3 + 0.1 * (2 - 3))),
        ((0.9, 0.1), (0.5, 0.25), True, (1 + 0.1 * (2 - 1), 2.9)),
    ],
)
def test_algorithm_1_update(features, before, after, terminated, expected):
    lessons = Lessons(features)
    lessons.weights[:], lessons.target[:] = [[1, 2], [3, 4]], [[50, 10], [60, 20]]
    lessons.step(before, 0, 2.0, after, terminated)
    np.testing.assert_allclose(lessons.learner.table().values, np.transpose([expected, (2, 4)]))


def test_each_stored_transition_is_replayed_once_and_the_oldest_is_forgotten(features):
    lessons = Lessons(features, memory=2)
    lessons.step((1, 1), 0, 1.0, (1, 1))
    lessons.step((1, 1), 1, 2.0, (1, 1))
    np.testing.assert_allclose(lessons.weights[0], (1 - 0.9**2, 2 * (1 - 0.9)))
    lessons.step((1, 1), 1, 2.0, (1, 1))
    np.testing.assert_allclose(lessons.weights[0], (1 - 0.9**2, 2 * (1 - 0.9**3)))


def test_the_target_is_copied_every_500_steps(features):
    lessons = Lessons(features)
    for _ in range(499):
        lessons.step((1, 1), 0, 1.0, (1, 1))
    assert not lessons.target.any()
    lessons.step((1, 1), 0, 1.0, (1, 1))
    np.testing.assert_allclose(lessons.target, [[1, 0], [1, 0]])


@pytest.mark.parametrize(("weights", "share"), [((0, 1), 0.95), ((1, 0), 0.05), ((1, 1), 0.5)])
def test_epsilon_greedy_with_random_ties(features, weights, share):
    lessons = Lessons(features)
    lessons.weights[0] = weights
    assert np.mean([lessons.choose(0.5) for _ in range(4000)]) == pytest.approx(share, abs=0.02)


def test_linear_update(features):
    lessons = Lessons(features, linear=True, discount=0.9)
    lessons.weights[:2], lessons.target[:2] = [[1, 0], [2, -4]], [[9, 1], [0, -2]]
    lessons.step((1, 0.5, -1, 0, 0), 0, 3.0, (1, -0.5, 0, 0, 0))
    # q(F′) = (0, 2), so a′ is RIGHT; δ = 3 + 0.9·(1 + 1) − (1 + 1) = 2.8; ‖f‖² = 2.25.
    step = 0.1 * 2.8 / 2.25
    table = lessons.learner.table()
    assert table.rows == ("constant", "bee dx", "bee dy", "honey dx", "honey dy")
    np.testing.assert_allclose(table.values, [[1 + step, 0], [2 + step / 2, -4], [-step, 0], [0, 0], [0, 0]])


def test_linear_q_finds_the_known_values_of_a_two_state_chain(features):
    """LEFT leads to the left state and RIGHT to the right one. Only RIGHT in the right state pays."""
    lessons = Lessons(features, linear=True, discount=0.5, target_period=40, memory=4)
    states = np.array([(1, -1, 0, 0, 0), (1, 1, 0, 0, 0)])
    for _ in range(200):
        for state, action in np.ndindex(2, 2):
            lessons.step(states[state], action, float(state and action), states[action])
    np.testing.assert_allclose(states @ lessons.weights, [[0.5, 1], [0.5, 2]], atol=1e-3)


def test_diverging_linear_weights_stay_finite(features):
    lessons = Lessons(features, linear=True, learning_rate=1, target_period=1)
    for _ in range(1000):
        lessons.step((1, 1, 0, 0, 0), 0, 1.0, (1, 100, 0, 0, 0))
    assert np.isfinite(lessons.weights).all()
