"""A supervised child process: a user's agent, a Gymnasium environment, a training run or the one-time compile.

The parent's messages are pickles. The child's are bytes, so the parent decides how far to trust them. Each follows a
line that gives its size. Any other text on that pipe is the child's report of why it is ending: a traceback, or its
stack after a crash or at a time limit.
"""

import contextlib
import faulthandler
import functools
import os
import pickle
import pkgutil
import re
import subprocess
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple, NoReturn

from . import process_tree
from .time_limits import Watchdog

_MAX_REPORT_BYTES = 1_000_000
_HEADER = re.compile(rb"\0([0-9]{1,15})\n")
_FATAL_ERROR = re.compile(r"(?:Fatal Python error|Windows fatal exception): (.*)")


class ChildExit(NamedTuple):
    code: int
    report: str

    @property
    def cause(self) -> str:
        fatal = _FATAL_ERROR.match(self.report)
        return fatal[1].strip() if fatal else f"exit code {self.code}"


class ChildProcess:
    """The parent's side. One thread may send while another receives, and any may `kill`."""

    def __init__(self, function: str, environment: Mapping[str, str] = {}, *, dies_with_parent: bool = True) -> None:
        """Call "module:function" with a `Parent`, in a new Python that has these variables added to its environment.

        A child that does not die with its parent must end by itself when the parent's messages do.
        """
        code = f"from {__name__} import serve; serve({function!r})"
        self._process = process_tree.start(*python_command(code, environment), dies_with_parent)
        assert self._process.stdin is not None and self._process.stdout is not None
        self._connect(self._process.stdin, self._process.stdout)
        self.pid = self._process.pid

    def _connect(self, outgoing: IO[bytes], incoming: IO[bytes]) -> None:
        self._outgoing, self._incoming, self._report = outgoing, incoming, bytearray()

    def send(self, message: object) -> None:
        """If the child has ended, this does nothing, and `receive` finds that out."""
        data = pickle.dumps(message)
        with contextlib.suppress(OSError, ValueError):
            self._outgoing.write(data)
            self._outgoing.flush()

    def receive(self, max_bytes: int = sys.maxsize) -> bytes | None:
        """The next message. None means that the child has ended or sent too much: call `wait` to learn why."""
        while line := self._incoming.readline(_MAX_REPORT_BYTES - len(self._report)):
            if header := _HEADER.fullmatch(line):
                size = int(header[1])
                self._report.clear()  # on Windows, faulthandler also reports exceptions that a library then handles
                return data if size <= max_bytes and len(data := self._incoming.read(size)) == size else None
            self._report += line
        return None

    def end_messages(self) -> None:
        """Ask the child to finish."""
        with contextlib.suppress(OSError):
            self._outgoing.close()

    def kill(self) -> None:
        """End it now, with any processes that it started."""
        process_tree.kill(self._process)

    def wait(self, kill_after_s: float | None = None) -> ChildExit:
        """Close both pipes and wait for it to end. This is for the thread that receives."""
        self._incoming.close()
        self.end_messages()
        return ChildExit(self._exit_code(kill_after_s), self._report.decode(errors="replace"))

    def _exit_code(self, kill_after_s: float | None) -> int:
        try:
            self._process.wait(kill_after_s)
        except subprocess.TimeoutExpired:
            self.kill()
        return self._process.wait()


def python_command(code: str, environment: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """The arguments and the environment of a new Python that runs `code`, and can import what this one can."""
    # Started with -c, it has no main module for the workers of its own multiprocessing pools to import again.
    path = os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path)
    return [sys.executable, "-P", "-c", code], {**os.environ, "PYTHONPATH": path, **environment}


class Parent:
    """The child's side."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], already_read: Sequence[Any] = ()) -> None:
        self._incoming, self._outgoing, self._already_read = incoming, outgoing, list(already_read)

    def messages(self) -> Iterator[Any]:
        """Each message, until the parent ends them or dies.

        Let no thread wait here while another imports libraries: on Windows that can hang the import.
        """
        while self._already_read:
            yield self._already_read.pop(0)
        while True:
            try:
                yield pickle.load(self._incoming)
            except (EOFError, pickle.UnpicklingError, OSError):
                return

    def send(self, data: bytes) -> None:
        """If the parent has gone, this does nothing, and its messages end."""
        with contextlib.suppress(OSError):
            self._outgoing.write(b"\0%d\n%b" % (len(data), data))
            self._outgoing.flush()

    def time_limit(self, seconds: float) -> contextlib.AbstractContextManager[None]:
        """End this process if the block takes longer. Its report then starts with "Timeout", and has the stack."""
        return self._watchdog.limit(seconds)

    @functools.cached_property
    def _watchdog(self) -> Watchdog:
        return Watchdog(self._outgoing.fileno())


def serve(function: str, already_read: Sequence[Any] = ()) -> NoReturn:
    """The child's whole life."""
    incoming, outgoing = _take_pipes()
    faulthandler.enable(outgoing, all_threads=False)
    code = 0
    try:
        pkgutil.resolve_name(function)(Parent(incoming, outgoing, already_read))
    except BaseException:
        code = 1
        os.write(outgoing.fileno(), traceback.format_exc().encode(errors="backslashreplace"))
    finally:
        process_tree.kill_descendants(os.getpid())
        os._exit(code)  # unloading libraries would only keep the parent waiting


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the messages off the standard streams. Other code then reads nothing, and prints to the standard error."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2 if sys.stderr else nowhere, 1)
    sys.stdout = os.fdopen(1, "w", buffering=1, errors="backslashreplace", closefd=False)
    if sys.platform != "win32":  # a forked worker must neither hold the pipe open nor report its own crash down it
        os.register_at_fork(after_in_child=lambda: os.dup2(1, outgoing.fileno(), inheritable=False))
    return incoming, outgoing
