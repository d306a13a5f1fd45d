"""What every controller is."""

import functools
import inspect
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import Field, dataclass, field, is_dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from ..engine import Capability, Decision, Game, RollscopeError, State
from ..engine.iteration import Iteration
from ..engine.kernels import faults
from ..engine.settings import changed, describe, setting

S = TypeVar("S")

MAX_ITERATIONS = 2**31 - 1  # a node counts its visits in 32 bits
UNLIMITED = 2**62  # in place of a number of ticks, or a deadline

_callers: dict[int, int] = {}  # the thread that is in each busy controller, by its id, so that a copy is not busy


@dataclass(frozen=True)
class NoSettings:
    pass


class Limits(NamedTuple):
    """One move's budget. Its search stops at whichever it meets first."""

    iterations: int
    ticks: int
    deadline_ns: int  # by `time.perf_counter_ns`

    def split(self, threads: int) -> list["Limits"]:
        """Equal shares for up to this many threads, each with at least one iteration and one tick."""
        count = min(threads, self.iterations, self.ticks)
        return [
            Limits((self.iterations + place) // count, (self.ticks + place) // count, self.deadline_ns)
            for place in reversed(range(count))
        ]


@dataclass(frozen=True)
class Budget:
    """How long a search may think. Its settings extend this."""

    budget_ms: float = setting(40.0, "Milliseconds to think for each move.", 0.1, 600_000)
    iterations: int | None = setting(
        None, "Iterations for each move, in place of the time budget. A seed then always plays alike.", 1, 100_000_000
    )
    sim_ticks: int | None = setting(
        None,
        "The most ticks to simulate for each move (forward-model calls), in place of the time budget. "
        "A seed then always plays alike.",
        1,
        10_000_000_000,
    )

    @property
    def is_timed(self) -> bool:
        """Whether `budget_ms` applies. If not, a move ends at `iterations` or `sim_ticks`, whichever comes first."""
        return self.iterations is None and self.sim_ticks is None

    def limits(self, began_ns: int, effort: float = 1.0, reserve_ns: float = 0.0) -> Limits:
        """For a move that began at this `time.perf_counter_ns`, and needs `reserve_ns` after its search."""
        if not 0 < effort < math.inf:
            raise RollscopeError(f"The effort must be a positive number, not {effort}.")
        if self.is_timed:
            budget_ns = self.budget_ms * effort * 1e6
            deadline_ns = began_ns + int(min(budget_ns - min(reserve_ns, budget_ns / 4), UNLIMITED))
            return Limits(MAX_ITERATIONS, UNLIMITED, deadline_ns)
        iterations = min((self.iterations or math.inf) * effort, MAX_ITERATIONS)
        ticks = min((self.sim_ticks or math.inf) * effort, UNLIMITED)
        return Limits(max(1, round(iterations)), max(1, round(ticks)), UNLIMITED)


def _make_dataclass(settings: type) -> None:
    """A `Settings` class needs no decorator. An inherited setting that it gives a new default keeps its checks."""
    for inherited in describe(settings) if is_dataclass(settings) else ():
        if inherited.name in vars(settings) and not isinstance(default := vars(settings)[inherited.name], Field):
            original = settings.__dataclass_fields__[inherited.name]  # pyright: ignore[reportAttributeAccessIssue]
            settings.__annotations__[inherited.name] = inherited.kind | None if inherited.optional else inherited.kind
            setattr(settings, inherited.name, field(default=inherited.check(default), metadata=original.metadata))
    dataclass(frozen=True)(settings)


def _own_side(game: Game, state: State) -> State:
    """A state of a two-player game is turned to the side that the controller plays."""
    if game.player is not None and isinstance(state, State) and state.game.players == game.players:
        state = state.side(game.player)
    game.require_own(state)
    return state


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
                state = arguments[0] if arguments else keywords.pop("state")
                arguments = (_own_side(self.game, state), *arguments[1:])
            return method(self, *arguments, **keywords)
        except Exception as error:
            if (explained := faults.explain(error)) is error:
                raise
            raise explained from None
        finally:
            del _callers[id(self)]

    return guarded


class Controller(ABC, Generic[S]):
    """Chooses the moves of one game. Making one loads its kernels, so no move is charged for compiling.

    It may be shown any state of its level in any order, as after a rewind or after another controller has played.
    In a two-player game its `game` is one side, and its methods are given states as that side has them.
    One thread at a time calls it, except for `interrupt`.
    """

    Settings: ClassVar[type] = NoSettings
    needs: ClassVar[tuple[Capability, ...]] = ()  # of the game

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        settings = vars(cls).get("Settings")
        if isinstance(settings, type) and "__dataclass_fields__" not in vars(settings):
            _make_dataclass(settings)
        for name in ("decide", "analyse", "trace_iteration", "configure"):
            if inspect.isfunction(method := vars(cls).get(name)):
                setattr(cls, name, _guarded(method, takes_state=name != "configure"))

    def __init__(self, game: Game, seed: int, settings: S) -> None:
        game.require(*self.needs)
        if game.is_joint:
            raise RollscopeError(f"A controller plays one side of {game.name}. Give it game.side(0) or game.side(1).")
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

    def trace_iteration(self, state: State, number: int) -> Iteration:
        """What iteration `number` of its tree search from `state` does, counting from 1. No later decision changes."""
        raise RollscopeError("Only an MCTS or a compiled search can be stepped through.")

    def configure(self, **changes: Any) -> None:
        """Change settings between moves, keeping what has been learned."""
        self.settings = changed(self.settings, changes)

    def interrupt(self) -> None:
        """From any thread: make the `decide` or `analyse` that is under way return soon, with the best move so far."""

    def close(self) -> None:
        """Release threads and processes."""
