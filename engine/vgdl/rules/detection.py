"""Finding out which collision rules can fire, and for which subjects, without trying them all.

Whenever two sprites are seen to overlap, each is *marked* with the groups of rules that have it as subject and the
other as object. A mark may be stale, but is never missing: a sprite that moves or appears is examined again. Two
pooled types are not compared until their first rule is due, by which time most steps into walls have been undone.
"""

from ...kernels import apart, inline, kernel, lowest_bit
from .cells import (
    covered,
    empty_grid,
    ensure_gridded,
    enter_grid,
    fixtures_under,
    grid_area,
    is_gridded,
    leave_grid,
    open_grid,
)
from .codes import Behaviour
from .geometry import has_moved, overlap, overlaps_box, shares_rows
from .population import is_gone
from .world import Kind, SpriteData, World, is_overloaded, items, key_of, kind_of, rank_in

# What the grid costs for each sprite, in direct comparisons.
ENTRY_COST, LOOKUP_COST = 3, 8


@inline
def triggers(world: World, subject_type: int, object_type: int) -> int:
    return world.triggers[subject_type * len(world.kinds) + object_type]


@kernel
def enqueue(world: World, sprite: SpriteData) -> None:
    """Put a sprite in order among the subjects of the running rule, unless its turn is past."""
    rank = rank_in(world, world.running_subject, sprite.type)
    if rank < 0 or sprite.id >= world.id_limit:
        return
    key, at = key_of(rank, sprite), world.queue_end
    if world.queue_next and key <= world.queue[world.queue_next - 1]:
        return
    world.queue_end += 1
    while at > world.queue_next and world.queue[at - 1] > key:
        world.queue[at] = world.queue[at - 1]
        at -= 1
    world.queue[at] = key
    world.work += (world.queue_end - at) >> 4


@inline
def _mark(world: World, sprite: SpriteData, groups: int) -> None:
    new = groups & world.remaining & ~sprite.touching
    if not new:
        return
    if not sprite.touching:
        world.touched[world.touched_count] = sprite.slot
        world.touched_count += 1
    sprite.touching |= new
    world.pending |= new
    if new & world.running:
        enqueue(world, sprite)


@apart
def _meet(world: World, first: SpriteData, second: SpriteData) -> None:
    world.work += 1
    _mark(world, first, triggers(world, first.type, second.type))
    _mark(world, second, triggers(world, second.type, first.type))


@apart
def _meet_each_fixture(world: World, sprite: SpriteData) -> None:
    left, right = covered(world, sprite.x, sprite.width, world.screen_width)
    top, bottom = covered(world, sprite.y, sprite.height, world.screen_height)
    for row in range(top, bottom):
        for index in range(world.place_starts[row * world.width + left], world.place_starts[row * world.width + right]):
            if not is_gone(world, world.placed[index]):
                _meet(world, sprite, world.sprites[world.placed[index]])


@inline
def _meet_fixtures(world: World, kind: Kind, sprite: SpriteData) -> None:
    if kind.stands:  # testing for contact is what grounds it, so it is a subject even if it touches nothing
        _mark(world, sprite, kind.subject_groups)
    under = fixtures_under(world, sprite) & kind.fixture_partners
    sprite.in_the_clear = not under and not kind.stands and kind.behaviour != Behaviour.ABSENT
    if under & kind.fixture_subjects or under & (under - 1):
        _meet_each_fixture(world, sprite)
    elif under:
        _mark(world, sprite, triggers(world, sprite.type, world.fixture_types[lowest_bit(under)]))


@inline
def detect_fixtures_of(world: World, exact_type: int) -> None:
    kind, slot = world.kinds[exact_type], world.by_type[exact_type].first
    while slot:
        sprite = world.sprites[slot]
        if has_moved(sprite) or not sprite.in_the_clear:
            _meet_fixtures(world, kind, sprite)
        slot = sprite.next


@apart
def detect_fixtures(world: World) -> None:
    for index in range(len(world.colliders)):
        detect_fixtures_of(world, world.colliders[index])
    for index in range(len(world.stacked)):
        if not is_gone(world, world.stacked[index]):
            _meet_each_fixture(world, world.sprites[world.stacked[index]])


@inline
def _meet_list(world: World, sprite: SpriteData, slot: int) -> None:
    x, y, width, height = sprite.x, sprite.y, sprite.width, sprite.height
    while slot:
        other = world.sprites[slot]
        if shares_rows(other, y, height) and overlaps_box(other, x, y, width, height) and slot != sprite.slot:
            _meet(world, sprite, other)
        slot = other.next


@inline
def _meet_gridded(world: World, sprite: SpriteData) -> None:
    left, right, top, bottom = grid_area(world, sprite, 0)
    for row in range(top, bottom):
        for cell in range(row * world.width + left, row * world.width + right):
            slot = world.grid[cell]
            while slot:
                if overlap(sprite, world.sprites[slot]) and slot != sprite.slot:
                    _meet(world, sprite, world.sprites[slot])
                slot = world.neighbour[slot]


@apart
def _detect_through_grid(world: World, few: int, many: int) -> None:
    enters = few == many and not is_gridded(world, many)
    if enters:
        open_grid(world, many)
    ensure_gridded(world, many)
    slot = world.by_type[few].first
    while slot and not is_overloaded(world):
        _meet_gridded(world, world.sprites[slot])
        if enters:
            enter_grid(world, world.sprites[slot])
        slot = world.sprites[slot].next


@inline
def grid_pays(seekers: int, sought: int, same: bool) -> bool:
    return (seekers * sought) >> int(same) > seekers * LOOKUP_COST + sought * ENTRY_COST


@inline
def detect_pair(world: World, first: int, second: int) -> None:
    """Compare two pooled types, which may be the same."""
    few, many = (first, second) if world.by_type[first].pooled <= world.by_type[second].pooled else (second, first)
    if grid_pays(world.by_type[few].pooled, world.by_type[many].pooled, few == many):
        _detect_through_grid(world, few, many)
        return
    slot, swept_bit = world.by_type[few].first, world.state.asleep & world.kinds[many].swept_bit
    while slot:
        sprite = world.sprites[slot]
        slot = sprite.next
        if not swept_bit or fixtures_under(world, sprite) & swept_bit:
            _meet_list(world, sprite, slot if few == many else world.by_type[many].first)


@apart
def _detect_partners(world: World, kind: Kind, sprite: SpriteData) -> None:
    partners = items(world, kind.partners)
    begun, in_grid = ~(-2 << world.group), False
    for index in range(len(partners)):
        other = partners[index]
        groups = triggers(world, sprite.type, other) | triggers(world, other, sprite.type)
        if groups & begun and groups & world.remaining:
            if is_gridded(world, other):
                in_grid = True
            else:
                world.work += world.by_type[other].pooled
                _meet_list(world, sprite, world.by_type[other].first)
    if in_grid:
        _meet_gridded(world, sprite)


@inline
def detect_again(world: World, sprite: SpriteData) -> None:
    """Examine a sprite that an effect has moved or made."""
    kind = kind_of(world, sprite)
    sprite.in_the_clear = False
    if is_gridded(world, sprite.type):
        leave_grid(world, sprite.slot)
        enter_grid(world, sprite)
    if kind.fixture_groups & world.remaining:
        _meet_fixtures(world, kind, sprite)
    if (kind.partner_spans >> world.group) & 1:
        _detect_partners(world, kind, sprite)


@inline
def forget_marks(world: World) -> None:
    for index in range(world.touched_count):
        world.sprites[world.touched[index]].touching = 0
        world.pulled[world.touched[index]] = 0
    world.touched_count = 0
    if world.grid_in_use:
        empty_grid(world)
