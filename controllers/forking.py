"""Child processes that start in milliseconds, as forks of a *template* process that has already done the slow imports.

The template does nothing but prepare and fork, so one child leaves no trace in the next. Between the two stands a
supervisor, which ends the child and all that it started when the parent asks or dies, and reports its exit code.
"""

import contextlib
import gc
import os
import pickle
import pkgutil
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping
from typing import Any, NoReturn

from ..engine import process_tree
from ..engine.child_process import ChildProcess, python_command, serve

# Windows has no fork, and macOS's system libraries, which NumPy and torch load, are not safe across one.
CAN_FORK = sys.platform == "linux"

_UNKNOWN_CODE = -1


class Template:
    """It ends when it is closed or its parent dies. Children that it has made go on."""

    def __init__(self, function: str, prepare: str, environment: Mapping[str, str]) -> None:
        """Both are "module:function". The template calls `prepare` with a child's first message, and then forks it.

        The child calls `function` as a `ChildProcess` does, and is given that message too.
        """
        self._requests, theirs = socket.socketpair()
        code = f"from {__name__} import serve_forks; serve_forks({function!r}, {prepare!r})"
        command, environment = python_command(code, environment)
        with theirs:
            process = subprocess.Popen(
                command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, env=environment, start_new_session=True
            )
        self._reaper = threading.Thread(target=process.wait, name="template", daemon=True)
        self._reaper.start()

    @property
    def is_alive(self) -> bool:
        return self._reaper.is_alive()

    def request(self, descriptors: list[int]) -> None:
        with contextlib.suppress(OSError):  # the child is then found to have ended
            socket.send_fds(self._requests, [b"f"], descriptors)

    def close(self) -> None:
        self._requests.close()


class ForkedChild(ChildProcess):
    """Send its first message at once, since the template waits for that, and no other until it has answered."""

    def __init__(self, template: Template) -> None:
        (reads, outgoing), (incoming, writes) = os.pipe(), os.pipe()
        self._supervisor, theirs = socket.socketpair()
        errors = os.dup(2) if sys.stderr else os.open(os.devnull, os.O_WRONLY)
        descriptors = [reads, writes, errors, theirs.detach()]
        template.request(descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        self._connect(os.fdopen(outgoing, "wb"), os.fdopen(incoming, "rb"))

    def kill(self) -> None:
        with contextlib.suppress(OSError):
            self._supervisor.shutdown(socket.SHUT_WR)

    def _exit_code(self, kill_after_s: float | None) -> int:
        if self._supervisor.fileno() >= 0:
            self._supervisor.settimeout(kill_after_s)
            with contextlib.suppress(OSError):
                self._supervisor.recv(1, socket.MSG_PEEK)
            self.kill()
            self._supervisor.settimeout(None)
            self._code = _UNKNOWN_CODE
            with self._supervisor, contextlib.suppress(OSError, ValueError):
                self._code = int(self._supervisor.recv(16))
        return self._code


def serve_forks(function: str, prepare: str) -> NoReturn:
    """The template's whole life."""
    requests, prepare_for = socket.socket(fileno=0), pkgutil.resolve_name(prepare)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that supervisors need no waiting for
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        with contextlib.suppress(EOFError, pickle.UnpicklingError):  # the parent has thought better of it
            with os.fdopen(descriptors[0], "rb", closefd=False) as incoming:
                first = pickle.load(incoming)
            with contextlib.suppress(Exception):  # the child will meet it again, and report it
                prepare_for(first)
            gc.freeze()  # or a child's first collection would copy every page
            if os.fork() == 0:
                requests.detach()
                _supervise(function, first, descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
    os._exit(0)


def _supervise(function: str, first: Any, descriptors: list[int]) -> NoReturn:
    *streams, control = descriptors
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        if (pid := os.fork()) == 0:
            os.setsid()
            for standard, descriptor in enumerate(streams):
                os.dup2(descriptor, standard)
            for descriptor in descriptors:
                os.close(descriptor)
            serve(function, [first])
        for descriptor in (0, 2, *streams):
            os.close(descriptor)
        threading.Thread(target=_kill_when_told, args=(pid, control), daemon=True).start()
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with contextlib.suppress(OSError):
            os.write(control, b"%d" % code)
        process_tree.end_group(pid)
    finally:
        os._exit(0)


def _kill_when_told(pid: int, control: int) -> None:
    with contextlib.suppress(OSError):
        os.read(control, 1)
    process_tree.kill_descendants(pid)
    with contextlib.suppress(OSError):
        os.kill(pid, signal.SIGKILL)
