"""An environment's frames for learners: the counterparts of `Camera` and `GameBatch`."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..frames.batch import Trace
from ..frames.playing import GOING_ON, REST
from ..game import Game
from ..state import State
from .encoding import FrameEncoding
from .game import EnvironmentGame, EnvironmentState
from .host import EnvironmentFault, Handle
from .server import RESULT


class PlainPalette(NamedTuple):
    colors: np.ndarray  # [ink, 3]
    shows_headings: bool = False


class EnvironmentCamera:
    def __init__(self, game: EnvironmentGame, of_picture: bool, shape: tuple[int, int], greys: int) -> None:
        self.game, self.shape = game, shape
        self.encoding = FrameEncoding(game.facts, of_picture, shape, greys)
        self.palette = PlainPalette(self.encoding.colors)

    def draw(self, state: Any) -> np.ndarray:
        return self.encoding.frames(np.array([state.draw() if self.encoding.of_picture else state.observation]))[0]

    def picture(self, frame: np.ndarray) -> np.ndarray:
        return self.palette.colors[frame]

    def onto_screen(self, values: np.ndarray, state: State) -> np.ndarray | None:
        """None unless a frame's pixels are places on the screen."""
        return values if self.encoding.of_picture or self.game.facts.observes_picture else None


class EnvironmentBatch:
    """`begin` and `step` play instances in the environment's process, which sends only their frames.

    `put` and `trace` follow states in the game's journal, so a demonstration gives what was really seen.
    """

    def __init__(self, camera: EnvironmentCamera, count: int, repeat: int = 1, reward_limit: float = math.inf) -> None:
        self._frames, self.results = np.zeros((count, *camera.shape), np.uint8), np.zeros(count, RESULT)
        self._camera, self._host, self._repeat, self._reward_limit = camera, camera.game.host, repeat, reward_limit
        self._numbers = np.full(REST + 1, REST, np.uint8)  # by an action's code
        self._numbers[: len(camera.game.all_actions)] = [*map(camera.game.number_of, camera.game.all_actions)]
        self._handle: Handle | None = None
        self._starts: dict[int, tuple[int, bytes]] = {}  # the seeds and actions of games that are yet to begin
        self._states: dict[int, EnvironmentState] = {}

    @property
    def frames(self) -> np.ndarray:
        self._send_starts()
        return self._frames

    def begin(self, index: int, game: Game, seed: int, codes: np.ndarray | None = None) -> None:
        """Games that begin at their start wait until a frame is needed, and are then reset in one request."""
        actions = b"" if codes is None else self._numbers[codes].tobytes()
        self._starts[index], self.results[index] = (seed, actions), 0
        if actions:
            self._send_starts()

    def step(self, codes: np.ndarray) -> None:
        self._send_starts()
        if len(playing := (codes != REST).nonzero()[0]):
            self._ask(playing, "step_batch", self._numbers[codes].tobytes())

    def put(self, index: int, state: Any) -> None:
        self._states[index], self._frames[index] = state.copy(), self._camera.draw(state)

    def trace(self, index: int, codes: np.ndarray) -> Iterator[Trace]:
        """A tick for each code."""
        state, limit = self._states[index], self._reward_limit
        for code in codes.tolist():
            if state.outcome != GOING_ON:
                return
            state.step(state.game.all_actions[code])
            result = np.zeros(1, RESULT)
            result["tick"], result["outcome"] = state.tick, state.outcome
            result["reward"] = min(max(state.reward, -limit), limit)
            yield Trace(self._camera.draw(state)[None], result, [state.key])

    def _send_starts(self) -> None:
        if starts := self._starts:
            self._starts = {}
            self._ask(list(starts), "begin_in_batch", starts)

    def _ask(self, games: Any, method: str, *arguments: Any) -> None:
        if self._handle is None:
            self._handle = self._host.new_handle()
            settings = self._camera.encoding, self._repeat, self._reward_limit
            self._host.ask(type(None), "open_batch", self._handle.number, *settings)
        elif not self._host.holds(self._handle):
            raise EnvironmentFault(f"These games of {self._host.name} were lost in an earlier fault.")
        frames, results = self._host.ask(tuple[bytes, bytes], method, self._handle.number, *arguments)
        self._frames[games] = np.frombuffer(frames, np.uint8).reshape(-1, *self._camera.shape)
        self.results[games] = np.frombuffer(results, RESULT)
