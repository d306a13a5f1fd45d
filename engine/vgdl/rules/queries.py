"""The entries of `engine.model.Model` that read or reseed a VGDL state."""

import math

from ...kernels import Span, apart, clear, copy, entry, inline, part, scalar_entry, view_like
from ...kernels.rng import mix, scramble
from ...kernels.trigonometry import sin_cos
from ...model import (
    EVENT_BYTES,
    FROM_AVATAR,
    LOSS,
    MOVABLE,
    NO_FIXED,
    NO_HIDDEN,
    NO_PERMANENT,
    NO_SCENERY,
    NO_UNDRAWN,
    RUNNING,
    Collision,
    Seen,
    events,
    publish_events,
)
from .codes import Control
from .java_random import MASK, MULTIPLIER
from .population import following, oldest
from .resources import held
from .rows import Kind
from .state import SLOT_BYTES, SpriteData
from .timers import schedule
from .world import World, is_own


@inline
def _pool_bytes(world: World) -> int:
    """The size of the state without its events."""
    return (world.state.pool_end - world.state_slot) * SLOT_BYTES


@inline
def _other_events(world: World) -> Span[Collision]:
    return view_like(part(world.memory, _pool_bytes(world), world.other.event_count * EVENT_BYTES), world.raised)


@apart
def _publish_other(world: World) -> int:
    """Returns the size of the other player's events. When the game ends, whoever has not won has lost."""
    other = world.other
    if other.status == RUNNING and world.state.status != RUNNING:
        other.status = LOSS
    other.avatar_alive, other.event_count = not world.sprites[other.avatar].dead, world.other_event_count
    if other.event_count:
        copy(_other_events(world), part(world.other_raised, 0, other.event_count))
    return other.event_count * EVENT_BYTES


@inline
def publish(world: World) -> None:
    """Bring the head up to date, and end the state with the tick's events."""
    state = world.state
    avatar = world.sprites[state.avatar]
    state.avatar_type, state.avatar_x, state.avatar_y = avatar.type, avatar.x, avatar.y
    state.avatar_dx, state.avatar_dy, state.avatar_speed = avatar.dx, avatar.dy, avatar.speed
    state.avatar_alive, state.health, state.max_health = not avatar.dead, avatar.health, avatar.max_health
    publish_events(world, _pool_bytes(world) + (_publish_other(world) if world.has_other else 0), world.event_count)


@inline
def _turn_to_own_side(world: World) -> None:
    state, other = world.state, world.other
    if state.player == world.player:
        return
    state.reward, other.last_score = float(other.score - other.last_score), state.score - int(state.reward)
    state.score, other.score = other.score, state.score
    state.status, other.status = other.status, state.status
    state.last_action, other.last_action = other.last_action, state.last_action
    state.avatar, other.avatar = other.avatar, state.avatar
    state.player = world.player


@entry
def take_side(world: World) -> None:
    if world.state.player != world.player:
        copy(world.raised, _other_events(world))
        copy(world.other_raised, events(world))
        world.event_count, world.other_event_count = world.other.event_count, world.state.event_count
        _turn_to_own_side(world)
        publish(world)


@entry
def reseed(world: World, seed: int) -> None:
    """The seed is scrambled, so that a fork that is given the real game's seed still gets other random numbers."""
    world.state.spare_rng = mix(seed, 1)
    world.state.rng = mix(seed, 2) & MASK
    if world.has_other:
        world.other_rng.state = mix(seed, 3)


@inline
def _describe(world: World, kind: Kind, sprite: SpriteData, seen: Seen) -> None:
    seen.type, seen.id = sprite.type, sprite.id
    seen.category = FROM_AVATAR if kind.category == MOVABLE and is_own(world, sprite) else kind.category
    seen.x, seen.y, seen.width, seen.height = sprite.x, sprite.y, sprite.width, sprite.height
    if kind.control >= Control.CAR and kind.control != Control.AIMED:  # it points where it steers
        seen.dy, seen.dx = sin_cos(sprite.rotation)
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
        if leave_out & NO_SCENERY and kind.scenery:
            continue
        skips_fixtures = leave_out & NO_FIXED or (leave_out & NO_PERMANENT and kind.permanent)
        slot = world.by_type[exact_type].first if skips_fixtures else oldest(world, exact_type)
        while slot:
            sprite = world.sprites[slot]
            if not sprite.dead:
                _describe(world, kind, sprite, world.seen[count])
                count += 1
            slot = following(world, sprite)
    return count


@scalar_entry
def survey(world: World, categories: int) -> None:
    x, y = world.state.avatar_x, world.state.avatar_y
    for index in range(len(world.surveyed)):
        exact_type = world.surveyed[index]
        nearest, sprite_list = world.nearest[exact_type], world.by_type[exact_type]
        nearest.present = (categories >> world.categories[exact_type]) & int(sprite_list.count > sprite_list.dead)
        slot, least, best = oldest(world, exact_type) if nearest.present else 0, math.inf, 0
        while slot:
            sprite = world.sprites[slot]
            dx, dy = float(sprite.x - x), float(sprite.y - y)
            squared = math.inf if sprite.dead else dx * dx + dy * dy
            best, least = slot if squared < least else best, min(squared, least)
            slot = following(world, sprite)
        nearest.dx, nearest.dy = world.sprites[best].x - x, world.sprites[best].y - y


@entry
def take_stock(world: World) -> None:
    clear(world.stock)
    for resource in range(len(world.resource_types)):
        world.stock[world.resource_types[resource]] = held(world, world.sprites[world.state.avatar], resource)


@entry
def begin(world: World, seed: int) -> None:
    """Finish a state that Python has filled with the level's sprites, from player 0's point of view."""
    world.state.rng, world.state.spare_rng = (seed ^ MULTIPLIER) & MASK, scramble(seed)
    if world.has_other:
        world.other_rng.state = mix(seed, 4)
    for index in range(len(world.rules)):
        if world.rules[index].is_timed:
            schedule(world, index, world.rules[index].first_due)
    world.event_count = world.other_event_count = 0
    _turn_to_own_side(world)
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
