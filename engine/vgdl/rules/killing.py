"""Effects that kill. One whose score is conditional says whether it scored."""

import math

from ...kernels import inline, kernel
from .geometry import travel
from .population import following, kill, oldest
from .resources import held, set_held
from .rows import Rule
from .state import SpriteData
from .world import World, kind_of

FULL_TURN = 2 * math.pi
UPRIGHT_FROM, UPRIGHT_TO = 4.4, 5.0  # radians


@inline
def kill_if(world: World, subject: SpriteData, condition: bool) -> bool:
    if condition:
        kill(world, subject)
    return condition


@kernel
def kill_all(world: World, rule: Rule) -> None:
    world.work += world.by_type[rule.stype].count
    slot = oldest(world, rule.stype)
    while slot:
        kill(world, world.sprites[slot])
        slot = following(world, world.sprites[slot])


@inline
def falls_onto(upper: SpriteData, lower: SpriteData) -> bool:
    return upper.y > upper.last_y and lower.last_y > upper.last_y + upper.height // 2


@kernel
def kill_by_approach(world: World, subject: SpriteData, other: SpriteData, head_on: bool) -> bool:
    """killIfFrontal and killIfNotFrontal. A subject that has not moved dies under both."""
    (ax, ay), (bx, by) = travel(subject), travel(other)
    return kill_if(world, subject, (ax == 0.0 and ay == 0.0) or (ax + bx == 0.0 and ay + by == 0.0) == head_on)


@kernel
def meeting_speed(world: World, subject: SpriteData, other: SpriteData) -> float:
    """What killIfSlow and killIfFast measure. Between two that can move it compares orientations, as GVGAI does."""
    if kind_of(world, subject).is_static:
        return other.speed
    if kind_of(world, other).is_static:
        return subject.speed
    dx, dy = subject.dx - other.dx, subject.dy - other.dy
    return math.sqrt(dx * dx + dy * dy)


@kernel
def kill_if_not_upright(world: World, subject: SpriteData) -> None:
    turned = subject.rotation + FULL_TURN
    kill_if(world, subject, not (turned >= 0.0 and UPRIGHT_FROM < turned % FULL_TURN < UPRIGHT_TO))


@kernel
def kill_if_other_has_more(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> bool:
    amount = held(world, other, rule.resource)
    if amount >= rule.limit and rule.subtract:
        set_held(world, other, rule.resource, amount - rule.limit)
    return kill_if(world, subject, amount >= rule.limit)
