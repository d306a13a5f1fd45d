"""The level as a map of learned costs, with path distances over it and steering along them."""

from ...engine.actions import DOWN, LEFT, NIL, RIGHT, UP
from ...engine.kernels import Span, Struct, clear, flag, i32, inline, kernel
from ...engine.model import AVATAR, FROM_AVATAR, IMMOVABLE, Model, Seen
from .heap import Heap, pop, push
from .knowledge import Knowledge, harm, on_shot, on_touch
from .simulator import Simulator, avatar_cell, cell_at, offset, spent

FAR = 1 << 28  # the cost of a wall, and the distance of what cannot be reached
OBSTACLE_COST = 6.0  # of what blocks the way but may move, or be pushed or shot
DANGER_COST = 12.0
CELLS_FOR_A_TICK = 16  # flooding these is counted as one tick of work


class Terrain(Struct):
    costs: Span[i32]  # [cells] of passing through; 1 for open ground
    linked: Span[flag]  # [cells] whether a link starts or ends here
    frontier: Heap


@kernel
def chart(terrain: Terrain, sim: Simulator, sprites: Span[Seen]) -> None:
    """Work out the costs from where `sprites` are and from what is known of their types."""
    costs, knowledge = terrain.costs, sim.knowledge
    for cell in range(len(costs)):
        costs[cell] = 1
    for index in range(len(sprites)):
        sprite = sprites[index]
        cost = _cost(knowledge, sim.model.state.avatar_type, sprite)
        if cost > 1:
            cell = cell_at(sim.model, sprite.x, sprite.y)
            costs[cell] = max(costs[cell], cost)
    costs[avatar_cell(sim.model)] = 1
    clear(terrain.linked)
    for index in range(knowledge.link_count):
        terrain.linked[knowledge.links[index].entrance] = True
        terrain.linked[knowledge.links[index].exit] = True


@inline
def _cost(knowledge: Knowledge, avatar_type: int, sprite: Seen) -> int:
    if sprite.category in (AVATAR, FROM_AVATAR):
        return 1
    touch = on_touch(knowledge, avatar_type, sprite.type)
    removable = touch.removals > 0.3 or on_shot(knowledge, sprite.type).removals > 0.3
    if touch.blocks > 0.7 and sprite.category == IMMOVABLE and not removable:
        return FAR
    return 1 + int(OBSTACLE_COST * touch.blocks**2 + DANGER_COST * harm(touch))


@kernel
def flood(terrain: Terrain, sim: Simulator, origin: int, outward: bool, distances: Span[i32]) -> None:
    """Dijkstra's distances from `origin` or, if not `outward`, to it. A wall gets a distance but passes none on."""
    width, cells, frontier = sim.model.width, len(distances), terrain.frontier
    for cell in range(cells):
        distances[cell] = FAR
    frontier.count = 0
    _reach(terrain, distances, origin, 0)
    done = 0
    while frontier.count:
        item = pop(frontier)
        cell, distance = item & 0xFFFFFFFF, item >> 32
        if distance > distances[cell] or (terrain.costs[cell] == FAR and cell != origin):
            continue
        onward = distance + (1 if cell == origin else terrain.costs[cell])
        column = cell % width
        if column > 0:
            _reach(terrain, distances, cell - 1, onward)
        if column < width - 1:
            _reach(terrain, distances, cell + 1, onward)
        if cell >= width:
            _reach(terrain, distances, cell - width, onward)
        if cell + width < cells:
            _reach(terrain, distances, cell + width, onward)
        if terrain.linked[cell]:
            for index in range(sim.knowledge.link_count):
                link = sim.knowledge.links[index]
                if cell == (link.entrance if outward else link.exit):
                    _reach(terrain, distances, link.exit if outward else link.entrance, onward)
        done += 1
        if done % CELLS_FOR_A_TICK == 0:
            sim.work += 1
            if done % 1024 == 0 and spent(sim):
                return


@kernel
def _reach(terrain: Terrain, distances: Span[i32], cell: int, distance: int) -> None:
    if distance < distances[cell]:
        distances[cell] = distance
        push(terrain.frontier, distance << 32 | cell)


@kernel
def steer(terrain: Terrain, model: Model, distances: Span[i32], first: int, stuck: bool) -> int:
    """The direction that leads down `distances`. Ties go to the earliest counted from `first`."""
    cell = avatar_cell(model)
    column, row = cell % model.width, cell // model.width
    best, least = NIL, FAR
    for turn in range(4):
        action = (first + turn) & 3
        dx, dy = offset(action)
        if 0 <= column + dx < model.width and 0 <= row + dy < model.height:
            beside = cell + dy * model.width + dx
            distance = distances[beside] + terrain.costs[beside] if distances[beside] else 0
            if distance < least:
                best, least = action, distance
    if stuck:  # an avatar that takes part steps catches on corners, so it lines up with its cell
        astray_x, astray_y = model.state.avatar_x - column * model.block, model.state.avatar_y - row * model.block
        if best in (UP, DOWN) and astray_x:
            return LEFT if astray_x > 0 else RIGHT
        if best in (LEFT, RIGHT) and astray_y:
            return UP if astray_y > 0 else DOWN
    return best
