"""Letting a worker that runs much Python give way to the window.

Such a worker takes the GIL whenever Qt lets go of it, which happens hundreds of times in one frame.
"""

import threading

from PySide6.QtCore import QAbstractEventDispatcher, QObject

_LONGEST_WAIT_S = 0.05  # so that a window that is never idle does not starve the worker


class WindowIdle(QObject):
    """Make it on the window's thread. It follows that thread's event loop until it is deleted."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._is_idle = threading.Event()
        dispatcher = QAbstractEventDispatcher.instance()
        dispatcher.awake.connect(self._woke)
        dispatcher.aboutToBlock.connect(self._slept)

    def wait(self) -> None:
        """For the worker: return once the window has nothing to do."""
        if not self._is_idle.wait(_LONGEST_WAIT_S):
            self._is_idle.set()

    def _woke(self) -> None:
        self._is_idle.clear()

    def _slept(self) -> None:
        self._is_idle.set()
