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
    clear,
    f32,
    f64,
    flag,
    i32,
    i64,
    inline,
    kernel,
    part,
    zeros,
)
from ...engine.model import FROM_AVATAR, IMMOVABLE, NO_HIDDEN, NO_SCENERY, Model, Seen, look
from ..mapping.cells import avatar_cell, cell_at
from ..mapping.contacts import TypeKnowledge, harm, on_shot, on_touch, worth
from ..mapping.cost_map import FAR, OFF_MAP, CostMap, add_origin, begin_search, build_costs, on_map, settle_nearest
from ..mapping.gains import resources_held
from ..mapping.tuning import FORGET_INTERVAL, MAX_TRIES
from .features import FEATURE_CATEGORIES, NO_FEATURE, number_types
from .parts import Part

MAPPED_CATEGORIES = FEATURE_CATEGORIES | 1 << IMMOVABLE
UNEXPLORED = "(unexplored)"  # the last goal: the open cells in which the real avatar has not been
MAX_DISTANCES = 16_384  # goals × cells; a larger level is mapped only around the avatar, which bounds the time
MIN_SIDE = 9  # cells
UNEXPLORED_WORTH = 0.01  # points
UNTRIED_WORTH = 0.9  # points: of a type that has never been touched, shot or stood on
PAYING_GAIN = 0.25  # points: a type has paid once touching it has brought this much on average
PAID_WORTH = 0.05  # points: it is then worth at least this, since it may pay again
MAX_HARM = 0.5  # unless it has since turned this harmful
DISTANCE_OFFSET = 6.0  # cells: added to a distance, so that worth still matters at close range
LOOP_MOVES = 20  # an avatar that is back in a cell within this many moves is getting nowhere
FATIGUE_MOVES = 4.0  # a goal that was pursued in vain for n moves counts (n / this)² cells farther
FATIGUE_DECAY = 0.8  # factor for each FORGET_INTERVAL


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


@kernel
def draw_map(walking: WalkingMap, model: Model) -> None:
    """Map the model's state, which is the root of a search, and choose the target."""
    cost_map, here = walking.cost_map, avatar_cell(model)
    cost_map.left = min(max(here % model.width - cost_map.width // 2, 0), model.width - cost_map.width)
    cost_map.top = min(max(here // model.width - cost_map.height // 2, 0), model.height - cost_map.height)
    _age(walking, model)
    looping = walking.visited[here] > max(walking.moves - LOOP_MOVES, 0)
    walking.visited[here] = walking.moves
    note_moment(walking, walking.root, model, resources_held(model))
    note_moment(walking, walking.now, model, walking.root.held)

    sprites = look(model, NO_HIDDEN | NO_SCENERY)
    build_costs(cost_map, walking.knowledge, model, sprites)
    _place_goals(walking, model, sprites)
    for goal in range(len(walking.worths)):
        _find_distances(walking, goal)
    if distance_to(walking, len(walking.types), walking.root.cell) == FAR:
        walking.explored_since = walking.moves - 1
    _choose_target(walking)
    if looping and walking.target != NO_FEATURE:
        _tire_of_target(walking)


@kernel
def _age(walking: WalkingMap, model: Model) -> None:
    """Count a move. Curiosity returns with time and with new resources, and a rewind starts the walk afresh."""
    knowledge = walking.knowledge
    if model.state.tick < walking.tick:
        clear(walking.visited)
        clear(walking.fatigue)
        clear(knowledge.avatar_types_seen)
    walking.moves += 1
    walking.tick = model.state.tick
    knowledge.avatar_types_seen[model.state.avatar_type] = True
    restocked = resources_held(model) != walking.root.held
    if restocked or walking.moves % FORGET_INTERVAL == 0:
        for index in range(len(knowledge.stats)):
            knowledge.stats[index].tries = 0 if restocked else knowledge.stats[index].tries // 2
    if walking.moves % FORGET_INTERVAL == 0:
        for cell in range(len(walking.fatigue)):
            walking.fatigue[cell] *= FATIGUE_DECAY


@inline
def _in_level(cost_map: CostMap, cell: int) -> int:
    return (cell // cost_map.width + cost_map.top) * cost_map.level_width + cell % cost_map.width + cost_map.left


@kernel
def _place_goals(walking: WalkingMap, model: Model, sprites: Span[Seen]) -> None:
    cost_map, cells, unexplored = walking.cost_map, len(walking.scratch), len(walking.types)
    clear(walking.holds)
    clear(walking.population)
    here = avatar_cell(model)
    for goal in range(len(walking.beyond)):
        walking.beyond[goal] = OFF_MAP
    for index in range(len(sprites)):
        sprite = sprites[index]
        goal = walking.of_type[sprite.type]
        if goal != NO_FEATURE and sprite.category != FROM_AVATAR:
            walking.met[goal] = True
            walking.population[goal] += 1
            place, rival = cell_at(model, sprite.x, sprite.y), walking.beyond[goal]
            if on_map(cost_map, place) != OFF_MAP:
                walking.holds[goal * cells + on_map(cost_map, place)] = True
            elif rival == OFF_MAP or _estimate(walking, here, place) < _estimate(walking, here, rival):
                walking.beyond[goal] = place
    walking.met[unexplored], walking.population[unexplored] = True, 1
    for cell in range(cells):
        is_new = walking.visited[_in_level(cost_map, cell)] <= walking.explored_since
        walking.holds[unexplored * cells + cell] = is_new and cost_map.costs[cell] == 1


@inline
def _handicap(walking: WalkingMap, place: int) -> int:
    """How much farther a goal in this cell of the level counts, for having been pursued in vain."""
    return int((walking.fatigue[place] / FATIGUE_MOVES) ** 2)


@inline
def _estimate(walking: WalkingMap, start: int, place: int) -> int:
    """The way between two cells of the level as if nothing blocked it, with the handicap of the second."""
    width = walking.cost_map.level_width
    return abs(start % width - place % width) + abs(start // width - place // width) + _handicap(walking, place)


@kernel
def _find_distances(walking: WalkingMap, goal: int) -> None:
    cost_map, knowledge, cells = walking.cost_map, walking.knowledge, len(walking.scratch)
    distances, origins, count = part(walking.distances, goal * cells, cells), walking.scratch, 0
    begin_search(cost_map, distances)
    if walking.population[goal] == 0:
        return
    for cell in range(cells):  # all are set before any spreads, so that a crowd of them costs little
        if holds(walking, goal, cell) and cell != walking.root.cell:
            distances[cell], origins[count] = _handicap(walking, _in_level(cost_map, cell)), cell
            count += 1
    for cell in part(origins, 0, count):
        add_origin(cost_map, knowledge, False, distances, cell, _handicap(walking, _in_level(cost_map, cell)))
    if walking.beyond[goal] != OFF_MAP:
        _add_exits(walking, distances, walking.beyond[goal])
    while cost_map.frontier.count:
        settle_nearest(cost_map, knowledge, False, distances)


@kernel
def _add_exits(walking: WalkingMap, distances: Span[i32], place: int) -> None:
    """The way to a cell of the level that is off the map leads over an open cell of an edge that faces it."""
    cost_map = walking.cost_map
    width, height = cost_map.width, cost_map.height
    column, row = place % cost_map.level_width - cost_map.left, place // cost_map.level_width - cost_map.top
    if not 0 <= column < width:
        for along in range(height):
            _add_exit(walking, distances, along * width + (0 if column < 0 else width - 1), place)
    if not 0 <= row < height:
        for along in range(width):
            _add_exit(walking, distances, (0 if row < 0 else height - 1) * width + along, place)


@inline
def _add_exit(walking: WalkingMap, distances: Span[i32], cell: int, place: int) -> None:
    if walking.cost_map.costs[cell] < FAR:
        onward = _estimate(walking, _in_level(walking.cost_map, cell), place)
        add_origin(walking.cost_map, walking.knowledge, False, distances, cell, onward)


@inline
def _worth(walking: WalkingMap, goal: int) -> float:
    """Standing on a type uses up curiosity as a contact does, since a type that no rule mentions raises no event."""
    knowledge, avatar_type, sprite_type = walking.knowledge, walking.root.avatar_type, walking.types[goal]
    touch = on_touch(knowledge, avatar_type, sprite_type)
    if holds(walking, goal, walking.root.cell):
        touch.tries = MAX_TRIES
    walking.tried[goal] |= touch.tries > 0 or on_shot(knowledge, sprite_type).tries > 0
    walking.has_paid[goal] = (walking.has_paid[goal] or touch.gain > PAYING_GAIN) and harm(touch) < MAX_HARM
    least = PAID_WORTH * walking.has_paid[goal] if walking.tried[goal] else UNTRIED_WORTH
    return max(worth(knowledge, avatar_type, sprite_type, walking.population[goal]), least)


@kernel
def _choose_target(walking: WalkingMap) -> None:
    walking.target, best = NO_FEATURE, 0.0
    for goal in range(len(walking.worths)):
        value = walking.worths[goal] = _worth(walking, goal) if goal < len(walking.types) else UNEXPLORED_WORTH
        distance = distance_to(walking, goal, walking.root.cell)
        if distance < FAR and value / (distance + DISTANCE_OFFSET) > best:
            walking.target, best = goal, value / (distance + DISTANCE_OFFSET)


@kernel
def _tire_of_target(walking: WalkingMap) -> None:
    """Add to the fatigue of the cell that the target's distances lead to."""
    cost_map, knowledge, from_avatar = walking.cost_map, walking.knowledge, walking.scratch
    begin_search(cost_map, from_avatar)
    add_origin(cost_map, knowledge, True, from_avatar, walking.root.cell, 0)
    while cost_map.frontier.count:
        settle_nearest(cost_map, knowledge, True, from_avatar)
    nearest = walking.beyond[walking.target]
    least = FAR if nearest == OFF_MAP else _estimate(walking, _in_level(cost_map, walking.root.cell), nearest)
    for cell in range(len(from_avatar)):
        if holds(walking, walking.target, cell) and 0 < from_avatar[cell] < FAR:
            place = _in_level(cost_map, cell)
            if from_avatar[cell] + _handicap(walking, place) < least:
                nearest, least = place, from_avatar[cell] + _handicap(walking, place)
    if nearest != OFF_MAP:
        walking.fatigue[nearest] += 1.0
