"""An agent's process, seen from the parent. Its replies are JSON, and are never unpickled.

A thread does all the sending and receiving, so whoever waits can be interrupted.
"""

import json
import math
import os
import queue
import re
import threading
import time
import traceback
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...engine import child_process
from ...engine.child_process import ChildExit, ChildProcess
from .. import forking
from .errors import AgentError, AgentTimeout

MAX_REPLY_BYTES = 4_000_000
ANCESTORS = "ROLLSCOPE_AGENT_FILES"  # in a child's environment: the agents that it runs within
# These are left out of tracebacks.
OUR_FILES = (str(Path(__file__).parent), child_process.__file__, forking.__file__, "<string>", "<frozen ")
_SEARCHES = tuple(f"{Path(__file__).parents[1] / name}{os.sep}" for name in ("kit", "mcts"))
_IN_COMPILED_CODE = (
    "It was in compiled code, perhaps in a loop that never ends. To see the line, play it again with the environment "
    "variable ROLLSCOPE_DEBUG=1.\n"
)
_GRACE_S = 15.0  # for the child to stop itself and give its line, on a busy machine too, before the parent does it
_FRAME = re.compile(r' *File "(.*)", line ([0-9]+) in (.*)')


@dataclass
class AgentRequest:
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

    def __init__(self, child: ChildProcess) -> None:
        self._child = child
        self._label, self._file = "The agent", None
        self._requests: queue.SimpleQueue[AgentRequest | None] = queue.SimpleQueue()
        self._failure: AgentError | None = None
        self._current: AgentRequest | None = None
        self._deadline = math.inf
        self._thread = threading.Thread(target=self._serve, name="agent", daemon=True)
        self._thread.start()

    @property
    def is_usable(self) -> bool:
        return self._failure is None

    def name_agent(self, label: str, file: Path | None) -> None:
        """For messages. A spare process is started before its agent is known."""
        self._label, self._file = label, file

    def submit(self, task: str, message: dict[str, Any], limit_s: float) -> AgentRequest:
        request = AgentRequest(task, message, limit_s)
        self._requests.put(request)
        return request

    def wait(self, request: AgentRequest) -> dict[str, Any] | None:
        """The reply, or None if the request was abandoned."""
        while not request.settled.wait(0.05) and not self._failure:
            if time.perf_counter() > self._deadline:
                self._failure = self._timeout(self._current or request, [])
        if request.abandoned or request.reply is not None:
            return None if request.abandoned else request.reply
        assert self._failure is not None
        raise self._failure

    def stop(self) -> None:
        """End the process and any that it started."""
        self._failure = self._failure or AgentError(f"{self._label} was stopped.")
        self._requests.put(None)
        self._child.kill()
        if self._thread is not threading.current_thread():
            self._thread.join(0.5)

    def _serve(self) -> None:
        while not self._failure and (request := self._requests.get()):
            if not request.abandoned:
                try:
                    request.reply = self._exchange(request)
                except AgentError as error:
                    self._failure = self._failure or error
                request.settled.set()
        self._child.kill()
        self._child.wait()

    def _exchange(self, request: AgentRequest) -> dict[str, Any]:
        self._current, self._deadline = request, time.perf_counter() + request.limit_s + _GRACE_S
        self._child.send(request.message | {"task": request.task, "limit_s": request.limit_s})
        try:
            reply = dict(json.loads(self._child.receive(MAX_REPLY_BYTES) or b""))
        except (ValueError, TypeError, RecursionError):
            raise self._death(request, self._child.wait(_GRACE_S)) from None
        self._deadline = math.inf
        if "error" in reply:
            kind = AgentTimeout if reply.get("over_budget") else AgentError
            raise kind(f"{self._label} {reply['error']}", str(reply.get("traceback", "")))
        return reply

    def _death(self, request: AgentRequest, ending: ChildExit) -> AgentError:
        frames = self._frames(ending.report)
        if ending.report.startswith("Timeout"):
            return self._timeout(request, frames)
        return AgentError(f"{self._label} ended without an answer ({ending.cause}).", own_stack(frames))

    def _timeout(self, request: AgentRequest, frames: list[traceback.FrameSummary]) -> AgentTimeout:
        job = "finish loading" if request.task in ("open", "load") else "answer"
        summary = f"{self._label} did not {job} within {request.limit_s:.3g} s, and was stopped."
        stack = _IN_COMPILED_CODE if frames and frames[-1].filename.startswith(_SEARCHES) else own_stack(frames)
        return AgentTimeout(f"{summary} If it needs longer, raise its setting 'timeout_s'.", stack)

    def _frames(self, report: str) -> list[traceback.FrameSummary]:
        """The main thread's stack, which faulthandler lists last and innermost first, in Python's order."""
        frames = []
        for line in reversed(report.rpartition("most recent call first")[2].splitlines()):
            if match := _FRAME.match(line):
                frames.append(traceback.FrameSummary(self._unescape(match[1]), int(match[2]), match[3]))
        return frames

    def _unescape(self, name: str) -> str:
        """faulthandler writes only ASCII."""
        for known in map(str, (self._file, self._file.parent) if self._file else ()):
            name = name.replace(known.encode("ascii", "backslashreplace").decode(), known)
        return name


def own_stack(frames: list[traceback.FrameSummary]) -> str:
    """A traceback without the frames that led to the agent's code."""
    frames = [frame for frame in frames if not frame.filename.startswith(OUR_FILES)]
    return "".join(["Traceback (most recent call last):\n", *traceback.format_list(frames)]) if frames else ""
