"""Where a person took over, and whether the policy now gets through from there."""

import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...controllers import HUMAN
from ...controllers.registry import controller_class
from ...engine import Game, State, load_source, play_episode
from ...engine.recording import Branch, Recording
from ...engine.state import Status
from ...learners.reports import LostGame
from ..session import Break, Observer, Played
from .worker import TrainingWorker

MOST_CORRECTIONS = 20
CHECK_TICKS = 2000  # a policy that lasts this long in a longer game has got through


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
    """It watches a session. `check` is slow, and runs on any one thread at a time."""

    def __init__(self) -> None:
        self.latest: tuple[Correction, ...] = ()  # newest first
        self._worker: TrainingWorker | None = None
        self._open: Correction | None = None

    def follow(self, worker: TrainingWorker | None) -> None:
        """Start again, for another run."""
        self._worker, self._open, self.latest = worker, None, ()

    def played(self, move: Played) -> None:
        worker = self._worker
        if move.controller != HUMAN or worker is None or not worker.learns_from(move.after.game):
            self._open = None
        elif correction := self._open:
            correction.branch = move.recording.branch
        elif (run := worker.snapshot).policy is not None:
            self._open = Correction(move.before.copy(), move.recording.branch, (run.policy, run.progress.steps))
            self.latest = (self._open, *self.latest[: MOST_CORRECTIONS - 1])

    def interrupted(self, reason: Break) -> None:
        if reason is not Break.PAUSE:
            self._open = None

    def due(self) -> list[Correction]:
        """Of those that the newest policy has not tried: the newest, and the one that has waited longest."""
        steps = self._worker.snapshot.progress.steps if self._worker else 0
        stale = [each for each in self.latest if each.now is None or each.now.steps < steps]
        return stale[:1] + sorted(stale[1:], key=lambda each: each.now.steps if each.now else -1)[:1]

    def check(self) -> None:
        worker = self._worker
        if worker is None:
            return
        for correction in self.due():
            if correction.untaught is not None:
                correction.before = correction.now = attempt(
                    worker.learner.name, correction.state, *correction.untaught
                )
                correction.untaught = None
            elif worker is self._worker:
                run = worker.snapshot
                correction.now = attempt(worker.learner.name, correction.state, run.policy, run.progress.steps)


def attempt(controller: str, start: State, policy: Any, steps: int) -> Attempt:
    """Play on from a copy of this very state, its random generator included."""
    kind: Any = controller_class(controller)
    state, player = start.copy(), kind.playing(start.game, policy)
    for _ in itertools.islice(play_episode(state, player.decide), CHECK_TICKS):
        pass
    return Attempt(state.status, state.tick, state.status == "loss" and state.tick >= state.game.max_ticks, steps)


def timeline_of(lost: LostGame, worker: TrainingWorker) -> Recording:
    """A game that the run lost, played again."""
    game = _level_of(lost, worker)
    return Recording.of_actions(game, lost.seed, [game.codes[action] for action in lost.actions], worker.learner.name)


def _level_of(lost: LostGame, worker: TrainingWorker) -> Game:
    """It is made from the run's own game where it can be, so that it has the user's pictures."""
    run = worker.snapshot
    if own := next((level for level in run.training_levels if level.source == lost.source), None):
        return own
    return run.game.with_level(lost.source.layout, lost.source.level) if run.game else load_source(lost.source)
