"""Running collision rules, in GVGAI's order, for the subjects that detection has marked."""

from ...kernels import Span, apart, i64, inline, lowest_bit
from .bouncing import rebound
from .boxes import is_listing
from .bumps import bump_sleeper
from .cells import fixtures_under
from .codes import Effect
from .contacts import find_contacts, touches
from .crowds import detect_pairs
from .detection import detect, detect_again, detect_fixtures_of
from .effects import apply, note_firing
from .events import note_event
from .geometry import forget_step, restore_box
from .marks import enqueue, forget_marks
from .population import note_shifted
from .rows import Rule, Sleeper
from .scoring import grant, grant_times
from .sleeping import is_asleep, put_back, try_to_sleep
from .state import SpriteData
from .world import World, is_overloaded, items, kind_of, rank_in, sprite_of


@apart
def _follow_shifted(world: World) -> None:
    for index in range(world.shifted_count):
        if not is_overloaded(world):
            detect_again(world, world.sprites[world.shifted[index]])
    world.shifted_count = 0


@apart
def _apply_to_all(world: World, rule: Rule, subject: SpriteData, contacts: Span[i64]) -> None:
    note_firing(world, rule)
    forget_step(subject)
    times = rebound(world, subject, contacts, rule.effect == Effect.WALL_BOUNCE)
    if rule.award:
        grant_times(world, rule.award, times)
    for index in range(len(contacts)):
        note_event(world, subject, sprite_of(world, contacts[index]))
    note_shifted(world, subject)
    _follow_shifted(world)


@inline
def _apply_to_one(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> None:
    x, y, width, height = subject.x, subject.y, subject.width, subject.height
    grant(world, apply(world, rule, subject, other))
    note_event(world, subject, other)
    if (x ^ subject.x) | (y ^ subject.y) | (width ^ subject.width) | (height ^ subject.height):
        note_shifted(world, subject)
    if world.shifted_count:
        _follow_shifted(world)


@inline
def _take_turn(world: World, rule: Rule, subject: SpriteData, stands: bool) -> None:
    contacts = find_contacts(world, rule, subject, stands)
    if rule.batch and len(contacts):
        _apply_to_all(world, rule, subject, contacts)
        return
    for index in range(len(contacts)):
        other = sprite_of(world, contacts[index])
        if subject.doomed or is_overloaded(world):
            return
        if (index == 0 and not stands) or touches(world, subject, other, stands):
            _apply_to_one(world, rule, subject, other)


@inline
def _has_pooled(world: World, family: int) -> bool:
    types = items(world, world.kinds[family].pooled_family)
    total = 0
    for index in range(len(types)):
        total += world.by_type[types[index]].pooled
    return total > 0


@inline
def _is_marked(world: World, slot: int) -> bool:
    return (world.touching[slot] >> world.group) & 1 != 0


@apart
def _bump_all(world: World, rule: Rule) -> None:
    """The commonest rule, a stepBack from fixtures. Without events it needs no order and no list of contacts."""
    remaining, world.remaining = world.remaining, rule.afterwards
    for index in range(world.touched_count):
        sprite = world.sprites[world.touched[index]]
        if not _is_marked(world, sprite.slot) or rank_in(world, rule.subject, sprite.type) < 0:
            continue
        if sprite.owner or sprite.fixed or kind_of(world, sprite).stands:
            enqueue(world, sprite)
        elif not sprite.doomed and fixtures_under(world, sprite) & rule.object_fixtures:
            note_firing(world, rule)
            restore_box(sprite)
            detect_again(world, sprite)
    world.remaining = remaining


@apart
def _take_standing_turn(world: World, rule: Rule, subject: SpriteData) -> None:
    _take_turn(world, rule, subject, True)


@inline
def _take_turns(world: World, rule: Rule) -> None:
    world.running = 1 << world.group
    while world.queue_next < world.queue_end and not is_overloaded(world):
        world.queue_next += 1
        subject = sprite_of(world, world.queue[world.queue_next - 1])
        if rule.may_stand and kind_of(world, subject).stands:
            _take_standing_turn(world, rule, subject)
        else:
            _take_turn(world, rule, subject, False)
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
            if _is_marked(world, world.touched[index]):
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
    return (world.pending | world.uncompared) & world.remaining


@inline
def _resolve_groups(world: World, groups: int) -> None:
    """Finish `groups`."""
    while _groups_due(world) & groups:
        group = lowest_bit(_groups_due(world))
        if (world.uncompared >> group) & 1:
            detect_pairs(world, group)
        if (world.pending >> group) & 1:
            _run_group(world, group)
        world.remaining = -2 << group
    world.remaining &= ~groups


@apart
def _resolve_sleeper(world: World, sleeper: Sleeper) -> None:
    if is_listing(world):
        bump_sleeper(world, sleeper)
    else:
        detect_fixtures_of(world, sleeper.type)
        _resolve_groups(world, sleeper.through)
    try_to_sleep(world, sleeper)


@apart
def _run_groups(world: World) -> None:
    for index in range(len(world.sleepers)):
        sleeper = world.sleepers[index]
        _resolve_groups(world, sleeper.earlier)
        if is_asleep(world, sleeper):
            put_back(world, sleeper)
        else:
            _resolve_sleeper(world, sleeper)
    _resolve_groups(world, -1)
    forget_marks(world)


@inline
def resolve_collisions(world: World) -> None:
    world.remaining, world.pending = -1, 0
    detect(world)
    if world.pending | world.uncompared | len(world.sleepers):
        _run_groups(world)
