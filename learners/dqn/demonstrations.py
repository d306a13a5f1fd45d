"""Demonstrations in the replay memory.

They have a memory of their own, which is their tag, and nothing in it is ever overwritten. A person acts in every
tick, and the learner once in `repeat` ticks. So their play is cut into steps of `repeat` ticks, each with its real
frames and rewards, and labelled with the action that was held longest in it, or the first of equals.

A move that is made again from the very same state, random generator included, is left out, whatever its name.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...engine import Action, State
from ...engine.frames import GOING_ON
from ...engine.frames.playing import WON
from .layout import Layout
from .memory import Memory
from .sampling import NO_ACTION
from .settings import DqnSettings
from .sight import FrameBatch, batch_for

STEPS_FOR_A_WIN = 50


class TickResult(NamedTuple):
    """How a game stands after a tick."""

    data: bytes  # the `key` of its state
    frame: np.ndarray
    tick: int
    reward: float
    outcome: int


class DemonstrationMemory:
    def __init__(self, layout: Layout, settings: DqnSettings) -> None:
        self.memory = Memory(settings, 1, settings.demonstration_limit + 1)
        self.steps = 0
        self.wins = 0
        self.taken: dict[str, int] = {}  # for each demonstration, the tick up to which it is in the memory
        self._moves: set[int] = set()  # a hash of each tick in the memory
        self.is_full = False  # some play was left out
        self._settings = settings
        self._actions = layout.actions
        self._game: FrameBatch | None = None
        self._reached: tuple[tuple[str, str], bytes] | None = None  # where the open stretch of play has got to
        self._first_frame: np.ndarray | None = None  # of that stretch, until it has a whole step
        self._held: dict[int, int] = {}  # the actions of the step that is not yet whole, by their hashes
        self._reward = 0.0
        self._waiting: list[tuple[int, float, int, np.ndarray]] = []  # whole steps, to be stored together

    @property
    def amount(self) -> int:
        """How much there is to learn from, in steps. A win counts for more, since exploring may never find one."""
        return self.steps + STEPS_FOR_A_WIN * self.wins

    def add(self, name: str, state: State, actions: Sequence[str]) -> None:
        """Take the play that began at `state`, leaving out ticks that were taken before."""
        game, taken = state.game, self.taken.get(name, 0)
        if self._game is None:
            self._game = batch_for(game, self._settings, 1, reward_limit=self._settings.reward_limit)
        self._game.put(0, state)
        positions = {action: position for position, action in enumerate(self._actions)}
        labels = [positions.get(each, positions.get(Action.NIL, 0)) for each in game.all_actions]
        hashers = [
            hashlib.blake2b(f"{game.level_identity} {code} ".encode(), digest_size=8) for code in range(len(labels))
        ]
        codes = [game.codes[action] for action in actions]
        stretch, data, frame = (name, game.level_identity), state.key, self._game.frames[0].copy()
        for code, after in zip(codes, _ticks_of(self._game, codes), strict=False):
            if self.is_full:
                break
            hasher = hashers[code].copy()
            hasher.update(data)
            move = int.from_bytes(hasher.digest())
            if after.tick <= taken:
                self._moves.add(move)  # a checkpoint of version 1 has only the names
            if move not in self._moves:
                if self._reached != (stretch, data):
                    self._open(frame)
                self._hold(name, move, labels[code], after)
                self._reached = stretch, after.data
            data, frame = after.data, after.frame
        self._store_steps()

    def hashes(self) -> np.ndarray:
        """Of the moves that it holds, for a checkpoint."""
        return np.sort(np.fromiter(self._moves, np.uint64, len(self._moves)))

    def restore(self, taken: Mapping[str, int], moves: np.ndarray) -> None:
        """Go on from a memory that has been restored."""
        self.taken = {name: int(tick) for name, tick in taken.items()}
        self._moves = set(moves.tolist())
        self.wins = int((self.memory.steps["outcome"][: len(self.memory)] == WON).sum())
        self.steps = int((self.memory.steps["action"][: len(self.memory)] != NO_ACTION).sum())

    def _open(self, frame: np.ndarray) -> None:
        """Begin another stretch."""
        self._store_steps()
        self._first_frame, self._held, self._reward = frame.copy(), {}, 0.0

    def _hold(self, name: str, move: int, action: int, after: TickResult) -> None:
        """Add one tick to the open stretch."""
        self._held[move] = action
        self._reward += after.reward
        if len(self._held) == self._settings.repeat or after.outcome != GOING_ON:
            self._finish_step(name, after)

    def _finish_step(self, name: str, after: TickResult) -> None:
        slots = self.memory.written + len(self._waiting) + 1 + (self._first_frame is not None)
        self.is_full |= slots > len(self.memory.steps)
        if not self.is_full:
            if self._first_frame is not None:
                self.memory.see(self._first_frame, fresh=True)
            held = list(self._held.values())
            self._waiting.append((max(held, key=held.count), self._reward, after.outcome, after.frame))
            self.steps += 1
            self.wins += after.outcome == WON
            self._moves.update(self._held)
            self.taken[name] = after.tick
        self._first_frame, self._held, self._reward = None, {}, 0.0

    def _store_steps(self) -> None:
        if self._waiting:
            actions, rewards, outcomes, frames = zip(*self._waiting, strict=True)
            self.memory.extend(actions, rewards, outcomes, np.array(frames))
            self._waiting = []


def _ticks_of(game: FrameBatch, codes: list[int]) -> Iterator[TickResult]:
    """Play them in a batch of one game, or until it ends."""
    for frames, results, states in game.trace(0, np.array(codes, np.uint8)):
        numbers = (results[field].tolist() for field in ("tick", "reward", "outcome"))
        yield from map(TickResult, states, frames, *numbers)
