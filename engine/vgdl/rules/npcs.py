"""Sprite classes that choose where to go: wanderers, chasers and platform walkers."""

from ...kernels import Span, i32, inline, kernel, part
from .chance import pick, random_direction, spare_roll
from .geometry import DOWN, LEFT, RIGHT, UP, distance, face_towards
from .movement import drift, jump, push, walk
from .population import following, oldest
from .world import Kind, Sprite, World, items, rank_in

FAR = 2**62


@inline
def wander(world: World, kind: Kind, sprite: Sprite) -> int:
    if sprite.count < kind.cons:
        sprite.count += 1
    else:
        sprite.heading, sprite.count = random_direction(world), 0
    return sprite.heading


@inline
def go(world: World, kind: Kind, sprite: Sprite, direction: int) -> None:
    """`walk`, without the call while the sprite is cooling down and could not turn either."""
    if sprite.wait >= kind.cooldown or kind.continuous or kind.rotate_in_place:
        walk(world, kind, sprite, direction)


@inline
def random_npc(world: World, kind: Kind, sprite: Sprite) -> None:
    drift(world, kind, sprite)
    go(world, kind, sprite, wander(world, kind, sprite))


@inline
def quarry_types(world: World, kind: Kind) -> Span[i32]:
    """The exact type that a chaser is after or, if that has no sprites, its family."""
    family = items(world, world.kinds[kind.stype].family)
    return part(family, rank_in(world, kind.stype, kind.stype), 1) if world.rosters[kind.stype].count else family


@inline
def _in_sight(sprite: Sprite, other: Sprite) -> bool:
    if sprite.heading == UP:
        return other.x == sprite.x and other.y <= sprite.y
    if sprite.heading == DOWN:
        return other.x == sprite.x and other.y >= sprite.y
    if sprite.heading == LEFT:
        return other.y == sprite.y and other.x <= sprite.x
    return sprite.heading == RIGHT and other.y == sprite.y and other.x >= sprite.x


@inline
def _list_move(world: World, count: int, direction: int, good: bool) -> int:
    world.moves[count] = direction
    return count + int(good)


@inline
def _list_good_moves(world: World, kind: Kind, sprite: Sprite, target: Sprite, count: int) -> int:
    """A move is good if one pixel of it nears the target or, when fleeing, if it does not."""
    count = _list_move(world, count, UP, (target.y < sprite.y) != kind.fleeing)
    count = _list_move(world, count, LEFT, (target.x < sprite.x) != kind.fleeing)
    count = _list_move(world, count, DOWN, (target.y > sprite.y) != kind.fleeing)
    return _list_move(world, count, RIGHT, (target.x > sprite.x) != kind.fleeing)


@kernel
def chaser(world: World, kind: Kind, sprite: Sprite, needs_sight: bool) -> None:
    drift(world, kind, sprite)
    types = quarry_types(world, kind)
    least, count = FAR if kind.max_distance == -1 else kind.max_distance, 0
    for index in range(len(types)):
        slot = oldest(world, types[index])
        while slot:
            other = world.sprites[slot]
            apart = distance(sprite, other)
            if apart <= least and (not needs_sight or _in_sight(sprite, other)):
                count = _list_good_moves(world, kind, sprite, other, count if apart == least else 0)
                least = apart
            slot = following(world, other)
    go(world, kind, sprite, world.moves[pick(world, count)] if count else wander(world, kind, sprite))


@kernel
def walker(world: World, kind: Kind, sprite: Sprite) -> None:
    drift(world, kind, sprite)
    if sprite.x == sprite.last_x or kind.airsteering:
        goes_right = pick(world, 2) == 1 if sprite.dx == 0.0 else sprite.dx > 0.0
        face_towards(sprite, RIGHT if goes_right else LEFT)
    sprite.speed, sprite.grounded = kind.max_speed, False


@kernel
def walker_jumper(world: World, kind: Kind, sprite: Sprite) -> None:
    drift(world, kind, sprite)
    if sprite.grounded and spare_roll(world) < kind.prob:
        jump(kind, sprite)
    else:
        push(kind, sprite, sprite.dx, sprite.dy, 0.0)
    sprite.grounded = False
