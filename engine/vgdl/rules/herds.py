"""Missiles that lie still, such as boulders on earth.

A *herd* is a type of missile whose own rules only step it back, from each other and from *supports* that never move.
Once those rules have put every member back where it began the tick, they do so in every tick until a support comes or
goes. The herd is then *settled*: its members still move, for the rules of other types to see, but are put back without
a search. The cells that they sweep are its *shadow*, which is a spare bit of the fixtures' masks.
"""

from ...kernels import apart, inline, trunc
from .cells import covered
from .geometry import has_moved, restore_box
from .world import Herd, Sprite, World


@inline
def is_settled(world: World, herd: Herd) -> bool:
    return world.state.settled & herd.shadow != 0


@inline
def put_back(world: World, herd: Herd) -> None:
    """All that the rules of a settled herd would do."""
    slot = world.rosters[herd.type].first
    while slot:
        restore_box(world.sprites[slot])
        slot = world.sprites[slot].next
    world.pending &= ~herd.through
    world.remaining &= ~herd.through


@inline
def _lies_still(world: World, herd: Herd) -> bool:
    """Sprites do not drift in their first tick, so that one proves nothing."""
    slot, is_still = world.rosters[herd.type].first, world.state.tick > 0
    while slot and is_still:
        sprite = world.sprites[slot]
        is_still, slot = not has_moved(sprite), sprite.next
    return is_still


@inline
def _cast_shadow(world: World, herd: Herd, sprite: Sprite) -> bool:
    """False if the sprite sweeps past the edge of the screen, where there are no cells."""
    stride = world.kinds[herd.type].stride
    reach_x, reach_y = trunc(sprite.dx * stride), trunc(sprite.dy * stride)
    x, y = sprite.x + min(reach_x, 0), sprite.y + min(reach_y, 0)
    width, height = sprite.width + abs(reach_x), sprite.height + abs(reach_y)
    left, right = covered(world, x, width, world.screen_width)
    top, bottom = covered(world, y, height, world.screen_height)
    for row in range(top, bottom):
        for cell in range(row * world.width + left, row * world.width + right):
            world.fixture_masks[cell] |= herd.shadow
    return (x | y | (world.screen_width - x - width) | (world.screen_height - y - height)) >= 0


@apart
def try_to_settle(world: World, herd: Herd) -> None:
    """Call it when the herd's rules have just run."""
    if not _lies_still(world, herd):
        return
    masks, others = world.fixture_masks, ~herd.shadow
    for cell in range(len(masks)):
        masks[cell] &= others
    slot = world.rosters[herd.type].first
    while slot and _cast_shadow(world, herd, world.sprites[slot]):
        slot = world.sprites[slot].next
    if not slot:
        world.state.settled |= herd.shadow
