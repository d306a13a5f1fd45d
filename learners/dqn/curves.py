"""The measurements behind a run's plots."""

import collections
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..reports import SCORE, Chart
from .training import TrainingLoop

MAX_POINTS = 1_000
_WINDOW_S = 1.0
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
    demonstration_steps: int | None = None  # in the memory; a checkpoint of version 1 does not say


class Totals(NamedTuple):
    seconds: float
    steps: int
    updates: int
    loss_sum: float


class CurveRecorder:
    """Keeps the run's clock, and a history that is thinned by half whenever it fills."""

    def __init__(self, history: tuple[Sample, ...] = ()) -> None:
        self.history = history
        self.seconds = history[-1].seconds if history else 0.0
        self._newest = history[-1] if history else None
        self._totals: collections.deque[Totals] = collections.deque()

    def to_now(self) -> tuple[Sample, ...]:
        """The history, ending with the newest sample."""
        return (
            self.history if self._newest is None or self._newest is self.history[-1] else (*self.history, self._newest)
        )

    def measure(self, training: TrainingLoop, elapsed_s: float) -> Sample:
        self.seconds += elapsed_s
        counts, totals = training.counts, self._totals
        now = Totals(self.seconds, counts.steps, training.learner.updates, counts.loss_sum)
        if not totals or now.steps > totals[-1].steps or now.updates > totals[-1].updates:
            totals.append(now)
        while len(totals) > 2 and totals[-1].seconds - totals[1].seconds >= _WINDOW_S:
            totals.popleft()
        then, demonstrated = totals[0], training.demonstrations.steps
        last_loss = self._newest.loss if self._newest else math.nan
        self._newest = sample = Sample(
            now.steps,
            now.updates,
            now.seconds,
            (now.loss_sum - then.loss_sum) / (now.updates - then.updates) if now.updates > then.updates else last_loss,
            training.epsilon,
            (now.steps - then.steps) / max(now.seconds - then.seconds, 1e-9),
            demonstrated / (demonstrated + len(training.actors.memory)),
            counts.batch_share,
            training.learner.layer_sizes(),
            demonstrated,
        )
        if not self.history or sample.seconds - self.history[-1].seconds >= sample.seconds / MAX_POINTS:
            self.history = (*(self.history if len(self.history) < MAX_POINTS - 1 else self.history[::2]), sample)
        return sample
