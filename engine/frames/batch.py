"""Many games at once, from Python."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from ..actions import Action
from ..game import Game
from ..kernels import array_of, u8
from ..kernels.structs import describe_span
from ..model import RUNNING, Model
from ..opponents import hold_against
from ..state import State
from .painting import Painter
from .playing import REST, BatchBuffers, BatchSlot, StepResult, adopt_state, step_games, trace_game

_NO_CODES = np.zeros(0, np.uint8)
_NO_CODES_SPAN = describe_span(_NO_CODES, u8)
_TRACE_STEPS, _TRACE_BYTES = 512, 500_000  # the most steps in one `Trace`, and about the most bytes of states


def choices_of(game: Game) -> tuple[str, ...]:
    """What a learner chooses from: the avatar's actions, and doing nothing. An environment has only its own."""
    return game.actions if game.is_external else tuple(dict.fromkeys((*game.actions, Action.NIL)))


class FrameSource(Protocol):
    """What a batch needs of a `Camera`."""

    @property
    def game(self) -> Game: ...

    @property
    def shape(self) -> tuple[int, ...]: ...

    def painter(self, game: Game) -> Painter: ...


class Trace(NamedTuple):
    """What followed each of some steps of one game."""

    frames: np.ndarray
    results: np.ndarray
    states: list[bytes]  # their `key`


class GameBatch:
    """`count` games that step together, each holding its action for `repeat` ticks.

    They may be on any levels of the source's rules. `frames` [count, *source.shape] and `results` (`StepResult`
    records) are overwritten by every step. A game that has an opponent is stepped from Python, and drawn as the others.
    """

    def __init__(self, source: FrameSource, count: int, repeat: int = 1, reward_limit: float = math.inf) -> None:
        self.frames = np.zeros((count, *source.shape), np.uint8)
        self.results = StepResult.array(count)
        self._source = source
        self._levels: WeakKeyDictionary[Game, tuple[Model, Painter]] = WeakKeyDictionary()
        self._games = [source.game] * count
        self._opposed: dict[int, Game] = {}  # by index: those of the games that have an opponent
        slots = BatchSlot.array(count)
        self._slots = [BatchSlot.over(slots[index:]) for index in range(count)]
        for slot in self._slots:
            slot.set(state=np.empty(0, np.uint8))
        self._batch = BatchBuffers(repeat=repeat, reward_limit=reward_limit, slots=slots, frames=self.frames)
        self._batch.set(results=self.results)
        step_games.load()  # now, so that the first step does not wait for a compile

    def begin(self, index: int, game: Game, seed: int, codes: np.ndarray = _NO_CODES) -> None:
        """`put` the start of a level."""
        self.put(index, game.start(seed), codes)

    def put(self, index: int, state: State, codes: np.ndarray = _NO_CODES) -> None:
        """Make `state` that of one game, and then play a step for each of `codes`. Every game needs a state."""
        if self._opposed or state.game.opponent:
            state, codes = self._note_opponent(index % len(self._slots), state, codes)
        slot, game = self._slots[index], state.game
        if game is not self._games[index] or not len(slot.state):
            self._move(slot, game)
            self._games[index] = game
        state.load_into(slot.model)
        span = _NO_CODES_SPAN if codes is _NO_CODES else describe_span(codes, u8)
        adopt_state.native(self._batch.address, index % len(self._slots), span)

    def _note_opponent(self, index: int, state: State, codes: np.ndarray) -> tuple[State, np.ndarray]:
        """Play the codes that need an opponent, and return what is left for the kernel."""
        if state.game.opponent is None:
            self._opposed.pop(index, None)
            return state, codes
        self._opposed[index], state = state.game, state.copy()
        for code in codes[codes != REST].tolist():
            hold_against(state, code, self._batch.repeat)
        return state.side(state.game.player or 0), _NO_CODES

    def _step_against(self, index: int, code: int) -> None:
        state = self.state(index)
        reward = hold_against(state, code, self._batch.repeat, self._batch.reward_limit)
        self.put(index, state)
        self.results["exact_reward"][index] = self.results["reward"][index] = reward

    def _move(self, slot: BatchSlot, game: Game) -> None:
        if game not in self._levels:
            painter = self._source.painter(game)
            self._levels[game] = game.take_model(), painter
        slot.model, slot.painter = self._levels[game]
        room = len(slot.model.memory)
        if len(slot.state) < room:
            slot.set(state=np.empty(room * 9 // 8, np.uint8))  # pages that it never reaches cost nothing

    def renew_frames(self) -> None:
        """Leave `frames` to whoever holds it. In the new array, a game's frame is unset until it is put or stepped."""
        self.frames = np.empty_like(self.frames)
        self._batch.set(frames=self.frames)

    def state(self, index: int) -> State:
        game = self._opposed.get(index % len(self._slots), self._games[index])
        return game.restore(array_of(self._slots[index].state)[: self.results["size"][index]].tobytes())

    def step(self, codes: np.ndarray) -> None:
        """Play an action code, or REST, in each game. A finished game stays as it is."""
        if len(codes) != len(self.frames) or not self.results["size"].all():
            raise ValueError("every game of a batch needs a state and an action")
        if self._opposed:
            codes = codes.copy()
            for index in [index for index in self._opposed if codes[index] != REST]:
                self._step_against(index, int(codes[index]))
                codes[index] = REST
        step_games(self._batch, codes)

    def trace(self, index: int, codes: np.ndarray) -> Iterator[Trace]:
        """Play a step for each action code in one game, or until it ends, and tell of them in parts."""
        index = range(len(self._slots))[index]
        if not self.results["size"][index]:
            raise ValueError("this game of the batch has no state")
        if index in self._opposed:
            yield from self._trace_against(index, codes)
            return
        states = np.empty(len(self._slots[index].state) + _TRACE_BYTES, np.uint8)
        while len(next_codes := codes[:_TRACE_STEPS]):
            frames = np.empty((len(next_codes), *self.frames.shape[1:]), np.uint8)
            results = StepResult.array(len(next_codes))
            if not (count := trace_game(self._batch, index, next_codes, frames, results, states)):
                return
            ends = [0, *results["size"][:count].cumsum().tolist()]
            data = states[: ends[-1]].tobytes()
            yield Trace(frames[:count], results[:count], [data[start:end] for start, end in itertools.pairwise(ends)])
            codes = codes[count:]

    def _trace_against(self, index: int, codes: np.ndarray) -> Iterator[Trace]:
        for code in codes.tolist():
            if self.results["status"][index] != RUNNING:
                return
            self._step_against(index, code)
            yield Trace(self.frames[[index]], self.results[[index]], [self.state(index).data])
