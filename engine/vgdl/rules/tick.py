"""A tick, phase by phase."""

from ...kernels import apart, entry, inline, kernel, trunc
from ...model import LOSS, RUNNING
from . import npcs, paths, spawners
from .avatars import act, act_together
from .codes import Behaviour, Effect
from .collisions import resolve_collisions
from .effects import apply, note_firing, run_effect
from .endings import OVERLOADED, check_terminations
from .geometry import faces_nowhere, margins, remember_box
from .movement import drift, plain_update, ready
from .population import following, oldest, remove_doomed
from .queries import publish
from .scoring import grant
from .timers import is_due, schedule, take_due
from .world import Kind, Rule, SpriteData, SpriteList, World, is_overloaded, items, note_present, type_bit


@apart
def _update_rarer(world: World, kind: Kind, sprite: SpriteData) -> None:
    behaviour = kind.behaviour
    if behaviour == Behaviour.FLICKER:
        spawners.flicker(world, kind, sprite)
    elif behaviour == Behaviour.SPREADER:
        spawners.spreader(world, kind, sprite)
    elif behaviour == Behaviour.RANDOM_MISSILE:
        spawners.random_missile(world, kind, sprite)
    elif behaviour == Behaviour.RANDOM_BOMBER:
        spawners.random_bomber(world, kind, sprite)
    elif behaviour == Behaviour.BOMBER_RANDOM_MISSILE:
        spawners.bomber_random_missile(world, kind, sprite)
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


@apart
def _update_plain_missiles(world: World, kind: Kind, slot: int) -> int:
    """The plain update of missiles that step in every tick. It returns their `margins` too, to save a second pass."""
    least, length = 0, float(kind.stride)
    while slot:
        sprite = world.sprites[slot]
        if sprite.fresh or sprite.speed != kind.speed or faces_nowhere(sprite):
            ready(kind, sprite)
            drift(world, kind, sprite)
        else:
            remember_box(sprite)
            sprite.x, sprite.y, sprite.wait = (
                sprite.x + trunc(sprite.dx * length),
                sprite.y + trunc(sprite.dy * length),
                0,
            )
        least |= margins(world, sprite)
        slot = sprite.next
    return least


@apart
def _update_others(world: World, kind: Kind, sprite_list: SpriteList) -> None:
    """A sprite that one of its own type makes is left for the next tick."""
    slot = sprite_list.first
    for _ in range(sprite_list.pooled):
        sprite = world.sprites[slot]
        ready(kind, sprite)
        if kind.behaviour == Behaviour.SPAWNER:
            spawners.spawner(world, kind, sprite)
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
def _update_type(world: World, kind: Kind, sprite_list: SpriteList) -> bool:
    """Update a type's sprites, and say whether its edge rules may have work to do."""
    if kind.plain_missile:
        return _update_plain_missiles(world, kind, sprite_list.first) < 0 and kind.has_edge_rule
    if kind.behaviour == Behaviour.PLAIN:
        _update_plain(world, kind, sprite_list.first)
    elif kind.behaviour == Behaviour.RANDOM_NPC:
        npcs.update_wanderers(world, kind, sprite_list.first)
    elif Behaviour.CHASER <= kind.behaviour <= Behaviour.LOS_CHASER:
        npcs.update_chasers(world, kind, sprite_list.first)
    elif kind.behaviour != Behaviour.ABSENT:
        _update_others(world, kind, sprite_list)
    return kind.has_edge_rule and _margins_of_list(world, sprite_list.first) < 0


@inline
def _update_sprites(world: World) -> None:
    for index in range(len(world.update_order)):
        exact_type = world.update_order[index]
        if world.by_type[exact_type].first:
            note_present(world, world.kinds[exact_type])
            if _update_type(world, world.kinds[exact_type], world.by_type[exact_type]):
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
        slot = sprite.next


@apart
def _run_edge_rules(world: World) -> None:
    for run in range(len(world.edge_runs)):
        rule = world.rules[world.edge_runs[run]]
        types = items(world, world.kinds[rule.subject].pooled_family)
        for index in range(len(types)):
            if world.outside & type_bit(types[index]):
                _run_edge_rule(world, rule, types[index])


@entry
def advance(world: World, action: int) -> int:
    state = world.state
    if state.status != RUNNING:
        return state.status
    world.serial += 1
    world.outside, world.work, world.event_count, world.counts_changed = 0, 0, 0, False
    world.subjects_present = world.objects_present = 0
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
