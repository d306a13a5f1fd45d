"""The process that one environment's instances run in, so that a fault in one harms nothing else."""

import collections
import itertools
import math
import os
import threading
import weakref
from typing import Any, TypeVar

import msgspec

from ..child_process import ChildProcess
from ..errors import RollscopeError
from .consent import require_consent
from .description import EnvironmentFacts
from .server import Reply

T = TypeVar("T")

TIMEOUT = "ROLLSCOPE_GYM_TIMEOUT"
TIMEOUT_S = 10.0  # for a step, a reset or a picture
_LOADING_S = 60.0
_TRIAL_S = 3.0  # after which an environment is taken to repeat itself
_NO_DEVICES = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "MPLBACKEND": "Agg"}
_QUIET = {"PYGAME_HIDE_SUPPORT_PROMPT": "1", "OPENBLAS_NUM_THREADS": "1"}


class EnvironmentFault(RollscopeError):
    """The environment raised, hung or crashed. Nothing that was played before is lost."""


class Handle:
    """Stands for an instance or a batch in the process, which drops that once this is collected."""

    def __init__(self, number: int, process: ChildProcess, dropped: collections.deque[int]) -> None:
        self.number, self.process = number, process
        weakref.finalize(self, dropped.append, number)


class EnvironmentHost:
    """The process starts when it is first needed, and again after a fault. Any thread may call it."""

    def __init__(self, name: str, facts: EnvironmentFacts | None = None) -> None:
        self.name, self._facts = name, facts
        self.lock = threading.RLock()
        self._process: ChildProcess | None = None
        self._dropped: collections.deque[int] = collections.deque()
        self._numbers = itertools.count()

    def describe(self) -> EnvironmentFacts:
        """A fault in the trial is left for play to meet, where it can be watched."""
        self._start()
        assert self._facts is not None
        try:
            repeats = self.ask(bool, "repeats", limit_s=min(_TRIAL_S, _timeout_s()))
        except EnvironmentFault:
            repeats = True
        return msgspec.structs.replace(self._facts, repeats=repeats)

    def new_handle(self) -> Handle:
        with self.lock:
            return Handle(next(self._numbers), self._process or self._start(), self._dropped)

    def holds(self, handle: Handle | None) -> bool:
        """False once its process has ended."""
        return handle is not None and handle.process is self._process

    def ask(self, kind: type[T], method: str, *arguments: Any, limit_s: float | None = None) -> T:
        """Call a method of `EnvironmentServer`, which returns a `kind`."""
        with self.lock:
            if (process := self._process) is None:
                raise EnvironmentFault(f"The process of {self.name} has ended, after an earlier fault.")
            limit_s = limit_s or _timeout_s()
            dropped = [self._dropped.popleft() for _ in range(len(self._dropped))]
            try:
                process.send((method, arguments, limit_s, dropped))
                data = process.receive()
            except BaseException:  # after a Ctrl-C, its reply would be taken for the next one's
                self._stop()
                raise
            if data is None:
                raise self._ended(process, limit_s)
        reply = msgspec.msgpack.decode(data, type=Reply)
        if reply.refusal or reply.raised:
            raise EnvironmentFault(reply.refusal or f"{self.name} raised {reply.raised}")
        return msgspec.convert(reply.value, kind)

    def _start(self) -> ChildProcess:
        require_consent(self.name)
        process = self._process = ChildProcess(f"{__package__}.server:answer_requests", _NO_DEVICES | _QUIET)
        self._finalizer = weakref.finalize(self, _end, process)
        try:
            self._open()
        except BaseException:
            self._stop()
            raise
        return process

    def _open(self) -> None:
        found = self.ask(EnvironmentFacts, "open", self.name, limit_s=max(_LOADING_S, _timeout_s()))
        self._facts = self._facts or found
        if found.identity != self._facts.identity:
            raise EnvironmentFault(f"The actions or the observations of {self.name} are no longer what they were.")
        self.ask(type(None), "use", self._facts)

    def _stop(self) -> None:
        self._process = None
        self._finalizer()

    def _ended(self, process: ChildProcess, limit_s: float) -> EnvironmentFault:
        ending = process.wait(kill_after_s=1.0)
        self._stop()
        if ending.report.startswith("Timeout"):
            problem = f"did not answer within {limit_s:g} s, and was stopped. If it is just slow, raise {TIMEOUT}."
        else:
            problem = f"crashed ({ending.cause})."
        return EnvironmentFault(f"{self.name} {problem}\n{ending.report[:5000]}".strip())


def _end(process: ChildProcess) -> None:
    process.kill()
    process.wait()


def _timeout_s() -> float:
    text = os.environ.get(TIMEOUT) or TIMEOUT_S
    seconds = _as_number(text)
    if not 0 < seconds <= 86_400:
        raise RollscopeError(f"{TIMEOUT} is a number of seconds, not '{text}'.")
    return seconds


def _as_number(text: str | float) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
