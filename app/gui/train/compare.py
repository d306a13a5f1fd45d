"""The button that runs the same seed without demonstrations."""

from PySide6.QtCore import Signal

from ....learners.reports import RunProgress
from ...training.comparison import UntaughtRun
from ...training.worker import TrainingWorker
from ..widgets.basics import Button

_COMPARE, _STOP = "Compare without my play", "Stop comparing"
_TIP = (
    "Once the run has demonstrations: train again with the same seed, levels and settings but none of them, "
    "and lay that over the plots."
)


class CompareButton(Button):
    ended = Signal()
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__(_COMPARE, self._start_or_stop, _TIP)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance(_COMPARE) + 24)
        self.comparison: UntaughtRun | None = None
        self._taught: TrainingWorker | None = None
        self._running: list[UntaughtRun] = []  # with any that was put away, and is still saving

    @property
    def is_busy(self) -> bool:
        return any(each.is_running for each in self._running)

    @property
    def progress(self) -> RunProgress | None:
        return self.comparison and self.comparison.worker.snapshot.progress

    def follow(self, taught: TrainingWorker | None) -> None:
        """Put the last comparison away, and offer one of this run."""
        if self.comparison is not None:
            self.comparison.worker.stop()
        self._taught, self.comparison = taught, None

    def poll(self) -> None:
        """Call this often."""
        for ended in [each for each in self._running if not each.is_running]:
            self._running.remove(ended)
            if problem := ended.worker.snapshot.problem:
                self.failed.emit(f"The comparison stopped. {problem}")
            self.ended.emit()
        if self.comparison is not None:
            self.comparison.poll()
        is_comparing, report = self.comparison in self._running, self._taught and self._taught.snapshot.report
        self.setText(_STOP if is_comparing else _COMPARE)
        self.setEnabled(is_comparing or bool(report and report.demonstration_steps))

    def _start_or_stop(self) -> None:
        if self.comparison is not None and self.comparison.is_running:
            self.comparison.worker.stop()
        elif self._taught is not None:
            self.comparison = UntaughtRun(self._taught)
            self._running.append(self.comparison)
        self.poll()
