"""Games with a compiled forward model, whose states are flat bytes."""

# A compiled state reads its fields from its bytes.
# pyright: reportIncompatibleVariableOverride=false, reportIncompatibleMethodOverride=false

from __future__ import annotations

import functools
import hashlib
import struct
import threading
from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from . import queries
from .capabilities import MODEL, SPRITES
from .errors import RollscopeError
from .game import Game, GameSource
from .kernels import array_of
from .model import EVENT_BYTES, EVERYTHING, Collision, Head, Model
from .opponents import Opponent
from .plans import play_plans
from .sprite_cache import SpriteCache
from .state import STATUSES, Avatar, Event, Sprite, State, Status, as_seed

if TYPE_CHECKING:
    from .drawing import Renderer


class CompiledGame(Game):
    capabilities = frozenset({MODEL, SPRITES})

    def __init__(self, source: GameSource) -> None:
        super().__init__(source)
        self._per_thread = threading.local()
        self._state_class = CompiledState

    def _sibling(self, source: GameSource) -> Self:
        """A shallow copy, for another level of the same rules to start from."""
        game = object.__new__(type(self))
        vars(game).update(vars(self), source=source, _per_thread=threading.local())
        vars(game).pop("level_key", None)
        return game

    def against(self, opponent: Opponent | None) -> Game:
        if self.player is None:
            return super().against(opponent)
        plain = cast(CompiledGame, self.side(self.player))
        if opponent is None:
            return plain
        opposed = plain._sibling(plain.source)
        opposed.opponent, opposed._per_thread = opponent, plain._per_thread
        return opposed

    @functools.cached_property
    def level_key(self) -> int:
        """`level_identity` as a number that a model can hold."""
        return int.from_bytes(hashlib.sha256(self.level_identity.encode()).digest()[:7])

    @abstractmethod
    def describe_ending(self, ending: int) -> str:
        """The rule behind a finished state's `ending` number, in words."""

    def restore(self, data: bytes) -> State:
        return self._state_class(self, data)

    def current_state(self, model: Model) -> State:
        return self._state_class(self, array_of(model.memory)[: model.state.size].tobytes())

    def thread_model(self) -> Model:
        return self.workspace().model

    def take_model(self) -> Model:
        model = self.thread_model()
        vars(self._per_thread).clear()
        return model

    def workspace(self) -> Workspace:
        try:
            return self._per_thread.workspace
        except AttributeError:
            self._per_thread.workspace = Workspace(self.new_model())
            return self._per_thread.workspace

    def sprite_cache(self) -> SpriteCache:
        """This thread's, which lists what is in `thread_model`."""
        if not hasattr(self._per_thread, "sprite_cache"):
            self._per_thread.sprite_cache = SpriteCache(self.thread_model(), [kind.name for kind in self.types])
        return self._per_thread.sprite_cache

    def renderer(self) -> Renderer:
        """This thread's, which `State.draw` uses."""
        if not hasattr(self._per_thread, "renderer"):
            from .drawing import Renderer

            self._per_thread.renderer = Renderer(self)
        return self._per_thread.renderer


class Workspace:
    """A model with its hot handles looked up once."""

    __slots__ = ("address", "memory", "model", "step")

    def __init__(self, model: Model) -> None:
        self.model = model
        self.address = model.address
        self.memory = array_of(model.memory).data
        self.step = queries.step_model.native


def _reader(field: str, code: str) -> Callable[[bytes], tuple[Any, ...]]:
    return struct.Struct(f"={Head.fields[field].offset}x{code}").unpack_from


_read_tick, _read_score, _read_status = _reader("tick", "i"), _reader("score", "q"), _reader("status", "h")


class CompiledState(State):
    """`data` is immutable, so copies share it until one of them steps. It holds raw indices that kernels trust."""

    __slots__ = ("data", "game")
    game: CompiledGame
    data: bytes

    def __init__(self, game: CompiledGame, data: bytes) -> None:
        self.game = game
        self.data = data

    def load_into(self, model: Model) -> Model:
        if model.level_key != self.game.level_key:
            raise RollscopeError(
                f"This state is of {self.game.name}, level {self.game.level}, and was given to something that was "
                "made for another game or level."
            )
        array_of(model.memory).data[: len(self.data)] = self.data
        return model

    def step(self, action: Any) -> None:
        game = self.game
        try:
            code = game.codes[action]
        except (KeyError, TypeError):
            code = game.codes[game.action_named(action)]
        workspace = game.workspace()
        workspace.memory[: len(self.data)] = self.data
        self.data = workspace.memory[: workspace.step(workspace.address, code)].tobytes()

    advance = step

    def draw(self) -> np.ndarray:
        return self.game.renderer().draw(self)

    def copy(self) -> State:
        return type(self)(self.game, self.data)

    def fork(self, seed: int) -> State:
        model = self._model()
        queries.reseed_model.native(model.address, as_seed(seed))
        return type(self)(self.game, self.game.workspace().memory[: len(self.data)].tobytes())

    def _play_plans(self, plans: np.ndarray, first_seed: int, results: np.ndarray) -> None:
        game = self.game
        codes = np.array([game.codes[action] for action in game.actions], np.uint8)
        play_plans(game.thread_model(), np.frombuffer(self.data, np.uint8), plans, codes, first_seed, results)

    @property
    def tick(self) -> int:
        return _read_tick(self.data)[0]

    @property
    def score(self) -> int:
        return _read_score(self.data)[0]

    @property
    def status(self) -> Status:
        return STATUSES[_read_status(self.data)[0]]

    @property
    def reward(self) -> float:
        return float(self._head()["reward"])

    @property
    def last_action(self) -> str:
        return self.game.all_actions[self._head()["last_action"]]

    @property
    def ending(self) -> str | None:
        return None if self.status == "running" else self.game.describe_ending(int(self._head()["ending"]))

    @property
    def notice(self) -> str | None:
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
        model = self._model()
        queries.list_stock(model)
        amounts = array_of(model.stock).tolist()
        return {kind.name: amount for kind, amount in zip(self.game.types, amounts, strict=True) if amount}

    def grid(self) -> np.ndarray:
        grid = np.empty((len(self.game.types), self.game.height, self.game.width), np.bool_)
        queries.list_occupancy.native(self._model().address, (grid.ctypes.data, grid.size))
        return grid

    def events(self) -> list[Event]:
        size = int(self._head()["event_count"]) * EVENT_BYTES
        records = np.frombuffer(self.data, Collision.dtype, offset=len(self.data) - size).tolist()
        types = self.game.types
        return [Event(types[a].name, types[p].name, bool(shot), *rest) for a, p, shot, *rest in records]

    def look(self, leave_out: int = EVERYTHING) -> np.ndarray:
        model = self._model()
        seen = array_of(model.seen)[: queries.list_sprites.native(model.address, leave_out)]
        return np.frombuffer(bytearray(seen.view(np.uint8)), seen.dtype)  # NumPy would copy records field by field

    def sprites(self) -> list[Sprite]:
        self._model()
        return self.game.sprite_cache().sprites()

    def observe(self) -> dict[str, list[Sprite]]:
        self._model()
        return self.game.sprite_cache().observe()

    def nearest(self) -> np.ndarray:
        offsets = np.empty((len(self.game.types), 2))
        queries.list_nearest(self._model(), offsets)
        return offsets

    def fingerprint(self) -> int:
        return queries.hash_state.native(self._model().address)

    def _head(self) -> np.void:
        return np.frombuffer(self.data, Head.dtype, count=1)[0]

    def _model(self) -> Model:
        workspace = self.game.workspace()
        workspace.memory[: len(self.data)] = self.data
        return workspace.model
