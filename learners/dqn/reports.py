"""What a trainer says about its run, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Phase = Literal["loading", "pre-training", "observing", "training", "evaluating"]


@dataclass(frozen=True)
class Sample:
    """One point of the training curves. Rates and means are over about the last second."""

    steps: int
    updates: int
    seconds: float  # of training and evaluating, without pauses or the loading of demonstrations
    loss: float  # NaN before the first update
    epsilon: float
    steps_per_second: float
    memory_share: float  # the demonstrations' share of the replay memory
    batch_share: float  # and of batches, on average
    layers: Mapping[str, float]  # the root mean square of each layer's weights


@dataclass(frozen=True)
class Evaluation:
    """The policy's greedy play on the run's evaluation seeds."""

    steps: int
    seconds: float
    score: float  # the mean
    wins: int
    games: int
    ticks: float  # the mean


@dataclass(frozen=True)
class Report:
    phase: Phase
    sample: Sample
    evaluations: tuple[Evaluation, ...]
    best: Evaluation | None
    memory_steps: int  # the agent's own, in the replay memory
    demonstration_steps: int
    demonstrations_sampled: int  # transitions drawn into batches so far
    notice: str | None = None


def best_of(evaluations: tuple[Evaluation, ...]) -> Evaluation | None:
    """The most wins, then the highest score, then the latest."""
    return max(reversed(evaluations), key=lambda evaluation: (evaluation.wins, evaluation.score), default=None)
