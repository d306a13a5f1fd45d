"""The contract between a learner and what runs it: the `train` command, the Train tab and experiments."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from filelock import BaseFileLock

from ..engine import Game, RollscopeError, State
from ..engine.capabilities import Capability
from ..engine.loading import Location
from ..engine.settings import changed, describe
from ..engine.state import as_seed
from .curve_files import CurveFiles
from .reports import Chart, GameResults, RunProgress, TrainingReport
from .run_files import CHECKPOINT, WEIGHTS, Saved, lock_folder, save_run

S = TypeVar("S")


class Trainer(ABC, Generic[S]):
    """The class describes a learner, and an instance is one run of it.

    One thread runs, saves and closes it. Any thread may configure it, demonstrate to it and take its policies.
    """

    name: ClassVar[str]  # also of the controller that plays its policies
    label: ClassVar[str]
    needs: ClassVar[tuple[Capability, ...]]
    run_file: ClassVar[str]  # what a run resumes from. It marks a folder as holding one
    charts: ClassVar[tuple[Chart, ...]]
    presets: ClassVar[Sequence[str]] = ("default",)
    takes_demonstrations: ClassVar[bool] = False
    takes_levels: ClassVar[bool] = False  # the options `levels`, `test_levels` and `teacher`
    ends_by_itself: ClassVar[bool] = False
    every_evaluation: ClassVar[Mapping[str, Any]] = {}  # the settings under which it skips no evaluation

    policy: Any  # the newest. It never changes, and can be pickled

    def __init__(
        self, game: Game, settings: S | None = None, seed: int = 0, folder: Location | None = None, **options: Any
    ) -> None:
        """A new run. Without a folder it saves nothing. The options are those that its `_set_up` names."""
        if game.is_joint:
            raise RollscopeError(f"{game.name} is a two-player game. Train on game.side(0) or game.side(1).")
        preset = self.preset(game)
        self.settings: S = preset if settings is None else changed(preset, vars(settings))
        self.memory_needed(game, self.settings)
        self.game, self.seed = game, as_seed(seed)
        self.saved = Saved()  # what came of the latest save
        self.folder: Path | None = None
        self._lock: BaseFileLock | None = None
        self._curve_files: CurveFiles | None = None
        self._set_up(**options)
        if folder is not None:
            self._claim(Path(folder))

    @classmethod
    def preset(cls, game: Game, preset: str = "default", **changes: Any) -> S:
        """A preset's settings for this game, with checked changes. It refuses a game that it cannot train on."""
        if lacking := " and ".join(need for need in cls.needs if need not in game.capabilities):
            raise RollscopeError(f"{cls.label} needs {lacking}, which {game.name} does not have.")
        return changed(cls._preset(game, preset), changes)

    @classmethod
    def reconfigured(cls, game: Game | None, settings: S, changes: Mapping[str, Any]) -> S:
        """A running trainer's settings with these changes. It refuses to change one that is locked."""
        new = changed(settings, changes)
        for field in describe(new):
            if not field.live and getattr(new, field.name) != getattr(settings, field.name):
                raise RollscopeError(f"The setting '{field.name}' is locked once a run has started.")
        if game is not None:
            cls.memory_needed(game, new)
        return new

    @classmethod
    def resume(cls, folder: Location, game: Game | None = None, **options: Any) -> Self:
        """Go on from a run's last save. The run has its own game and level, which must play as `game` does."""
        cls.read(folder := Path(folder))  # so that no lock is left in a folder that holds no run
        lock = lock_folder(folder)
        try:
            trainer = cls._load(folder, game, **options)
        except BaseException:
            lock.release()
            raise
        trainer.folder, trainer._lock = folder, lock
        return trainer

    def configure(self, **changes: Any) -> None:
        """Change live settings."""
        self.settings = self.reconfigured(self.game, self.settings, changes)

    def save(self) -> None:
        """Write the best weights, and then the run. It raises if either is not on the disk."""
        self._save_now(is_last=False)

    def close(self) -> None:
        """Save, and let go of the folder."""
        try:
            self._save_now(is_last=True)
        finally:
            if self._lock is not None:
                self._lock.release()
            self.folder = self._lock = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _claim(self, folder: Path) -> None:
        lock = lock_folder(folder)
        if any((folder / name).exists() for name in (WEIGHTS, CHECKPOINT, self.run_file)):
            lock.release()
            raise RollscopeError(f"{folder} already holds a run. Resume it, or choose another folder.")
        self.folder, self._lock = folder, lock
        self._save(folder)

    def _save_now(self, is_last: bool) -> None:
        if self.folder is not None:
            self._save(self.folder, is_last)
            self.saved.require_whole()

    def _store(self, folder: Path, weights: bytes, store_run: Callable[[], None], is_last: bool) -> None:
        """The weights, the run and then its curves, which give up their room if the first two need it."""
        curves = self._curve_files = self._curve_files or CurveFiles(folder)
        files = folder / WEIGHTS, weights, folder / self.run_file, store_run, is_last
        self.saved = save_run(*files)
        if not self.saved.is_whole and curves.remove():
            self.saved = save_run(*files)
        if self.saved.is_whole and (notice := curves.update(self.written_progress)):
            self.saved = dataclasses.replace(self.saved, notice=" ".join(filter(None, (self.saved.notice, notice))))

    # What a learner may add.

    @property
    def written_progress(self) -> RunProgress:
        """What its curve files hold."""
        return self.progress

    @staticmethod
    def advice(settings: S) -> str | None:
        """What a user should know before training with these settings on this machine."""
        return None

    @property
    def warning(self) -> str | None:
        """What a user should know about the best weights."""
        return None

    def demonstrate(self, name: str, state: State, actions: Iterable[str]) -> None:
        """Offer play that began at `state`, an action for each tick. Ticks that the run has are left out."""
        raise RollscopeError(f"{self.label} does not learn from demonstrations.")

    def conclude(self) -> Iterator[TrainingReport]:
        """Any last work before the run is closed."""
        return iter(())

    # What a learner must give.

    @staticmethod
    @abstractmethod
    def _preset(game: Game, preset: str) -> S: ...

    @staticmethod
    @abstractmethod
    def memory_needed(game: Game, settings: S) -> int:
        """In bytes. It refuses settings that this machine has no room for."""

    @staticmethod
    @abstractmethod
    def read(folder: Path) -> Any:
        """A stored run's `game` name, `source`, `seed`, `settings`, `history`, `evaluations` and `best`."""

    @classmethod
    @abstractmethod
    def _load(cls, folder: Path, game: Game | None) -> Self: ...

    @abstractmethod
    def _set_up(self) -> None:
        """Make the untrained learner."""

    @abstractmethod
    def _save(self, folder: Path, is_last: bool = False) -> None:
        """Save through `_store`. A save that fails does not stop the run."""

    @abstractmethod
    def run(self, steps: int | None = None, minutes: float | None = None) -> Iterator[TrainingReport]:
        """Train until the run has `steps` in all, or for `minutes`, or until it ends. To pause, ask for no reports."""

    @property
    @abstractmethod
    def progress(self) -> RunProgress: ...

    @abstractmethod
    def play_best(self, seeds: Sequence[int]) -> GameResults:
        """A game for each seed, by the policy that evaluated best."""

    @abstractmethod
    def pack_best(self) -> bytes:
        """The content of a weights file for that policy."""
