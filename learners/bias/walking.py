"""Walking distances to each visible sprite type, over a map whose walls and dangers are learned from play-outs.

The distances are found once for each move, from every cell, so a simulated tick only looks them up.
"""

import math

import numpy as np

from ...engine import Game
from ...engine.decision import Table
from ...engine.kernels import (
    Const,
    Span,
    Struct,
    array_of,
    f32,
    f64,
    flag,
    i32,
    i64,
    inline,
    zeros,
)
from ...engine.model import IMMOVABLE, Model
from ..mapping.cells import avatar_cell
from ..mapping.contacts import TypeKnowledge
from ..mapping.cost_map import CostMap, on_map
from .features import FEATURE_CATEGORIES, NO_FEATURE, number_types
from .parts import Part

MAPPED_CATEGORIES = FEATURE_CATEGORIES | 1 << IMMOVABLE
UNEXPLORED = "(unexplored)"  # the last goal: the open cells in which the real avatar has not been
MAX_DISTANCES = 16_384  # goals × cells; a larger level is mapped only around the avatar, which bounds the time
MIN_SIDE = 9  # cells


class Moment(Struct):
    """What a tick is compared with, to learn what it did."""

    score: i64
    held: i64  # the avatar's resources, added up
    health: i32
    avatar_type: i32
    x: i32
    y: i32
    cell: i32  # of the map, or OFF_MAP


class WalkingMap(Part):
    """A *goal* is a visible sprite type or, last of all, the unexplored cells."""

    knowledge: TypeKnowledge
    cost_map: CostMap
    types: Const[Span[i32]]  # [goals − 1] the sprite type of each
    of_type: Const[Span[i32]]  # [types] the goal of each, or NO_FEATURE
    met: Span[flag]  # [goals] whether it has ever been present
    has_paid: Span[flag]  # [goals]
    tried: Span[flag]  # [goals]
    population: Span[i32]  # [goals] this and the next five are of the root
    holds: Span[flag]  # [goals, cells] whether the goal is in the cell
    beyond: Span[i32]  # [goals] the level's cell of the nearest one that is off the map, or OFF_MAP
    distances: Span[i32]  # [goals, cells] to the nearest, the avatar's own cell aside; FAR where there is no way
    worths: Span[f64]  # [goals] in points
    target: i64  # the goal with the most worth for its distance, or NO_FEATURE
    scratch: Span[i32]  # [cells]

    moves: i64  # how many roots it has been shown
    tick: i64  # of the last
    explored_since: i64  # a move: earlier visits are forgotten
    visited: Span[i32]  # [level's cells] the last move at which the real avatar was there, or 0
    fatigue: Span[f32]  # [level's cells] moves spent in vain on reaching the cell

    root: Moment
    now: Moment
    came_from: i64  # the cell in which the last simulated tick began
    gain: f64  # of that tick, in points

    def __init__(self, game: Game) -> None:
        types, of_type = number_types(game, MAPPED_CATEGORIES)
        goals, (width, height) = len(types) + 1, _map_size(game, len(types) + 1)
        super().__init__(
            knowledge=TypeKnowledge(len(game.types)),
            cost_map=CostMap(width, height, game.width),
            types=types,
            of_type=of_type,
            met=zeros(goals, np.bool_),
            tried=zeros(goals, np.bool_),
            has_paid=zeros(goals, np.bool_),
            population=zeros(goals, np.int32),
            holds=zeros((goals, height * width), np.bool_),
            beyond=zeros(goals, np.int32),
            distances=zeros((goals, height * width), np.int32),
            worths=zeros(goals),
            target=NO_FEATURE,
            scratch=zeros(height * width, np.int32),
            visited=zeros(game.width * game.height, np.int32),
            fatigue=zeros(game.width * game.height, np.float32),
            root=Moment(),
            now=Moment(),
        )
        self._names = [*(game.types[number].name for number in types), UNEXPLORED]

    def labels(self) -> dict[int, str]:
        """The name of each goal that has been met, by its position."""
        return {goal: self._names[goal] for goal in array_of(self.met).nonzero()[0].tolist()}

    def table(self) -> Table:
        """What touching each type does to the avatar as it now is, and what reaching it is worth."""
        labels = {goal: name for goal, name in self.labels().items() if goal < len(self.types)}
        stats = array_of(self.knowledge.stats)[self.root.avatar_type * len(self.of_type) + array_of(self.types)]
        values = np.array([stats["gain"], stats["deaths"], stats["blocks"], array_of(self.worths)[:-1]]).T
        values[stats["contacts"] == 0, :3] = math.nan
        return Table(tuple(labels.values()), ("gain", "kills", "blocks", "worth"), values.take(list(labels), axis=0))


def _map_size(game: Game, goals: int) -> tuple[int, int]:
    cells = max(MAX_DISTANCES // goals, MIN_SIDE**2)
    width = min(game.width, max(math.isqrt(cells), cells // game.height))
    return width, min(game.height, cells // width)


@inline
def distance_to(walking: WalkingMap, goal: int, cell: int) -> int:
    return walking.distances[goal * len(walking.scratch) + cell]


@inline
def holds(walking: WalkingMap, goal: int, cell: int) -> bool:
    return walking.holds[goal * len(walking.scratch) + cell]


@inline
def nearing(walking: WalkingMap, goal: int, start: int, end: int) -> int:
    """1 if a step from one cell of the map to another shortens the way to the goal, −1 if it lengthens it, or 0."""
    before, after = distance_to(walking, goal, start), distance_to(walking, goal, end)
    return int(after < before) - int(after > before)


@inline
def note_moment(walking: WalkingMap, moment: Moment, model: Model, held: int) -> None:
    state = model.state
    moment.score, moment.held, moment.health, moment.avatar_type = state.score, held, state.health, state.avatar_type
    moment.x, moment.y, moment.cell = state.avatar_x, state.avatar_y, on_map(walking.cost_map, avatar_cell(model))
