"""How hemmed in the avatar is by harmful creatures. Being surrounded comes long before being caught."""

import math

from ...engine.kernels import Span, Struct, i32, i64, inline, kernel
from ...engine.model import NO_FIXED, NO_HIDDEN, NPC, look
from .knowledge import harm, on_touch
from .simulator import Simulator, avatar_cell, cell_at
from .terrain import CELLS_FOR_A_TICK, Terrain

AMPLE = 100  # cells; more room than this is no better


class Room(Struct):
    terrain: Terrain
    marks: Span[i64]  # [cells] equal to `stamp` where the present count may not go, or has been
    stamp: i64
    queue: Span[i32]  # [AMPLE + 4]


@kernel
def confinement(room: Room, sim: Simulator) -> float:
    """The logarithm of the room that the avatar would have without those creatures over the room that it has."""
    model = sim.model
    room.stamp += 1
    sprites, creatures, last = look(model, NO_HIDDEN | NO_FIXED), 0, model.block // 2 - 1
    for index in range(len(sprites)):
        sprite = sprites[index]
        if sprite.category == NPC and harm(on_touch(sim.knowledge, model.state.avatar_type, sprite.type)) > 0.4:
            creatures += 1
            for corner in range(4):
                x, y = sprite.x + (last if corner & 1 else -last), sprite.y + (last if corner & 2 else -last)
                room.marks[cell_at(model, x, y)] = room.stamp
    if creatures == 0:
        return 0.0
    free = _count_cells(room, sim)
    if free >= AMPLE:
        return 0.0
    room.stamp += 1
    return math.log(min(_count_cells(room, sim), AMPLE) / free)


@kernel
def _count_cells(room: Room, sim: Simulator) -> int:
    """How many cells the avatar can walk to, counted until they are ample."""
    width, start = sim.model.width, avatar_cell(sim.model)
    room.queue[0], room.marks[start] = start, room.stamp
    done, found = 0, 1
    while done < found < AMPLE:
        cell = room.queue[done]
        done += 1
        if cell % width > 0:
            found = _enter(room, cell - 1, found)
        if cell % width < width - 1:
            found = _enter(room, cell + 1, found)
        if cell >= width:
            found = _enter(room, cell - width, found)
        if cell + width < len(room.marks):
            found = _enter(room, cell + width, found)
    sim.work += done // (4 * CELLS_FOR_A_TICK)
    return found


@inline
def _enter(room: Room, cell: int, found: int) -> int:
    if room.marks[cell] == room.stamp or room.terrain.closed[cell]:
        return found
    room.marks[cell], room.queue[found] = room.stamp, cell
    return found + 1
