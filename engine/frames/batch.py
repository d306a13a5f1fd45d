"""Many games at once, from Python."""

import math

import numpy as np

from ..actions import Action
from ..game import Game
from ..state import State
from .camera import Camera
from .playing import BatchBuffers, StepResult, adopt_state, step_games


def choices_of(game: Game) -> tuple[str, ...]:
    """What a learner chooses from: the avatar's actions, and doing nothing."""
    return tuple(dict.fromkeys((*game.actions, Action.NIL)))


class GameBatch:
    """`count` games of one level that step together, each holding its action for `repeat` ticks.

    `frames` [count, rows, columns] and `results` (`StepResult` records) are overwritten by every step.
    """

    def __init__(self, camera: Camera, count: int, repeat: int = 1, reward_limit: float = math.inf) -> None:
        self.game = camera.game
        self.frames = np.zeros((count, camera.view.rows, camera.view.columns), np.uint8)
        self.results = StepResult.array(count)
        self._model = self.game.new_model()
        self._states = np.zeros((count, len(self._model.memory)), np.uint8)
        self._batch = BatchBuffers(
            model=self._model,
            projection=camera.projection,
            repeat=repeat,
            reward_limit=reward_limit,
            states=self._states,
            frames=self.frames,
            results=self.results,
        )

    def put(self, index: int, state: State) -> None:
        """Make `state` that of one game. Every game needs one before it steps."""
        state.load_into(self._model)
        adopt_state.native(self._batch.address, range(len(self.frames))[index])

    def state(self, index: int) -> State:
        return self.game.restore(self._states[index, : self.results["size"][index]].tobytes())

    def step(self, codes: np.ndarray) -> None:
        """Play an action code, or REST, in each game. A finished game stays as it is."""
        if len(codes) != len(self.frames) or not self.results["size"].all():
            raise ValueError("every game of a batch needs a state and an action")
        step_games(self._batch, codes)
