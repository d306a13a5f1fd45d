"""Q-learning of rollout weights: Algorithm 1 of Chu, Harada and Thawonmas, and true linear Q-learning beside it.

Both act ε-greedily, replay a small memory after every rollout move, and choose the next action by Q but value it by
the target Q̂. They differ in `_update_as_printed` against `_update_linear`.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...engine.decision import Table
from ...engine.kernels import Const, Span, Struct, array_of, copy, entry, f64, flag, i32, i64, inline, part, zeros
from ...engine.kernels.rng import Rng, random_below, random_normal, random_unit
from ...engine.model import outcome
from .parts import Evaluator, Features, RolloutPolicy, Simulation, measured
from .policy import greedy, preference_of, weighted_sum
from .settings import QLearningSettings

MAX_ERROR = 1e9  # off-policy linear Q-learning can diverge; this keeps its weights finite
PRESENT_FOR_ACTION = 0.5  # a path feature is 1 if the action nears or touches the type, and otherwise 0 or −1


class Transition(Struct):
    reward: f64
    action: i32
    terminated: flag


class RecentTransitions(Struct):
    """The replay memory: a ring of the latest transitions."""

    transitions: Span[Transition]  # [size]
    before: Span[f64]  # [size, features] F
    after: Span[f64]  # [size, features] F′
    order: Span[i32]  # [size] the filled places, shuffled by each draw
    stored: i64
    cursor: i64  # where the next one goes

    def __init__(self, size: int, features: int) -> None:
        before, after = zeros((2, size, features))
        transitions = zeros(size, Transition.dtype)
        super().__init__(transitions=transitions, before=before, after=after, order=zeros(size, np.int32))


class QLearning(RolloutPolicy):
    features: Features
    step_reward: Evaluator  # of one rollout move
    linear: Const[flag]
    actions: Const[i64]
    size: Const[i64]  # of a row of weights
    weights: Span[f64]  # [actions or 1, size] Q
    target: Span[f64]  # [actions or 1, size] Q̂
    replay: RecentTransitions
    started: flag
    target_age: i64  # rollout moves since Q was copied to Q̂
    epsilon: Const[f64]  # these are QLearningSettings
    learning_rate: Const[f64]
    discount: Const[f64]
    batch: Const[i64]
    target_period: Const[i64]
    ending_reward: Const[f64]
    start_spread: Const[f64]

    def __init__(self, features: Features, actions: Sequence[str], step_reward: Evaluator, linear: bool) -> None:
        weights, target = features.new_weights(len(actions)), features.new_weights(len(actions))
        super().__init__(begin_move=begin_move, choose=choose, learn_step=learn_step, linear=linear)
        self.set(features=features, step_reward=step_reward, actions=len(actions), weights=weights, target=target)
        self.set(size=weights.shape[1], replay=RecentTransitions(0, 0))
        if features.by_action:
            self.set(choose=choose_by_shared, learn_step=learn_shared)
        self._actions = actions

    def configure(self, settings: QLearningSettings) -> None:
        super().configure(settings)
        if settings.memory != len(self.replay.order):
            self.replay = RecentTransitions(settings.memory, array_of(self.features.values).size)

    def table(self) -> Table:
        return self.features.weight_table(self._actions, array_of(self.weights))

    def gauges(self) -> dict[str, float]:
        """The mean size of the errors that an update would now find in the replay memory."""
        errors = self._errors() if self.replay.stored and self.size else np.zeros(0)
        return {"mean error": float(np.abs(errors).mean()) if errors.size else math.nan}

    def note(self) -> str | None:
        if self.linear or self.features.by_action:
            return None
        return "As printed, the update ignores the features' values, so types that are present together share a row."

    def _errors(self) -> np.ndarray:
        """One for each stored transition or, as printed, for each feature that was present in it."""
        stored = self.replay.stored
        transitions, places = array_of(self.replay.transitions)[:stored], np.arange(stored)
        weights, target = self._by_action(array_of(self.weights)), self._by_action(array_of(self.target))
        before, after = (
            self._by_action(array_of(inputs)[:stored].reshape(stored, -1, self.size))
            for inputs in (self.replay.before, self.replay.after)
        )
        best = (np.maximum(after, self.features.floor) * weights).sum(axis=2).argmax(axis=1)
        before, weights = before[places, transitions["action"]], weights[transitions["action"]]
        after, target = after[places, best], target[best] * (self.discount * ~transitions["terminated"])[:, None]
        if self.linear:
            return transitions["reward"] + (target * after - weights * before).sum(axis=1)
        least = PRESENT_FOR_ACTION if self.features.by_action else self.features.floor
        return (transitions["reward"][:, None] + target * (after >= least) - weights)[before >= least]

    def _by_action(self, rows: np.ndarray) -> np.ndarray:
        """[..., 1 or actions, size] as [..., actions, size]."""
        return np.broadcast_to(rows, (*rows.shape[:-2], self.actions, self.size))


@entry
def begin_move(learner: QLearning, simulation: Simulation) -> None:
    """Draw the first weights, unless that has been done."""
    measured(learner.features, simulation)  # so that the table has a row for all that the root holds
    if not learner.started:
        learner.started = True
        for index in range(len(learner.weights)):
            learner.weights[index] += learner.start_spread * random_normal(simulation.rng)
        copy(learner.target, learner.weights)


@entry
def choose(learner: QLearning, simulation: Simulation) -> int:
    return _choose(learner, simulation, False)


@entry
def choose_by_shared(learner: QLearning, simulation: Simulation) -> int:
    return _choose(learner, simulation, True)


@entry
def learn_step(learner: QLearning, simulation: Simulation, action: int) -> None:
    _learn(learner, simulation, action, False)


@entry
def learn_shared(learner: QLearning, simulation: Simulation, action: int) -> None:
    _learn(learner, simulation, action, True)


@inline
def _choose(learner: QLearning, simulation: Simulation, shared: bool) -> int:
    """Lines 2 and 3: keep the features as the next transition's F, and act ε-greedily on them."""
    inputs, rng = measured(learner.features, simulation), simulation.rng
    learner.step_reward.mark(learner.step_reward, simulation)
    copy(_row(learner, learner.replay.before, learner.replay.cursor), inputs)
    if random_unit(rng) < learner.epsilon:
        return random_below(rng, learner.actions)
    return greedy(learner.weights, inputs, learner.actions, learner.features.floor, rng, shared)


@inline
def _learn(learner: QLearning, simulation: Simulation, action: int, shared: bool) -> None:
    """Lines 5 to 14, for the move that has just been played."""
    _remember(learner, simulation, action)
    rng, order, stored = simulation.rng, learner.replay.order, learner.replay.stored
    for drawn in range(min(learner.batch, stored)):
        pick = drawn + random_below(rng, stored - drawn)
        order[drawn], order[pick] = order[pick], order[drawn]
        if learner.linear:
            _update_linear(learner, order[drawn], rng, shared)
        else:
            _update_as_printed(learner, order[drawn], rng, shared)
    learner.target_age += 1
    if learner.target_age >= learner.target_period:
        learner.target_age = 0
        copy(learner.target, learner.weights)


@inline
def _remember(learner: QLearning, simulation: Simulation, action: int) -> None:
    memory, step_reward, ending = learner.replay, learner.step_reward, outcome(simulation.model)
    place = memory.cursor
    copy(_row(learner, memory.after, place), measured(learner.features, simulation))
    transition = memory.transitions[place]
    transition.action, transition.terminated = action, ending != 0
    transition.reward = ending * learner.ending_reward if ending else step_reward.evaluate(step_reward, simulation)
    if place == memory.stored:
        memory.order[place] = place
        memory.stored += 1
    memory.cursor = place + 1 if place + 1 < len(memory.order) else 0


@inline
def _update_as_printed(learner: QLearning, place: int, rng: Rng, shared: bool) -> None:
    """Lines 10 to 13: Q[j,a] += α·(r + γ·Q̂[j,a′] − Q[j,a]) for each j in F. As printed, f_j is no factor."""
    transition, floor = learner.replay.transitions[place], learner.features.floor
    before, after = _row(learner, learner.replay.before, place), _row(learner, learner.replay.after, place)
    best = greedy(learner.weights, after, learner.actions, floor, rng, shared)
    weights, before = _rows_of(learner.weights, before, transition.action, shared)
    target, after = _rows_of(learner.target, after, best, shared)
    least = PRESENT_FOR_ACTION if shared else floor
    discount = 0.0 if transition.terminated else learner.discount
    for feature in range(len(before)):
        if before[feature] >= least:
            future = discount * target[feature] if after[feature] >= least else 0.0
            weights[feature] += learner.learning_rate * (transition.reward + future - weights[feature])


@inline
def _update_linear(learner: QLearning, place: int, rng: Rng, shared: bool) -> None:
    """Q[j,a] += α·δ·f_j / ‖f‖², where δ = r + γ·q̂(F′,a′) − q(F,a).

    It is Q-learning (Watkins, 1989) with a normalised step. The features must include a constant 1, and none may be
    absent.
    """
    transition = learner.replay.transitions[place]
    before, after = _row(learner, learner.replay.before, place), _row(learner, learner.replay.after, place)
    error = transition.reward - preference_of(learner.weights, before, transition.action, -math.inf, shared)
    if not transition.terminated:
        best = greedy(learner.weights, after, learner.actions, -math.inf, rng, shared)
        error += learner.discount * preference_of(learner.target, after, best, -math.inf, shared)
    weights, before = _rows_of(learner.weights, before, transition.action, shared)
    step = learner.learning_rate * min(max(error, -MAX_ERROR), MAX_ERROR) / weighted_sum(before, before, -math.inf)
    for index in range(len(before)):
        weights[index] += step * before[index]


@inline
def _row(learner: QLearning, table: Span[f64], row: int) -> Span[f64]:
    return part(table, row * len(learner.features.values), len(learner.features.values))


@inline
def _rows_of(weights: Span[f64], inputs: Span[f64], action: int, shared: bool) -> tuple[Span[f64], Span[f64]]:
    """The weights and the inputs that make up an action's value."""
    if shared:
        return weights, part(inputs, action * len(weights), len(weights))
    return part(weights, action * len(inputs), len(inputs)), inputs
