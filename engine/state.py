"""A moment of a game, and what Python can ask about it."""

from __future__ import annotations

import numbers
import operator
import pickle
import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .actions import Action
from .capabilities import MODEL, SPRITES
from .errors import RollscopeError
from .kernels.rng import as_int64
from .metering import running_meter
from .model import EVERYTHING, NO_HIDDEN, Model
from .plans import PlanResults, checked_plans, first_fork_seed

if TYPE_CHECKING:
    from .game import Game

Status = Literal["running", "win", "loss"]
STATUSES: tuple[Status, ...] = ("running", "win", "loss")
OUTCOMES: dict[Status, int] = {"running": 0, "win": 1, "loss": -1}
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


def as_sprites(seen: np.ndarray, type_names: Sequence[str]) -> list[Sprite]:
    """From `model.Seen` records."""
    return [
        Sprite(type_names[int(kind)], x, y, width, height, CATEGORIES[category], number)
        for kind, category, number, x, y, width, height, _, _ in seen.tolist()
    ]


def as_seed(seed: int) -> int:
    """A user's seed as a kernel takes it."""
    try:
        return as_int64(operator.index(seed))
    except TypeError:
        raise RollscopeError(f"A seed is a whole number, not {seed!r}.") from None


def as_score(total: float) -> int | float:
    """A whole number if it is one. Otherwise it is rounded, so that a sum of tenths reads well."""
    rounded = total if isinstance(total, numbers.Integral) else round(float(total), 6)
    return int(rounded) if rounded == int(rounded) and abs(rounded) < 2**63 else rounded


class State(ABC):
    """One moment of a game. `step` changes it in place.

    A game written in Python overrides `advance` and `draw`, keeps whatever it needs in attributes that can be pickled,
    and draws all its random numbers from `rng`.
    """

    tick: int = 0  # ticks played, which is also the number of the next
    score: int = 0
    status: Status = "running"
    reward: float = 0.0  # what a learner earned in the last tick
    last_action: str = Action.NIL
    ending: str | None = None  # the rule that ended the game, in words
    notice: str | None = None  # something that the player should know about this state

    def __init__(self, game: Game, seed: int) -> None:
        self.game = game
        self.rng = random.Random(f"game {as_seed(seed)}")

    @abstractmethod
    def advance(self, action: str) -> None:
        """Apply one of the game's actions or NIL, and update `score`, `status` and `ending`. Others call `step`."""

    @abstractmethod
    def draw(self) -> np.ndarray:
        """The picture, as a new array: uint8 [height, width, 3], RGB."""

    def step(self, action: str | Sequence[str]) -> None:
        """Play one tick. An action that the player lacks acts as NIL, and a finished game stays as it is."""
        action, score = self.game.action_named(action), self.score
        if meter := running_meter():
            meter.add_tick()
        if self.status == "running":
            self.advance(action if action in self.game.actions else Action.NIL)
            self.tick, self.last_action, self.reward = self.tick + 1, action, float(self.score - score)
        if self.status == "running" and self.tick >= self.game.max_ticks:
            self.status, self.ending = "loss", f"The limit of {self.tick:,} ticks was reached."

    @property
    def data(self) -> bytes:
        """The whole state, for `Game.restore`. It is trusted, so never keep it in a file: keep a seed and actions."""
        return pickle.dumps((type(self), vars(self) | {"game": None}))

    @property
    def key(self) -> bytes:
        """Equal for two states of one level from which the same moves play alike."""
        return self.data

    def seen(self) -> bytes:
        """What a file must hold of this tick. That is nothing, unless the game `is_external`."""
        return b""

    def step_as_seen(self, action: str | Sequence[str], seen: bytes) -> None:
        """`step`, for a file that holds the next state's `seen`. Copies of this state can then make that move too."""
        self.step(action)

    def check_replay(self) -> None:  # noqa: B027 - other games are checked as they are opened
        """Raise if this state came from a file's `seen`, and its seed and actions no longer lead to it."""

    def copy(self) -> State:
        """An exact copy, random generator included: for rewinding."""
        return self.game.restore(self.data)

    def fork(self, seed: int) -> State:
        """A copy with its random generator reseeded: all that a planner may simulate on."""
        fork = self.copy()
        fork.rng.seed(f"fork {as_seed(seed)}")
        return fork

    def simulate(self, plans: ArrayLike, seed: int) -> PlanResults:
        """Play each row of `plans`, which holds positions in `game.actions`, on a fork of its own.

        A plan stops when its game ends. The same seed and plans give the same results.
        """
        plans = checked_plans(plans, self.game.actions)
        results, first_seed = np.empty((3, len(plans)), np.int64), first_fork_seed(as_seed(seed))
        if len(plans):
            self._play_plans(plans, first_seed, results)
        return PlanResults(*results)

    def _play_plans(self, plans: np.ndarray, first_seed: int, results: np.ndarray) -> None:
        for number, plan in enumerate(plans.tolist()):
            fork = self.fork(first_seed + number)
            for move in plan:
                if fork.status != "running":
                    break
                fork.step(self.game.actions[move])
            results[:, number] = fork.score, fork.tick - self.tick, OUTCOMES[fork.status]

    @property
    def scores(self) -> tuple[int, ...]:
        """Each player's score, player 0 first."""
        return (self.score,)

    @property
    def outcomes(self) -> tuple[Status, ...]:
        """Each player's status. They leave "running" together, and a draw is two wins or two losses."""
        return (self.status,)

    @property
    def last_actions(self) -> tuple[str, ...]:
        return (self.last_action,)

    def side(self, player: int) -> State:
        """A copy as one player has it: a state of `game.side(player)`, with that player's score, avatar and view."""
        self.game.require_player(player)
        return self.copy()

    # The capability SPRITES.

    def look(self, leave_out: int = EVERYTHING) -> np.ndarray:
        """The live sprites as `model.Seen` records, in drawing order. With NO_UNDRAWN this is the draw list."""
        raise self.game.lacks(SPRITES)

    @property
    def avatar(self) -> Avatar:
        raise self.game.lacks(SPRITES)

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

    def sprite_array(self) -> np.ndarray:
        """The sprites that are not hidden, as records: type, category, id, x, y, width, height, dx and dy."""
        return self.look(NO_HIDDEN)

    def nearest(self) -> np.ndarray:
        """Floats [type, 2]: the (dx, dy) in pixels from the avatar to the nearest sprite of each type, or NaN."""
        seen, avatar = self.sprite_array(), self.avatar
        offsets = np.stack([seen["x"], seen["y"]], axis=1) - np.array([avatar.x, avatar.y], np.float64)
        order = np.square(offsets).sum(axis=1).argsort(kind="stable")
        types, firsts = np.unique(seen["type"][order], return_index=True)
        nearest = np.full((len(self.game.types), 2), np.nan)
        nearest[types] = offsets[order[firsts]]
        return nearest

    def _sprites(self, leave_out: int) -> list[Sprite]:
        return as_sprites(self.look(leave_out), [kind.name for kind in self.game.types])

    # The capability MODEL.

    def load_into(self, model: Model) -> Model:
        """Make this the current state of a model, and return that. All bytes from outside enter a model here."""
        raise self.game.lacks(MODEL)

    @property
    def resources(self) -> dict[str, int]:
        """What the avatar holds, by name. Amounts of 0 are left out."""
        raise self.game.lacks(MODEL)

    def grid(self) -> np.ndarray:
        """Booleans [type, row, column]: which types, hidden ones apart, are in each cell."""
        raise self.game.lacks(MODEL)

    def events(self) -> list[Event]:
        """The last tick's collisions of the avatar and of what it made."""
        raise self.game.lacks(MODEL)

    def fingerprint(self) -> int:
        """A hash of what an agent may observe, apart from the tick, the score and the sprites' ids."""
        raise self.game.lacks(MODEL)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.game.restore, (self.data,)

    def __deepcopy__(self, memo: dict[int, Any]) -> State:
        return self.copy()

    def __repr__(self) -> str:
        return f"<State of {self.game.name}: tick {self.tick}, score {self.score}, {self.status}>"
