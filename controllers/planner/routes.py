"""Path distances over the map of learned costs, within the budget, and steering along them."""

from ...engine.actions import DOWN, LEFT, NIL, RIGHT, UP
from ...engine.kernels import Span, i32, kernel
from ...engine.model import Model
from ...learners.mapping.cells import avatar_cell, offset
from ...learners.mapping.cost_map import FAR, CostMap, add_origin, begin_search, settle_nearest
from . import tuning
from .simulator import Simulator, out_of_budget

CLOCK_CELLS = 1024  # the budget is checked after this many cells of Dijkstra's search


@kernel
def find_distances(cost_map: CostMap, sim: Simulator, origin: int, outward: bool, distances: Span[i32]) -> None:
    """Path costs from `origin` or, if not `outward`, to it."""
    begin_search(cost_map, distances)
    add_origin(cost_map, sim.knowledge, outward, distances, origin, 0)
    done = 1
    while cost_map.frontier.count:
        if settle_nearest(cost_map, sim.knowledge, outward, distances):
            done += 1
            if done % tuning.CELLS_PER_TICK == 0:
                sim.work += sim.counts_effort
                if done % CLOCK_CELLS == 0 and out_of_budget(sim):
                    return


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
