"""The box list: the boxes of the pooled sprites that can collide, packed so that eight are tested at once.

It is filled anew in each tick. Beside each box lies a *tag*: the sprite's slot, a bit for its type, and the bits of its
partners. A sprite that an effect moves is entered again, and its old box stays. So a search misses nothing, but what it
finds must be checked against the sprite itself.

The list is given up for the rest of a tick that has too many sprites, or moves them too often. Pairs of types are then
compared as `crowds.py` describes.
"""

from ...kernels import inline, lowest_bit, shift_right
from .rows import TAG_BITS
from .state import SLOT_BITS, SpriteData
from .vectors import LANES, scan
from .world import Box, World, kind_of, sprite_of


@inline
def copy_sides(box: Box, sprite: SpriteData) -> None:
    box.left, box.top, box.right, box.bottom = sprite.x, sprite.y, sprite.x + sprite.width, sprite.y + sprite.height


@inline
def put_box(world: World, place: int, sprite: SpriteData, tag: int) -> None:
    copy_sides(world.boxes[place], sprite)
    world.tags[place] = tag


@inline
def probe_of(world: World, sprite: SpriteData) -> Box:
    """Its box, to search with. It lies just past the list's end."""
    copy_sides(world.boxes[world.box_count], sprite)
    return world.boxes[world.box_count]


@inline
def partners_in(tag: int) -> int:
    return shift_right(tag, SLOT_BITS + TAG_BITS) << SLOT_BITS


@inline
def sprite_at(world: World, place: int) -> SpriteData:
    return sprite_of(world, world.tags[place])


@inline
def update_box(world: World, place: int) -> None:
    copy_sides(world.boxes[place], sprite_at(world, place))


@inline
def find_box(world: World, start: int, end: int, probe: Box, wanted: int) -> int:
    """The first place from `start` on that has a wanted tag and may overlap the probe. If none, it is `end` or more."""
    while start < end:
        found = scan(world.boxes, world.tags, start, probe, wanted)
        if found:
            return start + lowest_bit(found)
        start += LANES
    return start


@inline
def open_list(world: World) -> None:
    world.box_count, world.boxes_left, world.uncompared = 0, world.spare_boxes, 0
    world.meeting_count = 0


@inline
def is_listing(world: World) -> bool:
    return world.boxes_left >= 0


@inline
def give_up_list(world: World) -> None:
    world.boxes_left, world.uncompared = -1, world.pair_groups


@inline
def list_again(world: World, sprite: SpriteData) -> None:
    if world.boxes_left <= 0:
        give_up_list(world)
        return
    put_box(world, world.box_count, sprite, kind_of(world, sprite).tag | sprite.slot)
    world.box_count += 1
    world.boxes_left -= 1
