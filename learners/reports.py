"""What every trainer says about its run, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from ..engine import GameSource
from ..engine.seeds import make_seeds

Activity = Literal["loading", "pre-training", "observing", "training", "evaluating"]
UNSEEN_SEEDS = 2**40  # no trainer plays a seed below this, so all of those are fair for testing


def evaluation_seeds(count: int) -> list[int]:
    """The independent games by which a trainer chooses its best weights."""
    return [UNSEEN_SEEDS + seed for seed in make_seeds(count, "evaluation")]


@dataclass(frozen=True)
class Evaluation:
    """The policy's greedy play on the run's evaluation seeds."""

    steps: int
    seconds: float
    score: float  # the mean
    wins: int
    games: int
    ticks: float  # the mean
    varied_wins: int = 0  # on variations that are not trained on
    varied_games: int = 0
    test_wins: int = 0  # on the test levels; these choose nothing
    test_games: int = 0


class LostGame(NamedTuple):
    """One that the policy did not win in the latest evaluation."""

    source: GameSource
    seed: int
    actions: tuple[str, ...]  # one for each tick
    score: int | float


class GameResults(NamedTuple):
    """One number for each game."""

    scores: np.ndarray
    ticks: np.ndarray
    wins: np.ndarray  # bool

    def evaluation(self, steps: int, seconds: float) -> Evaluation:
        score, ticks = float(self.scores.mean()), float(self.ticks.mean())
        return Evaluation(steps, seconds, score, int(self.wins.sum()), len(self.scores), ticks)


@dataclass(frozen=True)
class TrainingReport:
    """How a run stands. The fields of its sample can be read from it directly, as in `report.steps`."""

    phase: Activity
    sample: Any  # the newest point of the curves: `steps`, `seconds` and what the learner's charts name
    status: str  # the same in a line, for the terminal
    share: float  # of the work asked for that is done
    evaluations: tuple[Evaluation, ...]
    best: Evaluation | None
    notice: str | None = None
    memory_steps: int = 0  # the agent's own, in the replay memory if there is one
    demonstration_steps: int = 0
    demonstrations_sampled: int = 0  # transitions drawn into batches so far
    teacher_moves: int = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "sample"), name)


class Chart(NamedTuple):
    title: str
    axis: str
    fields: tuple[str, ...] = ()  # of the samples; none means the evaluations' scores
    names: tuple[str, ...] = ()  # of their curves, if there are several
    scale: float = 1.0


SCORE = Chart("Evaluation score", "mean score")


@dataclass(frozen=True)
class RunProgress:
    """A run's curves so far."""

    history: tuple[Any, ...] = ()  # of samples
    evaluations: tuple[Evaluation, ...] = ()
    best: Evaluation | None = None

    @property
    def steps(self) -> int:
        return self.history[-1].steps if self.history else 0

    @property
    def seconds(self) -> float:
        return self.history[-1].seconds if self.history else 0.0

    def curves(self, chart: Chart, along: str = "steps") -> dict[str, tuple[list[float], list[float]]]:
        """The x and y of each curve, by name. A chart's only curve has no name. `along` is "steps" or "seconds"."""
        points = self.history if chart.fields else self.evaluations
        steps, curves = [getattr(point, along) for point in points], {}
        for field, name in zip(chart.fields or ("score",), chart.names or ("",), strict=True):
            values = [getattr(point, field) for point in points]
            if values and isinstance(values[0], Mapping):
                curves |= {key: (steps, [each[key] for each in values]) for key in values[0]}
            elif values:
                curves[name] = (steps, [value * chart.scale for value in values])
        return curves
