"""What a run of FVI is set to, what it reports, and its file."""

import dataclasses
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...engine import RollscopeError
from ...engine.files import read_text
from ...engine.settings import changed, setting
from ..dqn.reports import Evaluation
from ..run_files import newest, store
from .features import FEATURES

RUN_FILE = "fvi.json"
FORMAT, VERSION = "rollscope-fvi-run", 1
MAX_FILE_BYTES = 32_000_000


@dataclass(frozen=True)
class FviSettings:
    iterations: int = setting(200, "How many times θ is fitted.", 1, 10_000)
    states: int = setting(20_000, "States sampled afresh for each fit.", 100, 1_000_000)
    discount: float = setting(0.98, "γ: what a reward is worth one tick earlier.", 0.0, 0.999, live=False)
    exploration: float = setting(0.2, "The highest chance a tick that sampling starts a random move.", 0.0, 1.0)
    ridge: float = setting(1e-5, "The regression's penalty on changing a weight.", 0.0, 1000.0)
    evaluate_every: int = setting(10, "Iterations between evaluations.", 1, 10_000)
    evaluation_games: int = setting(20, "Games in an evaluation.", 1, 200, live=False)


@dataclass(frozen=True)
class Fit:
    """One iteration."""

    iteration: int
    steps: int  # states sampled so far
    seconds: float
    error: float  # the root mean square of θᵀφ(s) − y
    theta: dict[str, float]


@dataclass(frozen=True)
class Run:
    """A run so far: all that is needed to plot it or to go on."""

    game: str
    identity: str
    seed: int
    settings: FviSettings
    history: tuple[Fit, ...] = ()
    evaluations: tuple[Evaluation, ...] = ()

    @property
    def best(self) -> Evaluation | None:
        """The one whose games lasted longest. Of those that always reached the cap, it is the latest."""
        return max(self.evaluations, key=lambda evaluation: (evaluation.ticks, evaluation.steps), default=None)


@dataclass(frozen=True)
class Report(Fit):
    share: float  # of the iterations that are done
    evaluations: tuple[Evaluation, ...]
    best: Evaluation | None
    notice: str | None = None


def write_run(run: Run, folder: Path) -> None:
    store(folder / RUN_FILE, json.dumps({"format": FORMAT, "version": VERSION, **dataclasses.asdict(run)}).encode())


def read_run(folder: Path) -> Run:
    path = newest(Path(folder) / RUN_FILE)
    text = read_text(path, MAX_FILE_BYTES)
    try:
        stored = json.loads(text)
        is_later = stored["format"] == FORMAT and stored["version"] > VERSION
        if not is_later:
            return _run(stored)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise RollscopeError(f"{path}: this run is damaged.") from None
    raise RollscopeError(f"{path}: this run needs a later version of Rollscope.")


def _run(stored: dict[str, Any]) -> Run:
    history = tuple(
        Fit(**_numbers(Fit, fit), theta={name: _finite(fit["theta"][name]) for name in FEATURES})
        for fit in stored["history"]
    )
    evaluations = tuple(Evaluation(**_numbers(Evaluation, evaluation)) for evaluation in stored["evaluations"])
    settings = changed(FviSettings(), dict(stored["settings"]))
    return Run(str(stored["game"]), str(stored["identity"]), int(stored["seed"]), settings, history, evaluations)


def _numbers(kind: type, stored: dict[str, Any]) -> dict[str, Any]:
    """The fields of a dataclass that are numbers, each as the kind that it is declared to be."""
    kinds = {field.name: field.type for field in dataclasses.fields(kind)}
    return {name: number(_finite(stored[name])) for name, number in kinds.items() if number is int or number is float}


def _finite(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError
    return float(value)
