"""Sprite classes that come and go or make others: flickers, spreaders, spawn points and bombers."""

from ...kernels import Span, apart, i32, inline, kernel, part, trunc
from .geometry import NOWHERE, face, face_towards, faces_nowhere, vector
from .java_random import next_double, next_float, next_int, random_direction
from .movement import drift, plain_update, walk
from .population import create, kill
from .world import Kind, SpriteData, World, items


@kernel
def flicker(world: World, kind: Kind, sprite: SpriteData) -> None:
    plain_update(world, kind, sprite)
    if sprite.count > kind.limit:
        kill(world, sprite)
    sprite.count += 1


@kernel
def spreader(world: World, kind: Kind, sprite: SpriteData) -> None:
    flicker(world, kind, sprite)
    if sprite.count != 2:
        return
    for direction in range(4):
        if next_double(world) < kind.prob:
            dx, dy = vector(direction)
            x, y = sprite.last_x + trunc(dx) * sprite.last_width, sprite.last_y + trunc(dy) * sprite.last_height
            create(world, kind.stype, x, y)


@kernel
def random_missile(world: World, kind: Kind, sprite: SpriteData) -> None:
    if sprite.dx == -1.0 and sprite.dy == -1.0:
        face_towards(sprite, random_direction(world))
    drift(world, kind, sprite)


@apart
def _emit(world: World, kind: Kind, spawner: SpriteData, products: Span[i32]) -> None:
    for index in range(len(products)):
        product = create(world, products[index], spawner.x, spawner.y)
        if not product.slot:
            continue
        spawner.count += int(kind.total > 0)
        if kind.spawn_direction != NOWHERE:
            face_towards(product, kind.spawn_direction)
        elif faces_nowhere(product):
            face(product, spawner.dx, spawner.dy)


@inline
def _spawn(world: World, kind: Kind, sprite: SpriteData, products: Span[i32]) -> None:
    if sprite.since < 0:
        sprite.since = world.state.tick
    if next_float(world) < kind.prob and (sprite.since + world.state.tick) % kind.cooldown == 0:
        _emit(world, kind, sprite, products)
    plain_update(world, kind, sprite)
    if kind.total > 0 and sprite.count >= kind.total:
        kill(world, sprite)


@inline
def spawner(world: World, kind: Kind, sprite: SpriteData) -> None:
    _spawn(world, kind, sprite, items(world, kind.stypes))


@kernel
def random_bomber(world: World, kind: Kind, sprite: SpriteData) -> None:
    walk(world, kind, sprite, random_direction(world))
    spawner(world, kind, sprite)


@kernel
def bomber_random_missile(world: World, kind: Kind, sprite: SpriteData) -> None:
    products = items(world, kind.stypes)
    _spawn(world, kind, sprite, part(products, next_int(world, len(products)), 1))
