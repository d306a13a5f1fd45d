"""Sprite classes that choose where to go: wanderers, chasers and platform walkers."""

from ...kernels import Span, apart, i32, i64, inline, kernel, part, pick
from .codes import SHORTLIST, Behaviour
from .geometry import DOWN, LEFT, RIGHT, UP, distance, face_towards, nearest_line
from .java_random import FIRST_REDRAWN, next_bits, next_int, random_direction, spare_double
from .movement import drift, jump, push, ready, stride
from .population import following, is_gone, oldest
from .rows import Kind
from .state import SLOT_BITS, SpriteData
from .world import World, items, rank_in

Targets = tuple[int, int, int]  # their distance, their number, and how many good moves `world.moves` holds

FAR = 2**62
_MOVE_COUNTS = sum(moves.bit_count() << 4 * moves for moves in range(16))


@inline
def wander(world: World, kind: Kind, sprite: SpriteData) -> int:
    """It draws in any case, and takes the draw back if it keeps its direction. That is quicker than a branch."""
    keeps, rng = sprite.count < kind.cons, world.state.rng
    sprite.heading = pick(keeps, sprite.heading, random_direction(world))
    sprite.count = pick(keeps, sprite.count + 1, 0)
    world.state.rng = pick(keeps, rng, world.state.rng)
    return sprite.heading


@apart
def _drift_apart(world: World, kind: Kind, sprite: SpriteData) -> None:
    drift(world, kind, sprite)


@inline
def _prepare(world: World, kind: Kind, sprite: SpriteData) -> None:
    """What comes before choosing a direction. Few of these sprites drift."""
    ready(kind, sprite)
    if sprite.fresh or sprite.oriented or kind.continuous:
        _drift_apart(world, kind, sprite)


@apart
def update_wanderers(world: World, kind: Kind, slot: int) -> None:
    while slot:
        sprite = world.sprites[slot]
        _prepare(world, kind, sprite)
        stride(world, kind, sprite, wander(world, kind, sprite))
        slot = sprite.next


@inline
def target_types(world: World, kind: Kind) -> Span[i32]:
    """The exact type that a chaser is after or, if that has no sprites, its family."""
    family = items(world, world.kinds[kind.stype].family)
    return part(family, rank_in(world, kind.stype, kind.stype), 1) if world.by_type[kind.stype].count else family


@inline
def _in_sight(sprite: SpriteData, other: SpriteData) -> bool:
    if sprite.heading == UP:
        return other.x == sprite.x and other.y <= sprite.y
    if sprite.heading == DOWN:
        return other.x == sprite.x and other.y >= sprite.y
    if sprite.heading == LEFT:
        return other.y == sprite.y and other.x <= sprite.x
    return sprite.heading == RIGHT and other.y == sprite.y and other.x >= sprite.x


@inline
def _good_moves(kind: Kind, sprite: SpriteData, target: SpriteData) -> int:
    """A bit for each direction of which one pixel nears the target or, when fleeing, does not."""
    nearing = int(target.y < sprite.y) << UP | int(target.x < sprite.x) << LEFT
    nearing |= int(target.y > sprite.y) << DOWN | int(target.x > sprite.x) << RIGHT
    return nearing ^ 15 * int(kind.fleeing)


@inline
def _count_moves(moves: int) -> int:
    return (_MOVE_COUNTS >> 4 * moves) & 15


@inline
def _nth_move(world: World, moves: int, position: int) -> int:
    return world.nth_moves[4 * moves + position]


@apart
def _redraw_move(world: World, moves: int) -> int:
    return _nth_move(world, moves, next_int(world, _count_moves(moves)))


@inline
def _draw_move(world: World, moves: int) -> int:
    """The move that `next_int` picks. With a table for every count, the draw need not wait to know the moves."""
    rng, bits = world.state.rng, next_bits(world, 31)
    if bits >= FIRST_REDRAWN:
        world.state.rng = rng
        return _redraw_move(world, moves)
    return world.drawn_moves[16 * moves + 4 * (bits % 3) + (bits >> 29)]


@inline
def _chase_one(world: World, kind: Kind, sprite: SpriteData, target: SpriteData) -> int:
    moves = _good_moves(kind, sprite, target)
    if not moves or (kind.max_distance != -1 and distance(sprite, target) > kind.max_distance):
        return wander(world, kind, sprite)
    return _draw_move(world, moves)


@inline
def _sight(world: World, kind: Kind, sprite: SpriteData, other: SpriteData, found: Targets) -> Targets:
    """Add `other` to the targets if it is among the nearest so far."""
    least, targets, count = found
    gap = distance(sprite, other)
    if gap > least or (kind.behaviour == Behaviour.LOS_CHASER and not _in_sight(sprite, other)):
        return found
    if gap < least:
        targets = count = 0
    world.moves[targets] = moves = _good_moves(kind, sprite, other)
    return gap, targets + 1, count + _count_moves(moves)


@inline
def _sight_shortlisted(
    world: World, kind: Kind, sprite: SpriteData, quarry: Kind, found: Targets
) -> tuple[Targets, bool]:
    """Try only the fixtures nearest to the sprite's cell, and say whether no other could be as near."""
    column, row = nearest_line(world, sprite.x, world.screen_width), nearest_line(world, sprite.y, world.screen_height)
    start = quarry.shortlists + (row * world.width + column) * (SHORTLIST + 1)
    for index in range(start, start + SHORTLIST):
        if not is_gone(world, world.shortlists[index]):
            found = _sight(world, kind, sprite, world.sprites[world.shortlists[index]], found)
    offset = abs(sprite.x - column * world.block) + abs(sprite.y - row * world.block)
    return found, found[0] + offset < world.shortlists[start + SHORTLIST]


@inline
def _find_targets(world: World, kind: Kind, sprite: SpriteData, types: Span[i32]) -> Targets:
    found = (FAR if kind.max_distance == -1 else kind.max_distance, 0, 0)
    if len(types) == 1 and world.kinds[types[0]].shortlists >= 0:
        shortlisted, is_complete = _sight_shortlisted(world, kind, sprite, world.kinds[types[0]], found)
        if is_complete:
            return shortlisted
    for index in range(len(types)):
        slot = oldest(world, types[index])
        while slot:
            found = _sight(world, kind, sprite, world.sprites[slot], found)
            slot = following(world, world.sprites[slot])
    return found


@apart
def _chase_nearest(world: World, kind: Kind, sprite: SpriteData, types: Span[i32]) -> int:
    """Pick among the good moves for all the nearest targets."""
    _, _, count = _find_targets(world, kind, sprite, types)
    if not count:
        return wander(world, kind, sprite)
    position, target = next_int(world, count), 0
    while position >= _count_moves(world.moves[target]):
        position, target = position - _count_moves(world.moves[target]), target + 1
    return _nth_move(world, world.moves[target], position)


@inline
def _gather_targets(world: World, kind: Kind, types: Span[i32]) -> Span[i64]:
    """Their slots, or none if the chaser has a better way to look at them."""
    count = 0
    if kind.behaviour == Behaviour.CHASER and world.kinds[types[0]].shortlists < 0:
        for exact_type in types:
            slot = oldest(world, exact_type)
            while slot:
                world.contacts[count] = slot
                count, slot = count + 1, following(world, world.sprites[slot])
    return part(world.contacts, 0, count)


@inline
def _sole_nearest(world: World, sprite: SpriteData, targets: Span[i64]) -> int:
    """The slot of the nearest target, or 0 if there is none or a tie."""
    least = second = FAR
    for slot in targets:
        key = distance(sprite, world.sprites[slot]) << SLOT_BITS | slot
        least, second = min(least, key), min(second, max(least, key))
    return least % (1 << SLOT_BITS) if least >> SLOT_BITS < second >> SLOT_BITS else 0


@apart
def _update_chasers_of_many(world: World, kind: Kind, slot: int) -> None:
    types = target_types(world, kind)
    targets = _gather_targets(world, kind, types)
    while slot:
        sprite = world.sprites[slot]
        _prepare(world, kind, sprite)
        nearest = _sole_nearest(world, sprite, targets)
        if nearest:
            direction = _chase_one(world, kind, sprite, world.sprites[nearest])
        else:
            direction = _chase_nearest(world, kind, sprite, types)
        stride(world, kind, sprite, direction)
        slot = sprite.next


@apart
def _update_chasers_of_one(world: World, kind: Kind, slot: int) -> None:
    target = world.sprites[oldest(world, kind.stype)]
    while slot:
        sprite = world.sprites[slot]
        _prepare(world, kind, sprite)
        stride(world, kind, sprite, _chase_one(world, kind, sprite, target))
        slot = sprite.next


@inline
def update_chasers(world: World, kind: Kind, slot: int) -> None:
    if world.by_type[kind.stype].count == 1 and kind.behaviour == Behaviour.CHASER:
        _update_chasers_of_one(world, kind, slot)
    else:
        _update_chasers_of_many(world, kind, slot)


@kernel
def walker(world: World, kind: Kind, sprite: SpriteData) -> None:
    drift(world, kind, sprite)
    if sprite.x == sprite.last_x or kind.airsteering:
        goes_right = next_int(world, 2) == 1 if sprite.dx == 0.0 else sprite.dx > 0.0
        face_towards(sprite, RIGHT if goes_right else LEFT)
    sprite.speed, sprite.grounded = kind.max_speed, False


@kernel
def walker_jumper(world: World, kind: Kind, sprite: SpriteData) -> None:
    drift(world, kind, sprite)
    if sprite.grounded and spare_double(world) < kind.prob:
        jump(kind, sprite)
    else:
        push(kind, sprite, sprite.dx, sprite.dy, 0.0)
    sprite.grounded = False
