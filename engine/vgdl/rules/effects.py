"""Applying an effect: one arm for each VGDL keyword."""

from ...kernels import apart, inline, kernel
from . import bouncing, killing, motion, resources, scoring, spawners, spawning
from .codes import GROUPS, Effect
from .geometry import face_towards, forget_step, restore_box
from .java_random import random_direction
from .population import create, kill
from .rows import Rule
from .state import SpriteData
from .timers import schedule
from .world import World


@kernel
def _shield_from(world: World, rule: Rule, subject: SpriteData) -> None:
    world.work += world.group_starts[GROUPS]
    for index in range(world.group_starts[GROUPS]):
        other = world.rules[index]
        if other.effect == rule.ftype and other.subject == subject.type and other.object == rule.stype:
            world.shielded[index] = world.serial


@inline
def _kill(world: World, rule: Rule, effect: int, subject: SpriteData, other: SpriteData) -> bool:
    if effect == Effect.KILL_BOTH:
        kill(world, subject)
        kill(world, other)
    elif effect == Effect.KILL_ALL:
        killing.kill_all(world, rule)
    elif effect == Effect.KILL_IF_ALIVE:
        killing.kill_if(world, subject, not other.doomed)
    elif effect == Effect.KILL_IF_SLOW:
        killing.kill_if(world, subject, killing.meeting_speed(world, subject, other) < rule.amount)
    elif effect == Effect.KILL_IF_FAST:
        killing.kill_if(world, subject, killing.meeting_speed(world, subject, other) > rule.amount)
    elif effect == Effect.KILL_IF_NOT_UPRIGHT:
        killing.kill_if_not_upright(world, subject)
    elif effect == Effect.KILL_IF_FROM_ABOVE:
        return killing.kill_if(world, subject, killing.falls_onto(other, subject))
    elif effect == Effect.KILL_IF_HAS_MORE:
        return killing.kill_if(world, subject, resources.held(world, subject, rule.resource) >= rule.limit)
    elif effect == Effect.KILL_IF_HAS_LESS:
        return killing.kill_if(world, subject, resources.held(world, subject, rule.resource) <= rule.limit)
    elif effect == Effect.KILL_IF_OTHER_HAS_LESS:
        return killing.kill_if(world, subject, resources.held(world, other, rule.resource) <= rule.limit)
    elif effect == Effect.KILL_IF_OTHER_HAS_MORE:
        return killing.kill_if_other_has_more(world, rule, subject, other)
    else:
        return killing.kill_by_approach(world, subject, other, effect == Effect.KILL_IF_FRONTAL)
    return True


@inline
def _move(world: World, rule: Rule, effect: int, subject: SpriteData, other: SpriteData) -> None:
    if effect == Effect.UNDO_ALL:
        motion.undo_all(world, rule)
    elif effect == Effect.REVERSE_DIRECTION:
        motion.reverse_direction(subject)
    elif effect == Effect.FLIP_DIRECTION:
        face_towards(subject, random_direction(world))
    elif effect == Effect.TURN_AROUND:
        motion.turn_around(world, subject)
    elif effect == Effect.WRAP_AROUND:
        motion.wrap_around(world, rule, subject)
    elif effect == Effect.BOUNCE_FORWARD:
        motion.bounce_forward(world, subject, other)
    elif effect == Effect.PULL_WITH_IT:
        motion.pull_with_it(world, rule, subject, other)
    elif effect == Effect.TELEPORT_TO_EXIT:
        motion.teleport_to_exit(world, subject, other)
    elif effect == Effect.ATTRACT_GAZE:
        motion.attract_gaze(world, rule, subject, other)
    elif effect == Effect.ALIGN:
        motion.align(rule, subject, other)
    elif effect <= Effect.DECREASE_SPEED_TO_ALL:
        motion.change_speeds(world, rule, effect)
    elif effect == Effect.HALF_SPEED:
        subject.speed *= 0.5
    elif effect == Effect.WALL_STOP:
        bouncing.wall_stop(world, subject, other)
    elif effect == Effect.BOUNCE_DIRECTION:
        bouncing.bounce_direction(world, rule, subject, other)


@inline
def _make(world: World, rule: Rule, effect: int, subject: SpriteData, other: SpriteData) -> bool:
    if effect == Effect.CLONE_SPRITE:
        create(world, subject.type, subject.x, subject.y)
    elif effect == Effect.SPAWN:
        spawning.spawn_if(world, rule, subject, True)
    elif effect == Effect.SPAWN_IF_HAS_MORE:
        return spawning.spawn_if_has_more(world, rule, subject)
    elif effect == Effect.SPAWN_IF_HAS_LESS:
        return spawning.spawn_if(world, rule, subject, resources.held(world, subject, rule.resource) <= rule.limit)
    elif effect == Effect.SPAWN_BEHIND:
        spawning.spawn_beside(world, rule, other, 0, 0, True)
    elif effect == Effect.SPAWN_ABOVE:
        spawning.spawn_beside(world, rule, other, 0, -1, rule.step_back)
    elif effect == Effect.SPAWN_BELOW:
        spawning.spawn_beside(world, rule, other, 0, 1, rule.step_back)
    elif effect == Effect.SPAWN_LEFT:
        spawning.spawn_beside(world, rule, other, -1, 0, rule.step_back)
    elif effect == Effect.SPAWN_RIGHT:
        spawning.spawn_beside(world, rule, other, 1, 0, rule.step_back)
    elif effect == Effect.UPDATE_SPAWN_TYPE:
        spawners.update_spawn_type(world, rule, other)
    elif effect == Effect.TRANSFORM_TO:
        spawning.transform_to(world, rule, subject, other)
    elif effect == Effect.TRANSFORM_TO_ALL:
        spawning.transform_to_all(world, rule, other)
    elif effect == Effect.TRANSFORM_IF_COUNT:
        return spawning.transform_if_count(world, rule, subject, other)
    elif effect == Effect.TRANSFORM_TO_RANDOM_CHILD:
        spawning.transform_to_random_child(world, rule, subject, other)
    else:
        spawning.transform_to_singleton(world, rule, subject, other)
    return True


@inline
def _give(world: World, rule: Rule, effect: int, subject: SpriteData, other: SpriteData) -> bool:
    if effect == Effect.COLLECT_RESOURCE:
        return resources.collect_resource(world, rule, subject, other)
    if effect == Effect.COLLECT_RESOURCE_IF_HELD:
        return resources.collect_resource_if_held(world, rule, subject, other)
    if effect == Effect.CHANGE_RESOURCE:
        return resources.change_resource(world, rule, subject, other)
    if effect == Effect.ADD_HEALTH_POINTS:
        return resources.add_health_points(world, rule, subject, other)
    resources.add_health_points_to_max(world, rule, subject, other)
    return True


@apart
def run_effect(world: World, rule: Rule, effect: int, subject: SpriteData, other: SpriteData) -> int:
    """Apply `effect` with the rule's parameters, and return the award that it earns."""
    scores = True
    if effect == Effect.NOTHING:
        return rule.idle_award
    if effect == Effect.STEP_BACK:
        motion.step_back_flush(subject, other)
    elif effect == Effect.KILL_SPRITE:
        kill(world, subject)
    elif effect <= Effect.KILL_IF_OTHER_HAS_MORE:
        scores = _kill(world, rule, effect, subject, other)
    elif effect <= Effect.WALL_REVERSE:
        forget_step(subject)
        _move(world, rule, effect, subject, other)
    elif effect <= Effect.TRANSFORM_TO_SINGLETON:
        scores = _make(world, rule, effect, subject, other)
    elif effect <= Effect.ADD_HEALTH_POINTS_TO_MAX:
        scores = _give(world, rule, effect, subject, other)
    elif effect == Effect.SUBTRACT_HEALTH_POINTS:
        return resources.subtract_health_points(world, rule, subject)
    elif effect == Effect.REMOVE_SCORE:
        scoring.remove_score(world, rule, subject, other)
    elif effect == Effect.SHIELD_FROM:
        _shield_from(world, rule, subject)
    else:
        schedule(world, rule.index, world.state.tick + rule.timer)
    return rule.award if scores else rule.failed_award


@inline
def note_firing(world: World, rule: Rule) -> None:
    world.acting = rule.index
    world.fired[rule.index] += 1


@inline
def apply(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> int:
    """Apply a rule and return its award. Most applications are a plain stepBack, which needs no call."""
    note_firing(world, rule)
    if rule.effect == Effect.STEP_BACK and not rule.pixel_perfect:
        restore_box(subject)
        return rule.award
    return run_effect(world, rule, rule.effect, subject, other)
