"""A level, or a rectangle of it, as a map of learned costs, and the steps of Dijkstra's search (1959) over it."""

import numpy as np

from ...engine.kernels import Const, Span, Struct, clear, flag, i32, inline, kernel
from ...engine.model import AVATAR, FROM_AVATAR, IMMOVABLE, Model, Seen
from . import tuning
from .cells import avatar_cell, cell_at
from .contacts import TypeKnowledge, harm, on_shot, on_touch
from .heap import Heap, pop, push

FAR = 1 << 28  # the cost of a wall, and the distance of what cannot be reached
OFF_MAP = -1


class CostMap(Struct):
    """Its cells are numbered along its own rows, and so as the level's are if it covers the level."""

    width: Const[i32]
    height: Const[i32]
    level_width: Const[i32]
    left: i32  # the level's column and row of its first cell
    top: i32
    costs: Span[i32]  # [cells] of passing through; 1 for open ground
    linked: Span[flag]  # [cells] whether a link starts or ends here
    frontier: Heap

    def __init__(self, width: int, height: int, level_width: int | None = None) -> None:
        cells = width * height
        super().__init__(width=width, height=height, level_width=level_width or width)
        self.set(
            costs=np.zeros(cells, np.int32), linked=np.zeros(cells, bool), frontier=Heap(4 * cells + tuning.MAX_LINKS)
        )


@inline
def on_map(cost_map: CostMap, level_cell: int) -> int:
    """The map's number for a cell of the level, or OFF_MAP."""
    if cost_map.width == cost_map.level_width:
        cell = level_cell - cost_map.top * cost_map.width
        return cell if 0 <= cell < len(cost_map.costs) else OFF_MAP
    column, row = level_cell % cost_map.level_width - cost_map.left, level_cell // cost_map.level_width - cost_map.top
    return row * cost_map.width + column if 0 <= column < cost_map.width and 0 <= row < cost_map.height else OFF_MAP


@kernel
def build_costs(cost_map: CostMap, knowledge: TypeKnowledge, model: Model, sprites: Span[Seen]) -> None:
    """Work out the costs from where `sprites` are and from what is known of their types. The avatar is on the map."""
    costs = cost_map.costs
    for cell in range(len(costs)):
        costs[cell] = 1
    for index in range(len(sprites)):
        sprite = sprites[index]
        cost = _cost(knowledge, model.state.avatar_type, sprite)
        cell = on_map(cost_map, cell_at(model, sprite.x, sprite.y)) if cost > 1 else OFF_MAP
        if cell != OFF_MAP:
            costs[cell] = max(costs[cell], cost)
    costs[on_map(cost_map, avatar_cell(model))] = 1
    clear(cost_map.linked)
    for index in range(knowledge.link_count):
        entrance, exit = (
            on_map(cost_map, knowledge.links[index].entrance),
            on_map(cost_map, knowledge.links[index].exit),
        )
        if entrance != OFF_MAP and exit != OFF_MAP:
            cost_map.linked[entrance] = cost_map.linked[exit] = True


@inline
def _cost(knowledge: TypeKnowledge, avatar_type: int, sprite: Seen) -> int:
    if sprite.category in (AVATAR, FROM_AVATAR):
        return 1
    touch = on_touch(knowledge, avatar_type, sprite.type)
    removable = max(touch.removals, on_shot(knowledge, sprite.type).removals) > tuning.REMOVABLE_RATE
    if touch.blocks > tuning.WALL_BLOCK_RATE and sprite.category == IMMOVABLE and not removable:
        return FAR
    return 1 + int(tuning.OBSTACLE_COST * touch.blocks**2 + tuning.DANGER_COST * harm(touch))


@kernel
def begin_search(cost_map: CostMap, distances: Span[i32]) -> None:
    """Then call `add_origin` for each origin, and `settle_nearest` until the frontier is empty.

    Distances are from the nearest origin or, if not `outward`, to it. A path may end in a wall, but not cross one.
    """
    for cell in range(len(distances)):
        distances[cell] = FAR
    cost_map.frontier.count = 0


@kernel
def add_origin(
    cost_map: CostMap, knowledge: TypeKnowledge, outward: bool, distances: Span[i32], cell: int, distance: int
) -> None:
    """Begin at `cell` with this distance, whatever the cell itself costs."""
    if distance <= distances[cell]:
        distances[cell] = distance
        _relax_neighbours(cost_map, knowledge, outward, distances, cell, distance + 1)


@inline
def settle_nearest(cost_map: CostMap, knowledge: TypeKnowledge, outward: bool, distances: Span[i32]) -> bool:
    """Take the nearest cell off the frontier. True if the search went on from it."""
    item = pop(cost_map.frontier)
    cell, distance = item & 0xFFFFFFFF, item >> 32
    if distance > distances[cell] or cost_map.costs[cell] == FAR:
        return False
    _relax_neighbours(cost_map, knowledge, outward, distances, cell, distance + cost_map.costs[cell])
    return True


@inline
def _relax_neighbours(
    cost_map: CostMap, knowledge: TypeKnowledge, outward: bool, distances: Span[i32], cell: int, onward: int
) -> None:
    width = cost_map.width
    column = cell % width
    if column > 0:
        _relax(cost_map, distances, cell - 1, onward)
    if column < width - 1:
        _relax(cost_map, distances, cell + 1, onward)
    if cell >= width:
        _relax(cost_map, distances, cell - width, onward)
    if cell + width < len(distances):
        _relax(cost_map, distances, cell + width, onward)
    if cost_map.linked[cell]:
        for index in range(knowledge.link_count):
            link = knowledge.links[index]
            here, there = (link.entrance, link.exit) if outward else (link.exit, link.entrance)
            if on_map(cost_map, here) == cell and on_map(cost_map, there) != OFF_MAP:
                _relax(cost_map, distances, on_map(cost_map, there), onward)


@kernel
def _relax(cost_map: CostMap, distances: Span[i32], cell: int, distance: int) -> None:
    if distance < distances[cell]:
        distances[cell] = distance
        push(cost_map.frontier, distance << 32 | cell)
