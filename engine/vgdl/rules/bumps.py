"""Quick ways to do a *bump*, a plain stepBack that awards nothing. It is by far the commonest effect.

A sprite's first rules are often bumps into fixtures. No other rule can then tell if they are done early, when the
sprite is examined.
"""

from ...kernels import apart, inline, lowest_bit, part, pick
from .boxes import find_box, sprite_at, update_box
from .cells import covered, fixtures_in, fixtures_under
from .events import note_event
from .geometry import overlap, restore_box
from .population import is_gone
from .rows import Kind, Rule, Sleeper
from .state import SpriteData
from .world import World, rank_in

_PLACE_BITS = 32


@inline
def bump_early(kind: Kind, sprite: SpriteData, under: int) -> int:
    """Step back if it has come from a clear place into a fixture that stops it.

    `under` is the mask of the fixtures that concern it where it is, and the result is that where it then is.
    """
    bumps = under & kind.silent_bumps & -int(sprite.in_the_clear) != 0
    sprite.x, sprite.y = pick(bumps, sprite.last_x, sprite.x), pick(bumps, sprite.last_y, sprite.y)
    under = pick(bumps, 0, under)
    sprite.in_the_clear = under == 0
    return under


@inline
def _oldest_under(world: World, sprite: SpriteData, fixture_type: int) -> SpriteData:
    left, right = covered(world, sprite.x, sprite.width, world.screen_width)
    top, bottom = covered(world, sprite.y, sprite.height, world.screen_height)
    oldest = world.state_slot
    for row in range(top, bottom):
        for index in range(world.place_starts[row * world.width + left], world.place_starts[row * world.width + right]):
            slot = world.placed[index]
            if world.sprites[slot].type == fixture_type and not is_gone(world, slot):
                oldest = min(oldest, slot)
    return world.sprites[oldest]


@inline
def bump_owned_early(world: World, kind: Kind, sprite: SpriteData, under: int) -> int:
    """For an avatar or a shot, where it is clear which event the rule would raise. Returns what is now under it."""
    struck = under & kind.bump_fixtures
    before = fixtures_in(world, sprite.last_x, sprite.last_y, sprite.last_width, sprite.last_height)
    if struck & (struck - 1) or before & kind.bump_fixtures or sprite.doomed or world.by_type[sprite.type].pooled > 1:
        return under
    fixture = _oldest_under(world, sprite, world.fixture_types[lowest_bit(struck)])
    restore_box(sprite)
    note_event(world, sprite, fixture)
    return before


@inline
def _strikes_pooled(world: World, rule: Rule, own_place: int) -> bool:
    sprite, probe, end = sprite_at(world, own_place), world.boxes[own_place], world.box_count
    place = find_box(world, 0, end, probe, rule.object_tags)
    while place < end:
        other = sprite_at(world, place)
        if other.slot != sprite.slot and overlap(sprite, other) and rank_in(world, rule.object, other.type) >= 0:
            return True
        place = find_box(world, place + 1, end, probe, rule.object_tags)
    return False


@inline
def _bump_movers(world: World, rule: Rule, count: int) -> int:
    """`queue` has the places of those that have not stepped back, below the masks there. Returns how many are left."""
    kept = 0
    for index in range(count):
        mover = world.queue[index]
        place, under = mover & (2**_PLACE_BITS - 1), mover >> _PLACE_BITS
        if under & rule.object_fixtures or (rule.object_tags and _strikes_pooled(world, rule, place)):
            restore_box(sprite_at(world, place))
            update_box(world, place)
        else:
            world.queue[kept] = mover
            kept += 1
    return kept


@apart
def bump_sleeper(world: World, sleeper: Sleeper) -> None:
    """All the rules of a sleeper that is awake, through the box list. A sprite that has stepped back is done with."""
    first, count = world.first_boxes[sleeper.type], world.by_type[sleeper.type].pooled
    for index in range(count):
        update_box(world, first + index)
        world.queue[index] = fixtures_under(world, sprite_at(world, first + index)) << _PLACE_BITS | first + index
    for rule in part(world.rules, sleeper.first_rule, sleeper.rule_count):
        for _ in range(rule.repeat):
            count = _bump_movers(world, rule, count)
    world.remaining &= ~sleeper.through
