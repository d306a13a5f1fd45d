"""Demonstrations in the replay memory.

They have a memory of their own, which is their tag, and nothing in it is ever overwritten. A person acts in every
tick, and the learner once in `repeat` ticks. So their play is cut into steps of `repeat` ticks, each with its real
frames and rewards, and labelled with the action that was held longest in it, or the first of equals.
"""

from collections.abc import Mapping, Sequence
from statistics import mode

import numpy as np

from ...engine import Action, State
from ...engine.actions import CODES
from ...engine.frames import GOING_ON, Camera, GameBatch
from .layout import Layout
from .memory import Memory
from .sampling import NO_ACTION
from .settings import DqnSettings


class Demonstrations:
    def __init__(self, layout: Layout, settings: DqnSettings) -> None:
        self.memory = Memory(settings, 1, settings.demonstration_limit + 1)
        self.steps = 0
        self.taken: dict[str, int] = {}  # for each demonstration, the tick up to which it is in the memory
        self.is_full = False  # some play was left out
        self._settings = settings
        self._actions = layout.actions
        self._game: GameBatch | None = None
        self._reached: tuple[str, bytes] | None = None  # where the open stretch of play has got to
        self._first_frame: np.ndarray | None = None  # of that stretch, until it has a whole step
        self._held: list[Action] = []  # the ticks of the step that is not yet whole
        self._reward = 0.0

    def add(self, name: str, state: State, actions: Sequence[Action]) -> None:
        """Take the play that began at `state`, which is changed, leaving out ticks that were taken before."""
        skipped = max(0, self.taken.get(name, 0) - state.tick)
        for action in actions[:skipped]:
            state.step(action)
        if len(actions) <= skipped or state.status != "running":
            return
        game = self._game if self._game and self._reached == (name, state.data) else self._open(state)
        standing = game.standings[0]
        for action in actions[skipped:]:
            game.step(np.array([CODES[action]], np.uint8))
            self._held.append(action if action in self._actions else Action.NIL)
            self._reward += float(standing["reward"])
            if len(self._held) == self._settings.repeat or standing["outcome"] != GOING_ON:
                self._finish_step(name, game)
            if standing["outcome"] != GOING_ON or self.is_full:
                break
        self._reached = (name, game.state(0).data)

    def restore(self, taken: Mapping[str, int]) -> None:
        """Go on from a memory that has been restored."""
        self.taken = {name: int(tick) for name, tick in taken.items()}
        self.steps = int((self.memory.steps["action"][: len(self.memory)] != NO_ACTION).sum())

    def _open(self, state: State) -> GameBatch:
        if self._game is None or self._game.game is not state.game:
            camera = Camera(state.game, self._settings.frame_view())
            self._game = GameBatch(camera, 1, reward_limit=self._settings.reward_limit)
        self._game.put(0, state)
        self._first_frame, self._held, self._reward = self._game.frames.copy(), [], 0.0
        return self._game

    def _finish_step(self, name: str, game: GameBatch) -> None:
        standing = game.standings[0]
        self.is_full |= len(self.memory) + 1 + (self._first_frame is not None) > len(self.memory.steps)
        if not self.is_full:
            if self._first_frame is not None:
                self.memory.see(self._first_frame, fresh=True)
            self.memory.record(self._actions.index(mode(self._held)), False, self._reward, standing["outcome"])
            self.memory.see(game.frames, fresh=False)
            self.steps += 1
            self.taken[name] = int(standing["tick"])
        self._first_frame, self._held, self._reward = None, [], 0.0
