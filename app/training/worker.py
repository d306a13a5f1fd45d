"""One run, in a process of its own. It takes commands from any thread, and publishes snapshots that never change."""

import dataclasses
import os
import pickle
import queue
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...engine import Game, State, load_source
from ...engine.child_process import ChildProcess
from ...learners.registry import TrainerClass
from ...learners.reports import LostGame, RunProgress, TrainingReport
from ..problems import Problem
from .messages import Begin, Configure, Demonstrate, OpponentChoice, Pace, RunPhase, Save, SnapshotChanges
from .runs import StoredRun

UNLIMITED = Pace()


@dataclass(frozen=True)
class NewRun:
    """A new run."""

    learner: TrainerClass
    game: Game
    settings: Any
    seed: int = 0
    levels: tuple[Game, ...] = ()  # to train on, with their variations; none means `game` alone
    test_levels: tuple[Game, ...] = ()
    teacher: str | None = None  # a controller's name, or the path of an agent
    opponent: OpponentChoice | None = None


@dataclass(frozen=True)
class RunSnapshot:
    phase: RunPhase = RunPhase.STARTING
    folder: Path | None = None
    game: Game | None = None
    levels: tuple[Game, ...] = ()  # as in a `NewRun`
    test_levels: tuple[Game, ...] = ()
    policy: Any = None  # the newest
    lost_games: tuple[LostGame, ...] = ()  # in the latest evaluation
    report: TrainingReport | None = None
    progress: RunProgress = field(default_factory=RunProgress)
    saves: int = 0  # that were asked for
    warnings: tuple[str, ...] = ()
    save_notice: str | None = None  # what went wrong with the latest save
    problem: Problem | None = None  # that ended it

    @property
    def training_levels(self) -> tuple[Game, ...]:
        return self.levels or ((self.game,) if self.game else ())

    def is_test(self, game: Game) -> bool:
        return any(level.level_identity == game.level_identity for level in self.test_levels)


def launch() -> ChildProcess:
    """It outlives a window that crashes, for long enough to save."""
    threads = os.environ.get("OPENBLAS_NUM_THREADS", "1")  # the window needs the other core
    return ChildProcess(f"{__package__}.process:train", {"OPENBLAS_NUM_THREADS": threads}, dies_with_parent=False)


class TrainingWorker:
    """Pausing and stopping both save. With `stored_demonstrations`, it first takes the user's included ones.

    A stored run gets its teacher back if that is built in or is the `chosen_teacher`, and likewise its opponent.
    """

    def __init__(
        self,
        run: NewRun | StoredRun,
        stored_demonstrations: bool = True,
        pace: Pace = UNLIMITED,
        chosen_teacher: str | None = None,
        chosen_opponent: str | None = None,
    ) -> None:
        self.learner, self.settings, self.seed, self._pace = run.learner, run.settings, run.seed, pace
        if isinstance(run, NewRun):
            origin, self.teacher = run.game.source, run.teacher
            self.snapshot = RunSnapshot(game=run.game, levels=run.levels, test_levels=run.test_levels)
        else:
            origin, self.teacher, self.snapshot = run.folder, run.teacher_again(chosen_teacher), RunSnapshot()
        self.opponent = run.opponent if isinstance(run, NewRun) else run.opponent_again(chosen_opponent)
        self._wanted = RunPhase.RUNNING
        self._saves_asked = 0
        self._outbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        levels, tests = (
            tuple(level.source for level in some) for some in (self.snapshot.levels, self.snapshot.test_levels)
        )
        self._outbox.put(
            Begin(
                run.learner.name,
                origin,
                run.settings,
                run.seed,
                stored_demonstrations,
                pace,
                levels,
                tests,
                self.teacher,
                self.opponent,
            )
        )
        self.process = launch()
        threading.Thread(target=self._write, name="commands", daemon=True).start()
        self._reader = threading.Thread(target=self._read, name="news", daemon=True)
        self._reader.start()

    @property
    def wanted(self) -> RunPhase:
        """RUNNING, PAUSED or ENDED: where it is going, which the snapshots reach a moment later."""
        return RunPhase.ENDED if self.snapshot.phase is RunPhase.ENDED else self._wanted

    def pause(self) -> None:
        self._want(RunPhase.PAUSED)

    def resume(self) -> None:
        self._want(RunPhase.RUNNING)

    def stop(self) -> None:
        self._want(RunPhase.ENDED)

    def set_pace(self, pace: Pace) -> None:
        if pace != self._pace and self.wanted is not RunPhase.ENDED:
            self._pace = pace
            self._outbox.put(pace)

    def save(self) -> None:
        """Ask for a checkpoint now. `is_saving` is true until there is one."""
        self._saves_asked += 1
        self._outbox.put(Save())

    @property
    def is_saving(self) -> bool:
        return self.snapshot.phase is not RunPhase.ENDED and self.snapshot.saves < self._saves_asked

    def join(self, timeout_s: float | None = None) -> bool:
        """Wait for it to end, and say whether it has."""
        self._reader.join(timeout_s)
        return not self._reader.is_alive()

    def configure(self, **changes: Any) -> None:
        """Change live settings."""
        self.settings = self.learner.reconfigured(self.snapshot.game, self.settings, changes)
        self._outbox.put(Configure(changes))

    def learns_from(self, game: Game) -> bool:
        """Whether play of this game would enter the replay memory. A run that is loading may yet turn it down."""
        own = self.snapshot.game or game
        is_open = self.wanted is not RunPhase.ENDED and self.learner.takes_demonstrations
        return is_open and game.identity == own.identity and not self.snapshot.is_test(game)

    def demonstrate(self, name: str, state: State, actions: Sequence[str]) -> None:
        """Put play into the replay memory. Play of another game, or of a test level, is not for this run."""
        if self.learns_from(state.game):
            self._outbox.put(Demonstrate(name, state.game.source, state.data, list(actions), state.game.opponent))

    def _want(self, phase: RunPhase) -> None:
        if self._wanted is not RunPhase.ENDED:
            self._wanted = phase
            self._outbox.put(phase)

    def _write(self) -> None:
        while (command := self._outbox.get()) is not RunPhase.ENDED:
            self.process.send(command)
        self.process.end_messages()

    def _read(self) -> None:
        ending: SnapshotChanges = {}
        try:
            for news in map(pickle.loads, iter(self.process.receive, None)):
                if news.get("phase") is RunPhase.ENDED:
                    ending = news
                else:
                    self._publish(news)
        except Exception as error:  # the window shows it
            ending = {"problem": Problem.of(error)}
        self._outbox.put(RunPhase.ENDED)
        death = self.process.wait()
        text = f"Its process ended unexpectedly ({death.cause}). The last checkpoint is whole, and can be resumed."
        self._publish({"phase": RunPhase.ENDED, "problem": Problem(f"{text}\n{death.report}".strip())} | ending)

    def _publish(self, news: SnapshotChanges) -> None:
        old = self.snapshot
        if "game" in news:
            news["game"] = old.game or load_source(news["game"])
            for name in ("levels", "test_levels"):
                news[name] = getattr(old, name) or tuple(map(load_source, news[name]))
        self.snapshot = dataclasses.replace(old, **news)
