"""A tick, phase by phase."""

from ...kernels import apart, inline, kernel, part, scalar_entry
from ...model import LOSS, RUNNING
from . import npcs, paths, spawners
from .avatars import act, act_together
from .boxes import open_list, sprite_at, update_box
from .codes import Behaviour, Effect
from .collisions import resolve_collisions
from .effects import apply, note_firing, run_effect
from .endings import OVERLOADED, check_terminations
from .geometry import margins
from .movement import drift_and_keep_step, plain_update, ready
from .population import following, note_shifted, oldest, remove_doomed
from .queries import publish
from .rows import Kind, Rule
from .scoring import grant
from .state import SpriteData
from .timers import is_due, schedule, take_due
from .vectors import coast
from .world import World, is_overloaded, items, type_bit


@apart
def _update_rarer(world: World, kind: Kind, sprite: SpriteData) -> None:
    behaviour = kind.behaviour
    if behaviour == Behaviour.SPREADER:
        spawners.spreader(world, kind, sprite)
    elif behaviour == Behaviour.RANDOM_MISSILE:
        spawners.random_missile(world, kind, sprite)
    elif behaviour == Behaviour.RANDOM_BOMBER:
        spawners.random_bomber(world, kind, sprite)
    elif behaviour == Behaviour.PATH_CHASER:
        paths.path_chaser(world, kind, sprite)
    elif behaviour == Behaviour.PATH_ALT_CHASER:
        paths.path_alt_chaser(world, kind, sprite)
    elif behaviour == Behaviour.RANDOM_PATH_ALT_CHASER:
        paths.random_path_alt_chaser(world, kind, sprite)
    elif behaviour == Behaviour.WALKER:
        npcs.walker(world, kind, sprite)
    elif behaviour == Behaviour.WALKER_JUMPER:
        npcs.walker_jumper(world, kind, sprite)


@apart
def _update_plain(world: World, kind: Kind, slot: int) -> None:
    while slot:
        sprite = world.sprites[slot]
        ready(kind, sprite)
        plain_update(world, kind, sprite)
        slot = sprite.next


@inline
def _coast_at(world: World, kind: Kind, slot: int, place: int) -> int:
    world.tags[place] = kind.tag | slot
    return coast(world.sprites[slot], world.boxes[place], world.screen_width, world.screen_height)


@inline
def _update_missile(world: World, kind: Kind, slot: int, place: int) -> int:
    """One whose step is not known stays put, and is queued."""
    if not world.sprites[slot].step_x | world.sprites[slot].step_y:
        world.queue[world.queue_end] = place
        world.queue_end += 1
    return _coast_at(world, kind, slot, place)


@apart
def _start_missiles(world: World, kind: Kind) -> bool:
    """Move the queued missiles, and say if any is outside."""
    least = 0
    for place in part(world.queue, 0, world.queue_end):
        sprite = sprite_at(world, place)
        sprite.wait = kind.cooldown
        drift_and_keep_step(world, kind, sprite)
        update_box(world, place)
        least |= margins(world, sprite)
    return least < 0


@apart
def _update_plain_missiles(world: World, kind: Kind, exact_type: int) -> bool:
    """The plain update of missiles that step in every tick. It lists their boxes too, and says if any may be outside.

    Following a list is slower than updating its sprites, so this follows it from both ends at once.
    """
    sprite_list = world.by_type[exact_type]
    older, younger, outside = sprite_list.first, sprite_list.last, 0
    low, high = world.box_count, world.box_count + sprite_list.pooled - 1
    world.first_boxes[exact_type], world.queue_end = low, 0
    if kind.lists_itself:
        world.box_count = high + 1
    while low < high:
        outside |= _update_missile(world, kind, older, low) | _update_missile(world, kind, younger, high)
        older, younger, low, high = world.sprites[older].next, world.sprites[younger].previous, low + 1, high - 1
    if low == high:
        outside |= _update_missile(world, kind, older, low)
    if world.queue_end:
        outside |= _start_missiles(world, kind)
    return outside != 0


@inline
def _update_settler(world: World, kind: Kind, slot: int, place: int) -> bool:
    """It has no step, so it only renews its previous box. Says whether it is in the clear."""
    sprite = world.sprites[slot]
    _coast_at(world, kind, slot, place)
    sprite.wait = min(sprite.wait + 1, kind.cooldown)
    return sprite.in_the_clear


@apart
def _update_settlers(world: World, kind: Kind, exact_type: int) -> None:
    """It lists their boxes too, and follows the list as `_update_plain_missiles` does."""
    sprite_list = world.by_type[exact_type]
    older, younger, are_clear = sprite_list.first, sprite_list.last, True
    low, high = world.box_count, world.box_count + sprite_list.pooled - 1
    while low < high:
        are_clear &= _update_settler(world, kind, older, low) & _update_settler(world, kind, younger, high)
        older, younger, low, high = world.sprites[older].next, world.sprites[younger].previous, low + 1, high - 1
    if low == high:
        are_clear &= _update_settler(world, kind, older, low)
    if kind.lists_itself:
        world.box_count += sprite_list.pooled
        world.stirred |= 0 if are_clear else type_bit(exact_type)


@apart
def _update_spawners(world: World, kind: Kind, slot: int, count: int) -> None:
    """Here and below, a sprite that one of its own type makes is left for the next tick."""
    for _ in range(count):
        sprite = world.sprites[slot]
        ready(kind, sprite)
        spawners.spawner(world, kind, sprite)
        slot = sprite.next


@apart
def _update_others(world: World, kind: Kind, slot: int, count: int) -> None:
    for _ in range(count):
        sprite = world.sprites[slot]
        ready(kind, sprite)
        if kind.behaviour == Behaviour.FLICKER:
            spawners.flicker(world, kind, sprite)
        elif kind.behaviour == Behaviour.BOMBER_RANDOM_MISSILE:
            spawners.bomber_random_missile(world, kind, sprite)
        else:
            _update_rarer(world, kind, sprite)
        slot = sprite.next


@inline
def _margins_of_list(world: World, slot: int) -> int:
    least = 0
    while slot:
        least |= margins(world, world.sprites[slot])
        slot = world.sprites[slot].next
    return least


@inline
def _update_type(world: World, exact_type: int) -> bool:
    """Update a type's sprites, and say whether its edge rules may have work to do."""
    kind, sprite_list = world.kinds[exact_type], world.by_type[exact_type]
    if kind.plain_missile:
        return _update_plain_missiles(world, kind, exact_type) and kind.has_edge_rule
    if kind.settles:
        _update_settlers(world, kind, exact_type)
    elif kind.behaviour == Behaviour.PLAIN:
        _update_plain(world, kind, sprite_list.first)
    elif kind.behaviour == Behaviour.RANDOM_NPC:
        npcs.update_wanderers(world, kind, sprite_list.first)
    elif Behaviour.CHASER <= kind.behaviour <= Behaviour.LOS_CHASER:
        npcs.update_chasers(world, kind, sprite_list.first)
    elif kind.may_lie_dormant and world.sprites[sprite_list.last].wait == kind.cooldown:
        spawners.update_dormant(world, kind, sprite_list.first, sprite_list.pooled)
    elif kind.behaviour == Behaviour.SPAWNER:
        _update_spawners(world, kind, sprite_list.first, sprite_list.pooled)
    elif kind.behaviour != Behaviour.ABSENT:
        _update_others(world, kind, sprite_list.first, sprite_list.pooled)
    return kind.has_edge_rule and _margins_of_list(world, sprite_list.first) < 0


@inline
def _update_sprites(world: World) -> None:
    for exact_type in world.update_order:
        if world.by_type[exact_type].first and _update_type(world, exact_type):
            world.outside |= type_bit(exact_type)


@kernel
def _run_timed_rule(world: World, rule: Rule) -> None:
    family = items(world, world.kinds[rule.subject].family)
    for index in range(len(family)):
        slot = oldest(world, family[index])
        for _ in range(world.by_type[family[index]].count):
            sprite = world.sprites[slot]
            if not sprite.doomed and not sprite.dead and not is_overloaded(world):
                apply(world, rule, sprite, world.sprites[0])
                grant(world, rule.award)
                note_shifted(world, sprite)
            slot = following(world, sprite)


@apart
def _run_timers(world: World) -> None:
    world.outside = -1
    while is_due(world) and not is_overloaded(world):
        rule = world.rules[take_due(world)]
        if rule.effect == Effect.ADD_TIMER:
            note_firing(world, rule)
            run_effect(world, rule, rule.ftype, world.sprites[0], world.sprites[0])
            grant(world, rule.second_award)
        else:
            _run_timed_rule(world, rule)
        if rule.repeating:
            schedule(world, rule.index, world.state.tick + rule.timer)


@inline
def _run_edge_rule(world: World, rule: Rule, exact_type: int) -> None:
    sprite_list = world.by_type[exact_type]
    slot, count = sprite_list.first, sprite_list.count
    world.work += sprite_list.pooled
    while slot and sprite_list.count == count and not is_overloaded(world):  # making one of its own type ends the run
        sprite = world.sprites[slot]
        if margins(world, sprite) < 0 and not sprite.doomed and not sprite.dead:
            grant(world, apply(world, rule, sprite, world.sprites[0]))
            note_shifted(world, sprite)
        slot = sprite.next


@apart
def _run_edge_rules(world: World) -> None:
    for run in range(len(world.edge_runs)):
        rule = world.rules[world.edge_runs[run]]
        types = items(world, world.kinds[rule.subject].pooled_family)
        for index in range(len(types)):
            if world.outside & type_bit(types[index]):
                _run_edge_rule(world, rule, types[index])


@scalar_entry
def advance(world: World, action: int) -> int:
    state = world.state
    if state.status != RUNNING:
        return state.status
    world.serial += 1
    world.outside, world.work, world.event_count, world.counts_changed = 0, 0, 0, False
    world.stirred = 0
    open_list(world)
    score = state.score
    if world.has_other:
        world.other.last_score, world.other_event_count = world.other.score, 0
        act_together(world, action)
    elif not world.sprites[state.avatar].dead:
        state.last_action = act(world, world.sprites[state.avatar], action)
    _update_sprites(world)
    if is_due(world):
        _run_timers(world)
    if world.outside:
        _run_edge_rules(world)
    resolve_collisions(world)
    if world.doomed_count:
        paths.release_doomed(world)
        remove_doomed(world)
    if is_overloaded(world):
        state.status, state.ending = LOSS, OVERLOADED
    elif state.status == RUNNING and (world.counts_changed or state.tick == 0 or state.tick >= world.first_timeout):
        check_terminations(world)
    state.tick += 1
    state.reward = state.score - score
    publish(world)
    return state.status
