"""A play-out as a ghost on the board: the simulated game shows through the real one."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from ....engine import SPRITES, State
from ....engine.drawing import Renderer
from ....engine.iteration import Playout
from ....engine.model import NO_UNDRAWN
from . import board_marks as marks
from .overlays import avatar_centre, place_of_death

_DRIFT = 0.36  # of a cell, from the first point to the last, so that a path which doubles back can be followed


@dataclass(frozen=True)
class Ghost:
    states: list[State]  # before the play-out, and after each of its moves
    tree_moves: int
    moves: int  # that are shown

    @classmethod
    def of(cls, root: State, playout: Playout) -> "Ghost":
        states = [root.fork(playout.seed)]
        for move in playout.steps(root.game.player):
            states.append(states[-1].copy())
            states[-1].step(move)
        return cls(states, len(playout.selections), 0)

    @property
    def state(self) -> State:
        return self.states[self.moves]

    def picture(self, renderer: Renderer) -> np.ndarray:
        """The real game with the sprites that have moved or appeared on top, to be blended with the real game."""
        if SPRITES not in self.state.game.capabilities:
            return renderer.draw(self.state)
        real, simulated = self.states[0].look(NO_UNDRAWN), self.state.look(NO_UNDRAWN)
        place = ["type", "x", "y"]
        known = set(real[place].tolist())
        is_new = np.array([each not in known for each in simulated[place].tolist()], np.bool_)
        return renderer.draw_sprites(np.concatenate([real, simulated[is_new]], dtype=real.dtype))

    def draw(self, painter: QPainter) -> None:
        """In the game's own pixels: a solid line down the tree, a dashed one for the rollout, and a ring at the end."""
        block, centres = self.state.game.block, [avatar_centre(state) for state in self.states[: self.moves + 1]]
        if (end := centres[-1]) is None:
            return
        drift = QPointF(block, block) * _DRIFT
        points = [
            each + drift * (index / len(self.states) - 0.5) for index, each in enumerate(centres) if each is not None
        ]
        marks.stroke(painter, marks.line_through(points[self.tree_moves :]), marks.WHITE, block * 0.075, dashed=True)
        marks.stroke(painter, marks.line_through(points[: self.tree_moves + 1]), marks.LINE, block * 0.1)
        if (death := place_of_death(self.state)) is not None:
            marks.draw_death(painter, death, block)
        elif self.moves:
            marks.stroke(painter, marks.ring(end, block * 0.62), marks.WHITE, block * 0.05)
