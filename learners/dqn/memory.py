"""The replay memory: each frame once, as bytes."""

import numpy as np
from numpy.typing import ArrayLike

from ...engine.frames import LOST, WON
from ...engine.kernels import array_of
from ...engine.kernels.rng import Rng
from .sampling import NO_ACTION, ReturnSettings, Ring, SlotQueue, Step, Transitions, copy_newest, draw_transitions
from .settings import Design

SLOT_BYTES = Step.dtype.itemsize + 16  # besides its frame: the step, and room in the lists of deaths and rewards


class Minibatch:
    """Room for the transitions of one update."""

    def __init__(self, design: Design, size: int) -> None:
        self.frames = np.zeros((size, design.stack, design.view_rows, design.view_columns), np.uint8)
        self.next_frames = np.zeros_like(self.frames)
        self.actions = np.zeros(size, np.int64)
        self.returns = np.zeros(size, np.float32)
        self.discounts = np.zeros(size, np.float32)
        self.imitation = np.zeros(size, np.float32)
        self.struct = Transitions(**vars(self))

    def __len__(self) -> int:
        return len(self.actions)


class Memory:
    """The latest `rows` frames of each of `games` games. Calls to `see` and `record` alternate, `see` first."""

    def __init__(self, design: Design, games: int, rows: int) -> None:
        self.games = games
        self.frames = np.zeros((rows * games, design.view_rows, design.view_columns), np.uint8)
        self.steps = Step.array(rows * games)
        self.written = 0  # slots, ever
        self._stack = design.stack
        self._ring = Ring(
            pixels=design.view_rows * design.view_columns,
            stride=games,
            stack=design.stack,
            frames=self.frames,
            steps=self.steps,
            deaths=SlotQueue(slots=np.zeros(rows * games, np.int64)),
            rewards=SlotQueue(slots=np.zeros(rows * games, np.int64)),
        )
        for kernel in (copy_newest, draw_transitions):  # now, so that compiling takes none of a run's minutes
            kernel.load()

    def __len__(self) -> int:
        return min(self.written, len(self.steps))

    def see(self, frames: np.ndarray, fresh: ArrayLike) -> None:
        """Add each game's next frame. A `fresh` one begins a stretch of play: no stack or return reaches across."""
        ages = np.where(fresh, 0, np.minimum(self.steps[self._newest]["age"], 254) + 1)
        self._ring.written = self.written = self.written + self.games
        self.frames[self._newest] = frames
        steps = self.steps[self._newest]
        steps["action"], steps["outcome"], steps["age"] = NO_ACTION, 0, ages

    def record(self, actions: ArrayLike, explored: ArrayLike, rewards: ArrayLike, outcomes: ArrayLike) -> None:
        """Say what was played from the newest frames, and what came of it."""
        steps = self.steps[self._newest]
        steps["action"], steps["explored"], steps["reward"], steps["outcome"] = actions, explored, rewards, outcomes
        self._note_events(steps, self.written - self.games)

    def extend(self, actions: ArrayLike, rewards: ArrayLike, outcomes: ArrayLike, frames: np.ndarray) -> None:
        """`record` and `see` for each of `frames`, in a memory of one game that has room for them all."""
        first, count = self.written, len(frames)
        self._ring.written = self.written = first + count
        self.frames[first : first + count] = frames
        seen, played = self.steps[first : first + count], self.steps[first - 1 : first - 1 + count]
        ages = np.minimum(int(played["age"][0]) + 1 + np.arange(count), 255)
        seen["action"], seen["outcome"], seen["age"] = NO_ACTION, 0, ages
        played["action"], played["explored"], played["reward"], played["outcome"] = actions, False, rewards, outcomes
        self._note_events(played, first - 1)

    def stacks(self) -> np.ndarray:
        """What each game's network sees now: [games, stack, rows, columns]."""
        stacks = np.empty((self.games, self._stack, *self.frames.shape[1:]), np.uint8)
        copy_newest(self._ring, stacks)
        return stacks

    def draw(
        self,
        batch: Minibatch,
        start: int,
        end: int,
        returns: ReturnSettings,
        rng: Rng,
        deaths: int = 0,
        rewards: int = 0,
    ) -> None:
        """Fill part of a batch at random, some from just before deaths and rewards. The memory must not be empty."""
        draw_transitions(self._ring, returns, rng, batch.struct, start, end, deaths, rewards)

    def restore(self, written: int, steps: np.ndarray, action_count: int) -> None:
        """Take stored `steps[: len(self)]`, after checking all that the kernels rely on. The frames are set apart."""
        self._ring.written = self.written = written
        self.steps[: len(self)] = steps
        oldest = written - len(self)
        rows = np.roll(self.steps[: len(self)], -oldest).reshape(-1, self.games)
        played = rows["action"] != NO_ACTION
        sound = (rows["action"] >= NO_ACTION) & (rows["action"] < action_count) & (played | (rows["outcome"] == 0))
        sound[1:] &= played[:-1] == (rows["age"][1:] > 0)
        can_draw = len(rows) <= 1 or played[self._stack - 1 if oldest else 0 :].any()
        if written % self.games or not sound.all() or played[-1:].any() or not can_draw:
            raise ValueError("its replay memory is not one that play could give")
        self._note_events(rows.reshape(-1), oldest)

    @property
    def _newest(self) -> slice:
        start = (self.written - self.games) % len(self.steps)
        return slice(start, start + self.games)

    def _note_events(self, steps: np.ndarray, first_slot: int) -> None:
        outcomes = steps["outcome"]
        paid = (outcomes == WON) | ((steps["reward"] > 0) & (steps["action"] != NO_ACTION))
        for queue, happened in ((self._ring.deaths, outcomes == LOST), (self._ring.rewards, paid)):
            if len(slots := happened.nonzero()[0]):
                places = np.arange(queue.written, queue.written + len(slots)) % len(self.steps)
                array_of(queue.slots)[places] = first_slot + slots
                queue.written += len(slots)
