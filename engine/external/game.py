"""A Gymnasium environment as a `Game`."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import math
import numbers
import pickle
import re
import weakref
from typing import Any

import msgspec
import numpy as np

from ..actions import Action
from ..capabilities import FRAMES
from ..errors import RollscopeError
from ..frames.playing import CUT, GOING_ON
from ..game import Game, GameSource
from ..key_maps import KeyMap, store_key_map, stored_key_maps
from ..state import State, as_score, as_seed
from .consent import allow_module, split_name
from .description import NAME_PATTERN, EnvironmentFacts
from .host import EnvironmentHost
from .journal import EpisodeJournal, JournalEntry

_FEWEST_CELLS = 16  # along the longer side: the window shows a cell at 128 pixels at most

_hosts: weakref.WeakValueDictionary[str, EnvironmentHost] = weakref.WeakValueDictionary()  # by the facts' text


class EnvironmentGame(Game):
    """Its source holds its facts, so making it from a file imports nothing. Only playing a new move does."""

    kind = "gymnasium"
    capabilities = frozenset({FRAMES})
    is_external = True

    def __init__(self, source: GameSource) -> None:
        try:
            facts = self.facts = msgspec.json.decode(source.rules, type=EnvironmentFacts)
        except (msgspec.DecodeError, ValueError) as error:
            raise RollscopeError(f"The description of {source.name} is damaged ({error}).") from None
        super().__init__(dataclasses.replace(source, name=facts.name, level="0"))
        self.identity = self.level_identity = hashlib.sha256(facts.identity.encode()).hexdigest()
        self.actions, self.max_ticks, self.ticks_per_second = facts.actions, facts.max_ticks, facts.ticks_per_second
        common, longest = math.gcd(*facts.picture), max(facts.picture)
        self.block = max(n for n in range(1, max(1, longest // _FEWEST_CELLS) + 1) if common % n == 0)
        self.height, self.width = (side // self.block for side in facts.picture)
        self.goal = "Earn as much reward as you can."
        if facts.winning_score is not None:
            self.goal += f" A score of {as_score(facts.winning_score):,} wins."
        self.numbers = {action: number for number, action in enumerate(facts.actions)}
        self.host = _hosts.setdefault(source.rules, EnvironmentHost(facts.name, facts))
        self.journal = EpisodeJournal(facts, self.host)
        self.key_map = self._key_map(facts.keys)
        with contextlib.suppress(RollscopeError):  # the environment may have changed since
            self.key_map = self._key_map(stored_key_maps().get(facts.name, facts.keys))

    @classmethod
    def load(cls, name: Any, level: Any) -> Game:
        """Naming a module here allows it to be imported. Each call imports it afresh, and so sees any edit."""
        if not re.match(NAME_PATTERN, name):
            raise RollscopeError(f"An environment is named gym:ID or gym:MODULE:ID, as in gym:CartPole-v1, not {name}.")
        if str(level) != "0":
            raise RollscopeError(f"{name} has no level {level}. An environment's only level is 0.")
        allow_module(split_name(name)[0])
        host = EnvironmentHost(name)
        _hosts[rules := msgspec.json.encode(host.describe()).decode()] = host
        return cls(GameSource(cls.kind, name, "0", rules))

    @classmethod
    def from_source(cls, source: GameSource, **options: Any) -> Game:
        return cls(source)

    @property
    def why_no_rewinding(self) -> str:
        if self.journal.repeats:
            return ""
        return f"{self.name} does not repeat itself from a seed, so rewinding is disabled. What you see is recorded."

    @property
    def turn_based(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        """It waits for a key if no action is played without one."""
        return self.key_map is not None and self.key_map.action(()) is None

    def set_keys(self, texts: dict[str, str] | None) -> None:
        """Play with these keys from now on, in later runs too. None goes back to the environment's own."""
        self.key_map = self._key_map(self.facts.keys if texts is None else texts)
        store_key_map(self.name, None if texts is None else self.key_map)

    def action_named(self, name: object) -> str:
        """The environment's number for an action will do too, counting from 0."""
        if isinstance(name, numbers.Integral) and 0 <= int(name) < len(self.actions):
            return self.actions[int(name)]
        return super().action_named(name)

    def number_of(self, action: str) -> int:
        """An action that it lacks plays as NIL or, without that, as its first."""
        return self.numbers.get(action, self.numbers.get(Action.NIL, 0))

    def start(self, seed: int = 0) -> EnvironmentState:
        return EnvironmentState(self, self.journal.begin(as_seed(seed)))

    def start_as_seen(self, seed: int, seen: bytes) -> State:
        return EnvironmentState(self, self.journal.recall_start(as_seed(seed), seen))

    def restore(self, data: bytes) -> EnvironmentState:
        last_action, *entry = pickle.loads(data)
        return EnvironmentState(self, self.journal.unpack(*entry), last_action)

    def _key_map(self, texts: dict[str, str]) -> KeyMap:
        named = {self.action_named(action): text for action, text in texts.items()}
        if foreign := named.keys() - self.numbers.keys():
            raise RollscopeError(f"{self.name} has no action {min(foreign)}. It has {', '.join(self.actions)}.")
        return KeyMap({action: named.get(action, "") for action in self.actions})


class EnvironmentState(State):
    """A place in the game's journal, so a copy is free. `observation` is what the environment gave."""

    game: EnvironmentGame
    score: int | float  # pyright: ignore[reportIncompatibleVariableOverride]

    def __init__(self, game: EnvironmentGame, entry: JournalEntry, last_action: str = Action.NIL) -> None:
        self.game = game  # pyright: ignore[reportIncompatibleVariableOverride]
        self._move_to(entry, last_action)

    @property
    def observation(self) -> Any:
        """An array of the space's shape, or a number for a `Discrete` one."""
        array = self.game.journal.observation(self._entry)
        return array.copy() if array.shape else array.item()

    @property
    def terminated(self) -> bool:
        """Whether the episode has ended by the environment's rules, and not by truncation."""
        return self.outcome not in (GOING_ON, CUT)

    @property
    def notice(self) -> str | None:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self.game.why_no_rewinding or None

    def advance(self, action: str) -> None:
        self._move_to(self.game.journal.after(self._entry, self.game.number_of(action)), action)

    def step(self, action: Any) -> None:
        """If the environment fails, this raises and the state stays as it was."""
        action = self.game.action_named(action)
        if self.status == "running":
            self.advance(action)

    def step_as_seen(self, action: Any, seen: bytes) -> None:
        if self.status == "running":
            action = self.game.action_named(action)
            self._move_to(self.game.journal.recall(self._entry, self.game.number_of(action), seen), action)

    def seen(self) -> bytes:
        return msgspec.msgpack.encode(self.game.journal.whole(self._entry))

    def check_replay(self) -> None:
        self.game.journal.check(self._entry)

    def draw(self) -> np.ndarray:
        return self.game.journal.picture(self._entry).copy()

    @property
    def data(self) -> bytes:
        return pickle.dumps((str(self.last_action), *self.game.journal.pack(self._entry)))

    @property
    def key(self) -> bytes:
        return f"{self._entry.seed} {self.tick} {self._entry.digest}".encode()

    def copy(self) -> EnvironmentState:
        return EnvironmentState(self.game, self._entry, self.last_action)

    def fork(self, seed: int) -> EnvironmentState:
        """All that can be seen of this tick, without the seed. It cannot be stepped."""
        entry, seen = self._entry, self.game.journal.whole(self._entry)
        alone = JournalEntry(None, entry.first, bytearray(), entry.tick, entry.total, 0, seen)
        return EnvironmentState(self.game, alone, self.last_action)

    def _move_to(self, entry: JournalEntry, action: str) -> None:
        seen, self._entry, self.last_action = entry.seen, entry, action
        self.tick, self.reward, self.outcome = entry.tick, seen.reward, seen.outcome
        self.score = as_score(entry.total)  # pyright: ignore[reportIncompatibleVariableOverride]
        if seen.outcome != GOING_ON:
            self.status = "win" if seen.won else "loss"
            self.ending = f"The environment {'cut the episode short' if seen.outcome == CUT else 'ended the episode'}."
