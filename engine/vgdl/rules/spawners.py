"""Sprite classes that come and go or make others: flickers, spreaders, spawn points and bombers."""

from ...kernels import Span, apart, copy, i32, inline, kernel, part, pick, trunc
from .codes import Behaviour
from .geometry import NOWHERE, face, face_towards, faces_nowhere, vector
from .java_random import FLOAT_BITS, next_bits, next_double, next_int, random_direction, stepped, top_bits
from .movement import drift, plain_update, walk
from .population import allocate, create, kill
from .rows import Kind, Rule
from .state import INVENTORY_SIZE, SpriteData
from .world import World, items, kind_of

OWN_PRODUCTS = NOWHERE + 1  # the `heading` of a spawner whose list of products updateSpawnType has changed
ALL_PRODUCTS = -1


def period_factor(period: int) -> int:
    """For `_divides`. No sum of two ticks reaches the longest period that it can hold."""
    return -(-(2**32) // min(period, 2**16))


@inline
def _divides(factor: int, number: int) -> bool:
    """Whether the period divides a number below 2¹⁶, without a division (Lemire, Kaser and Kurz, 2019)."""
    return number * factor & 2**32 - 1 < factor


@inline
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
def _emit(world: World, kind: Kind, spawner: SpriteData, chosen: int) -> None:
    products = _products(world, kind, spawner)
    for product_type in products if chosen == ALL_PRODUCTS else part(products, chosen, 1):
        product = create(world, product_type, spawner.x, spawner.y)
        if not product.slot:
            continue
        spawner.count += int(kind.total > 0)
        if kind.spawn_direction != NOWHERE:
            face_towards(product, kind.spawn_direction)
        elif faces_nowhere(product):
            face(product, spawner.dx, spawner.dy)
    if 0 < kind.total <= spawner.count:
        kill(world, spawner)


@inline
def _is_due(world: World, kind: Kind, sprite: SpriteData) -> bool:
    return _divides(kind.period_factor, sprite.since + world.state.tick)


@inline
def _spawn(world: World, kind: Kind, sprite: SpriteData, chosen: int) -> None:
    if sprite.since < 0:
        sprite.since = world.state.tick
    if next_bits(world, FLOAT_BITS) < pick(_is_due(world, kind, sprite), kind.float_limit, 0):
        _emit(world, kind, sprite, chosen)
    if not kind.idles:
        plain_update(world, kind, sprite)


@inline
def _products(world: World, kind: Kind, sprite: SpriteData) -> Span[i32]:
    """Its type's list, or its own, which is the end of its inventory."""
    listed = items(world, kind.stypes)
    if sprite.heading != OWN_PRODUCTS:
        return listed
    return part(world.inventories, (sprite.inventory + 1) * INVENTORY_SIZE - len(listed), len(listed))


@inline
def spawner(world: World, kind: Kind, sprite: SpriteData) -> None:
    _spawn(world, kind, sprite, ALL_PRODUCTS)


@apart
def update_dormant(world: World, kind: Kind, slot: int, count: int) -> None:
    """For spawners whose update comes down to a draw. They began together, so they are due together."""
    reached, limit = 0, pick(_is_due(world, kind, world.sprites[slot]), kind.float_limit, 0)
    rng = world.state.rng
    for index in range(count):
        rng = stepped(rng)
        if top_bits(rng, FLOAT_BITS) < limit:
            while reached < index:
                reached, slot = reached + 1, world.sprites[slot].next
            _emit(world, kind, world.sprites[slot], ALL_PRODUCTS)
    world.state.rng = rng


@kernel
def random_bomber(world: World, kind: Kind, sprite: SpriteData) -> None:
    walk(world, kind, sprite, random_direction(world))
    spawner(world, kind, sprite)


@inline
def bomber_random_missile(world: World, kind: Kind, sprite: SpriteData) -> None:
    _spawn(world, kind, sprite, next_int(world, len(items(world, kind.stypes))))


@kernel
def _redirect(world: World, sprite: SpriteData, old_type: int, new_type: int) -> None:
    kind = kind_of(world, sprite)
    if sprite.heading != OWN_PRODUCTS:
        sprite.heading, sprite.inventory = OWN_PRODUCTS, sprite.inventory or allocate(world)
        copy(_products(world, kind, sprite), items(world, kind.stypes))
    products = _products(world, kind, sprite)
    for index in range(len(products)):
        if products[index] == old_type or kind.behaviour != Behaviour.BOMBER_RANDOM_MISSILE:
            products[index] = new_type
            return


@apart
def update_spawn_type(world: World, rule: Rule, other: SpriteData) -> None:
    types = items(world, world.kinds[rule.other_type].pooled_family)
    for index in range(len(types)):
        slot = world.by_type[types[index]].first if world.kinds[types[index]].redirectable else 0
        world.work += 1 + world.by_type[types[index]].pooled
        while slot:
            _redirect(world, world.sprites[slot], other.type, rule.stype)
            slot = world.sprites[slot].next
