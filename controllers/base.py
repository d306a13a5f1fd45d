"""What every controller is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from ..engine import Decision, Game, State
from ..engine.settings import changed, setting

S = TypeVar("S")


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


class Controller(ABC, Generic[S]):
    """Chooses the moves of one game. Making one loads its kernels, so no move is charged for compiling.

    It may be shown any state of its game in any order, as after a rewind or a spell under another controller.
    One thread calls it, except for `interrupt`.
    """

    Settings: ClassVar[type] = NoSettings
    learns: ClassVar[bool] = False  # whether its decisions carry weights

    def __init__(self, game: Game, seed: int, settings: S) -> None:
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
