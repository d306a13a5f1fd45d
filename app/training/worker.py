"""One run in a thread of its own. It takes commands from any thread, and publishes snapshots that never change."""

import contextlib
import dataclasses
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from ...engine import Action, Game, State
from ...engine.settings import changed
from ...learners.demonstrations import Stretch, collect, demonstrations_folder
from ..problems import Problem
from .learners import Learner, Progress
from .runs import StoredRun, claim_folder


class Phase(StrEnum):
    STARTING = "starting"
    RUNNING = "running"
    PAUSED = "paused"
    SAVING = "saving"
    ENDED = "ended"


@dataclass(frozen=True)
class Plan:
    """A new run."""

    learner: Learner
    game: Game
    settings: Any
    seed: int = 0


@dataclass(frozen=True)
class Snapshot:
    phase: Phase = Phase.STARTING
    folder: Path | None = None
    game: Game | None = None
    policy: Any = None  # the newest
    report: Any = None  # the learner's own
    progress: Progress = field(default_factory=Progress)
    warnings: tuple[str, ...] = ()
    problem: Problem | None = None  # that ended it


class TrainingWorker:
    """Pausing and stopping both save. With `stored_demonstrations`, it first takes the user's included ones."""

    def __init__(self, run: Plan | StoredRun, stored_demonstrations: bool = True) -> None:
        self.learner = run.learner
        self.settings = run.settings
        self.snapshot = Snapshot()
        self._run = run
        self._stored_demonstrations = stored_demonstrations
        self._trainer: Any = None
        self._early_play: list[Stretch] | None = []  # offered while it was starting
        self._wanted = Phase.RUNNING
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="training", daemon=True)
        self._thread.start()

    @property
    def wanted(self) -> Phase:
        """RUNNING, PAUSED or ENDED: where it is going, which the snapshots reach a moment later."""
        return Phase.ENDED if self.snapshot.phase is Phase.ENDED else self._wanted

    def pause(self) -> None:
        self._want(Phase.PAUSED)

    def resume(self) -> None:
        self._want(Phase.RUNNING)

    def stop(self) -> None:
        self._want(Phase.ENDED)

    def join(self, timeout_s: float | None = None) -> bool:
        """Wait for it to end, and say whether it has."""
        self._thread.join(timeout_s)
        return not self._thread.is_alive()

    def configure(self, **changes: Any) -> None:
        """Change live settings."""
        with self._changed:
            if self._trainer is not None:
                self._trainer.configure(**changes)
            self.settings = changed(self.settings, changes)

    def learns_from(self, game: Game) -> bool:
        """Whether play of this game would enter the replay memory now."""
        trainer = self._trainer
        return trainer is not None and self.learner.takes_demonstrations and game.identity == trainer.game.identity

    def demonstrate(self, name: str, state: State, actions: Sequence[Action]) -> None:
        """Put play into the replay memory before the next update. Play of another game is not for this run."""
        with self._changed:
            if self.learns_from(state.game):
                self._trainer.demonstrate(name, state, actions)
            elif self._early_play is not None and self.learner.takes_demonstrations:
                self._early_play.append(Stretch(name, state, list(actions)))

    def _want(self, phase: Phase) -> None:
        with self._changed:
            if self._wanted is not Phase.ENDED:
                self._wanted = phase
            self._changed.notify_all()

    def _publish(self, **changes: Any) -> None:
        self.snapshot = dataclasses.replace(self.snapshot, **changes)

    def _work(self) -> None:
        problem = None
        try:
            with contextlib.closing(self._open()) as trainer:
                try:
                    self._train(trainer)
                finally:
                    with self._changed:
                        self._trainer = None
                    self._publish(phase=Phase.SAVING)
        except Exception as error:  # the window shows it
            problem = Problem.of(error)
        self._early_play = None
        self._publish(phase=Phase.ENDED, problem=problem)

    def _open(self) -> Any:
        run = self._run
        if isinstance(run, StoredRun):
            self._publish(folder=run.folder)
            return run.learner.resume(run.folder)
        folder = claim_folder(run.learner, run.game)
        try:
            trainer = run.learner.start(run.game, run.settings, run.seed, folder)
        except Exception:
            with contextlib.suppress(OSError):
                folder.rmdir()
            raise
        self._publish(folder=folder)
        return trainer

    def _train(self, trainer: Any) -> None:
        if self.learner.takes_demonstrations and self._stored_demonstrations and self._wanted is not Phase.ENDED:
            stored = collect(demonstrations_folder(), trainer.game)
            for stretch in stored.stretches:
                trainer.demonstrate(*stretch)
            self._publish(warnings=stored.damaged)
        with self._changed:
            changes = vars(self.settings).items() - vars(self._run.settings).items()
            trainer.configure(**dict(changes))
            self._trainer, early, self._early_play = trainer, self._early_play or [], None
            for stretch in early:
                self.demonstrate(*stretch)
        reports, report = trainer.run(), None
        while True:
            progress, policy = self.learner.progress(trainer, report), self.learner.policy(trainer)
            self._publish(phase=Phase.RUNNING, game=trainer.game, policy=policy, report=report, progress=progress)
            if not self._may_go_on(trainer) or (report := next(reports, None)) is None:
                return

    def _may_go_on(self, trainer: Any) -> bool:
        if self._wanted is Phase.PAUSED:
            trainer.save()
            self._publish(phase=Phase.PAUSED)
            with self._changed:
                self._changed.wait_for(lambda: self._wanted is not Phase.PAUSED)
        return self._wanted is Phase.RUNNING
