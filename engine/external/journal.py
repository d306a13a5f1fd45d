"""What an environment really gave in an episode, tick by tick, as a tree with a branch for each future.

An environment cannot be copied. So a move that has been made before is looked up here, and a new one is played by the
instance that stands at that tick. If none does, a new one replays the seed and the actions, and must give the same.
"""

from __future__ import annotations

import math
import uuid
import weakref
import zlib
from typing import Annotated

import msgspec
import numpy as np

from ..errors import RollscopeError
from ..frames.playing import CUT
from .description import EnvironmentFacts
from .host import EnvironmentHost, Handle
from .instance import Feedback


class SeenTick(msgspec.Struct, frozen=True, array_like=True):
    """One tick, as files hold it. Both arrays are compressed, as their difference from the episode's first."""

    observation: bytes
    picture: bytes  # empty if it is the observation, or has not been drawn
    reward: float
    outcome: Annotated[int, msgspec.Meta(ge=0, le=CUT)]
    won: bool


class JournalEntry:
    """One tick. It keeps all earlier ones alive, but later ones only if they came from a file."""

    def __init__(
        self, seed: int | None, first: SeenTick, path: bytearray, tick: int, total: float, digest: int, seen: SeenTick
    ) -> None:
        self.seed = seed  # None in what an agent is given, which cannot be played on
        self.first, self.seen = first, seen
        self.path = path  # of action numbers; it is shared with later ticks
        self.tick, self.total, self.digest = tick, total, digest
        self.token = uuid.uuid4().bytes
        self.parent: JournalEntry | None = None
        self.children: dict[int, weakref.ref[JournalEntry]] = {}
        self.recalled: tuple[JournalEntry, ...] = ()
        self.instance: Handle | None = None  # that stands at this tick

    @property
    def actions(self) -> bytes:
        return bytes(self.path[: self.tick])

    def child(self, action: int) -> JournalEntry | None:
        return self.children[action]() if action in self.children else None


class EpisodeJournal:
    """The episodes of one game. Any thread may call it, and looking something up never waits for the environment."""

    def __init__(self, facts: EnvironmentFacts, host: EnvironmentHost) -> None:
        self.repeats = facts.repeats  # until a replay differs
        self._facts, self._host = facts, host
        self._observation_bytes = facts.observations.size * np.dtype(facts.observations.dtype).itemsize
        self._picture_bytes = math.prod(facts.picture) * 3
        self._by_token: weakref.WeakValueDictionary[bytes, JournalEntry] = weakref.WeakValueDictionary()
        self._firsts: dict[bytes, np.ndarray] = {}  # the latest few, unpacked

    def begin(self, seed: int) -> JournalEntry:
        with self._host.lock:
            instance = self._host.new_handle()
            digest, feedback = self._host.ask(tuple[int, Feedback], "replay", instance.number, seed, b"")
            picture = b"" if self._facts.observes_picture else zlib.compress(self._drawn(instance), 1)
        seen = SeenTick(zlib.compress(feedback.observation, 1), picture, 0.0, feedback.outcome, False)
        entry = JournalEntry(seed, seen, bytearray(), 0, 0.0, digest, seen)
        entry.instance = instance
        return entry

    def after(self, entry: JournalEntry, action: int) -> JournalEntry:
        if child := entry.child(action):
            return child
        with self._host.lock:
            if child := entry.child(action):
                return child
            instance, entry.instance = self._instance_at(entry), None
            feedback = self._host.ask(Feedback, "step", instance.number, action)
            observation = self._packed(feedback.observation, entry.first.observation)
            child = _add(
                entry, action, SeenTick(observation, b"", feedback.reward, feedback.outcome, feedback.won), feedback
            )
            child.instance = instance
            return child

    def recall_start(self, seed: int, stored: bytes) -> JournalEntry:
        seen, feedback = self._checked(stored, None)
        return JournalEntry(seed, seen, bytearray(), 0, 0.0, feedback.digest(0, 0), seen)

    def recall(self, entry: JournalEntry, action: int, stored: bytes) -> JournalEntry:
        """Add a tick as a file holds it, without asking the environment."""
        if (child := entry.child(action)) is None:
            child = _add(entry, action, *self._checked(stored, entry.first))
            entry.recalled += (child,)
        return child

    def check(self, entry: JournalEntry) -> None:
        """Replay the seed and the actions up to this tick. It raises if they give anything else."""
        self._replayed(entry)

    def whole(self, entry: JournalEntry) -> SeenTick:
        """With its picture, which is drawn only when it is first needed."""
        if not (entry.seen.picture or self._facts.observes_picture):
            with self._host.lock:
                entry.instance = self._instance_at(entry)
                picture = self._packed(self._drawn(entry.instance), entry.first.picture)
                entry.seen = msgspec.structs.replace(entry.seen, picture=picture)
        return entry.seen

    def observation(self, entry: JournalEntry) -> np.ndarray:
        first = entry.first.observation if entry.tick else None
        return self._facts.observations.array(self._unpacked(entry.seen.observation, first, self._observation_bytes))

    def picture(self, entry: JournalEntry) -> np.ndarray:
        if self._facts.observes_picture:
            data = self.observation(entry).tobytes()
        else:
            first = entry.first.picture if entry.tick else None
            data = self._unpacked(self.whole(entry).picture, first, self._picture_bytes)
        return np.frombuffer(data, np.uint8).reshape(*self._facts.picture, 3)

    def pack(self, entry: JournalEntry) -> tuple[object, ...]:
        """For `unpack`, in this process or another."""
        self._by_token[entry.token] = entry
        return entry.token, entry.seed, entry.first, entry.actions, entry.tick, entry.total, entry.digest, entry.seen

    def unpack(
        self,
        token: bytes,
        seed: int | None,
        first: SeenTick,
        path: bytes,
        tick: int,
        total: float,
        digest: int,
        seen: SeenTick,
    ) -> JournalEntry:
        return self._by_token.get(token) or JournalEntry(seed, first, bytearray(path), tick, total, digest, seen)

    def _instance_at(self, entry: JournalEntry) -> Handle:
        if entry.seed is None:
            raise RollscopeError(f"{self._facts.name} has no forward model, so an agent cannot try moves in it.")
        if entry.instance and self._host.holds(entry.instance):
            return entry.instance
        if not self.repeats:
            raise RollscopeError(
                f"{self._facts.name} does not repeat itself, so it cannot be played on from tick {entry.tick:,}. "
                "Start a new game."
            )
        return self._replayed(entry)

    def _replayed(self, entry: JournalEntry) -> Handle:
        with self._host.lock:
            instance = self._host.new_handle()
            digest, _ = self._host.ask(tuple[int, Feedback], "replay", instance.number, entry.seed, entry.actions)
        if digest != entry.digest:
            self.repeats = False
            raise RollscopeError(
                f"{self._facts.name} does not repeat itself: its seed and actions no longer give what was seen up to "
                f"tick {entry.tick:,}. So the game cannot be played on from there."
            )
        return instance

    def _drawn(self, instance: Handle) -> bytes:
        return self._host.ask(bytes, "draw", instance.number)

    def _checked(self, stored: bytes, first: SeenTick | None) -> tuple[SeenTick, Feedback]:
        try:
            seen = msgspec.msgpack.decode(stored, type=SeenTick)
            observation = self._unpacked(seen.observation, first and first.observation, self._observation_bytes)
            if not self._facts.observes_picture:
                _inflated(seen.picture, self._picture_bytes)
            if not math.isfinite(seen.reward):
                raise ValueError("a reward is not a number")
        except (ValueError, zlib.error, msgspec.DecodeError) as error:
            raise RollscopeError(f"What it holds of a tick of {self._facts.name} is damaged ({error}).") from None
        return seen, Feedback(observation, seen.reward, seen.outcome, seen.won)

    def _packed(self, data: bytes, first: bytes) -> bytes:
        return zlib.compress((np.frombuffer(data, np.uint8) ^ self._first(first, len(data))).data, 1)

    def _unpacked(self, packed: bytes, first: bytes | None, size: int) -> bytes:
        data = _inflated(packed, size)
        return data if first is None else (np.frombuffer(data, np.uint8) ^ self._first(first, size)).tobytes()

    def _first(self, packed: bytes, size: int) -> np.ndarray:
        if (array := self._firsts.get(packed)) is None:
            array = np.frombuffer(_inflated(packed, size), np.uint8)
            self._firsts = dict([*self._firsts.items()][-7:]) | {packed: array}
        return array


def _add(entry: JournalEntry, action: int, seen: SeenTick, feedback: Feedback) -> JournalEntry:
    path = entry.path if len(entry.path) == entry.tick else entry.path[: entry.tick]
    path.append(action)
    digest = feedback.digest(entry.digest, action)
    child = JournalEntry(entry.seed, entry.first, path, entry.tick + 1, entry.total + seen.reward, digest, seen)
    child.parent, entry.children[action] = entry, weakref.ref(child)
    return child


def _inflated(packed: bytes, size: int) -> bytes:
    if len(data := zlib.decompressobj().decompress(packed, size + 1)) != size:
        raise ValueError("an array has the wrong size")
    return data
