"""Missiles that lie still, such as boulders on earth, skip their collision tests, like a physics engine's bodies.

A *sleeper* is a type of missile whose own rules only step it back, from each other and from *supports* that never move.
Once those rules have put every one of its sprites back where it began the tick, they do so in every tick until a
support comes or goes. The type is then *asleep*: its sprites still move, for the rules of other types to see, but are
put back without a search. The cells that they sweep are marked by its *swept bit*, a spare bit in the fixture masks.
The bit stays when a sprite has moved on, which can only wake the type too often.
"""

from ...kernels import Span, apart, i64, inline, part, trunc
from .cells import covered
from .geometry import box_margins, has_moved, restore_box
from .rows import Sleeper
from .state import SpriteData
from .world import World, sprite_of


@inline
def is_asleep(world: World, sleeper: Sleeper) -> bool:
    return world.state.asleep & sleeper.swept_bit != 0


@inline
def _tags_of(world: World, sleeper: Sleeper) -> Span[i64]:
    """Its update has listed its sprites side by side, and that is quicker to read than their chain."""
    return part(world.tags, world.first_boxes[sleeper.type], world.by_type[sleeper.type].pooled)


@inline
def put_back(world: World, sleeper: Sleeper) -> None:
    """All that the rules of a sleeping type would do."""
    for tag in _tags_of(world, sleeper):
        restore_box(sprite_of(world, tag))
    world.remaining &= ~sleeper.through


@inline
def _lies_still(world: World, sleeper: Sleeper) -> bool:
    """Sprites do not drift in their first tick, so lying still in that tick proves nothing."""
    for tag in _tags_of(world, sleeper):
        if has_moved(sprite_of(world, tag)):
            return False
    return world.state.tick > 0


@inline
def _mark_swept(world: World, sleeper: Sleeper, sprite: SpriteData) -> bool:
    """Mark the cells that the sprite sweeps. False if the sprite leaves the screen, where there are no cells."""
    stride = world.kinds[sleeper.type].stride
    reach_x, reach_y = trunc(sprite.dx * stride), trunc(sprite.dy * stride)
    x, y = sprite.x + min(reach_x, 0), sprite.y + min(reach_y, 0)
    width, height = sprite.width + abs(reach_x), sprite.height + abs(reach_y)
    left, right = covered(world, x, width, world.screen_width)
    top, bottom = covered(world, y, height, world.screen_height)
    for row in range(top, bottom):
        for cell in range(row * world.width + left, row * world.width + right):
            world.fixture_masks[cell] |= sleeper.swept_bit
    return box_margins(world, x, y, width, height) >= 0


@apart
def try_to_sleep(world: World, sleeper: Sleeper) -> None:
    """Call it when the sleeper's rules have just run."""
    if not _lies_still(world, sleeper):
        return
    slot = world.by_type[sleeper.type].first
    while slot and _mark_swept(world, sleeper, world.sprites[slot]):
        slot = world.sprites[slot].next
    if not slot:
        world.state.asleep |= sleeper.swept_bit
