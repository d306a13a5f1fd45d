"""What DQN measures as it trains, and how that is plotted."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..reports import SCORE, Chart, Evaluation

CHARTS = (
    SCORE,
    Chart("Loss", "loss", ("loss",)),
    Chart("Exploration", "ε", ("epsilon",)),
    Chart("Weights by layer", "root mean square", ("layers",)),
    Chart("Speed", "steps a second", ("steps_per_second",)),
    Chart("Demonstrated share", "per cent", ("memory_share", "batch_share"), ("of memory", "of batches"), scale=100),
)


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


def best_of(evaluations: tuple[Evaluation, ...]) -> Evaluation | None:
    """The most wins, then the highest score, then the latest."""
    return max(reversed(evaluations), key=lambda evaluation: (evaluation.wins, evaluation.score), default=None)
