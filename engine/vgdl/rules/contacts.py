"""The objects that a rule's subject touches, in the order in which GVGAI takes them."""

from ...kernels import Span, apart, i64, inline, part
from .boxes import is_listing
from .cells import covered, ensure_gridded, grid_area, is_gridded
from .crowds import grid_pays
from .geometry import overlap, overlaps_box
from .killing import falls_onto
from .population import is_gone
from .rows import Rule
from .state import SpriteData
from .world import World, items, key_of, kind_of, rank_in

FOOTING = 3  # pixels below a box within which it can stand on something


@inline
def touches(world: World, subject: SpriteData, other: SpriteData, stands: bool) -> bool:
    """The overlap test. For the platform classes it is also what makes them grounded."""
    if stands and kind_of(world, other).solid and falls_onto(subject, other):
        subject.grounded |= overlaps_box(other, subject.x, subject.y + FOOTING, subject.width, subject.height)
    return overlap(subject, other)


@inline
def _consider(
    world: World, rule: Rule, subject: SpriteData, other: SpriteData, stands: bool, count: int, is_sure: bool
) -> int:
    """Add `other` to the `count` contacts if it is one. `is_sure` says that the two are known to overlap."""
    rank = rank_in(world, rule.object, other.type)
    if rank < 0 or other.slot == subject.slot or other.id >= world.id_limit:
        return count
    if not is_sure and not touches(world, subject, other, stands):
        return count
    world.contacts[count] = key_of(rank, other)
    return count + 1


@inline
def _fixture_contacts(world: World, rule: Rule, subject: SpriteData, stands: bool) -> int:
    count = 0
    left, right = covered(world, subject.x, subject.width, world.screen_width)
    top, bottom = covered(world, subject.y, subject.height + FOOTING * int(stands), world.screen_height)
    for row in range(top, bottom):
        for index in range(world.place_starts[row * world.width + left], world.place_starts[row * world.width + right]):
            if not is_gone(world, world.placed[index]):
                count = _consider(world, rule, subject, world.sprites[world.placed[index]], stands, count, not stands)
    return count


@apart
def _grid_contacts(world: World, rule: Rule, subject: SpriteData, stands: bool, count: int) -> int:
    left, right, top, bottom = grid_area(world, subject, FOOTING * int(stands))
    for row in range(top, bottom):
        for cell in range(row * world.width + left, row * world.width + right):
            slot = world.grid[cell]
            while slot:
                count = _consider(world, rule, subject, world.sprites[slot], stands, count, False)
                slot = world.neighbour[slot]
    return count


@inline
def _sort(keys: Span[i64]) -> None:
    """Shell's sort. There are usually two keys, but a pile can have thousands."""
    gap = len(keys)
    while gap > 1:
        gap = gap // 3 + 1
        for index in range(gap, len(keys)):
            key, at = keys[index], index
            while at >= gap and keys[at - gap] > key:
                keys[at] = keys[at - gap]
                at -= gap
            keys[at] = key


@apart
def _put_in_order(keys: Span[i64]) -> int:
    """Sort, drop the repeats that meetings can have, and return how many are left."""
    _sort(keys)
    count = 1
    for index in range(1, len(keys)):
        keys[count] = keys[index]
        count += keys[index] != keys[count - 1]
    return count


@inline
def _met_contacts(world: World, rule: Rule, subject: SpriteData, count: int) -> int:
    index = world.last_meeting[subject.slot]
    while index:
        meeting = world.meetings[index]
        if (meeting.groups >> world.group) & 1:
            count = _consider(world, rule, subject, world.sprites[meeting.other], False, count, False)
        index = meeting.earlier
    return count


@apart
def _pooled_contacts(world: World, rule: Rule, subject: SpriteData, stands: bool, count: int) -> int:
    types = items(world, world.kinds[rule.object].pooled_family)
    in_grid = False
    for index in range(len(types)):
        slot = world.by_type[types[index]].first
        if subject.fixed and grid_pays(world.queue_end, world.by_type[types[index]].pooled, False):
            ensure_gridded(world, types[index])
        if is_gridded(world, types[index]):
            in_grid = True
            continue
        world.work += world.by_type[types[index]].pooled
        while slot:
            if stands or overlap(subject, world.sprites[slot]):
                count = _consider(world, rule, subject, world.sprites[slot], stands, count, False)
            slot = world.sprites[slot].next
    return _grid_contacts(world, rule, subject, stands, count) if in_grid else count


@inline
def find_contacts(world: World, rule: Rule, subject: SpriteData, stands: bool) -> Span[i64]:
    count = _fixture_contacts(world, rule, subject, stands) if rule.object_fixtures else 0
    if rule.object_tags and is_listing(world) and not stands:
        count = _met_contacts(world, rule, subject, count)
    elif rule.object_tags:
        count = _pooled_contacts(world, rule, subject, stands, count)
    if count > 1:
        count = _put_in_order(part(world.contacts, 0, count))
    world.work += 1 + count
    return part(world.contacts, 0, count)
