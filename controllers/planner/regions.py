"""A state as the macro search sees it: which types lie in each cell, and the *region* that the avatar can walk in.

A set of types is a number with a bit for each. The map has a border, so that all cells have four neighbours.
"""

import numpy as np

from ...engine.kernels import Const, Span, Struct, copy, flag, i32, i64, inline, kernel, u8, wrapping_add
from ...engine.kernels.rng import mix, scramble
from ...engine.model import AVATAR, FROM_AVATAR, Model, Seen, take_stock
from ...learners.mapping.cells import offset
from . import tuning

TYPE_BITS = 60  # in a game with more types, some share a bit
ALL_TYPES = (1 << TYPE_BITS) - 1
IN_REGION, FLOODED, BORDER = 1 << TYPE_BITS, 2 << TYPE_BITS, 4 << TYPE_BITS


class RegionMap(Struct):
    stride: Const[i32]  # from a cell to the one below it
    ignored: Span[flag]  # [types] those that it leaves out
    cells: Span[i64]  # the types in each, and the flags above
    order: Span[i32]  # the cells that were flooded, the region's first
    entered_by: Span[u8]  # [cells] the last direction of a shortest walk from the avatar
    flooded: i32
    size: i32  # of the region

    context: i64  # a hash of the avatar's type, health and resources, which decide what a contact does
    layout: i64  # a hash of where the other sprites are
    shots: i32  # how many of them the avatar made

    def __init__(self, width: int, height: int, ignored: Span[flag]) -> None:
        cells = (width + 1) * (height + 2)
        super().__init__(stride=width + 1, cells=np.zeros(cells, np.int64), order=np.zeros(cells, np.int32))
        self.set(ignored=ignored, entered_by=np.zeros(cells, np.uint8))


@inline
def type_bit(kind: int) -> int:
    return 1 << kind % TYPE_BITS


@inline
def cell_of(model: Model, x: int, y: int) -> int:
    """The map's number for the cell that most of a block at (x, y) lies in, or the nearest one on the screen."""
    half = model.block // 2
    column, row = max(x + half, 0) // model.block, max(y + half, 0) // model.block
    return (min(row, model.height - 1) + 1) * (model.width + 1) + min(column, model.width - 1)


@inline
def beside(level: RegionMap, cell: int, direction: int) -> int:
    dx, dy = offset(direction)
    return cell + dy * level.stride + dx


@kernel
def draw_border(level: RegionMap) -> None:
    cells, stride = level.cells, level.stride
    for cell in range(len(cells)):
        cells[cell] = BORDER * (cell < stride or cell >= len(cells) - stride or cell % stride == stride - 1)


@kernel
def place_sprites(level: RegionMap, background: Span[i64], model: Model, sprites: Span[Seen]) -> None:
    copy(level.cells, background)
    for index in range(len(sprites)):
        sprite = sprites[index]
        if sprite.category != AVATAR and not level.ignored[sprite.type]:
            level.cells[cell_of(model, sprite.x, sprite.y)] |= type_bit(sprite.type)


@kernel
def hash_state(level: RegionMap, model: Model, sprites: Span[Seen]) -> None:
    """Set `context`, `layout` and `shots`."""
    layout = shots = 0
    for index in range(len(sprites)):
        sprite = sprites[index]
        if sprite.category != AVATAR and not level.ignored[sprite.type]:
            layout = wrapping_add(layout, scramble((sprite.type << 44) + (sprite.x << 22) + sprite.y + 1))
            shots += sprite.category == FROM_AVATAR
    context, resources = mix(model.state.avatar_type, model.state.health), take_stock(model)
    for kind in range(len(resources)):
        if resources[kind]:
            context = mix(context, kind << 32 ^ min(resources[kind], tuning.PLENTY))
    level.context, level.layout, level.shots = context, layout, shots


@kernel
def flood_region(level: RegionMap, start: int, passable: int) -> int:
    """Find the cells that can be walked to from `start` over the `passable` types, and return a hash of them."""
    level.cells[start] |= FLOODED
    level.order[0], level.flooded = start, 1
    _flood(level, 0, len(level.order), ~passable & ALL_TYPES)
    level.size, digest = level.flooded, 0
    for index in range(level.size):
        cell = level.order[index]
        level.cells[cell] |= IN_REGION
        digest += cell * cell
    return mix(level.size, digest)


@kernel
def count_obstacles(level: RegionMap, passable: int, walls: int, wanted: int) -> int:
    """The fewest obstacles between the region and a sprite of a `wanted` type, summed over those types."""
    first = total = 0
    for _ in range(tuning.MAX_OBSTACLES):
        if not wanted:
            break
        end = level.flooded
        _flood(level, first, end, walls)
        for index in range(end, level.flooded):
            wanted &= ~level.cells[level.order[index]]
        _flood(level, end, len(level.order), ~passable & ALL_TYPES)
        first, left = end, wanted
        while left:
            left &= left - 1
            total += 1
    return total


@kernel
def _flood(level: RegionMap, first: int, end: int, barriers: int) -> None:
    """Breadth-first search on from the cells at `first` to `end` of the order, which grows as it goes."""
    cells, order, count = level.cells, level.order, level.flooded
    barriers |= FLOODED | BORDER
    while first < min(end, count):
        for direction in range(4):
            cell = beside(level, order[first], direction)
            if not cells[cell] & barriers:
                cells[cell] |= FLOODED
                level.entered_by[cell], order[count] = direction, cell
                count += 1
        first += 1
    level.flooded = count
