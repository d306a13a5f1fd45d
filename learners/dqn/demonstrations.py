"""Demonstrations in the replay memory.

They have a memory of their own, which is their tag, and nothing in it is ever overwritten. A person acts in every
tick, and the learner once in `repeat` ticks. So their play is cut into steps of `repeat` ticks, each with its real
frames and rewards, and labelled with the action that was held longest in it, or the first of equals.

A move that is made again from the very same state, random generator included, is left out, whatever its name.
"""

import hashlib
from collections.abc import Mapping, Sequence
from statistics import mode

import numpy as np

from ...engine import Action, State
from ...engine.frames import GOING_ON, Camera, GameBatch
from ...engine.frames.playing import WON
from .layout import Layout
from .memory import Memory
from .sampling import NO_ACTION
from .settings import DqnSettings

STEPS_FOR_A_WIN = 50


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
        self._game: GameBatch | None = None
        self._reached: tuple[str, str, bytes] | None = None  # where the open stretch of play has got to
        self._first_frame: np.ndarray | None = None  # of that stretch, until it has a whole step
        self._held: dict[int, str] = {}  # the ticks of the step that is not yet whole, by their hashes
        self._reward = 0.0

    @property
    def amount(self) -> int:
        """How much there is to learn from, in steps. A win counts for more, since exploring may never find one."""
        return self.steps + STEPS_FOR_A_WIN * self.wins

    def add(self, name: str, state: State, actions: Sequence[str]) -> None:
        """Take the play that began at `state`, which is changed, leaving out ticks that were taken before."""
        taken = self.taken.get(name, 0)
        for action in actions:
            if state.status != "running" or self.is_full:
                break
            move = _hash_move(state, action)
            if state.tick < taken:
                self._moves.add(move)  # a checkpoint of version 1 has only the names
            if move in self._moves:
                state.step(action)
            else:
                self._play(name, state, action, move)

    def hashes(self) -> np.ndarray:
        """Of the moves that it holds, for a checkpoint."""
        return np.sort(np.fromiter(self._moves, np.uint64, len(self._moves)))

    def restore(self, taken: Mapping[str, int], moves: np.ndarray) -> None:
        """Go on from a memory that has been restored."""
        self.taken = {name: int(tick) for name, tick in taken.items()}
        self._moves = set(moves.tolist())
        self.wins = int((self.memory.steps["outcome"][: len(self.memory)] == WON).sum())
        self.steps = int((self.memory.steps["action"][: len(self.memory)] != NO_ACTION).sum())

    def _play(self, name: str, state: State, action: str, move: int) -> None:
        """Add one tick to the open stretch, or begin another if it does not follow on."""
        game = self._game if self._game and self._reached == _place(name, state) else self._open(state)
        game.step(np.array([state.game.codes[action]], np.uint8))
        state.step(action)
        result = game.results[0]
        self._held[move] = action if action in self._actions else Action.NIL
        self._reward += float(result["reward"])
        if len(self._held) == self._settings.repeat or result["outcome"] != GOING_ON:
            self._finish_step(name, game)
        self._reached = _place(name, state)

    def _open(self, state: State) -> GameBatch:
        if self._game is None:
            camera = Camera(state.game, self._settings.frame_view())
            self._game = GameBatch(camera, 1, reward_limit=self._settings.reward_limit)
        self._game.put(0, state)
        self._first_frame, self._held, self._reward = self._game.frames.copy(), {}, 0.0
        return self._game

    def _finish_step(self, name: str, game: GameBatch) -> None:
        result = game.results[0]
        self.is_full |= len(self.memory) + 1 + (self._first_frame is not None) > len(self.memory.steps)
        if not self.is_full:
            if self._first_frame is not None:
                self.memory.see(self._first_frame, fresh=True)
            self.memory.record(self._actions.index(mode(self._held.values())), False, self._reward, result["outcome"])
            self.memory.see(game.frames, fresh=False)
            self.steps += 1
            self.wins += int(result["outcome"] == WON)
            self._moves.update(self._held)
            self.taken[name] = int(result["tick"])
        self._first_frame, self._held, self._reward = None, {}, 0.0


def _place(name: str, state: State) -> tuple[str, str, bytes]:
    return name, state.game.level_identity, state.data


def _hash_move(state: State, action: str) -> int:
    digest = hashlib.blake2b(f"{state.game.level_identity} {state.game.codes[action]} ".encode(), digest_size=8)
    digest.update(state.data)
    return int.from_bytes(digest.digest())
