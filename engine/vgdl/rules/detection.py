"""Finding the sprites that overlap, and marking them, so that no other collision rule need be tried.

Each pooled sprite is *examined* once the sprites have moved: it is looked up among the fixtures, and entered in the box
list. The *seekers* then look for their partners there. A type that only effects can move, such as a crate,
*settles*: its sprites are listed, but examined only while they are *stirred*, by having moved or by touching something.
"""

from ...kernels import apart, inline, lowest_bit
from .boxes import find_box, give_up_list, is_listing, list_again, partners_in, probe_of, put_box, sprite_at, update_box
from .bumps import UNKNOWN, bump_early, bump_owned_early
from .cells import covered, enter_grid, fixtures_under, is_gridded, leave_grid
from .codes import MAX_BOX_TESTS
from .crowds import detect_partners
from .geometry import is_where_it_was, overlap
from .marks import mark, meet, triggers
from .population import is_gone
from .rows import Kind
from .state import SpriteData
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
def _meet_near_fixtures(world: World, place: int, under: int) -> None:
    sprite = sprite_at(world, place)
    kind = kind_of(world, sprite)
    if under == UNKNOWN:
        under = fixtures_under(world, sprite)
    if sprite.owner and under & kind.bump_fixtures:
        under = bump_owned_early(world, kind, sprite, under)
        update_box(world, place)
    _meet_fixtures(world, kind, sprite, under)


@inline
def _examine_sprite(world: World, slot: int, place: int) -> None:
    sprite = world.sprites[slot]
    kind = kind_of(world, sprite)
    under = 0
    if kind.fixture_groups and not (kind.rests and sprite.in_the_clear and is_where_it_was(sprite)):
        under = bump_early(world, kind, sprite)
    put_box(world, place, sprite, kind.tag | slot)
    if under:
        _meet_near_fixtures(world, place, under)


@apart
def _examine(world: World) -> int:
    """Returns where the seekers begin in the box list."""
    first_seeker = place = world.box_count
    for exact_type in world.examined:
        slot = world.by_type[exact_type].first
        if slot:
            while slot:
                _examine_sprite(world, slot, place)
                place, slot = place + 1, world.sprites[slot].next
            first_seeker = first_seeker if world.kinds[exact_type].seeks else place
    world.box_count = place
    return first_seeker


@apart
def _meet_listed(world: World, sprite: SpriteData, probe: Box, start: int, end: int) -> None:
    wanted = partners_in(kind_of(world, sprite).tag)
    place = find_box(world, start, end, probe, wanted)
    while place < end:
        other = sprite_at(world, place)
        if overlap(sprite, other) and other.slot != sprite.slot:
            meet(world, sprite, other)
        place = find_box(world, place + 1, end, probe, wanted)


@inline
def _seek(world: World, first_seeker: int) -> None:
    for place in range(first_seeker, world.box_count):
        found = find_box(world, 0, place, world.boxes[place], partners_in(world.tags[place]))
        if found < place:
            _meet_listed(world, sprite_at(world, place), world.boxes[place], found, place)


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
                    _meet_listed(world, sprite, probe_of(world, sprite), 0, world.box_count)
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
        _meet_listed(world, sprite, probe_of(world, sprite), 0, world.box_count)
        list_again(world, sprite)
