"""A time limit that ends this process, and says which line it had reached."""

import _thread
import contextlib
import faulthandler
import itertools
import math
import os
import sys
import threading
import time
from collections.abc import Iterator
from types import FrameType

_WAIT_FOR_GIL_S = 0.5
_MAX_FRAMES = 100


class Watchdog:
    """Its report starts with "Timeout", and lists the main thread's stack as `faulthandler` does.

    `faulthandler` reads a stack without the GIL, so it loses its way in one that Python is changing. A thread of ours
    therefore reports first. If that cannot have the GIL, the stack is standing still, and `faulthandler` reports it.
    """

    def __init__(self, report_descriptor: int) -> None:
        self._descriptor = report_descriptor
        self._changed = threading.Condition()
        self._deadline = self._wakes_at = math.inf
        _thread.start_new_thread(self._watch, ())  # unlisted, since a user's code may join every thread that it finds

    @contextlib.contextmanager
    def limit(self, seconds: float) -> Iterator[None]:
        faulthandler.dump_traceback_later(seconds + _WAIT_FOR_GIL_S, exit=True, file=self._descriptor)
        self._set(time.perf_counter() + seconds)
        try:
            yield
        finally:
            self._set(math.inf)
            faulthandler.cancel_dump_traceback_later()

    def _set(self, deadline: float) -> None:
        with self._changed:
            self._deadline = deadline
            if deadline < self._wakes_at:  # otherwise it sleeps on, and takes no time from the work
                self._changed.notify()

    def _watch(self) -> None:
        with self._changed:
            while (left_s := self._deadline - time.perf_counter()) > 0:
                self._wakes_at = self._deadline
                self._changed.wait(min(left_s, threading.TIMEOUT_MAX))
            frames = _outwards(sys._current_frames()[threading.main_thread().ident or 0])
            lines = ["Timeout (most recent call first):\n", *map(_describe, itertools.islice(frames, _MAX_FRAMES))]
            with contextlib.suppress(OSError):
                os.write(self._descriptor, "".join(lines).encode("ascii", "backslashreplace"))
            os._exit(1)


def _outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _describe(frame: FrameType) -> str:
    """Threads often change at the jump that ends a loop, which may have no line. The one before it then stands in."""
    code, place = frame.f_code, frame.f_lasti
    lines = [code.co_firstlineno, *(line for start, _, line in code.co_lines() if line and start <= place)]
    return f'  File "{code.co_filename}", line {lines[-1]} in {code.co_name}\n'
