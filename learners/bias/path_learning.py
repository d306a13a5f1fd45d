"""The rollout policy of `mcts-path`: one-step Q-learning on path features, with the reward split among the weights.

One error for all weights, as in linear Q-learning, gives a zombie's bite to whatever else lay in that direction. Here
each part of the reward trains only the weights that it belongs to, as in Q-decomposition (Russell and Zimdars, 2003).
"""

import math
from collections.abc import Sequence

from ...engine.decision import Table
from ...engine.kernels import Const, Span, array_of, copy, entry, f64, i64, inline, part, zeros
from ...engine.kernels.rng import random_below, random_unit
from ...engine.model import Model, events, outcome
from .features import NO_FEATURE
from .parts import RolloutPolicy, Simulation, measured
from .path_features import APPROACH, KINDS, TOUCH, USE_ON, PathFeatures
from .policy import greedy
from .progress import ProgressReward

LOSS_WINDOW = 32  # play-outs
LEAST_WEIGHT = 1e-9


class PathLearning(RolloutPolicy):
    features: PathFeatures
    progress: ProgressReward
    weights: Span[f64]  # [1, features]
    chosen: Span[f64]  # [features] of the action that was last chosen
    error_sum: f64  # of the sizes of this search's errors, over all the weights
    losses: f64  # the share of the latest play-outs that were lost
    steps: i64  # rollout moves in this search
    epsilon: Const[f64]  # these are PathLearningSettings
    learning_rate: Const[f64]
    ending_reward: Const[f64]

    def __init__(self, progress: ProgressReward, actions: Sequence[str]) -> None:
        features = PathFeatures(progress.walking, len(actions))
        weights = features.new_weights(len(actions))
        super().__init__(begin_move=begin_move, choose=choose, learn_step=learn_step, learn_playout=count_loss)
        self.set(features=features, progress=progress, weights=weights, chosen=zeros(weights.size))
        self._actions = actions

    def table(self) -> Table:
        return self.features.weight_table(self._actions, array_of(self.weights))

    def gauges(self) -> dict[str, float]:
        return {"mean error": self.error_sum / self.steps if self.steps else math.nan}


@entry
def begin_move(learner: PathLearning, simulation: Simulation) -> None:
    learner.error_sum, learner.steps = 0.0, 0


@entry
def choose(learner: PathLearning, simulation: Simulation) -> int:
    inputs, rng, actions = measured(learner.features, simulation), simulation.rng, len(simulation.codes)
    if random_unit(rng) < max(learner.epsilon, learner.losses**2):  # weights that lead to losses give way
        action = random_below(rng, actions)
    else:
        action = greedy(learner.weights, inputs, actions, -math.inf, rng, True)
    copy(learner.chosen, part(inputs, action * len(learner.chosen), len(learner.chosen)))
    return action


@entry
def learn_step(learner: PathLearning, simulation: Simulation, action: int) -> None:
    learner.steps += 1
    _learn_approaches(learner)
    if _foresaw_events(learner, simulation.model):
        _learn_contacts(learner, simulation.model)


@entry
def count_loss(learner: PathLearning, simulation: Simulation, fitness: float) -> None:
    learner.losses += ((outcome(simulation.model) < 0) - learner.losses) / LOSS_WINDOW


@inline
def _learn_approaches(learner: PathLearning) -> None:
    """w += α·(r − w·f)·f for each goal, where r is the reward for the step towards that goal alone."""
    weights, chosen, progress, error_sum = learner.weights, learner.chosen, learner.progress, 0.0
    for goal in range(len(progress.steps)):
        index = goal * KINDS + APPROACH
        if progress.pulls[goal] == progress.root_pulls[goal]:  # once it is reached, the map says no more of it
            error = (progress.steps[goal] - weights[index] * chosen[index]) * chosen[index]
            weights[index] = _flushed(weights[index] + learner.learning_rate * error)
            error_sum += abs(error)
    learner.error_sum += error_sum


@inline
def _foresaw_events(learner: PathLearning, model: Model) -> bool:
    """Whether the action was about to touch all that it met. If not, its features did not cause what happened."""
    for event in events(model):
        goal = learner.features.walking.of_type[event.passive_type]
        if goal != NO_FEATURE and learner.chosen[goal * KINDS + (USE_ON if event.from_avatar else TOUCH)] == 0.0:
            return False
    return True


@inline
def _learn_contacts(learner: PathLearning, model: Model) -> None:
    """The types that the action was about to touch share one error, so that a raft can make up for the water."""
    weights, chosen, progress = learner.weights, learner.chosen, learner.progress
    error = progress.arrivals
    if model.state.event_count:  # points that come with no collision, as for staying alive, are no type's doing
        error += progress.walking.gain + outcome(model) * learner.ending_reward
    contacts = 0.0
    for goal in range(len(progress.steps)):
        for index in range(goal * KINDS + TOUCH, (goal + 1) * KINDS):
            error -= weights[index] * chosen[index]
            contacts += chosen[index]
    if contacts:
        learner.error_sum += abs(error)
        step = learner.learning_rate * error / contacts
        for goal in range(len(progress.steps)):
            for index in range(goal * KINDS + TOUCH, (goal + 1) * KINDS):
                weights[index] = _flushed(weights[index] + step * chosen[index])


@inline
def _flushed(weight: float) -> float:
    """A weight that fades must reach 0: a trace would still break ties, and subnormal numbers are slow."""
    return weight if abs(weight) > LEAST_WEIGHT else 0.0
