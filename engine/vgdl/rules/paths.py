"""Path finding, and the chasers that use it.

GVGAI tabulates every first move when a level loads. Its obstacles never change, so here a start cell's row is worked
out when it is first needed, and cached.

A PathAltChaser keeps its memory in a pool slot, as a sprite in no list: the box is the held target's last box, `next`
is that target's slot while it exists, and the previous box's corner, if `oriented` is set, is the last known position.
"""

from ...kernels import Span, clear, inline, kernel, part, trunc, u8
from .geometry import DOWN, LEFT, NOWHERE, RIGHT, UP, copy_box, distance
from .java_random import next_double, next_int, random_direction, spare_double
from .movement import drift, walk
from .npcs import target_types, wander
from .population import allocate, count_sprites, following, nth_oldest, oldest, release
from .rows import Kind
from .state import SpriteData
from .world import World, items

UNREACHED = 0  # a row holds each cell's first move plus 1
CELL_BITS = 32  # an entry of the frontier is a distance above a cell


@kernel
def _take_nearest(world: World, size: int) -> int:
    """Pop the frontier as GVGAI's binary heap does. How it breaks ties decides which shortest path is followed."""
    heap = world.frontier
    taken, sinking = heap[0], heap[size - 1]
    size -= 1
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and heap[child + 1] >> CELL_BITS < heap[child] >> CELL_BITS:
            child += 1
        if sinking >> CELL_BITS <= heap[child] >> CELL_BITS:
            break
        heap[at] = heap[child]
        at = child
    heap[at] = sinking
    return taken


@inline
def _free_cell(world: World, column: int, row: int) -> int:
    """The number of a cell, or -1 if it is blocked or outside the level."""
    inside = 0 <= column < world.width and 0 <= row < world.height
    return row * world.width + column if inside and not world.blocked[row * world.width + column] else -1


@kernel
def _search(world: World, start: int, first_moves: Span[u8]) -> None:
    clear(first_moves)
    first_moves[start] = NOWHERE + 1
    world.frontier[0], size = start, 1
    while size:
        taken = _take_nearest(world, size)
        size -= 1
        steps, cell = taken >> CELL_BITS, taken & (2**CELL_BITS - 1)
        for direction, dx, dy in ((UP, 0, -1), (DOWN, 0, 1), (LEFT, -1, 0), (RIGHT, 1, 0)):
            neighbour = _free_cell(world, cell % world.width + dx, cell // world.width + dy)
            if neighbour >= 0 and first_moves[neighbour] == UNREACHED:
                first_moves[neighbour] = direction + 1 if cell == start else first_moves[cell]
                world.frontier[size] = ((steps + 1) << CELL_BITS) | neighbour
                size += 1


@kernel
def _first_move(world: World, sprite: SpriteData, x: int, y: int) -> int:
    """The direction from a sprite's cell towards that of (x, y), or NOWHERE."""
    scale = 1.0 / world.block
    start = _free_cell(world, trunc(sprite.x * scale), trunc(sprite.y * scale))
    goal = _free_cell(world, trunc(x * scale), trunc(y * scale))
    if start < 0 or goal < 0:
        return NOWHERE
    row = start % len(world.path_starts)
    first_moves = part(world.paths, row * len(world.blocked), len(world.blocked))
    if world.path_starts[row] != start + 1:
        world.path_starts[row] = start + 1
        _search(world, start, first_moves)
    return NOWHERE if first_moves[goal] == UNREACHED else first_moves[goal] - 1


@kernel
def _nearer(world: World, sprite: SpriteData, exact_type: int, best: SpriteData) -> SpriteData:
    """The type's first sprite at the smallest distance, if that beats `best`, which may be the null sprite."""
    slot = oldest(world, exact_type)
    while slot:
        other = world.sprites[slot]
        if not best.slot or distance(sprite, other) < distance(sprite, best):
            best = other
        slot = following(world, other)
    return best


@kernel
def path_chaser(world: World, kind: Kind, sprite: SpriteData) -> None:
    drift(world, kind, sprite)
    types, target = target_types(world, kind), world.sprites[0]
    for index in range(len(types)):
        target = _nearer(world, sprite, types[index], target)
    if target.slot:
        sprite.count = kind.cons
        walk(world, kind, sprite, _first_move(world, sprite, target.x, target.y))
    else:
        walk(world, kind, sprite, wander(world, kind, sprite))


@kernel
def _choose_target(world: World, kind: Kind, sprite: SpriteData) -> SpriteData:
    """The candidates are the sprites of the exact type, and then those of its family."""
    choices = items(world, kind.stypes)
    wanted = choices[trunc(spare_double(world) * len(choices))]
    family_list = world.kinds[wanted].family
    family, target = items(world, family_list), world.sprites[0]
    total = world.by_type[wanted].count + count_sprites(world, family_list)
    position = next_int(world, total) if kind.random_target and total else -1
    for index in range(-1, len(family)):
        exact_type = wanted if index < 0 else family[index]
        if not kind.random_target:
            target = _nearer(world, sprite, exact_type, target)
        elif 0 <= position < world.by_type[exact_type].count:
            target = nth_oldest(world, exact_type, position)
        position -= world.by_type[exact_type].count
    return target


@inline
def _contains(outer: SpriteData, inner: SpriteData) -> bool:
    across = outer.x <= inner.x and inner.x + inner.width <= outer.x + outer.width
    return across and outer.y <= inner.y and inner.y + inner.height <= outer.y + outer.height


@kernel
def path_alt_chaser(world: World, kind: Kind, sprite: SpriteData) -> None:
    drift(world, kind, sprite)
    memory = world.sprites[sprite.since]
    if sprite.since and memory.next:
        copy_box(memory, world.sprites[memory.next])
    if not sprite.since or _contains(sprite, memory):
        target = _choose_target(world, kind, sprite)
        if not target.slot:
            walk(world, kind, sprite, random_direction(world))
            return
        sprite.since = sprite.since or allocate(world)
        memory = world.sprites[sprite.since]
        memory.next = target.slot
        copy_box(memory, target)
    move = _first_move(world, sprite, memory.x, memory.y)
    if move == NOWHERE and memory.oriented:
        move = _first_move(world, sprite, memory.last_x, memory.last_y)
    else:
        memory.last_x, memory.last_y, memory.oriented = memory.x, memory.y, True
    walk(world, kind, sprite, move)


@kernel
def random_path_alt_chaser(world: World, kind: Kind, sprite: SpriteData) -> None:
    if next_double(world) < kind.prob:
        drift(world, kind, sprite)
        walk(world, kind, sprite, random_direction(world))
    else:
        path_alt_chaser(world, kind, sprite)


@kernel
def release_doomed(world: World) -> None:
    """Before clean-up: a doomed target leaves its final box behind, and a doomed chaser frees its memory."""
    for index in range(len(world.trackers)):
        slot = world.by_type[world.trackers[index]].first
        while slot:
            sprite = world.sprites[slot]
            memory = world.sprites[sprite.since]
            if sprite.since and sprite.doomed:
                release(world, sprite.since)
            elif sprite.since and memory.next and world.sprites[memory.next].doomed:
                copy_box(memory, world.sprites[memory.next])
                memory.next = 0
            slot = sprite.next
