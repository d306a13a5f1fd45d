"""The controller that stands for a user's agent."""

import base64
import contextlib
import contextvars
import dataclasses
import json
import os
import random
import threading
import weakref
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from ...engine import Action, Decision, Game, RollscopeError, State
from ...engine.iteration import Iteration, unpack_iteration
from ...engine.recording.packing import unpack
from ...engine.settings import changed, describe
from ..base import Controller
from .errors import AgentError
from .libraries import preloads
from .outlines import declared_settings
from .process import ANCESTORS, AgentProcess, AgentRequest
from .settings import AgentSettings, as_sent
from .sources import AgentSources
from .starting import processes

LOADING_TIMEOUTS = 3  # importing a large library takes longer than a move
_NO_ANSWER = Decision(Action.NIL, notes={"Interrupted": "NIL stands in for the agent's move"})

_is_silent = contextvars.ContextVar("is_silent", default=False)


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """Discard whatever the agents print that are made from files or packages meanwhile, on this thread."""
    token = _is_silent.set(True)
    try:
        yield
    finally:
        _is_silent.reset(token)


class ForkingController(Controller[AgentSettings]):
    """Gives an agent forks, and no seed that the real game could have been given."""

    Settings = AgentSettings

    def __init__(self, game: Game, seed: int, settings: AgentSettings) -> None:
        super().__init__(game, seed, settings)
        self._rng = random.Random(f"agent {seed}")
        self._agent_seed = self._rng.getrandbits(32)

    def decide(self, state: State) -> Decision:
        return self._move(state.fork(self._rng.getrandbits(63)), None)

    def analyse(self, state: State, effort: float = 1.0) -> Decision:
        self.settings.limits(0, effort)  # which checks the effort
        seed = random.Random(f"opinion {self.seed} {state.tick} {effort}").getrandbits(63)
        return self._move(state.fork(seed), effort)

    def trace_iteration(self, state: State, number: int) -> Iteration:
        return self._trace(state.fork(self._agent_seed), number)

    def configure(self, **changes: Any) -> None:
        """A change to a setting that is not live starts the agent afresh."""
        before = self.settings
        super().configure(**changes)
        fixed = (each.name for each in describe(before) if not each.live)
        if any(getattr(before, name) != getattr(self.settings, name) for name in fixed):
            self.reload()

    @abstractmethod
    def reload(self) -> None:
        """Start the agent afresh, so that it forgets what it learned."""

    @abstractmethod
    def _move(self, fork: State, effort: float | None) -> Decision: ...

    @abstractmethod
    def _trace(self, fork: State, number: int) -> Iteration: ...


class OwnAgent(ForkingController):
    """Asks a child process for each move.

    A subclass names the agent. `reload`, `interrupt` and `close` are safe from any thread, and never wait for it.
    """

    label: ClassVar[str]
    file: ClassVar[Path | None] = None
    entry_point: ClassVar[str | None] = None  # "module:Class"

    def __init__(self, game: Game, seed: int, settings: AgentSettings) -> None:
        super().__init__(game, seed, settings)
        self._lock = threading.RLock()
        self._process: AgentProcess | None = None
        self._awaited: AgentRequest | None = None
        self._closed, self._is_silent = False, _is_silent.get()
        self.reload()

    def ready(self) -> None:
        """Wait until the agent has loaded, so that its first move takes no longer than any other."""
        self._ask("ready", {}, self.settings.timeout_s)

    def reload(self) -> None:
        """Start the agent afresh from its file, so that it forgets what it learned. A move under way is asked again."""
        ancestors, own_name = json.loads(os.environ.get(ANCESTORS, "[]")), str(self.file or self.label)
        if own_name in ancestors:
            raise AgentError(f"{self.label} loads itself. Put the code that plays it under if __name__ == '__main__'.")
        sources = AgentSources(self.file, self.entry_point)
        self.settings = _carried_over(self.settings, declared_settings(sources))
        opening = {"source": self.game.source, "modules": preloads(sources)}
        loading = {"file": self.file and str(self.file), "code": sources.code, "entry_point": self.entry_point}
        loading |= {"seed": self._agent_seed, "settings": as_sent(self.settings), "is_silent": self._is_silent}
        loading["ancestors"] = json.dumps([*ancestors, own_name])
        with self._lock:
            if self._closed:
                return
            self._stop()
            self._process = processes.start(opening)
            self._process.name_agent(self.label, self.file)
            self._finalizer = weakref.finalize(self, self._process.stop)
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

    def _move(self, fork: State, effort: float | None) -> Decision:
        if (reply := self._think("move", {"state": fork.data, "effort": effort}, effort or 1.0)) is None:
            return _NO_ANSWER
        try:
            return unpack(base64.b64decode(reply["decision"]), self.game.action_named(reply["action"]), self.game)
        except (ValueError, KeyError, TypeError) as error:
            raise AgentError(f"{self.label} returned a decision that cannot be shown: {error}.") from None

    def _trace(self, fork: State, number: int) -> Iteration:
        reply = self._think("trace", {"state": fork.data, "number": number}, 1.0)
        if reply is None or "refusal" in reply:
            raise RollscopeError("The search was interrupted." if reply is None else str(reply["refusal"]))
        try:
            return unpack_iteration(base64.b64decode(reply["iteration"]), self.game)
        except (ValueError, KeyError, TypeError) as error:
            raise AgentError(f"{self.label} returned an iteration that cannot be shown: {error}.") from None

    def _think(self, task: str, message: dict[str, Any], effort: float) -> dict[str, Any] | None:
        limit_s = (self.settings.timeout_s + self.settings.budget_ms / 1000) * max(effort, 1.0)
        return self._ask(task, message | {"explain": self.explain}, limit_s)

    def _ask(self, task: str, message: dict[str, Any], limit_s: float) -> dict[str, Any] | None:
        """The child's reply, or None if the wait was interrupted or the controller closed."""
        while True:
            with self._lock:
                if self._process is None:
                    self.reload()
                if (process := self._process) is None:
                    return None
                request = self._awaited = process.submit(task, message | {"settings": as_sent(self.settings)}, limit_s)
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
    settings = declared_settings(AgentSources(file, entry_point))
    members = {"label": label, "file": file, "entry_point": entry_point, "Settings": settings}
    return type("OwnAgent", (OwnAgent,), members)


def _carried_over(settings: AgentSettings, kind: type[AgentSettings]) -> AgentSettings:
    """After an edit of the file: its new defaults, with those of the changes that it still takes."""
    if type(settings) is kind:
        return settings
    result = kind()
    for field in dataclasses.fields(settings):
        if (value := getattr(settings, field.name)) != field.default:
            with contextlib.suppress(RollscopeError):
                result = changed(result, {field.name: value})
    return result
