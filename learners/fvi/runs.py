"""What a run of FVI is set to, what it has done, and its file."""

import json
import math
from dataclasses import dataclass, replace
from pathlib import Path

from ...engine import GameSource, RollscopeError, load_game
from ...engine.files import read_text
from ...engine.loading import RAPID_ROLL_GAMES
from ...engine.settings import changed, setting
from ...engine.stored import FileFormat, require
from ..reports import Evaluation
from ..run_files import newest, store
from .features import FEATURES

RUN_FILE = "fvi.json"
FORMAT = FileFormat("an FVI run", 1, "rollscope-fvi-run")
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
    def source(self) -> GameSource:
        if self.game not in RAPID_ROLL_GAMES or (game := load_game(self.game)).identity != self.identity:
            raise RollscopeError(f"This run of {self.game} is for other rules than this version has.")
        return game.source

    @property
    def best(self) -> Evaluation | None:
        """The one whose games lasted longest. Of those that always reached the cap, it is the latest."""
        return max(self.evaluations, key=lambda evaluation: (evaluation.ticks, evaluation.steps), default=None)


def write_run(run: Run, folder: Path) -> None:
    store(folder / RUN_FILE, json.dumps(FORMAT.headed(run)).encode())


def read_run(folder: Path) -> Run:
    path = newest(Path(folder) / RUN_FILE)
    text = read_text(path, MAX_FILE_BYTES)
    with FORMAT.reading(path):
        run = FORMAT.load(stored := json.loads(text), Run)
        history = tuple(replace(fit, theta={name: fit.theta[name] for name in FEATURES}) for fit in run.history)
        numbers = [(fit.iteration, fit.steps, fit.seconds, fit.error, *fit.theta.values()) for fit in history]
        numbers += [vars(evaluation).values() for evaluation in run.evaluations]
        require(all(math.isfinite(number) for some in numbers for number in some), "a number is not finite")
        return replace(run, history=history, settings=changed(FviSettings(), stored["settings"]))
