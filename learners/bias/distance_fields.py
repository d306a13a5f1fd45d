"""Filling a walking map: where each goal lies, and the distance to the nearest from every cell."""

from ...engine.kernels import Span, clear, i32, inline, kernel, part
from ...engine.model import FROM_AVATAR, Model, Seen
from ..mapping.cells import avatar_cell, cell_at
from ..mapping.cost_map import FAR, OFF_MAP, CostMap, add_origin, begin_search, on_map, settle_nearest
from .features import NO_FEATURE
from .walking import WalkingMap, holds

FATIGUE_MOVES = 4.0  # a goal that was pursued in vain for n moves counts (n / this)² cells farther


@inline
def in_level(cost_map: CostMap, cell: int) -> int:
    return (cell // cost_map.width + cost_map.top) * cost_map.level_width + cell % cost_map.width + cost_map.left


@kernel
def place_goals(walking: WalkingMap, model: Model, sprites: Span[Seen]) -> None:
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
            elif rival == OFF_MAP or estimate(walking, here, place) < estimate(walking, here, rival):
                walking.beyond[goal] = place
    walking.met[unexplored], walking.population[unexplored] = True, 1
    for cell in range(cells):
        is_new = walking.visited[in_level(cost_map, cell)] <= walking.explored_since
        walking.holds[unexplored * cells + cell] = is_new and cost_map.costs[cell] == 1


@inline
def handicap(walking: WalkingMap, place: int) -> int:
    """How much farther a goal in this cell of the level counts, for having been pursued in vain."""
    return int((walking.fatigue[place] / FATIGUE_MOVES) ** 2)


@inline
def estimate(walking: WalkingMap, start: int, place: int) -> int:
    """The way between two cells of the level as if nothing blocked it, with the handicap of the second."""
    width = walking.cost_map.level_width
    return abs(start % width - place % width) + abs(start // width - place // width) + handicap(walking, place)


@kernel
def find_walks(walking: WalkingMap, goal: int) -> None:
    cost_map, knowledge, cells = walking.cost_map, walking.knowledge, len(walking.scratch)
    distances, origins, count = part(walking.distances, goal * cells, cells), walking.scratch, 0
    begin_search(cost_map, distances)
    if walking.population[goal] == 0:
        return
    for cell in range(cells):  # all are set before any spreads, so that a crowd of them costs little
        if holds(walking, goal, cell) and cell != walking.root.cell:
            distances[cell], origins[count] = handicap(walking, in_level(cost_map, cell)), cell
            count += 1
    for cell in part(origins, 0, count):
        add_origin(cost_map, knowledge, False, distances, cell, handicap(walking, in_level(cost_map, cell)))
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
        onward = estimate(walking, in_level(walking.cost_map, cell), place)
        add_origin(walking.cost_map, walking.knowledge, False, distances, cell, onward)
