"""An agent's process, seen from the parent: a line of JSON goes down a pipe, and one comes back.

A thread does all the reading and writing, so whoever waits can be interrupted. When the agent overruns or crashes,
`faulthandler` in the child writes its stack down the same pipe and ends it, which works even while it holds the GIL.
"""

import contextlib
import json
import math
import os
import queue
import re
import subprocess
import sys
import threading
import time
import traceback
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from .errors import AgentError, AgentTimeout
from .process_tree import ProcessTree

MAX_REPLY_BYTES = 4_000_000
ANCESTORS = "ROLLSCOPE_AGENT_FILES"  # in a child's environment: the agents that it runs within
_GRACE_S = 3.0  # for the child to stop itself, before the parent does it
_FRAME = re.compile(r' *File "(.*)", line ([0-9]+) in (.*)')


@dataclass
class Request:
    task: str
    message: dict[str, Any]
    limit_s: float
    reply: dict[str, Any] | None = None
    abandoned: bool = False
    settled: threading.Event = field(default_factory=threading.Event)

    def abandon(self) -> None:
        """Stop waiting. The agent finishes the move, since it would otherwise lose what it has learned."""
        self.abandoned = True
        self.settled.set()


class AgentProcess:
    """Answers requests in order until the first failure, which is then the answer to all of them."""

    def __init__(self, label: str, file: Path | None) -> None:
        ancestors = json.loads(os.environ.get(ANCESTORS, "[]"))
        if str(file or label) in ancestors:
            raise AgentError(f"{label} loads itself. Put the code that plays it under if __name__ == '__main__'.")
        environment = os.environ | {
            ANCESTORS: json.dumps([*ancestors, str(file or label)]),
            "PYTHONPATH": os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path),
            "PYTHONHASHSEED": "0",  # so that an agent that loops over a set plays alike for a seed
        }
        self._label, self._file = label, file
        self._tree = ProcessTree([sys.executable, "-P", "-m", str(__package__)], environment)
        self._child = self._tree.root
        self._requests: queue.SimpleQueue[Request | None] = queue.SimpleQueue()
        self._failure: AgentError | None = None
        self._current: Request | None = None
        self._deadline = math.inf
        self._thread = threading.Thread(target=self._serve, name=f"agent {label}", daemon=True)
        self._thread.start()

    def submit(self, task: str, message: dict[str, Any], limit_s: float) -> Request:
        request = Request(task, message, limit_s)
        self._requests.put(request)
        return request

    def wait(self, request: Request) -> dict[str, Any] | None:
        """The reply, or None if the request was abandoned."""
        while not request.settled.wait(0.05) and not self._failure:
            if time.perf_counter() > self._deadline:
                self._failure = self._timeout(self._current or request, "")
        if request.abandoned or request.reply is not None:
            return None if request.abandoned else request.reply
        assert self._failure is not None
        raise self._failure

    def stop(self) -> None:
        """End the process and any that it started."""
        self._failure = self._failure or AgentError(f"{self._label} was stopped.")
        self._requests.put(None)
        self._tree.kill()
        if self._thread is not threading.current_thread():
            self._thread.join(0.5)

    def _serve(self) -> None:
        requests, replies = self._child.stdin, self._child.stdout
        assert requests is not None and replies is not None
        with contextlib.suppress(OSError), replies, requests:
            while not self._failure and (request := self._requests.get()):
                if not request.abandoned:
                    try:
                        request.reply = self._exchange(request, requests, replies)
                    except AgentError as error:
                        self._failure = self._failure or error
                    request.settled.set()
            self._tree.kill()
        self._child.wait()

    def _exchange(self, request: Request, requests: IO[bytes], replies: IO[bytes]) -> dict[str, Any]:
        self._current, self._deadline = request, time.perf_counter() + request.limit_s + _GRACE_S
        with contextlib.suppress(OSError):  # if it has gone, what it left in the other pipe says why
            requests.write(json.dumps(request.message | {"task": request.task, "limit_s": request.limit_s}).encode())
            requests.write(b"\n")
            requests.flush()
        line = replies.readline(MAX_REPLY_BYTES)
        try:
            reply = dict(json.loads(line))
        except (ValueError, TypeError):
            raise self._death(request, line, replies) from None
        self._deadline = math.inf
        if "error" in reply:
            raise AgentError(f"{self._label} {reply['error']}", str(reply.get("traceback", "")))
        return reply

    def _death(self, request: Request, first_line: bytes, replies: IO[bytes]) -> AgentError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(_GRACE_S)
        self._tree.kill()
        report = (first_line + replies.read(MAX_REPLY_BYTES)).decode(errors="replace")
        if report.startswith("Timeout"):
            return self._timeout(request, self._stack(report))
        cause = re.match(r"(?:Fatal Python error|Windows fatal exception): (.*)", report)
        cause = cause[1].strip() if cause else f"exit code {self._child.wait()}"
        return AgentError(f"{self._label} ended without an answer ({cause}).", self._stack(report))

    def _timeout(self, request: Request, stack: str) -> AgentTimeout:
        job = "finish loading" if request.task in ("open", "load") else "answer"
        summary = f"{self._label} did not {job} within {request.limit_s:.3g} s, and was stopped."
        return AgentTimeout(f"{summary} If it needs longer, raise its setting 'timeout_s'.", stack)

    def _stack(self, report: str) -> str:
        """The main thread's stack, which faulthandler lists last and innermost first, as Python would print it."""
        frames = []
        for line in reversed(report.rpartition("most recent call first")[2].splitlines()):
            if match := _FRAME.match(line):
                frames.append(traceback.FrameSummary(self._unescape(match[1]), int(match[2]), match[3]))
        return own_stack(frames)

    def _unescape(self, name: str) -> str:
        """faulthandler writes only ASCII."""
        for known in map(str, (self._file, self._file.parent) if self._file else ()):
            name = name.replace(known.encode("ascii", "backslashreplace").decode(), known)
        return name


def own_stack(frames: list[traceback.FrameSummary]) -> str:
    """A traceback without the frames that led to the agent's code."""
    ours = (str(Path(__file__).parent), "<frozen ")
    frames = [frame for frame in frames if not frame.filename.startswith(ours)]
    return "".join(["Traceback (most recent call last):\n", *traceback.format_list(frames)]) if frames else ""
