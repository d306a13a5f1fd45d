"""The knowledge base and its reward (Perez, Samothrakis and Lucas, 2014)."""

from ...engine.kernels import Const, Span, Struct, copy, f64, i64, inline, kernel
from ...engine.model import Event
from .features import ABSENT, NO_FEATURE, Features


class Mark(Struct):
    """The moment that a reward is measured from: the paper's subscript 0."""

    score: i64
    counts: Span[i64]  # [features] Z_i0
    distances: Span[f64]  # [features] D_i0


class Knowledge(Struct):
    features: Features
    counts: Span[i64]  # [features] Z_i: simulated ticks in which the avatar, or something it made, hit the type
    gains: Span[i64]  # [features] the score that those ticks brought, which is Z_i · x̄_i
    curiosity: Const[f64]  # α
    approach: Const[f64]  # β


@kernel
def note_events(knowledge: Knowledge, events: Span[Event], gain: int) -> None:
    """Learn from one tick, in which the score changed by `gain`."""
    for index in range(len(events)):
        feature = knowledge.features.of_type[events[index].passive_type]
        if feature != NO_FEATURE and _is_first_of_its_type(events, index):
            knowledge.counts[feature] += 1
            knowledge.gains[feature] += gain
            knowledge.features.met[feature] = True


@inline
def _is_first_of_its_type(events: Span[Event], index: int) -> bool:
    earlier = 0
    while events[earlier].passive_type != events[index].passive_type:
        earlier += 1
    return earlier == index


@inline
def set_mark(mark: Mark, knowledge: Knowledge, score: int) -> None:
    """Mark the state that was last sensed."""
    mark.score = score
    copy(mark.counts, knowledge.counts)
    copy(mark.distances, knowledge.features.distances)


@kernel
def knowledge_reward(knowledge: Knowledge, mark: Mark) -> float:
    """α·ΔZ + β·ΔD from `mark` to the state that was last sensed. It stands in for a score change of 0.

    ΔZ is the relative growth of the event counts. ΔD is the share of the way that was covered towards each type
    that is unknown or has paid. The paper leaves ΔD_i undefined where a type is absent or D_i0 = 0; it is 0 here.
    """
    learned = covered = 0.0
    for feature in range(len(knowledge.counts)):
        known = mark.counts[feature]
        if knowledge.counts[feature] != known:
            learned += (knowledge.counts[feature] - known) / max(known, 1)
        before, after = mark.distances[feature], knowledge.features.distances[feature]
        if (known == 0 or knowledge.gains[feature] > 0) and before > 0.0 and after != ABSENT:
            covered += 1.0 - after / before
    return knowledge.curiosity * learned + knowledge.approach * covered
