"""Effects that create sprites or replace them. One whose score is conditional says whether it scored."""

from ...kernels import copy, inline, kernel, part
from .geometry import face, faces_nowhere, has_left_its_box
from .java_random import next_double, next_int
from .population import allocate, count_sprites, create, create_regardless, discard, following, kill, oldest
from .resources import held, set_held
from .rows import Rule
from .state import INVENTORY_SIZE, SpriteData
from .world import World, is_own, items, present_avatar, rank_in


@kernel
def spawn_if(world: World, rule: Rule, subject: SpriteData, condition: bool) -> bool:
    """The random number is drawn whether or not the condition holds."""
    happens = next_double(world) < rule.prob and condition
    if happens:
        create(world, rule.stype, subject.x, subject.y)
    return happens


@kernel
def spawn_if_has_more(world: World, rule: Rule, subject: SpriteData) -> bool:
    amount = held(world, subject, rule.resource)
    happens = spawn_if(world, rule, subject, amount >= rule.limit)
    if happens:
        set_held(world, subject, rule.resource, max(amount - rule.spend, 0))
    return happens


@kernel
def spawn_beside(world: World, rule: Rule, other: SpriteData, columns: int, rows: int, behind: bool) -> None:
    if next_double(world) < rule.prob and (not behind or has_left_its_box(other)):
        x, y = (other.last_x, other.last_y) if behind else (other.x, other.y)
        create(world, rule.stype, x + columns * world.block, y + rows * world.block)


@inline
def _take_control(world: World, old: SpriteData, new: SpriteData) -> None:
    """Even a spare's replacement becomes its player's present avatar."""
    if present_avatar(world, old).dead:
        world.state.fatal_rule = 0
    new.owner = old.owner
    if is_own(world, new):
        world.state.avatar = new.slot
    else:
        world.other.avatar = new.slot


@kernel
def _succeed(world: World, old: SpriteData, new: SpriteData) -> None:
    """Pass on the previous box, the resources and control of the avatar, and end the old sprite."""
    new.last_x, new.last_y, new.last_width, new.last_height = old.last_x, old.last_y, old.last_width, old.last_height
    if old.inventory:
        new.inventory = allocate(world)
        inventory = part(world.inventories, old.inventory * INVENTORY_SIZE, INVENTORY_SIZE)
        copy(part(world.inventories, new.inventory * INVENTORY_SIZE, INVENTORY_SIZE), inventory)
    if old.is_avatar and new.is_avatar:
        _take_control(world, old, new)
        discard(world, old)
    else:
        kill(world, old)


@kernel
def _hand_over(world: World, rule: Rule, old: SpriteData, new: SpriteData, other: SpriteData) -> None:
    if not new.slot:
        return
    new.health = old.health
    if rule.force_orientation or (old.oriented and new.oriented and faces_nowhere(new)):
        face(new, old.dx, old.dy)
    _succeed(world, old, new)
    if rule.kill_second:
        discard(world, other)


@inline
def transform_to(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> None:
    if not subject.dead:
        _hand_over(world, rule, subject, create(world, rule.stype, subject.x, subject.y), other)


@kernel
def transform_to_all(world: World, rule: Rule, other: SpriteData) -> None:
    slot = oldest(world, rule.stype)
    world.work += world.by_type[rule.stype].count
    for _ in range(world.by_type[rule.stype].count):
        old = world.sprites[slot]
        _hand_over(world, rule, old, create_regardless(world, rule.other_type, old.x, old.y), other)
        slot = following(world, old)


@kernel
def transform_if_count(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> bool:
    in_range = rule.geq <= count_sprites(world, world.kinds[rule.stype_count].family) <= rule.leq
    new_type = rule.stype if in_range else rule.other_type
    if new_type >= 0:
        _hand_over(world, rule, subject, create_regardless(world, new_type, subject.x, subject.y), other)
    return in_range


@kernel
def transform_to_random_child(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> None:
    family = items(world, world.kinds[rule.stype].family)
    if len(family) > 1:
        position = next_int(world, len(family) - 1)
        new_type = family[position + int(position >= rank_in(world, rule.stype, rule.stype))]
        _hand_over(world, rule, subject, create(world, new_type, subject.x, subject.y), other)


@kernel
def _replace(world: World, old: SpriteData, new_type: int) -> SpriteData:
    new = create(world, new_type, old.x, old.y)
    if new.slot:
        if old.oriented and new.oriented:
            face(new, old.dx, old.dy)
        _succeed(world, old, new)
    return new


@kernel
def transform_to_singleton(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> None:
    slot = oldest(world, rule.stype)
    world.work += world.by_type[rule.stype].count
    for _ in range(world.by_type[rule.stype].count):
        _replace(world, world.sprites[slot], rule.other_type)
        slot = following(world, world.sprites[slot])
    new = _replace(world, subject, rule.stype)
    if new.slot and rule.take_orientation:
        new.oriented = True
        face(new, -other.dx, -other.dy)
