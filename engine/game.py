"""A game on one level: everything that never changes while it is played."""

from __future__ import annotations

import functools
import hashlib
import numbers
import pickle
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import Any, ClassVar, Self

from .actions import ACTIONS, MAX_ACTIONS
from .capabilities import FRAMES, LEVEL_TEXT, MODEL, SPRITES, Capability
from .errors import RollscopeError, unknown
from .key_maps import KeyMap
from .model import Model
from .opponents import Opponent
from .state import State
from .symmetries import Symmetries

_SIDE_MARK = ", player "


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
    scenery: bool = False  # whether `look` leaves it out under NO_SCENERY
    layer: int | None = None  # `look` lists lower layers first, and within one the permanent sprites first


@dataclass(frozen=True)
class GameSource:
    """All that is needed to make a game again, on any machine, as plain text. `load_source` does it."""

    kind: str  # its class's `kind`
    name: str
    level: str  # its number, or the name of its file
    rules: str = ""  # the VGDL text, or its class's `version`
    layout: str = ""  # the level's text
    bundled: bool = False  # drawn with our own art

    def of_side(self, player: int) -> GameSource:
        """The source of `Game.side`. The side is part of the kind, so every file that stores a source keeps it."""
        return replace(self, kind=f"{self.kind}{_SIDE_MARK}{player}")

    def split_side(self) -> tuple[GameSource, int | None]:
        """The whole game's source, and the player whose side this is, if it is one."""
        kind, mark, player = self.kind.partition(_SIDE_MARK)
        return (replace(self, kind=kind), int(player)) if mark and player in ("0", "1") else (self, None)


class Game(ABC):
    """A new game declares its actions and its size, and overrides `start`. docs/architecture.md has an example."""

    kind: ClassVar[str] = "python"  # names its class in stored files
    version: ClassVar[str] = "1"  # of its rules; a file that was made under another is refused
    capabilities: ClassVar[frozenset[Capability]] = frozenset()

    players: int = 1
    player: int | None = None  # in a game that `side` gave, the one who plays it
    opponent: Opponent | None = None  # in a game that `against` gave
    is_cooperative: bool = False  # whether its two players can only win or lose together
    is_won_on_points: bool = False  # whether it has two players, and an ending in which the higher score wins
    actions: tuple[str, ...]  # those that the player starts with; NIL is accepted even if it is not listed
    width: int  # in cells
    height: int
    block: int  # pixels in a cell's side
    max_ticks: int = 2000
    ticks_per_second: float = 12.0  # its natural pace
    horizon: int = 10  # ticks that a search must look ahead to see what a move leads to
    turn_based: bool = False  # a puzzle, which should wait for a person's key
    is_deterministic: bool = False  # whether it is known that the seed changes nothing
    on_grid: bool = False  # whether an avatar of speed 1 moves a whole cell in a tick
    types: tuple[SpriteType, ...] = ()  # with the capability SPRITES
    warnings: tuple[Any, ...] = ()
    key_map: KeyMap | None = None  # in place of `controls`
    is_external: bool = False  # whether another program plays it, so that even a copy's step is a real one

    path: Path | None = None  # of its file, if there is one; its images are looked for near it
    images: bytes = b""  # the user's own, if it came from a recording; `drawing.images` packs and reads them
    uses_trigonometry: bool = False  # whether a rule can need a sine, a cosine or an atan2
    has_old_variant: bool = False  # whether `system_maths` can change how it plays
    system_maths: bool = False  # whether it plays as a file of format 1 may need; see recording/system_maths.py

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if MODEL in cls.capabilities and SPRITES in cls.capabilities:
            cls.capabilities = frozenset({*cls.capabilities, FRAMES})

    def __init__(self, source: GameSource) -> None:
        self.source = source
        # Hashes of the rules, whatever their comments or spacing; and of those and the level. Equal ones play alike.
        self.identity = hashlib.sha256(f"{source.name} {source.rules}".encode()).hexdigest()
        self.level_identity = self.identity if source.level == "0" else f"{self.identity} {source.level}"

    @classmethod
    def levels(cls, name: Any) -> Sequence[int]:
        """The level numbers of the game that is registered under `name`."""
        return (0,)

    @classmethod
    def load(cls, name: Any, level: Any) -> Game:
        if str(level) not in (known := [str(number) for number in cls.levels(name)]):
            raise RollscopeError(f"{name} has no level {level}. Its levels are {', '.join(known)}.")
        return cls(GameSource(cls.kind, name, str(level), cls.version))

    @classmethod
    def from_source(cls, source: GameSource, **options: Any) -> Game:
        if source.rules != cls.version:
            raise RollscopeError(f"This needs rules version {source.rules} of {source.name}, not {cls.version}.")
        return cls.load(source.name, source.level)

    @abstractmethod
    def start(self, seed: int = 0) -> State:
        """The level before its first tick."""

    def start_as_seen(self, seed: int, seen: bytes) -> State:
        """The same, for a file that holds that state's `seen`."""
        return self.start(seed)

    @property
    def why_no_rewinding(self) -> str:
        """Nothing, if a seed and its actions always play the same game."""
        return "The opponent need not repeat its moves." if self.opponent else ""

    def restore(self, data: bytes) -> State:
        """The state whose `data` this is."""
        kind, members = pickle.loads(data)
        state = kind.__new__(kind)
        vars(state).update(members, game=self)
        return state

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def level(self) -> str:
        return self.source.level

    @functools.cached_property
    def symmetries(self) -> Symmetries:
        """How its levels may be turned over, with the actions turned alike. A game's class may simply set it."""
        return Symmetries()

    @functools.cached_property
    def goal(self) -> str:
        """What the player is after, in one line. A game's class may simply set it."""
        return f"Win within {self.max_ticks:,} ticks, with as many points as you can."

    @functools.cached_property
    def all_actions(self) -> tuple[str, ...]:
        """The six standard actions, and then its own. A position here is the *code* that kernels and arrays use."""
        actions = tuple(dict.fromkeys((*ACTIONS, *self.actions)))
        if len(actions) > MAX_ACTIONS:
            raise RollscopeError(f"{self.name} has more than the limit of {MAX_ACTIONS} actions.")
        return actions

    @functools.cached_property
    def codes(self) -> Mapping[str, int]:
        return {action: code for code, action in enumerate(self.all_actions)}

    @property
    def controls(self) -> Mapping[str, str]:
        """The action that each standard action's key plays. A game with actions of its own binds them here."""
        return {action: action for action in self.actions if action in ACTIONS}

    def action_named(self, name: object) -> str:
        """The action with this name, in any letter case."""
        if isinstance(name, str) and name in self.codes:
            return self.all_actions[self.codes[name]]
        for action in self.all_actions:
            if isinstance(name, str) and name.upper() == action.upper():
                return action
        raise unknown("action", str(name), self.all_actions)

    @property
    def is_joint(self) -> bool:
        """Whether a move is a pair of actions: it has two players, and is not just one's side."""
        return self.players > 1 and self.player is None

    def side(self, player: int) -> Game:
        """The game as one player has it, which code for one player can play. The other moves at random.

        It has that player's actions, sees what that player sees, and makes models and states for that player.
        """
        self.require_player(player)
        return self

    def against(self, opponent: Opponent | None) -> Game:
        """This side, on which `step` with one action asks `opponent` for the other's. None is random play.

        A search's own simulations never ask it, and `side` gives a game without it.
        """
        if opponent is not None:
            raise RollscopeError(f"Only one side of a two-player game can have an opponent, and not {self!r}.")
        return self

    def whole(self) -> Game:
        """The game that this is a side of, or else itself."""
        return self

    def other_side_with(self, identity: str) -> int | None:
        """The player whose side has this `identity`, if it is not this game."""
        sides = (self.side(player) for player in range(self.players))
        return next((side.player for side in sides if side.identity == identity != self.identity), None)

    def require_player(self, player: object) -> None:
        if isinstance(player, bool) or not isinstance(player, numbers.Integral) or not 0 <= int(player) < self.players:
            known = "only player 0" if self.players == 1 else "players 0 and 1"
            raise RollscopeError(f"{self.name} has {known}, and no player {player!r}.")

    def require_one_player(self, what: str) -> None:
        """Refuse a game whose moves are pairs. `what` is the subject of the message."""
        if self.is_joint:
            raise RollscopeError(f"{what} needs a one-player game, and {self.name} is a two-player game.")

    def lacks(self, capability: Capability) -> RollscopeError:
        return RollscopeError(f"This needs {capability}, which {self.name} does not have.")

    def require(self, *capabilities: Capability) -> None:
        for capability in capabilities:
            if capability not in self.capabilities:
                raise self.lacks(capability)

    def require_own(self, state: State) -> None:
        """Raise unless `state` is of this game and level, however often that was loaded."""
        if not isinstance(state, State):
            raise RollscopeError(f"A state of {self.name} is needed, not {type(state).__name__}.")
        if state.game.level_identity != self.level_identity:
            own, other = self._title(), state.game._title()
            other = "an edited copy of it" if other == own else other
            raise RollscopeError(f"This was made for {own}, but the state is of {other}.")

    def _title(self) -> str:
        return f"{self.name}, level {self.level}" + ("" if self.player is None else f", player {self.player}'s side")

    # The capability LEVEL_TEXT.

    def with_level(self, text: str, name: str = "custom") -> Game:
        """The same rules on a level that is given as text."""
        raise self.lacks(LEVEL_TEXT)

    def varied(self, seed: int, strength: float | None = None) -> Game:
        """The same rules on a variation of this level. A seed always gives the same one.

        `strength` is from 0, for an edit or two, to 1, for a new level in the same style. By default the seed draws it.
        """
        raise self.lacks(LEVEL_TEXT)

    # The capability MODEL.

    def new_model(self) -> Model:
        """A forward model for one thread's use. Put a state in it with `State.load_into`."""
        raise self.lacks(MODEL)

    def take_model(self) -> Model:
        """As `new_model`, but it may give away this thread's, which is quicker for a level that is played only once."""
        return self.new_model()

    def thread_model(self) -> Model:
        """The model that this thread's states share. Any call on a state may overwrite it."""
        raise self.lacks(MODEL)

    def current_state(self, model: Model) -> State:
        """The state that is now in one of this game's models."""
        raise self.lacks(MODEL)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle_game, (type(self), self.source)

    def __repr__(self) -> str:
        return f"<Game {self._title()}>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # it never changes


@functools.lru_cache(maxsize=16)
def unpickle_game(kind: type[Game], *arguments: Any) -> Game:
    """A worker process that is sent many states builds their game once."""
    return kind(*arguments)
