"""The same run without demonstrations, to show what they changed."""

from typing import Any

from .messages import Pace, RunPhase
from .worker import NewRun, TrainingWorker


class UntaughtRun:
    """A second run with the seed, levels, teacher, opponent and settings of `taught`. It goes as far as that one."""

    def __init__(self, taught: TrainingWorker) -> None:
        self._taught, now = taught, taught.snapshot
        assert now.game is not None
        agents = taught.teacher, taught.opponent
        run = NewRun(taught.learner, now.game, taught.settings, taught.seed, now.levels, now.test_levels, *agents)
        self.worker = TrainingWorker(run, stored_demonstrations=False, pace=Pace(last_step=now.progress.steps))

    @property
    def is_running(self) -> bool:
        return self.worker.snapshot.phase is not RunPhase.ENDED

    def configure(self, **changes: Any) -> None:
        if self.is_running:
            self.worker.configure(**changes)

    def poll(self) -> None:
        """Call this often. It ends once it has caught up with a run that has ended."""
        taught, own = self._taught.snapshot, self.worker.snapshot
        self.worker.set_pace(Pace(last_step=taught.progress.steps))
        is_evaluating = own.report is None or own.report.phase == "evaluating"
        if taught.phase is RunPhase.ENDED and own.progress.steps >= taught.progress.steps and not is_evaluating:
            self.worker.stop()
