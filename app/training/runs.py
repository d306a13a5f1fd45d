"""Runs that are on the disk."""

import contextlib
import itertools
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from ...engine import Game, RollscopeError
from ...engine.files import data_folder
from ...learners.registry import LEARNERS, TrainerClass
from ...learners.reports import RunProgress
from ...learners.run_files import newest


@dataclass(frozen=True)
class StoredRun:
    folder: Path
    learner: TrainerClass
    game: str
    seed: int
    settings: Any
    progress: RunProgress
    saved: datetime


def runs_folder() -> Path:
    return data_folder() / "runs"


def claim_folder(learner: TrainerClass, game: Game) -> Path:
    """Make a folder that no run has had, such as `dqn-zelda-3`."""
    stem = f"{learner.name}-{''.join(letter if letter.isalnum() else '-' for letter in game.name[:40])}"
    try:
        runs_folder().mkdir(parents=True, exist_ok=True)
        numbers = itertools.count(1)
        while True:
            folder = runs_folder() / f"{stem}-{next(numbers)}"
            with contextlib.suppress(FileExistsError):
                folder.mkdir()
                return folder
    except OSError as error:
        raise RollscopeError(f"A run cannot be kept in {runs_folder()}: {error.strerror}.") from None


def read_stored_run(folder: Path) -> StoredRun:
    learner = _learner_of(folder)
    if learner is None:
        raise RollscopeError(f"{folder} holds no run of DQN or FVI.")
    run = learner.read(folder)
    saved = datetime.fromtimestamp(newest(folder / learner.run_file).stat().st_mtime)
    progress = RunProgress(run.history, run.evaluations, run.best)
    return StoredRun(folder, learner, run.game, run.seed, run.settings, progress, saved)


def list_runs(others: tuple[Path, ...] = ()) -> tuple[list[StoredRun], list[str]]:
    """The runs in the user's folder and in `others`, newest first, and what is wrong with the unreadable ones."""
    runs, problems = [], []
    for folder in dict.fromkeys([*sorted(runs_folder().glob("*")), *others]):
        try:
            if _learner_of(folder):
                runs.append(read_stored_run(folder))
        except (RollscopeError, OSError) as error:
            problems.append(str(error))
    return sorted(runs, key=lambda run: run.saved, reverse=True), problems


def _learner_of(folder: Path) -> TrainerClass | None:
    return next((learner for learner in LEARNERS.values() if (folder / learner.run_file).is_file()), None)
