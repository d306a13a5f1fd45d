"""Finding the sprites that overlap, and marking them, so that no other collision rule need be tried.

Each pooled sprite is *examined* once the sprites have moved: it is looked up among the fixtures, and entered in the box
list. The *seekers* then look for their partners there. A type that only effects can move, such as a crate,
*settles*: its sprites are listed, but examined only while they are *stirred*, by having moved or by touching something.
"""

from ...kernels import apart, inline, lowest_bit, part, pick
from .boxes import (
    copy_sides,
    find_box,
    give_up_list,
    is_listing,
    list_again,
    partners_in,
    probe_of,
    sprite_at,
    update_box,
)
from .bumps import bump_early, bump_owned_early
from .cells import (
    covered,
    enter_grid,
    fits_within,
    fixtures_at_corners,
    fixtures_under,
    is_gridded,
    lasting_fixtures_at,
    leave_grid,
)
from .codes import MAX_BOX_TESTS
from .crowds import detect_partners
from .geometry import is_where_it_was, overlap
from .marks import mark, meet, triggers
from .population import is_gone
from .rows import Kind
from .state import SpriteData
from .vectors import LANES, scan
from .world import Box, World, kind_of, type_bit


@apart
def _meet_each_fixture(world: World, sprite: SpriteData) -> None:
    left, right = covered(world, sprite.x, sprite.width, world.screen_width)
    top, bottom = covered(world, sprite.y, sprite.height, world.screen_height)
    for row in range(top, bottom):
        for index in range(world.place_starts[row * world.width + left], world.place_starts[row * world.width + right]):
            if not is_gone(world, world.placed[index]):
                meet(world, sprite, world.sprites[world.placed[index]])


@inline
def _meet_fixtures(world: World, kind: Kind, sprite: SpriteData, under: int) -> None:
    """`under` is the mask of the fixtures that it overlaps."""
    if kind.stands:  # testing for contact is what grounds it, so it is a subject even if it touches nothing
        mark(world, sprite, kind.subject_groups)
    under &= kind.fixture_partners
    sprite.in_the_clear = not under
    if under & kind.fixture_subjects or under & (under - 1):
        _meet_each_fixture(world, sprite)
    elif under:
        mark(world, sprite, triggers(world, sprite.type, world.fixture_types[lowest_bit(under)]))


@apart
def detect_fixtures_of(world: World, exact_type: int) -> None:
    kind, slot = world.kinds[exact_type], world.by_type[exact_type].first
    while slot:
        sprite = world.sprites[slot]
        _meet_fixtures(world, kind, sprite, fixtures_under(world, sprite))
        slot = sprite.next


@apart
def _examine_closely(world: World, kind: Kind, sprite: SpriteData, place: int) -> None:
    x, y, width, height = sprite.x, sprite.y, sprite.width, sprite.height
    if fits_within(world, x, y, width, height, kind.quick_size):
        under = bump_early(kind, sprite, fixtures_at_corners(world, x, y, width, height) & kind.fixture_partners)
    else:
        under = fixtures_under(world, sprite)
    if sprite.owner and under & kind.bump_fixtures:
        under = bump_owned_early(world, kind, sprite, under)
    update_box(world, place)
    _meet_fixtures(world, kind, sprite, under)


@inline
def _gets_clear(world: World, kind: Kind, sprite: SpriteData) -> bool:
    """The usual case: it touches no fixture, or only those that it bumps into early. If not, nothing changes."""
    x, y, width, height = sprite.x, sprite.y, sprite.width, sprite.height
    if not fits_within(world, x, y, width, height, kind.quick_size):
        return False
    if kind.meets_removable:
        under = fixtures_at_corners(world, x, y, width, height) & kind.fixture_partners
    else:
        under = lasting_fixtures_at(world, x, y, width, height) & kind.fixture_partners
    if under & ~(kind.silent_bumps & -int(sprite.in_the_clear)):
        return False
    bumps = under != 0
    sprite.x, sprite.y, sprite.in_the_clear = pick(bumps, sprite.last_x, x), pick(bumps, sprite.last_y, y), True
    return True


@inline
def _examine_sprite(world: World, kind: Kind, slot: int, place: int, looks: bool, rests: bool) -> None:
    sprite, world.tags[place] = world.sprites[slot], kind.tag | slot
    if not looks or (rests and sprite.in_the_clear and is_where_it_was(sprite)) or _gets_clear(world, kind, sprite):
        copy_sides(world.boxes[place], sprite)
    else:
        _examine_closely(world, kind, sprite, place)


@inline
def _examine_list(world: World, kind: Kind, slot: int, place: int, looks: bool, rests: bool) -> int:
    while slot:
        _examine_sprite(world, kind, slot, place, looks, rests)
        place, slot = place + 1, world.sprites[slot].next
    return place


@apart
def _examine(world: World) -> int:
    """Returns where the seekers begin in the box list."""
    first_seeker = place = world.box_count
    for exact_type in world.examined:
        kind, slot = world.kinds[exact_type], world.by_type[exact_type].first
        if not slot:
            continue
        if not kind.fixture_groups:
            place = _examine_list(world, kind, slot, place, False, False)
        elif kind.rests:
            place = _examine_list(world, kind, slot, place, True, True)
        else:
            place = _examine_list(world, kind, slot, place, True, False)
        first_seeker = first_seeker if kind.seeks else place
    world.box_count = place
    return first_seeker


@apart
def _meet_listed(world: World, sprite: SpriteData, probe: Box, end: int) -> None:
    start, wanted = 0, partners_in(kind_of(world, sprite).tag)
    while start < end:
        found = scan(world.boxes, world.tags, start, probe, wanted) & ~(-1 << min(end - start, LANES))
        while found:
            other = sprite_at(world, start + lowest_bit(found))
            if other.slot != sprite.slot and overlap(sprite, other):
                meet(world, sprite, other)
            found &= found - 1
        start += LANES


@inline
def _seek(world: World, first_seeker: int) -> None:
    """The few that find something are queued, so that the search makes no call and keeps its vector registers."""
    count = 0
    for place in range(max(first_seeker, 1), world.box_count):
        if find_box(world, 0, place, world.boxes[place], partners_in(world.tags[place])) < place:
            world.queue[count] = place
            count += 1
    for place in part(world.queue, 0, count):
        _meet_listed(world, sprite_at(world, place), world.boxes[place], place)


@apart
def _examine_stirred(world: World, tests: int) -> None:
    """Of two settled partners that overlap, one is not in the clear: the last to arrive, or one that `meet` stirred."""
    for exact_type in world.settlers:
        kind, slot = world.kinds[exact_type], world.by_type[exact_type].first
        while slot and world.stirred & type_bit(exact_type):
            sprite = world.sprites[slot]
            if not sprite.in_the_clear:
                _meet_fixtures(world, kind, sprite, fixtures_under(world, sprite))
                tests += world.box_count
                if is_listing(world) and tests <= MAX_BOX_TESTS:
                    _meet_listed(world, sprite, probe_of(world, sprite), world.box_count)
                else:
                    give_up_list(world)
            slot = sprite.next


@inline
def detect(world: World) -> None:
    first_seeker = _examine(world)
    for index in range(len(world.stacked)):
        if not is_gone(world, world.stacked[index]):
            _meet_each_fixture(world, world.sprites[world.stacked[index]])
    tests = (world.box_count - first_seeker) * world.box_count
    if is_listing(world) and tests <= MAX_BOX_TESTS:
        _seek(world, first_seeker)
    else:
        give_up_list(world)
    if world.stirred:
        _examine_stirred(world, tests)


@apart
def detect_again(world: World, sprite: SpriteData) -> None:
    """Examine a sprite that an effect has moved or made."""
    kind = kind_of(world, sprite)
    sprite.in_the_clear = False
    if is_gridded(world, sprite.type):
        leave_grid(world, sprite.slot)
        enter_grid(world, sprite)
    if kind.fixture_groups & world.remaining or kind.silent_bumps:
        _meet_fixtures(world, kind, sprite, fixtures_under(world, sprite))
        sprite.in_the_clear &= not kind.settles
    if not is_listing(world):
        if (kind.partner_spans >> world.group) & 1:
            detect_partners(world, kind, sprite)
    elif kind.partner_groups & world.remaining:
        _meet_listed(world, sprite, probe_of(world, sprite), world.box_count)
        list_again(world, sprite)
