"""The controller that stands for an agent's class, which runs in the caller's own process."""

import contextlib
from collections.abc import Iterator
from typing import Any, ClassVar

from ...engine import Decision, Game, RollscopeError, State
from ...engine.iteration import Iteration
from .answers import AgentMistake, OverBudget
from .controller import ForkingController
from .errors import AgentError, AgentTimeout
from .hosting import HostedAgent
from .loading import is_agent
from .settings import AgentSettings, as_sent, settings_of


class LocalAgent(ForkingController):
    """Its exceptions pass unchanged, so that a debugger stops where they were raised. Nothing stops it if it hangs."""

    kind: ClassVar[type]

    def __init__(self, game: Game, seed: int, settings: AgentSettings) -> None:
        super().__init__(game, seed, settings)
        self.reload()

    def reload(self) -> None:
        with self._named():
            self._hosted = HostedAgent(self.kind, self.game, self._agent_seed, as_sent(self.settings))
        self._hosted.compile_kernels(self.kind.__module__)

    def close(self) -> None:
        self._hosted.close()

    def _move(self, fork: State, effort: float | None) -> Decision:
        self._hosted.configure(as_sent(self.settings), self.explain)
        with self._named():
            return self._hosted.move(fork, effort)

    def _trace(self, fork: State, number: int) -> Iteration:
        return self._hosted.trace_iteration(fork, number)

    @contextlib.contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except AgentMistake as error:
            kind = AgentTimeout if isinstance(error, OverBudget) else AgentError
            raise kind(f"{self.kind.__name__} {error}", error.place) from None


def local_class(kind: Any) -> type[LocalAgent]:
    if not is_agent(kind):
        raise RollscopeError(f"{kind.__name__} has no method decide(self, state), so it is not an agent.")
    return type("LocalAgent", (LocalAgent,), {"kind": kind, "Settings": settings_of(kind)})
