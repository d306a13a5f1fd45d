"""Listing, creating and removing sprites."""

from ...kernels import apart, clear, inline, kernel
from ...model import LOSS
from .boxes import list_again
from .codes import CLASSLESS, MAX_SPRITES
from .geometry import cell_line, margins, remember_box
from .state import SpriteData
from .world import World, is_controlled, items, kind_of, type_bit


@inline
def is_gone(world: World, fixture_slot: int) -> bool:
    return fixture_slot < world.removable_end and world.gone[fixture_slot]


@inline
def _from_fixture(world: World, slot: int, exact_type: int) -> int:
    while slot and is_gone(world, slot):
        slot = world.sprites[slot].next
    return slot or world.by_type[exact_type].first


@inline
def oldest(world: World, exact_type: int) -> int:
    """The slot of a type's oldest sprite, or 0."""
    return _from_fixture(world, world.kinds[exact_type].first_fixture, exact_type)


@inline
def following(world: World, sprite: SpriteData) -> int:
    """The slot of the next younger sprite of the same type, or 0."""
    return _from_fixture(world, sprite.next, sprite.type) if sprite.fixed else sprite.next


@kernel
def nth_oldest(world: World, exact_type: int, position: int) -> SpriteData:
    slot = oldest(world, exact_type)
    for _ in range(position):
        slot = following(world, world.sprites[slot])
    return world.sprites[slot]


@kernel
def count_sprites(world: World, type_list: int) -> int:
    """Doomed sprites and dead avatars count."""
    types = items(world, type_list)
    total = 0
    for index in range(len(types)):
        total += world.by_type[types[index]].count
    return total


@kernel
def allocate(world: World) -> int:
    """A zeroed slot. The pool is sized for the sprite and timer limits, so there always is one."""
    state = world.state
    slot = state.free
    if slot:
        state.free = world.sprites[slot].next
    else:
        slot = state.pool_end
        state.pool_end += 1
    clear(world.sprites[slot])
    return slot


@kernel
def release(world: World, slot: int) -> None:
    clear(world.sprites[slot])
    world.sprites[slot].next = world.state.free
    world.state.free = slot


@inline
def note_shifted(world: World, sprite: SpriteData) -> None:
    """Tell the collision phase that a sprite has been made, or that an effect has moved it."""
    if world.colliding:
        world.shifted[world.shifted_count] = sprite.slot
        world.shifted_count += 1
    elif kind_of(world, sprite).lists_itself and not sprite.fixed:
        list_again(world, sprite)
        sprite.in_the_clear = False
        world.stirred |= type_bit(sprite.type) if kind_of(world, sprite).settles else 0


@apart
def create_regardless(world: World, exact_type: int, x: int, y: int) -> SpriteData:
    """Make a sprite even if it is a singleton. At the sprite limit the result is the null sprite, in slot 0.

    It is the null sprite too for a type with no class. That crashes GVGAI, and here this tick is the game's last.
    """
    state = world.state
    if world.kinds[exact_type].classless:
        state.status, state.ending = LOSS, CLASSLESS - exact_type
        return world.sprites[0]
    if state.population > MAX_SPRITES:
        state.overflowed = True
        return world.sprites[0]
    slot = allocate(world)
    world.sprites[slot] = world.prototypes[exact_type]
    sprite, sprite_list = world.sprites[slot], world.by_type[exact_type]
    sprite.slot, sprite.id, sprite.x, sprite.y = slot, state.next_id, x, y
    remember_box(sprite)
    if not sprite_list.made_before:
        sprite_list.made_before = sprite.eldest = True
        sprite.last_width, sprite.last_height = world.block, world.block
    _link(world, sprite)
    state.next_id += 1
    state.population += 1
    world.counts_changed |= world.kinds[exact_type].is_counted
    if world.kinds[exact_type].has_edge_rule and margins(world, sprite) < 0:
        world.outside |= type_bit(exact_type)
    note_shifted(world, sprite)
    return sprite


@apart
def create(world: World, exact_type: int, x: int, y: int) -> SpriteData:
    """Make a sprite. If that is refused the result is the null sprite, in slot 0."""
    if count_sprites(world, world.kinds[exact_type].singletons):
        return world.sprites[0]
    return create_regardless(world, exact_type, x, y)


@inline
def _link(world: World, sprite: SpriteData) -> None:
    sprite_list = world.by_type[sprite.type]
    sprite.previous = sprite_list.last
    if sprite_list.last:
        world.sprites[sprite_list.last].next = sprite.slot
    else:
        sprite_list.first = sprite.slot
    sprite_list.last = sprite.slot
    sprite_list.count += 1
    sprite_list.pooled += 1
    world.state.asleep &= ~kind_of(world, sprite).supports


@kernel
def discard(world: World, sprite: SpriteData) -> None:
    """Mark a sprite, even an avatar, for removal at the end of the tick. The null sprite is always so marked."""
    if not sprite.doomed:
        sprite.doomed, sprite.in_the_clear = True, False
        world.doomed[world.doomed_count] = sprite.slot
        world.doomed_count += 1


@apart
def kill(world: World, sprite: SpriteData) -> None:
    """Mark a sprite for removal. An avatar becomes dead instead, and stays in its list."""
    if not sprite.is_avatar:
        discard(world, sprite)
    elif not sprite.dead:
        sprite.dead = True
        world.by_type[sprite.type].dead += 1
        world.counts_changed = True
        if is_controlled(world, sprite):
            world.state.fatal_rule = world.acting + 1


@apart
def remove_doomed(world: World) -> None:
    for index in range(world.doomed_count):
        sprite = world.sprites[world.doomed[index]]
        sprite.doomed = False
        if is_controlled(world, sprite):  # GVGAI has no result for this; here the player just dies
            kill(world, sprite)
            continue
        world.by_type[sprite.type].count -= 1
        world.state.population -= 1
        world.counts_changed |= kind_of(world, sprite).is_counted
        if sprite.fixed:
            _take_away(world, sprite)
        else:
            _unlink(world, sprite)
    world.doomed_count = 0


@inline
def _take_away(world: World, fixture: SpriteData) -> None:
    world.gone[fixture.slot] = True
    if world.kinds[fixture.type].fixture_bit:
        cell = cell_line(world, fixture.y) * world.width + cell_line(world, fixture.x)
        mask = world.fixture_masks[cell] & (-1 << len(world.fixture_types))  # the sleepers' swept bits stay
        world.state.asleep &= ~(mask & kind_of(world, fixture).supports)
        for index in range(world.place_starts[cell], world.place_starts[cell + 1]):
            if not is_gone(world, world.placed[index]):
                mask |= world.kinds[world.sprites[world.placed[index]].type].fixture_bit
        world.fixture_masks[cell] = mask


@inline
def _unlink(world: World, sprite: SpriteData) -> None:
    sprite_list = world.by_type[sprite.type]
    sprite_list.pooled -= 1
    world.state.asleep &= ~kind_of(world, sprite).supports
    sprite_list.dead -= int(sprite.dead)
    if sprite.previous:
        world.sprites[sprite.previous].next = sprite.next
    else:
        sprite_list.first = sprite.next
    if sprite.next:
        world.sprites[sprite.next].previous = sprite.previous
    else:
        sprite_list.last = sprite.previous
    if sprite.inventory:
        release(world, sprite.inventory)
    release(world, sprite.slot)
