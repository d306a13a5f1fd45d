"""The knowledge base and its reward (Perez, Samothrakis and Lucas, 2014)."""

import math

import numpy as np

from ...engine.decision import Table
from ...engine.kernels import Const, Span, array_of, copy, entry, f64, i64, inline, kernel, zeros
from ...engine.model import RUNNING, Collision, events
from .features import ABSENT, NO_FEATURE, Distances
from .parts import Evaluator, Part, Simulation, mark_score, measured, score_change
from .settings import KnowledgeSettings


class KnowledgeBase(Part):
    distances: Distances
    counts: Span[i64]  # [features] Z_i: simulated ticks in which the avatar, or something it made, hit the type
    gains: Span[i64]  # [features] the score that those ticks brought, which is Z_i · x̄_i

    def __init__(self, distances: Distances) -> None:
        counts, gains = zeros((2, len(distances.values)), np.int64)
        super().__init__(distances=distances, counts=counts, gains=gains)

    def table(self) -> Table:
        facts = zip(array_of(self.counts).tolist(), array_of(self.gains).tolist(), strict=True)
        values = np.array([(count, gain / count if count else math.nan) for count, gain in facts], np.float64)
        return self.distances.tabulate(("collisions", "mean score change"), values.reshape(-1, 2))


class KnowledgeReward(Evaluator):
    """The change of score or, where there is none, `knowledge_reward`. The mark is the paper's subscript 0."""

    base: KnowledgeBase
    marked_counts: Span[i64]  # [features] Z_i0
    marked_distances: Span[f64]  # [features] D_i0
    curiosity: Const[f64]  # α
    approach: Const[f64]  # β

    def __init__(self, base: KnowledgeBase) -> None:
        size = len(base.counts)
        super().__init__(base=base, marked_counts=zeros(size, np.int64), marked_distances=zeros(size))

    def configure(self, settings: KnowledgeSettings) -> None:
        super().configure(settings)
        if settings.knowledge:
            self.set(mark=mark, begin_playout=mark_counts, learn_events=learn_events, evaluate=evaluate)
        else:
            self.set(mark=mark_score, begin_playout=None, learn_events=None, evaluate=score_change)

    def table(self) -> Table | None:
        return self.base.table() if self.learn_events else None


@entry
def mark(reward: KnowledgeReward, simulation: Simulation) -> None:
    reward.marked_score = simulation.model.state.score
    copy(reward.marked_counts, reward.base.counts)
    copy(reward.marked_distances, measured(reward.base.distances, simulation))


@entry
def mark_counts(reward: KnowledgeReward, simulation: Simulation) -> None:
    copy(reward.marked_counts, reward.base.counts)


@entry
def learn_events(reward: KnowledgeReward, simulation: Simulation, gain: int) -> None:
    count_events(reward.base, events(simulation.model), gain)


@entry
def evaluate(reward: KnowledgeReward, simulation: Simulation) -> float:
    state = simulation.model.state
    if state.score != reward.marked_score or state.status != RUNNING:
        return float(state.score - reward.marked_score)
    return knowledge_reward(reward, measured(reward.base.distances, simulation))


@kernel
def count_events(base: KnowledgeBase, events: Span[Collision], gain: int) -> None:
    """Learn from one tick, in which the score changed by `gain`."""
    for index in range(len(events)):
        feature = base.distances.of_type[events[index].passive_type]
        if feature != NO_FEATURE and _is_first_of_its_type(events, index):
            base.counts[feature] += 1
            base.gains[feature] += gain
            base.distances.met[feature] = True


@inline
def _is_first_of_its_type(events: Span[Collision], index: int) -> bool:
    earlier = 0
    while events[earlier].passive_type != events[index].passive_type:
        earlier += 1
    return earlier == index


@kernel
def knowledge_reward(reward: KnowledgeReward, distances: Span[f64]) -> float:
    """α·ΔZ + β·ΔD, from the mark to a state with these distances (Perez, Samothrakis and Lucas, 2014).

    ΔZ is the relative growth of the event counts. ΔD is the share of the way that was covered towards each type
    that is unknown or has paid. The paper leaves ΔD_i undefined where a type is absent or D_i0 = 0; it is 0 here.
    """
    learned = covered = 0.0
    for feature in range(len(distances)):
        known = reward.marked_counts[feature]
        if reward.base.counts[feature] != known:
            learned += (reward.base.counts[feature] - known) / max(known, 1)
        before, after = reward.marked_distances[feature], distances[feature]
        if (known == 0 or reward.base.gains[feature] > 0) and before > 0.0 and after != ABSENT:
            covered += 1.0 - after / before
    return reward.curiosity * learned + reward.approach * covered
