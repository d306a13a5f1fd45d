"""Running collision rules, in GVGAI's order, for the subjects that detection has marked."""

from ...kernels import Span, apart, i64, inline, lowest_bit, part
from .bouncing import rebound
from .cells import covered, ensure_gridded, fixtures_under, grid_area, is_gridded
from .codes import Effect
from .detection import detect_again, detect_fixtures, detect_fixtures_of, detect_pair, enqueue, forget_marks, grid_pays
from .effects import apply, note_firing
from .events import note_event
from .geometry import overlap, overlaps_box, restore_box
from .killing import falls_onto
from .population import is_gone, note_shifted
from .scoring import grant, grant_times
from .sleeping import is_asleep, put_back, try_to_sleep
from .world import Rule, Sleeper, SpriteData, World, is_overloaded, items, key_of, kind_of, rank_in, sprite_of

FOOTING = 3  # pixels below a box within which it can stand on something


@inline
def _touches(world: World, subject: SpriteData, other: SpriteData, stands: bool) -> bool:
    """The overlap test. For the platform classes it is also what makes them grounded."""
    if stands and kind_of(world, other).solid and falls_onto(subject, other):
        subject.grounded |= overlaps_box(other, subject.x, subject.y + FOOTING, subject.width, subject.height)
    return overlap(subject, other)


@inline
def _consider(world: World, rule: Rule, subject: SpriteData, other: SpriteData, stands: bool, count: int) -> int:
    """Add `other` to the `count` contacts if it is one."""
    rank = rank_in(world, rule.object, other.type)
    if rank < 0 or other.slot == subject.slot or other.id >= world.id_limit:
        return count
    if not _touches(world, subject, other, stands):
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
                count = _consider(world, rule, subject, world.sprites[world.placed[index]], stands, count)
    return count


@apart
def _grid_contacts(world: World, rule: Rule, subject: SpriteData, stands: bool, count: int) -> int:
    left, right, top, bottom = grid_area(world, subject, FOOTING * int(stands))
    for row in range(top, bottom):
        for cell in range(row * world.width + left, row * world.width + right):
            slot = world.grid[cell]
            while slot:
                count = _consider(world, rule, subject, world.sprites[slot], stands, count)
                slot = world.neighbour[slot]
    return count


@apart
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


@inline
def _contacts(world: World, rule: Rule, subject: SpriteData, stands: bool) -> Span[i64]:
    count = _fixture_contacts(world, rule, subject, stands) if rule.object_fixtures else 0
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
                count = _consider(world, rule, subject, world.sprites[slot], stands, count)
            slot = world.sprites[slot].next
    if in_grid:
        count = _grid_contacts(world, rule, subject, stands, count)
    world.work += 1 + count
    if count > 1:
        _sort(part(world.contacts, 0, count))
    return part(world.contacts, 0, count)


@apart
def _follow_shifted(world: World) -> None:
    for index in range(world.shifted_count):
        if not is_overloaded(world):
            detect_again(world, world.sprites[world.shifted[index]])
    world.shifted_count = 0


@apart
def _apply_to_all(world: World, rule: Rule, subject: SpriteData, contacts: Span[i64]) -> None:
    note_firing(world, rule)
    times = rebound(world, subject, contacts, rule.effect == Effect.WALL_BOUNCE)
    if rule.award:
        grant_times(world, rule.award, times)
    for index in range(len(contacts)):
        note_event(world, subject, sprite_of(world, contacts[index]))
    note_shifted(world, subject)
    _follow_shifted(world)


@inline
def _take_turn(world: World, rule: Rule, subject: SpriteData) -> None:
    stands = kind_of(world, subject).stands
    contacts = _contacts(world, rule, subject, stands)
    if rule.batch and len(contacts):
        _apply_to_all(world, rule, subject, contacts)
        return
    for index in range(len(contacts)):
        other = sprite_of(world, contacts[index])
        if subject.doomed or is_overloaded(world) or not _touches(world, subject, other, stands):
            continue
        x, y, width, height = subject.x, subject.y, subject.width, subject.height
        grant(world, apply(world, rule, subject, other))
        note_event(world, subject, other)
        if (x ^ subject.x) | (y ^ subject.y) | (width ^ subject.width) | (height ^ subject.height):
            note_shifted(world, subject)
        if world.shifted_count:
            _follow_shifted(world)


@inline
def _has_pooled(world: World, family: int) -> bool:
    types = items(world, world.kinds[family].pooled_family)
    total = 0
    for index in range(len(types)):
        total += world.by_type[types[index]].pooled
    return total > 0


@apart
def _bump_all(world: World, rule: Rule) -> None:
    """The commonest rule, a stepBack from fixtures. Without events it needs no order and no list of contacts."""
    remaining, world.remaining = world.remaining, rule.afterwards
    for index in range(world.touched_count):
        sprite = world.sprites[world.touched[index]]
        if not (sprite.touching >> world.group) & 1 or rank_in(world, rule.subject, sprite.type) < 0:
            continue
        if sprite.owner or sprite.fixed or kind_of(world, sprite).stands:
            enqueue(world, sprite)
        elif not sprite.doomed and fixtures_under(world, sprite) & rule.object_fixtures:
            note_firing(world, rule)
            restore_box(sprite)
            detect_again(world, sprite)
    world.remaining = remaining


@apart
def _take_turns(world: World, rule: Rule) -> None:
    world.running = 1 << world.group
    while world.queue_next < world.queue_end and not is_overloaded(world):
        world.queue_next += 1
        _take_turn(world, rule, sprite_of(world, world.queue[world.queue_next - 1]))
    world.running = 0


@inline
def _run(world: World, rule: Rule) -> None:
    world.running_subject, world.id_limit = rule.subject, world.state.next_id
    world.queue_next = world.queue_end = 0
    world.work += world.touched_count
    if rule.bumps and not _has_pooled(world, rule.object):
        _bump_all(world, rule)
    else:
        for index in range(world.touched_count):
            if (world.sprites[world.touched[index]].touching >> world.group) & 1:
                enqueue(world, world.sprites[world.touched[index]])
    if world.queue_end:
        _take_turns(world, rule)


@apart
def _run_group(world: World, group: int) -> None:
    world.colliding, world.group, world.remaining = True, group, -1 << group
    for index in range(world.group_starts[group], world.group_starts[group + 1]):
        for _ in range(world.rules[index].repeat):
            if world.shielded[index] != world.serial and not is_overloaded(world):
                _run(world, world.rules[index])
    world.colliding = False


@inline
def _groups_due(world: World) -> int:
    """Those with a marked subject, or with a pair to compare."""
    return (world.pending | (world.subjects_present & world.objects_present)) & world.remaining


@inline
def _resolve_groups(world: World, groups: int) -> None:
    """Finish `groups`. Each pair is compared when its first rule is due."""
    while _groups_due(world) & groups:
        group = lowest_bit(_groups_due(world))
        for index in range(world.pair_starts[group], world.pair_starts[group + 1]):
            pair = world.pairs[index]
            if world.by_type[pair.first].pooled and world.by_type[pair.second].pooled:
                detect_pair(world, pair.first, pair.second)
        if (world.pending >> group) & 1:
            _run_group(world, group)
        world.remaining = -2 << group
    world.remaining &= ~groups


@apart
def _resolve_sleeper(world: World, sleeper: Sleeper) -> None:
    detect_fixtures_of(world, sleeper.type)
    _resolve_groups(world, sleeper.through)
    try_to_sleep(world, sleeper)


@apart
def _resolve_through_sleepers(world: World) -> None:
    """Run the groups up to the last sleeper's."""
    for index in range(len(world.sleepers)):
        sleeper = world.sleepers[index]
        _resolve_groups(world, sleeper.earlier)
        if is_asleep(world, sleeper):
            put_back(world, sleeper)
        else:
            _resolve_sleeper(world, sleeper)


@apart
def resolve_collisions(world: World) -> None:
    world.remaining, world.pending = -1, 0
    detect_fixtures(world)
    if len(world.sleepers):
        _resolve_through_sleepers(world)
    _resolve_groups(world, -1)
    forget_marks(world)
