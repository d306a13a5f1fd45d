"""Slow work away from the window's thread."""

import threading
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer

_POLL_MS = 20


class Job(QObject):
    """Runs `work` in a thread, then calls `done(result)` or `failed(error)` on the window's thread.

    The thread never touches Qt, and neither is called once `parent` is gone.
    """

    def __init__(
        self,
        parent: QObject,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[Exception], object],
    ) -> None:
        super().__init__(parent)
        self._done, self._failed = done, failed
        self._outcome: list[tuple[Any, Exception | None]] = []
        threading.Thread(target=_attempt, args=(work, self._outcome), name="job", daemon=True).start()
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._poll)
        self._timer.start(_POLL_MS)

    def _poll(self) -> None:
        if not self._outcome:
            return
        self._timer.stop()
        result, error = self._outcome.pop()
        if error is None:
            self._done(result)
        else:
            self._failed(error)
        self.deleteLater()


def _attempt(work: Callable[[], Any], outcome: list[tuple[Any, Exception | None]]) -> None:
    try:
        outcome.append((work(), None))
    except Exception as error:
        outcome.append((None, error))
