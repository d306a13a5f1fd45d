"""Where a person took over, and whether the policy now gets through from there."""

import itertools
import threading
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...controllers import HUMAN
from ...controllers.registry import controller_class
from ...engine import Game, GameSource, State, load_source, play_episode
from ...engine.recording import Branch, Recording
from ...engine.state import Status
from ...engine.stored import require
from ...learners.reports import LostGame
from ..session import Break, Observer, Played
from .correction_files import FILE, FORMAT, StoredCorrection, read_corrections, write_corrections
from .worker import TrainingWorker

MOST_CORRECTIONS = 20
CHECK_TICKS = 2_001  # a VGDL game is lost for lack of time by then; an agent that lasts longer has got through


class Attempt(NamedTuple):
    """How a policy fared from a state."""

    status: Status  # still "running" after `CHECK_TICKS`
    tick: int
    timed_out: bool
    steps: int  # that the policy had been trained for

    @property
    def gets_through(self) -> bool:
        return self.status != "loss"

    def __str__(self) -> str:
        if self.timed_out:
            return "runs out of time"
        verb = {"win": "wins at", "loss": "loses at", "running": "lasts to"}[self.status]
        return f"{verb} tick {self.tick:,}"


@dataclass(eq=False)
class Correction:
    state: State  # in which the person made their first move
    branch: Branch  # up to their latest
    untaught: tuple[Any, int] | None  # the policy of that moment and its steps, until it has been tried
    before: Attempt | None = None
    now: Attempt | None = None


class Corrections(Observer):
    """It watches a session. `check` is slow, and runs on any one thread at a time.

    They are kept in the run's folder, so a run that is resumed has its own again.
    """

    def __init__(self) -> None:
        self.latest: tuple[Correction, ...] = ()  # newest first
        self._worker: TrainingWorker | None = None
        self._open: Correction | None = None
        self._read_for: TrainingWorker | None = None  # the run whose stored corrections have been asked for
        self._keeps: TrainingWorker | None = None  # and have been read, so that its file may be replaced
        self._is_changed = False
        self._listing, self._filing = threading.Lock(), threading.Lock()

    def follow(self, worker: TrainingWorker | None) -> None:
        """Start again, for another run."""
        with self._listing:
            self._worker, self._open, self.latest = worker, None, ()

    def played(self, move: Played) -> None:
        worker = self._worker
        game = move.after.game
        if move.controller != HUMAN or worker is None or not worker.learns_from(game) or game.why_no_rewinding:
            self._open = None
        elif correction := self._open:
            correction.branch, self._is_changed = move.recording.branch, True
        elif (run := worker.snapshot).policy is not None:
            self._open = Correction(move.before.copy(), move.recording.branch, (run.policy, run.progress.steps))
            with self._listing:
                self.latest, self._is_changed = (self._open, *self.latest[: MOST_CORRECTIONS - 1]), True

    def interrupted(self, reason: Break) -> None:
        if reason is not Break.PAUSE:
            self._open = None
        if self._is_changed and (worker := self._worker):
            self._file(worker)

    @property
    def needs_check(self) -> bool:
        return self._worker is not None and (self._read_for is not self._worker or self._is_changed or bool(self.due()))

    def due(self) -> list[Correction]:
        """Of those that the newest policy has not tried: the newest, and the one that has waited longest."""
        steps = self._worker.snapshot.progress.steps if self._worker else 0
        stale = [each for each in self.latest if each.now is None or each.now.steps < steps]
        return stale[:1] + sorted(stale[1:], key=lambda each: each.now.steps if each.now else -1)[:1]

    def check(self) -> None:
        worker = self._worker
        if worker is None:
            return
        self._file(worker)
        for correction in self.due():
            if correction.untaught is not None:
                correction.before = correction.now = attempt(
                    worker.learner.name, correction.state, *correction.untaught
                )
                correction.untaught, self._is_changed = None, True
            elif worker is self._worker:
                run = worker.snapshot
                correction.now = attempt(worker.learner.name, correction.state, run.policy, run.progress.steps)
        self._file(worker)

    def _file(self, worker: TrainingWorker) -> None:
        """Read the run's stored corrections once, and write them if they have changed. A damaged file is left alone."""
        with self._filing:
            if (folder := worker.snapshot.folder) is None:
                return
            if self._read_for is not worker:
                self._read_for, stored = worker, read_corrections(folder)[:MOST_CORRECTIONS]
                with FORMAT.reading(folder / FILE):
                    earlier = [_restored(each, worker) for each in stored]
                with self._listing:
                    if worker is self._worker:
                        self._keeps, self.latest = worker, (*self.latest, *earlier)[:MOST_CORRECTIONS]
            with self._listing:
                is_due = self._is_changed and worker is self._worker is self._keeps
                latest, self._is_changed = self.latest, False
            if is_due and latest:
                write_corrections(folder, [_stored(each) for each in latest])


def _stored(correction: Correction) -> StoredCorrection:
    branch = correction.branch
    actions = tuple(branch.game.all_actions[code] for code in branch.actions)
    return StoredCorrection(branch.game.source, branch.seed, actions, correction.state.tick, correction.before)


def _restored(stored: StoredCorrection, worker: TrainingWorker) -> Correction:
    require(stored.tick < len(stored.actions), "a correction has no move")
    recording = Recording(_level_of(stored.source, worker), stored.seed)
    for tick, action in enumerate(stored.actions):
        recording.play(tick, action, worker.learner.name if tick < stored.tick else HUMAN)
    branch = recording.branch
    return Correction(branch.state_at(stored.tick), branch, None, Attempt(*stored.before) if stored.before else None)


def attempt(controller: str, start: State, policy: Any, steps: int) -> Attempt:
    """Play on from a copy of this very state, its random generator included."""
    kind: Any = controller_class(controller)
    state, player = start.copy(), kind.playing(start.game, policy)
    for _ in itertools.islice(play_episode(state, player.decide), CHECK_TICKS):
        pass
    return Attempt(state.status, state.tick, state.status == "loss" and state.tick >= state.game.max_ticks, steps)


def timeline_of(lost: LostGame, worker: TrainingWorker) -> Recording:
    """A game that the run lost, played again."""
    game = _level_of(lost.source, worker)
    return Recording.of_actions(game, lost.seed, [game.codes[action] for action in lost.actions], worker.learner.name)


def _level_of(source: GameSource, worker: TrainingWorker) -> Game:
    """It is made from the run's own game where it can be, so that it has the user's pictures."""
    run = worker.snapshot
    if own := next((level for level in run.training_levels if level.source == source), None):
        return own
    return run.game.with_level(source.layout, source.level) if run.game else load_source(source)
