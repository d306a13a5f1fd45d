"""The level as a map of learned costs, with path distances over it and steering along them."""

import numpy as np

from ...engine.actions import DOWN, LEFT, NIL, RIGHT, UP
from ...engine.kernels import Span, Struct, clear, flag, i32, inline, kernel
from ...engine.model import AVATAR, FROM_AVATAR, IMMOVABLE, Model, Seen
from ..heap import Heap, pop, push
from . import tuning
from .knowledge import TypeKnowledge, harm, on_shot, on_touch
from .simulator import Simulator, avatar_cell, cell_at, offset, out_of_budget

FAR = 1 << 28  # the cost of a wall, and the distance of what cannot be reached
CLOCK_CELLS = 1024  # the budget is checked after this many cells of Dijkstra's search


class CostMap(Struct):
    costs: Span[i32]  # [cells] of passing through; 1 for open ground
    linked: Span[flag]  # [cells] whether a link starts or ends here
    frontier: Heap

    def __init__(self, cells: int) -> None:
        super().__init__(
            costs=np.zeros(cells, np.int32), linked=np.zeros(cells, bool), frontier=Heap(4 * cells + tuning.MAX_LINKS)
        )


@kernel
def build_costs(cost_map: CostMap, sim: Simulator, sprites: Span[Seen]) -> None:
    """Work out the costs from where `sprites` are and from what is known of their types."""
    costs, knowledge = cost_map.costs, sim.knowledge
    for cell in range(len(costs)):
        costs[cell] = 1
    for index in range(len(sprites)):
        sprite = sprites[index]
        cost = _cost(knowledge, sim.model.state.avatar_type, sprite)
        if cost > 1:
            cell = cell_at(sim.model, sprite.x, sprite.y)
            costs[cell] = max(costs[cell], cost)
    costs[avatar_cell(sim.model)] = 1
    clear(cost_map.linked)
    for index in range(knowledge.link_count):
        cost_map.linked[knowledge.links[index].entrance] = True
        cost_map.linked[knowledge.links[index].exit] = True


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
def find_distances(cost_map: CostMap, sim: Simulator, origin: int, outward: bool, distances: Span[i32]) -> None:
    """Path costs from `origin` or, if not `outward`, to it (Dijkstra, 1959). A path may end in a wall, not cross it."""
    width, cells, frontier = sim.model.width, len(distances), cost_map.frontier
    for cell in range(cells):
        distances[cell] = FAR
    frontier.count = 0
    _relax(cost_map, distances, origin, 0)
    done = 0
    while frontier.count:
        item = pop(frontier)
        cell, distance = item & 0xFFFFFFFF, item >> 32
        if distance > distances[cell] or (cost_map.costs[cell] == FAR and cell != origin):
            continue
        onward = distance + (1 if cell == origin else cost_map.costs[cell])
        column = cell % width
        if column > 0:
            _relax(cost_map, distances, cell - 1, onward)
        if column < width - 1:
            _relax(cost_map, distances, cell + 1, onward)
        if cell >= width:
            _relax(cost_map, distances, cell - width, onward)
        if cell + width < cells:
            _relax(cost_map, distances, cell + width, onward)
        if cost_map.linked[cell]:
            for index in range(sim.knowledge.link_count):
                link = sim.knowledge.links[index]
                if cell == (link.entrance if outward else link.exit):
                    _relax(cost_map, distances, link.exit if outward else link.entrance, onward)
        done += 1
        if done % tuning.CELLS_PER_TICK == 0:
            sim.work += sim.counts_effort
            if done % CLOCK_CELLS == 0 and out_of_budget(sim):
                return


@kernel
def _relax(cost_map: CostMap, distances: Span[i32], cell: int, distance: int) -> None:
    if distance < distances[cell]:
        distances[cell] = distance
        push(cost_map.frontier, distance << 32 | cell)


@kernel
def steer(cost_map: CostMap, model: Model, distances: Span[i32], first: int, stuck: bool) -> int:
    """The direction that leads down `distances`. Ties go to the earliest counted from `first`."""
    cell = avatar_cell(model)
    column, row = cell % model.width, cell // model.width
    best, least = NIL, FAR
    for turn in range(4):
        action = (first + turn) & 3
        dx, dy = offset(action)
        if 0 <= column + dx < model.width and 0 <= row + dy < model.height:
            beside = cell + dy * model.width + dx
            distance = distances[beside] + cost_map.costs[beside] if distances[beside] else 0
            if distance < least:
                best, least = action, distance
    if stuck:  # an avatar that moves less than a cell at a time catches on corners, so line it up with its cell
        off_x, off_y = model.state.avatar_x - column * model.block, model.state.avatar_y - row * model.block
        if best in (UP, DOWN) and off_x:
            return LEFT if off_x > 0 else RIGHT
        if best in (LEFT, RIGHT) and off_y:
            return UP if off_y > 0 else DOWN
    return best
