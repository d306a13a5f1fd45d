"""Runs that are on the disk."""

import contextlib
import functools
import itertools
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from ...controllers.registry import BUILT_IN, HUMAN, listing
from ...engine import Game, GameSource, RollscopeError, load_source
from ...engine.files import data_folder
from ...learners.dqn.checkpoint import RunSummary
from ...learners.registry import LEARNERS, TrainerClass
from ...learners.reports import RunProgress
from ...learners.run_files import newest
from .messages import OpponentChoice


@dataclass(frozen=True)
class StoredRun:
    folder: Path
    learner: TrainerClass
    game: str
    seed: int
    settings: Any
    progress: RunProgress
    saved: datetime
    identity: str | None  # of its game's rules, unless they cannot be loaded here
    level: str  # the one that it trains on, if it has no `levels`
    levels: tuple[str, ...]  # that it trains on, with their variations
    test_levels: tuple[str, ...]
    teacher: str | None  # a name only
    preset: str  # the nearest
    changes: dict[str, Any]  # the settings that differ from it
    demonstration_steps: int | None  # None if it has some, but does not say how many
    opponent: str | None = None  # a name only
    opponent_settings: dict[str, Any] | None = None

    def teacher_again(self, chosen: str | None) -> str | None:
        """Its teacher, if that is built in or is the one that the user has chosen. A file alone never runs code."""
        if self.teacher in BUILT_IN and self.teacher != HUMAN:
            return self.teacher
        return chosen if chosen and listing(chosen).label == self.teacher else None

    def opponent_again(self, chosen: str | None) -> OpponentChoice | None:
        """Likewise. A run cannot go on without its opponent, and then says so."""
        if self.opponent and self.opponent in BUILT_IN:
            return OpponentChoice(self.opponent, self.opponent_settings or {})
        return OpponentChoice(chosen, {}) if chosen and listing(chosen).label == self.opponent else None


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
    levels, tests = (tuple(source.level for source in some) for some in levels_of(run))
    identity, presets = _presets_of(learner, run.source)
    changes = {name: _differing(run.settings, preset) for name, preset in presets.items()}
    preset = min(changes, key=lambda name: len(changes[name]), default=learner.presets[0])
    teacher, demonstrated = (run.teacher, _demonstrated(run)) if isinstance(run, RunSummary) else (None, 0)
    return StoredRun(
        *(folder, learner, run.game, run.seed, run.settings, progress, saved),
        identity=identity,
        level=run.source.level,
        levels=levels,
        test_levels=tests,
        teacher=teacher,
        preset=preset,
        changes=changes.get(preset, {}),
        demonstration_steps=demonstrated,
        opponent=run.opponent if isinstance(run, RunSummary) else None,
        opponent_settings=run.opponent_settings if isinstance(run, RunSummary) else None,
    )


def levels_of(run: Any) -> tuple[tuple[GameSource, ...], tuple[GameSource, ...]]:
    """The training levels and the test levels of what a trainer's `read` gave."""
    return (run.levels, run.test_levels) if isinstance(run, RunSummary) else ((), ())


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


@functools.lru_cache(256)
def _presets_of(learner: TrainerClass, source: GameSource) -> tuple[str | None, dict[str, Any]]:
    """The game's identity, and the learner's presets for it. A run is listed even if its game is not installed."""
    try:
        game = load_source(source)
        return game.identity, {name: learner.preset(game, name) for name in learner.presets}
    except RollscopeError:
        return None, {}


def _differing(settings: Any, preset: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(settings).items() if value != getattr(preset, name)}


def _demonstrated(run: RunSummary) -> int | None:
    return run.demonstration_steps or (None if run.history and run.history[-1].memory_share else 0)


def _learner_of(folder: Path) -> TrainerClass | None:
    return next((learner for learner in LEARNERS.values() if (folder / learner.run_file).is_file()), None)
