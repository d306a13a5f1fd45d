"""A game on one level: everything that never changes while it is played."""

from __future__ import annotations

import functools
import hashlib
import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, Self

from .actions import Action
from .errors import RollscopeError
from .model import Model
from .state import State, Workspace


class Category(IntEnum):
    """How GVGAI sorts sprites for agents."""

    AVATAR = 0
    RESOURCE = 1
    PORTAL = 2
    NPC = 3
    IMMOVABLE = 4
    FROM_AVATAR = 5
    MOVABLE = 6


@dataclass(frozen=True)
class SpriteType:
    """What a type of sprite is called and how it looks. Its position in `Game.types` is its number."""

    name: str
    category: Category
    hidden: bool = False  # from agents
    drawn: bool = True
    occurs: bool = True  # whether this level places one or a rule can make one
    image: str | None = None  # a name under a `sprites` folder, without `.png`
    color: tuple[int, int, int] | None = None
    shrink: float = 1.0  # of the picture, not of the box
    turns: bool = False  # whether the picture follows the sprite's orientation


@dataclass(frozen=True)
class GameSource:
    """All that is needed to make a game again, on any machine, as plain text. `load_source` does it."""

    kind: str  # "vgdl" or "rapid-roll"
    name: str
    level: str  # its number, or the name of its file
    rules: str = ""  # the VGDL text, or Rapid Roll's rules version
    layout: str = ""  # the level's text
    bundled: bool = False  # drawn with our own art


class Game(ABC):
    source: GameSource
    path: Path | None = None  # of the VGDL file, if there is one; its images are looked for near it
    identity: str  # a hash of the rules: the same on every level, and whatever the comments or spacing
    level_identity: str  # a hash of the rules and of all that the level places: equal ones play alike
    actions: tuple[Action, ...]  # the starting avatar's, in GVGAI's order; NIL is accepted even if it is not listed
    types: tuple[SpriteType, ...]
    width: int  # in cells
    height: int
    block: int  # pixels in a cell's side
    max_ticks: int
    ticks_per_second: float  # its natural pace
    horizon: int = 10  # ticks that a search must look ahead to see what a move leads to
    turn_based: bool = False  # a puzzle, which should wait for a person's key
    warnings: tuple[Any, ...] = ()
    uses_trigonometry: bool = False  # whether a rule can need a sine, a cosine or an atan2
    system_maths: bool = False  # whether it takes those from the C library, as an old recording may need
    images: bytes = b""  # the user's own, if it came from a recording; `drawing.images` packs and reads them

    def __init__(self) -> None:
        self._workspaces = threading.local()

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def level(self) -> str:
        return self.source.level

    @functools.cached_property
    def level_key(self) -> int:
        """`level_identity` as a number that a model can hold."""
        return int.from_bytes(hashlib.sha256(self.level_identity.encode()).digest()[:7])

    def require_own(self, state: State) -> None:
        """Raise unless `state` is of this game and level, however often that was loaded."""
        if not isinstance(state, State):
            raise RollscopeError(f"A state of {self.name} is needed, not {type(state).__name__}.")
        if state.game.level_key != self.level_key:
            other = f"{state.game.name}, level {state.game.level}"
            other = "an edited copy of it" if other == f"{self.name}, level {self.level}" else other
            raise RollscopeError(f"This was made for {self.name}, level {self.level}, but the state is of {other}.")

    @abstractmethod
    def start(self, seed: int = 0) -> State:
        """The level before its first tick."""

    @abstractmethod
    def new_model(self) -> Model:
        """A forward model for one thread's use. Put a state in it with `State.load_into`."""

    @abstractmethod
    def describe_ending(self, ending: int) -> str:
        """The rule behind a finished state's `ending` number, in words."""

    def workspace(self) -> Workspace:
        """The model that this thread's `State` objects share."""
        try:
            return self._workspaces.current
        except AttributeError:
            self._workspaces.current = Workspace(self.new_model())
            return self._workspaces.current

    def __repr__(self) -> str:
        return f"<Game {self.name}, level {self.level}>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # it never changes


@functools.lru_cache(maxsize=16)
def restore_game(kind: type[Game], *arguments: Any) -> Game:
    """Unpickle a game. A worker process that is sent many states builds their game once."""
    return kind(*arguments)
