"""The controller that stands for a user's agent."""

import base64
import os
import random
import threading
import traceback
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from ...engine import Action, Decision, Game, RollscopeError, State
from ...engine.files import read_text
from ...engine.recording.packing import unpack
from ...engine.settings import setting
from ..base import Budget, Controller
from .errors import AgentError
from .process import AgentProcess, AgentRequest

MAX_FILE_BYTES = 10_000_000
LOADING_TIMEOUTS = 3  # importing a large library takes longer than a move
_ENGINE_TIMEOUT_S = 900.0  # for our own start, which may have to compile the kernels
_NO_ANSWER = Decision(Action.NIL, notes={"Interrupted": "NIL stands in for the agent's move"})


@dataclass(frozen=True)
class AgentSettings(Budget):
    timeout_s: float = setting(
        10.0, "Seconds past its budget after which an agent that has not answered is stopped.", 0.01, 86_400
    )


class OwnAgent(Controller[AgentSettings]):
    """Asks a child process for each move. It sends forks, and no seed that the real game could have been given.

    A subclass names the agent. `reload`, `interrupt` and `close` are safe from any thread, and never wait for it.
    """

    Settings = AgentSettings
    label: ClassVar[str]
    file: ClassVar[Path | None] = None
    entry_point: ClassVar[str | None] = None  # "module:Class"

    def __init__(self, game: Game, seed: int, settings: AgentSettings) -> None:
        super().__init__(game, seed, settings)
        self._rng = random.Random(f"agent {seed}")
        self._agent_seed = self._rng.getrandbits(32)
        self._lock = threading.RLock()
        self._process: AgentProcess | None = None
        self._awaited: AgentRequest | None = None
        self._closed = False
        self.reload()

    def decide(self, state: State) -> Decision:
        return self._move("decide", state.fork(self._rng.getrandbits(63)), 1.0)

    def analyse(self, state: State, effort: float = 1.0) -> Decision:
        seed = random.Random(f"opinion {self.seed} {state.tick} {effort}").getrandbits(63)
        return self._move("analyse", state.fork(seed), effort)

    def ready(self) -> None:
        """Wait until the agent has loaded, so that its first move takes no longer than any other."""
        self._ask("ready", {}, self.settings.timeout_s)

    def reload(self) -> None:
        """Start the agent afresh from its file, so that it forgets what it learned. A move under way is asked again."""
        opening = {"source": self.game.source}
        loading = {"seed": self._agent_seed, "entry_point": self.entry_point, **self._budget()}
        if self.file:
            loading |= {"file": str(self.file), "code": _read_code(self.file)}
        with self._lock:
            if self._closed:
                return
            self._stop()
            self._process = AgentProcess(self.label, self.file)
            self._finalizer = weakref.finalize(self, self._process.stop)
            self._process.submit("open", opening, _ENGINE_TIMEOUT_S)
            self._process.submit("load", loading, LOADING_TIMEOUTS * self.settings.timeout_s)

    def interrupt(self) -> None:
        if request := self._awaited:
            request.abandon()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.interrupt()
            self._stop()

    def _stop(self) -> None:
        if self._process:
            self._process = None
            self._finalizer()

    def _budget(self) -> dict[str, Any]:
        return {"budget_ms": self.settings.budget_ms, "iterations": self.settings.iterations}

    def _move(self, task: str, fork: State, effort: float) -> Decision:
        message = {"state": fork.data, "effort": effort, "explain": self.explain}
        limit_s = (self.settings.timeout_s + self.settings.budget_ms / 1000) * max(effort, 1.0)
        if (reply := self._ask(task, message | self._budget(), limit_s)) is None:
            return _NO_ANSWER
        try:
            return unpack(base64.b64decode(reply["decision"]), self.game.action_named(reply["action"]), self.game)
        except (ValueError, KeyError, TypeError) as error:
            raise AgentError(f"{self.label} returned a decision that cannot be shown: {error}.") from None

    def _ask(self, task: str, message: dict[str, Any], limit_s: float) -> dict[str, Any] | None:
        """The child's reply, or None if the wait was interrupted or the controller closed."""
        while True:
            with self._lock:
                if self._process is None:
                    self.reload()
                if (process := self._process) is None:
                    return None
                request = self._awaited = process.submit(task, message, limit_s)
            try:
                return process.wait(request)
            except AgentError:
                with self._lock:
                    if self._process is process:
                        self._stop()
                        raise
                # Otherwise it was stopped by `reload` or `close`.
            finally:
                self._awaited = None


def agent_class(label: str, *, file: Path | None = None, entry_point: str | None = None) -> type[OwnAgent]:
    """The kind of controller for one agent. None of the agent's code runs until one is made."""
    file = file and Path(os.path.abspath(file))  # noqa: PTH100 - it keeps the name of a link
    if file:
        _read_code(file)
    return type("OwnAgent", (OwnAgent,), {"label": label, "file": file, "entry_point": entry_point})


def _read_code(file: Path) -> str:
    """An agent's text, if it is Python."""
    try:
        code = read_text(file, MAX_FILE_BYTES)
        compile(code, file, "exec", dont_inherit=True)
    except RollscopeError as error:
        raise AgentError(str(error)) from None
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        details = "".join(traceback.format_exception_only(error))
        raise AgentError(f"{file.name} is not valid Python: {error}.", details) from None
    return code
