"""Many games at once, from Python."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from ..actions import Action
from ..game import Game
from ..kernels import array_of, u8
from ..kernels.structs import describe_span
from ..model import Model
from ..state import State
from .camera import Camera, new_scratch
from .painting import Projection
from .playing import BatchBuffers, BatchSlot, StepResult, adopt_state, step_games

_NO_CODES = np.zeros(0, np.uint8)


def choices_of(game: Game) -> tuple[str, ...]:
    """What a learner chooses from: the avatar's actions, and doing nothing."""
    return tuple(dict.fromkeys((*game.actions, Action.NIL)))


class GameBatch:
    """`count` games that step together, each holding its action for `repeat` ticks.

    They may be on any levels of the camera's rules. `frames` [count, rows, columns] and `results` (`StepResult`
    records) are overwritten by every step.
    """

    def __init__(self, camera: Camera, count: int, repeat: int = 1, reward_limit: float = math.inf) -> None:
        self.frames = np.zeros((count, camera.view.rows, camera.view.columns), np.uint8)
        self.results = StepResult.array(count)
        self._camera = camera
        self._levels: WeakKeyDictionary[Game, tuple[Model, Projection]] = WeakKeyDictionary()
        self._games = [camera.game] * count
        slots = BatchSlot.array(count)
        self._slots = [BatchSlot.over(slots[index:]) for index in range(count)]
        for slot in self._slots:
            slot.set(state=np.empty(0, np.uint8))
        canvas, counts = new_scratch(camera.game)
        self._batch = BatchBuffers(repeat=repeat, reward_limit=reward_limit, slots=slots, frames=self.frames)
        self._batch.set(results=self.results, canvas=canvas, counts=counts)
        step_games.load()  # now, so that the first step does not wait for a compile

    def put(self, index: int, state: State, codes: np.ndarray = _NO_CODES) -> None:
        """Make `state` that of one game, and then play a step for each of `codes`. Every game needs a state."""
        index = range(len(self.frames))[index]
        model, projection = self._levels.get(state.game) or self._add_level(state.game)
        slot, self._games[index] = self._slots[index], state.game
        if vars(slot).get("model") is not model:
            slot.set(model=model, projection=projection)
        if len(slot.state) < len(model.memory):
            slot.set(state=np.empty(len(model.memory) * 9 // 8, np.uint8))  # pages that it never reaches cost nothing
        state.load_into(model)
        adopt_state.native(self._batch.address, index, describe_span(codes, u8))

    def _add_level(self, game: Game) -> tuple[Model, Projection]:
        projection, (canvas, _) = self._camera.on(game).projection, new_scratch(game)
        if len(canvas) > len(self._batch.canvas):
            self._batch.set(canvas=canvas)
        self._levels[game] = game.new_model(), projection
        return self._levels[game]

    def state(self, index: int) -> State:
        return self._games[index].restore(array_of(self._slots[index].state)[: self.results["size"][index]].tobytes())

    def step(self, codes: np.ndarray) -> None:
        """Play an action code, or REST, in each game. A finished game stays as it is."""
        if len(codes) != len(self.frames) or not self.results["size"].all():
            raise ValueError("every game of a batch needs a state and an action")
        step_games(self._batch, codes)
