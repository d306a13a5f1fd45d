"""A moment of a game, and what Python can ask about it."""

from __future__ import annotations

import operator
import struct
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from . import queries
from .actions import ACTIONS, CODES, Action, as_action
from .errors import RollscopeError
from .kernels import array_of
from .kernels.dice import as_int64
from .model import EVENT_BYTES, EVERYTHING, NO_HIDDEN, Head, Model
from .model import Event as EventRecord

if TYPE_CHECKING:
    from .game import Game

Status = Literal["running", "win", "loss"]
STATUSES: tuple[Status, ...] = ("running", "win", "loss")
CATEGORIES = ("avatar", "resource", "portal", "npc", "immovable", "from_avatar", "movable")


class Sprite(NamedTuple):
    type: str
    x: int  # the top-left corner, in pixels
    y: int
    width: int
    height: int
    category: str
    id: int


class Avatar(NamedTuple):
    type: str
    x: int
    y: int
    alive: bool
    orientation: tuple[float, float]
    speed: float
    health: int
    max_health: int


class Event(NamedTuple):
    """A collision in the last tick. The active side is the avatar or, if `from_avatar`, something that it made."""

    active_type: str
    passive_type: str
    from_avatar: bool
    active_id: int
    passive_id: int
    x: int
    y: int


class Workspace:
    """A model with its hot handles looked up once."""

    __slots__ = ("address", "memory", "model", "step")

    def __init__(self, model: Model) -> None:
        self.model = model
        self.address = model.address
        self.memory = array_of(model.memory).data
        self.step = queries.step_model.native


def as_seed(seed: int) -> int:
    """A user's seed as a kernel takes it."""
    try:
        return as_int64(operator.index(seed))
    except TypeError:
        raise RollscopeError(f"A seed is a whole number, not {seed!r}.") from None


def _reader(field: str, code: str) -> Callable[[bytes], tuple[Any, ...]]:
    return struct.Struct(f"={Head.fields[field].offset}x{code}").unpack_from


_read_tick, _read_score, _read_status = _reader("tick", "i"), _reader("score", "q"), _reader("status", "h")


class State:
    """One moment of a game. `step` changes it in place.

    `data` is the whole state as immutable bytes, so copies share it until one of them steps. It holds raw indices
    that kernels trust: never fill it from a file. Files store a seed and actions.
    """

    __slots__ = ("data", "game")

    def __init__(self, game: Game, data: bytes) -> None:
        self.game = game
        self.data = data

    @classmethod
    def from_model(cls, game: Game, model: Model) -> State:
        """The state that is now in one of the game's models."""
        return cls(game, array_of(model.memory)[: model.state.size].tobytes())

    def load_into(self, model: Model) -> Model:
        """Make this the current state of a model, and return that. All bytes from outside enter a model here."""
        if model.level_key != self.game.level_key:
            raise RollscopeError(
                f"This state is of {self.game.name}, level {self.game.level}, and was given to something that was "
                "made for another game or level."
            )
        array_of(model.memory).data[: len(self.data)] = self.data
        return model

    def step(self, action: Action | str) -> None:
        """Play one tick. An action that the avatar lacks acts as NIL, and a finished game stays as it is."""
        try:
            code = CODES[action]
        except (KeyError, TypeError):
            code = CODES[as_action(action)]
        workspace = self.game.workspace()
        workspace.memory[: len(self.data)] = self.data
        self.data = workspace.memory[: workspace.step(workspace.address, code)].tobytes()

    def copy(self) -> State:
        """An exact copy, random generator included: for rewinding."""
        return State(self.game, self.data)

    def fork(self, seed: int) -> State:
        """A copy with other dice: all that a planner may simulate on."""
        model = self._model()
        queries.reseed_model.native(model.address, as_seed(seed))
        return State(self.game, self.game.workspace().memory[: len(self.data)].tobytes())

    @property
    def tick(self) -> int:
        """How many ticks have been played. GVGAI numbers them from 0, so this is the number of the next."""
        return _read_tick(self.data)[0]

    @property
    def score(self) -> int:
        return _read_score(self.data)[0]

    @property
    def status(self) -> Status:
        return STATUSES[_read_status(self.data)[0]]

    @property
    def reward(self) -> float:
        """What a learner earned in the last tick."""
        return float(self._head()["reward"])

    @property
    def last_action(self) -> Action:
        return ACTIONS[self._head()["last_action"]]

    @property
    def ending(self) -> str | None:
        """The rule that ended the game, in words."""
        return None if self.status == "running" else self.game.describe_ending(int(self._head()["ending"]))

    @property
    def notice(self) -> str | None:
        """Something that the player should know about this state."""
        if self._head()["overflowed"]:
            return "The limit of 10,000 sprites or timers was reached, so some were not created."
        return None

    @property
    def avatar(self) -> Avatar:
        head = self._head()
        return Avatar(
            self.game.types[head["avatar_type"]].name,
            int(head["avatar_x"]),
            int(head["avatar_y"]),
            bool(head["avatar_alive"]),
            (float(head["avatar_dx"]), float(head["avatar_dy"])),
            float(head["avatar_speed"]),
            int(head["health"]),
            int(head["max_health"]),
        )

    @property
    def resources(self) -> dict[str, int]:
        """What the avatar holds, by name. Amounts of 0 are left out."""
        model = self._model()
        queries.list_stock(model)
        amounts = array_of(model.stock).tolist()
        return {kind.name: amount for kind, amount in zip(self.game.types, amounts, strict=True) if amount}

    def sprites(self) -> list[Sprite]:
        """Every live sprite, hidden ones included, in drawing order."""
        return self._sprites(EVERYTHING)

    def observe(self) -> dict[str, list[Sprite]]:
        """The sprites that GVGAI shows an agent, for each category, nearest to the avatar first."""
        avatar = self.avatar
        found: dict[str, list[Sprite]] = {category: [] for category in CATEGORIES}
        for sprite in sorted(self._sprites(NO_HIDDEN), key=lambda s: (s.x - avatar.x) ** 2 + (s.y - avatar.y) ** 2):
            found[sprite.category].append(sprite)
        return found

    def grid(self) -> np.ndarray:
        """Booleans [type, row, column]: which types, hidden ones apart, are in each cell."""
        grid = np.empty((len(self.game.types), self.game.height, self.game.width), np.bool_)
        queries.list_occupancy(self._model(), grid)
        return grid

    def events(self) -> list[Event]:
        """The last tick's collisions of the avatar and of what it made."""
        size = int(self._head()["event_count"]) * EVENT_BYTES
        records = np.frombuffer(self.data, EventRecord.dtype, offset=len(self.data) - size).tolist()
        types = self.game.types
        return [Event(types[a].name, types[p].name, bool(shot), *rest) for a, p, shot, *rest in records]

    def look(self, leave_out: int = EVERYTHING) -> np.ndarray:
        """The live sprites as `model.Seen` records, in drawing order. With NO_UNDRAWN this is the draw list."""
        model = self._model()
        return array_of(model.seen)[: queries.list_sprites.native(model.address, leave_out)].copy()

    def fingerprint(self) -> int:
        """A hash of what an agent may observe, apart from the tick, the score and the sprites' ids."""
        return queries.hash_state.native(self._model().address)

    def _sprites(self, leave_out: int) -> list[Sprite]:
        types = self.game.types
        return [
            Sprite(types[kind].name, x, y, width, height, CATEGORIES[category], number)
            for kind, category, number, x, y, width, height, _, _ in self.look(leave_out).tolist()
        ]

    def _head(self) -> np.void:
        return np.frombuffer(self.data, Head.dtype, count=1)[0]

    def _model(self) -> Model:
        workspace = self.game.workspace()
        workspace.memory[: len(self.data)] = self.data
        return workspace.model

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self.game, self.data)

    def __deepcopy__(self, memo: dict[int, Any]) -> State:
        return self.copy()

    def __repr__(self) -> str:
        return f"<State of {self.game.name}: tick {self.tick}, score {self.score}, {self.status}>"
