"""Slow work away from the window's thread, on Qt's thread pool."""

import functools
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from PySide6.QtCore import QObject, Qt, QThreadPool, Signal, Slot

_MOST_THREADS = 32  # more than there are cores, so that a quick job never queues behind long ones
_STACK_BYTES = 16 << 20  # as Python gives its threads on macOS, where the default is too small for compiling


class _JobSignals(QObject):
    """One for all jobs. It is never deleted, so a job can emit it even after its widget has gone."""

    ended = Signal(object)  # the job's Future


@functools.cache
def _start_pool() -> _JobSignals:
    QThreadPool.globalInstance().setMaxThreadCount(_MOST_THREADS)
    QThreadPool.globalInstance().setStackSize(_STACK_BYTES)
    return _JobSignals()


class Job(QObject):
    """Runs `work`, then calls `done(result)` or `failed(error)` on the window's thread, unless `parent` is gone."""

    def __init__(
        self, parent: QObject, work: Callable[[], Any], done: Callable[[Any], object], failed: Callable[[Any], object]
    ) -> None:
        super().__init__(parent)
        self.is_running = True  # until its outcome is delivered
        self._done, self._failed = done, failed
        self._future: Future[Any] = Future()
        signals = _start_pool()
        signals.ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        QThreadPool.globalInstance().start(functools.partial(_run, work, self._future, signals))

    @Slot(object)
    def _deliver(self, future: Future[Any]) -> None:
        if future is self._future:
            self.is_running = False
            self.deleteLater()
            self._failed(error) if (error := future.exception()) else self._done(future.result())


def _run(work: Callable[[], Any], future: Future[Any], signals: _JobSignals) -> None:
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)
    signals.ended.emit(future)
