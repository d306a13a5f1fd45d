"""The model's questions about a state."""

import math

from ...kernels import clear, entry, inline, trunc, wrapping_add
from ...kernels.dice import mix, scramble
from ...model import FROM_AVATAR, MOVABLE, NO_FIXED, NO_HIDDEN, NO_PERMANENT, NO_UNDRAWN, Seen, publish_events
from .chance import MASK, MULTIPLIER
from .codes import BUILD_PAUSE, Behaviour, Control
from .population import following, oldest
from .resources import held
from .timers import schedule, timer_at
from .world import SLOT_BYTES, Kind, Sprite, World

FINE = 2.0**20  # orientations and speeds that agree to one part in this hash alike


@inline
def publish(world: World) -> None:
    """Bring the head up to date, and end the state with the tick's events."""
    state = world.state
    avatar = world.sprites[state.player]
    state.avatar_type, state.avatar_x, state.avatar_y = avatar.type, avatar.x, avatar.y
    state.avatar_dx, state.avatar_dy, state.avatar_speed = avatar.dx, avatar.dy, avatar.speed
    state.avatar_alive, state.health, state.max_health = not avatar.dead, avatar.health, avatar.max_health
    publish_events(world, (state.pool_end - world.state_slot) * SLOT_BYTES, world.event_count)


@entry
def reseed(world: World, seed: int) -> int:
    """Scrambled, so that a fork is never given the real game's dice by being given its seed."""
    world.state.spare_rng = mix(seed, 1)
    world.state.rng = mix(seed, 2) & MASK
    return 0


@inline
def _describe(kind: Kind, sprite: Sprite, seen: Seen) -> None:
    seen.type, seen.id = sprite.type, sprite.id
    seen.category = FROM_AVATAR if kind.category == MOVABLE and sprite.from_avatar else kind.category
    seen.x, seen.y, seen.width, seen.height = sprite.x, sprite.y, sprite.width, sprite.height
    if kind.control >= Control.CAR and kind.control != Control.AIMED:  # it points where it steers
        seen.dx, seen.dy = math.cos(sprite.rotation), math.sin(sprite.rotation)
    else:
        seen.dx, seen.dy = (sprite.dx, sprite.dy) if sprite.oriented else (0.0, 0.0)


@entry
def look(world: World, leave_out: int) -> int:
    count = 0
    for index in range(len(world.look_order)):
        exact_type = world.look_order[index]
        kind = world.kinds[exact_type]
        if (leave_out & NO_HIDDEN and kind.hidden) or (leave_out & NO_UNDRAWN and not kind.drawn):
            continue
        skips_fixtures = leave_out & NO_FIXED or (leave_out & NO_PERMANENT and kind.permanent)
        slot = world.rosters[exact_type].first if skips_fixtures else oldest(world, exact_type)
        while slot:
            sprite = world.sprites[slot]
            if not sprite.dead:
                _describe(kind, sprite, world.seen[count])
                count += 1
            slot = following(world, sprite)
    return count


@entry
def survey(world: World, categories: int) -> int:
    x, y = world.state.avatar_x, world.state.avatar_y
    for index in range(len(world.surveyed)):
        exact_type = world.surveyed[index]
        nearest, roster = world.nearest[exact_type], world.rosters[exact_type]
        nearest.present = (categories >> world.categories[exact_type]) & int(roster.count > roster.dead)
        slot, least, best = oldest(world, exact_type) if nearest.present else 0, math.inf, 0
        while slot:
            sprite = world.sprites[slot]
            dx, dy = float(sprite.x - x), float(sprite.y - y)
            squared = math.inf if sprite.dead else dx * dx + dy * dy
            best, least = slot if squared < least else best, min(squared, least)
            slot = following(world, sprite)
        nearest.dx, nearest.dy = world.sprites[best].x - x, world.sprites[best].y - y
    return 0


@entry
def take_stock(world: World, unused: int) -> int:
    clear(world.stock)
    for resource in range(len(world.resource_types)):
        world.stock[world.resource_types[resource]] = held(world, world.sprites[world.state.player], resource)
    return 0


@inline
def _pack(high: int, low: int) -> int:
    return (high << 32) ^ low


@inline
def _inner_life(world: World, kind: Kind, sprite: Sprite) -> int:
    """What a class keeps in `since`, in terms that do not depend on the tick or on slots."""
    if kind.control == Control.WIZARD:
        return min(world.state.tick - sprite.since, BUILD_PAUSE)
    if Behaviour.SPAWNER <= kind.behaviour <= Behaviour.BOMBER_RANDOM_MISSILE:
        return (sprite.since + world.state.tick) % kind.cooldown if sprite.since >= 0 else -1
    if Behaviour.PATH_ALT_CHASER <= kind.behaviour <= Behaviour.RANDOM_PATH_ALT_CHASER:
        memory = world.sprites[sprite.since]
        target = world.sprites[memory.next] if memory.next else memory
        return mix(_pack(target.x, target.y), _pack(memory.last_x, memory.last_y))
    return 0


@inline
def _hash_sprite(world: World, kind: Kind, sprite: Sprite) -> int:
    flags = int(sprite.dead) | int(sprite.oriented) << 1 | int(sprite.grounded) << 2 | int(sprite.from_avatar) << 3
    flags |= int(sprite.fresh and kind.drifts) << 4 | int(sprite.slot == world.state.player) << 5
    digest = mix(
        scramble(_pack(sprite.x, sprite.y)), _pack(sprite.health, sprite.type << 16 | sprite.heading << 8 | flags)
    )
    digest = mix(digest, _pack(sprite.count, min(sprite.wait + 1, kind.cooldown)))
    digest = mix(digest, _pack(sprite.time_to_live ^ sprite.width << 16, sprite.height ^ trunc(sprite.speed * FINE)))
    if sprite.oriented or kind.aims:
        digest = mix(
            digest, _pack(trunc(sprite.dx * FINE) + trunc(sprite.rotation * FINE) * 3, trunc(sprite.dy * FINE))
        )
    digest = wrapping_add(digest, _inner_life(world, kind, sprite))
    for resource in range(len(world.caps) if sprite.pocket else 0):
        if held(world, sprite, resource):
            digest = mix(digest, _pack(resource, held(world, sprite, resource)))
    return scramble(digest)


@entry
def fingerprint(world: World, unused: int) -> int:
    """Sprites of one type may swap places without changing it."""
    digest = world.state.status
    for index in range(len(world.update_order)):
        kind, slot = world.kinds[world.update_order[index]], world.rosters[world.update_order[index]].first
        while slot:
            digest = wrapping_add(digest, _hash_sprite(world, kind, world.sprites[slot]))
            slot = world.sprites[slot].next
    for index in range(len(world.gone_words)):
        digest = mix(digest, world.gone_words[index])
    slot = world.state.first_timer
    while slot:
        timer = timer_at(world, slot)
        digest, slot = mix(digest, _pack(timer.rule, timer.due - world.state.tick)), timer.next
    return digest


@entry
def begin(world: World, seed: int) -> None:
    """Finish a state that Python has filled with the level's sprites."""
    world.state.rng, world.state.spare_rng = (seed ^ MULTIPLIER) & MASK, scramble(seed)
    for index in range(len(world.rules)):
        if world.rules[index].is_timed:
            schedule(world, index, world.rules[index].first_due)
    world.event_count = 0
    publish(world)


@entry
def find_slot(world: World, sprite_id: int) -> int:
    for exact_type in range(len(world.kinds)):
        slot = oldest(world, exact_type)
        while slot:
            if world.sprites[slot].id == sprite_id:
                return slot
            slot = following(world, world.sprites[slot])
    return 0
