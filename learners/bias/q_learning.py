"""Q-learning of rollout weights: Algorithm 1 of Chu, Harada and Thawonmas, and true linear Q-learning beside it.

Both act ε-greedily, replay a small memory after every rollout move, and choose the next action by Q but value it by
the target Q̂. They differ in their inputs and in `_update_as_printed` against `_update_linear`.
"""

import math

from ...engine.kernels import Const, Span, Struct, copy, f64, flag, i32, i64, inline, kernel, part
from ...engine.kernels.dice import Dice, random_below, random_normal, random_unit
from ...engine.model import Model
from .features import ABSENT, Features, write_offsets
from .policy import greedy, preference

MAX_ERROR = 1e9  # off-policy linear Q-learning can diverge; this keeps its weights finite


class Transition(Struct):
    reward: f64
    action: i32
    terminated: flag


class Memory(Struct):
    """A ring of the latest transitions."""

    transitions: Span[Transition]  # [size]
    before: Span[f64]  # [size, inputs] F
    after: Span[f64]  # [size, inputs] F′
    order: Span[i32]  # [size] the filled places, shuffled by each draw


class Counters(Struct):
    started: flag
    stored: i64  # transitions in the memory
    cursor: i64  # where the next one goes
    target_age: i64  # rollout moves since Q was copied to Q̂


class QLearner(Struct):
    linear: Const[flag]
    actions: Const[i64]
    counters: Counters
    weights: Span[f64]  # [actions, inputs] Q
    target: Span[f64]  # [actions, inputs] Q̂
    inputs: Span[f64]  # of the current state: distances or, if `linear`, offsets
    replay: Memory
    epsilon: Const[f64]  # these are QLearningSettings
    learning_rate: Const[f64]
    discount: Const[f64]
    batch: Const[i64]
    target_period: Const[i64]
    ending_reward: Const[f64]
    start_spread: Const[f64]


@kernel
def start_once(learner: QLearner, dice: Dice) -> None:
    """Draw the first weights, unless that has been done."""
    if not learner.counters.started:
        learner.counters.started = True
        for index in range(len(learner.weights)):
            learner.weights[index] += learner.start_spread * random_normal(dice)
        copy(learner.target, learner.weights)


@inline
def observe(learner: QLearner, features: Features, model: Model) -> None:
    """Make the state that was last sensed the current one."""
    if learner.linear:
        write_offsets(features, model, learner.inputs)
    else:
        copy(learner.inputs, features.distances)


@kernel
def act(learner: QLearner, dice: Dice) -> int:
    """Line 3: ε-greedy in the current state."""
    if random_unit(dice) < learner.epsilon:
        return random_below(dice, learner.actions)
    return greedy(learner.weights, learner.inputs, learner.actions, -math.inf if learner.linear else 0.0, dice)


@inline
def note_departure(learner: QLearner) -> None:
    """Keep the current inputs as the F of the next transition."""
    copy(_row(learner, learner.replay.before, learner.counters.cursor), learner.inputs)


@kernel
def learn(learner: QLearner, action: int, reward: float, terminated: bool, dice: Dice) -> None:
    """Lines 7 to 14, for the move from the state of `note_departure` to the current one."""
    _remember(learner, action, reward, terminated)
    counters, order = learner.counters, learner.replay.order
    for drawn in range(min(learner.batch, counters.stored)):
        pick = drawn + random_below(dice, counters.stored - drawn)
        order[drawn], order[pick] = order[pick], order[drawn]
        if learner.linear:
            _update_linear(learner, order[drawn], dice)
        else:
            _update_as_printed(learner, order[drawn], dice)
    counters.target_age += 1
    if counters.target_age >= learner.target_period:
        counters.target_age = 0
        copy(learner.target, learner.weights)


@inline
def _remember(learner: QLearner, action: int, reward: float, terminated: bool) -> None:
    counters, memory = learner.counters, learner.replay
    place = counters.cursor
    transition = memory.transitions[place]
    transition.action, transition.reward, transition.terminated = action, reward, terminated
    copy(_row(learner, memory.after, place), learner.inputs)
    if place == counters.stored:
        memory.order[place] = place
        counters.stored += 1
    counters.cursor = place + 1 if place + 1 < len(memory.order) else 0


@inline
def _update_as_printed(learner: QLearner, place: int, dice: Dice) -> None:
    """Q[j,a] += α·(r + γ·Q̂[j,a′] − Q[j,a]) for each type j in F. As printed, the distance f_j is no factor."""
    transition = learner.replay.transitions[place]
    before, after = _row(learner, learner.replay.before, place), _row(learner, learner.replay.after, place)
    weights = _row(learner, learner.weights, transition.action)
    target = _row(learner, learner.target, greedy(learner.weights, after, learner.actions, 0.0, dice))
    discount = 0.0 if transition.terminated else learner.discount
    for feature in range(len(before)):
        if before[feature] != ABSENT:
            future = discount * target[feature] if after[feature] != ABSENT else 0.0
            weights[feature] += learner.learning_rate * (transition.reward + future - weights[feature])


@inline
def _update_linear(learner: QLearner, place: int, dice: Dice) -> None:
    """Q[j,a] += α·δ·f_j / ‖f‖², where δ = r + γ·q̂(F′,a′) − q(F,a). The constant input keeps ‖f‖² at 1 or more."""
    transition = learner.replay.transitions[place]
    before, after = _row(learner, learner.replay.before, place), _row(learner, learner.replay.after, place)
    error = transition.reward - preference(learner.weights, before, transition.action, -math.inf)
    if not transition.terminated:
        best = greedy(learner.weights, after, learner.actions, -math.inf, dice)
        error += learner.discount * preference(learner.target, after, best, -math.inf)
    step = learner.learning_rate * min(max(error, -MAX_ERROR), MAX_ERROR) / preference(before, before, 0, -math.inf)
    weights = _row(learner, learner.weights, transition.action)
    for index in range(len(before)):
        weights[index] += step * before[index]


@inline
def _row(learner: QLearner, table: Span[f64], row: int) -> Span[f64]:
    return part(table, row * len(learner.inputs), len(learner.inputs))
