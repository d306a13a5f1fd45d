"""DQN and FVI behind one face, so that the worker and the window need not tell them apart."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from ...controllers.base import Controller
from ...controllers.dqn import Dqn
from ...controllers.fvi import Fvi
from ...engine import Game
from ...learners import dqn, fvi
from ...learners.dqn.checkpoint import CHECKPOINT
from ...learners.dqn.footprint import require_room
from ...learners.dqn.layout import Layout
from ...learners.dqn.trainer import Trainer
from ...learners.fvi.policy import require_rapid_roll
from ...learners.fvi.runs import RUN_FILE

Curves = dict[str, tuple[list[float], list[float]]]
"""The x and y of each named curve."""


class Chart(NamedTuple):
    title: str
    axis: str
    fields: tuple[str, ...] = ()  # of the points of a history; none means the evaluations' scores
    names: tuple[str, ...] = ()  # of their curves, if there are several
    scale: float = 1.0


_FVI_LIBRARIES_BYTES = 200_000_000  # Python, numpy and numba
SCORE = Chart("Evaluation score", "mean score")


@dataclass(frozen=True)
class Progress:
    """A run so far. Points and evaluations have `steps` and `seconds`, and evaluations `score`, `wins` and `games`."""

    history: tuple[Any, ...] = ()
    evaluations: tuple[Any, ...] = ()
    best: Any = None

    @property
    def steps(self) -> int:
        return self.history[-1].steps if self.history else 0

    @property
    def seconds(self) -> float:
        return self.history[-1].seconds if self.history else 0.0

    def curves(self, chart: Chart, along: str = "steps") -> Curves:
        """A chart's only curve has no name. `along` is "steps" or "seconds"."""
        points = self.history if chart.fields else self.evaluations
        steps, curves = [getattr(point, along) for point in points], {}
        for field, name in zip(chart.fields or ("score",), chart.names or ("",), strict=True):
            values = [getattr(point, field) for point in points]
            if values and isinstance(values[0], Mapping):
                curves |= {key: (steps, [each[key] for each in values]) for key in values[0]}
            elif values:
                curves[name] = (steps, [value * chart.scale for value in values])
        return curves


class Learner(ABC):
    """A trainer has `run`, `save`, `close`, `configure`, `saved`, `game`, `settings` and `seed`."""

    name: ClassVar[str]  # also of its controller
    label: ClassVar[str]
    run_file: ClassVar[str]  # which marks a folder as one of its runs
    presets: ClassVar[Sequence[str]] = ("default",)
    charts: ClassVar[tuple[Chart, ...]]
    takes_demonstrations: ClassVar[bool] = False

    @abstractmethod
    def settings(self, game: Game, preset: str = "default") -> Any:
        """A preset's settings. It refuses a game that it cannot learn."""

    @abstractmethod
    def memory_needed(self, game: Game, settings: Any) -> int:
        """In bytes. It refuses settings that this machine has no room for."""

    def advice(self, settings: Any) -> str | None:
        """What a user should know before training with these settings on this machine."""
        return None

    @abstractmethod
    def start(self, game: Game, settings: Any, seed: int, folder: Path) -> Any:
        """The trainer of a new run."""

    @abstractmethod
    def resume(self, folder: Path) -> Any:
        """The trainer of a stored run."""

    @abstractmethod
    def read(self, folder: Path) -> Any:
        """A stored run's `game` name, `seed`, `settings`, `history`, `evaluations` and `best`."""

    @abstractmethod
    def progress(self, trainer: Any, report: Any) -> Progress:
        """`report` is None before the first."""

    @abstractmethod
    def pack_policy(self, trainer: Any) -> Any:
        """The newest policy, as plain data."""

    def unpack_policy(self, game: Game, settings: Any, packed: Any, before: Any) -> Any:
        """`before` is the run's previous policy, or None."""
        return packed

    @abstractmethod
    def controller(self, game: Game, policy: Any) -> Controller[Any]:
        """One whose `policy` can be replaced between moves."""


class DqnLearner(Learner):
    name, label, run_file, presets, takes_demonstrations = "dqn", "DQN", CHECKPOINT, dqn.PRESETS, True
    charts = (
        SCORE,
        Chart("Loss", "loss", ("loss",)),
        Chart("Exploration", "ε", ("epsilon",)),
        Chart("Weights by layer", "root mean square", ("layers",)),
        Chart("Speed", "steps a second", ("steps_per_second",)),
        Chart(
            "Demonstrated share", "per cent", ("memory_share", "batch_share"), ("of memory", "of batches"), scale=100
        ),
    )

    def settings(self, game: Game, preset: str = "default") -> dqn.DqnSettings:
        return dqn.preset_settings(game, preset)

    def memory_needed(self, game: Game, settings: dqn.DqnSettings) -> int:
        require_room(game, settings)
        return dqn.memory_needed(game, settings)

    def advice(self, settings: dqn.DqnSettings) -> str | None:
        return dqn.gpu_notice(settings.device)

    def start(self, game: Game, settings: dqn.DqnSettings, seed: int, folder: Path) -> Trainer:
        return Trainer(game, settings, seed, folder)

    def resume(self, folder: Path) -> Trainer:
        return Trainer.resume(folder)

    def read(self, folder: Path) -> dqn.RunSummary:
        return dqn.read_run(folder)

    def progress(self, trainer: Trainer, report: dqn.Report | None) -> Progress:
        history = trainer.history
        if report is not None and (not history or history[-1] is not report.sample):
            history = (*history, report.sample)
        return Progress(history, trainer.evaluations, trainer.best)

    def pack_policy(self, trainer: Trainer) -> Any:
        return trainer.policy.vector

    def unpack_policy(self, game: Game, settings: dqn.DqnSettings, packed: Any, before: Any) -> Any:
        return dqn.Policy(before.layout if before else Layout(game, settings), packed)

    def controller(self, game: Game, policy: Any) -> Controller[Any]:
        return Dqn.playing(game, policy)


class FviLearner(Learner):
    name, label, run_file = "fvi", "FVI", RUN_FILE
    charts = (SCORE, Chart("Bellman error", "root mean square", ("error",)), Chart("θ by feature", "θ", ("theta",)))

    def settings(self, game: Game, preset: str = "default") -> fvi.FviSettings:
        require_rapid_roll(game)
        return fvi.FviSettings()

    def memory_needed(self, game: Game, settings: fvi.FviSettings) -> int:
        return _FVI_LIBRARIES_BYTES + settings.states * (len(game.actions) + 1) * (len(fvi.FEATURES) + 4) * 8

    def start(self, game: Game, settings: fvi.FviSettings, seed: int, folder: Path) -> fvi.FviTrainer:
        return fvi.FviTrainer(game, settings, seed, folder)

    def resume(self, folder: Path) -> fvi.FviTrainer:
        return fvi.FviTrainer.resume(folder)

    def read(self, folder: Path) -> fvi.Run:
        return fvi.read_run(folder)

    def progress(self, trainer: fvi.FviTrainer, report: fvi.Report | None) -> Progress:
        run = trainer.summary
        return Progress(run.history, run.evaluations, run.best)

    def pack_policy(self, trainer: fvi.FviTrainer) -> fvi.Weights:
        return trainer.weights

    def controller(self, game: Game, policy: fvi.Weights) -> Controller[Any]:
        return Fvi.playing(game, policy)


LEARNERS: dict[str, Learner] = {learner.name: learner for learner in (DqnLearner(), FviLearner())}
