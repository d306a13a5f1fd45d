"""What every controller is."""

import functools
import inspect
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from ..engine import Capability, Decision, Game, RollscopeError, State
from ..engine.settings import changed, setting

S = TypeVar("S")

_callers: dict[int, int] = {}  # the thread that is in each busy controller, by its id, so that a copy is not busy


@dataclass(frozen=True)
class NoSettings:
    pass


@dataclass(frozen=True)
class Budget:
    """How long a search may think. Its settings extend this."""

    budget_ms: float = setting(40.0, "Milliseconds to think for each move.", 0.1, 600_000)
    iterations: int | None = setting(
        None, "Iterations for each move, in place of the time budget. A seed then always plays alike.", 1, 100_000_000
    )


def _guarded(method: Callable[..., Any], takes_state: bool) -> Callable[..., Any]:
    """Refuse a second thread, and a state of another level. Either would corrupt the memory that kernels work on."""

    @functools.wraps(method)
    def guarded(self: "Controller[Any]", *arguments: Any, **keywords: Any) -> Any:
        thread = threading.get_ident()
        if _callers.get(id(self)) == thread:  # one of its methods calls another
            return method(self, *arguments, **keywords)
        if _callers.setdefault(id(self), thread) != thread:
            raise RollscopeError("This controller is in use by another thread. Make one controller for each thread.")
        try:
            if takes_state and hasattr(self, "game"):
                self.game.require_own(arguments[0] if arguments else keywords["state"])
            return method(self, *arguments, **keywords)
        finally:
            del _callers[id(self)]

    return guarded


class Controller(ABC, Generic[S]):
    """Chooses the moves of one game. Making one loads its kernels, so no move is charged for compiling.

    It may be shown any state of its level in any order, as after a rewind or after another controller has played.
    One thread at a time calls it, except for `interrupt`.
    """

    Settings: ClassVar[type] = NoSettings
    needs: ClassVar[tuple[Capability, ...]] = ()  # of the game

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        for name in ("decide", "analyse", "configure"):
            if inspect.isfunction(method := vars(cls).get(name)):
                setattr(cls, name, _guarded(method, takes_state=name != "configure"))

    def __init__(self, game: Game, seed: int, settings: S) -> None:
        game.require(*self.needs)
        self.game = game
        self.seed = seed
        self.settings = settings
        self.explain = False  # whether decisions carry what costs time to collect: trails, path, saliency

    @abstractmethod
    def decide(self, state: State) -> Decision:
        """The move for `state`, which is left as it is."""

    def analyse(self, state: State, effort: float = 1.0) -> Decision:
        """An opinion on `state` with `effort` times the usual budget, which changes none of the later decisions."""
        return self.decide(state)

    def configure(self, **changes: Any) -> None:
        """Change settings between moves, keeping what has been learned."""
        self.settings = changed(self.settings, changes)

    def interrupt(self) -> None:
        """From any thread: make the `decide` or `analyse` that is under way return soon, with the best move so far."""

    def close(self) -> None:
        """Release threads and processes."""
