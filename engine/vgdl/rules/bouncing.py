"""Effects of continuous physics: stopping at walls and bouncing off them."""

import math

from ...kernels import Span, i64, inline, kernel
from .angles import direction_at
from .geometry import centre, face, last_centre, restore_box, unit
from .motion import put_back, step_back_flush
from .rows import Rule
from .state import SpriteData
from .world import World, kind_of, sprite_of

VERTICAL, HORIZONTAL, CORNER = range(3)


@kernel
def _slow_to(world: World, sprite: SpriteData, dx: float, dy: float) -> None:
    """Keep one part of the orientation; the other is 0. Speed stays at least gravity, so a landed sprite can fall."""
    sprite.speed = max(abs(dx + dy) * sprite.speed, kind_of(world, sprite).gravity)
    sprite.dx, sprite.dy = unit(dx, dy)


@kernel
def wall_stop(world: World, subject: SpriteData, other: SpriteData) -> None:
    step_back_flush(subject, other)
    (x, y), (other_x, other_y) = centre(subject), centre(other)
    if abs(x - other_x) > abs(y - other_y):
        _slow_to(world, subject, 0.0, subject.dy)
    else:
        _slow_to(world, subject, subject.dx, 0.0)


@inline
def _time_to_nearer_side(start: int, size: int, other_start: int, other_size: int, velocity: float) -> float:
    return abs(min(abs(start - other_start - other_size), abs(start + size - other_start)) / velocity)


@inline
def _bounce_angle(rule: Rule, offset: float, size: int) -> float:
    return max(-1.0, min(1.0, offset / (size / 2.0))) * (rule.amount / 180.0 * math.pi)


@kernel
def bounce_direction(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> None:
    tx = _time_to_nearer_side(subject.last_x, subject.width, other.x, other.width, subject.dx * subject.speed)
    ty = _time_to_nearer_side(subject.last_y, subject.height, other.y, other.height, subject.dy * subject.speed)
    (x, y), (other_x, other_y) = centre(subject), centre(other)
    if ty < tx:
        cos, sin = direction_at(world, _bounce_angle(rule, x - other_x, other.width))
        subject.dx, subject.dy = unit(sin, -cos * (1.0 if y < other_y else -1.0))
    elif tx < ty:
        cos, sin = direction_at(world, _bounce_angle(rule, other_y - y, other.height))
        subject.dx, subject.dy = unit(cos * (1.0 if x > other_x else -1.0), -sin)
    else:
        subject.dx = -subject.dx


@inline
def _last_distance(first: SpriteData, second: SpriteData) -> float:
    (ax, ay), (bx, by) = last_centre(first), last_centre(second)
    return math.sqrt((ax - bx) * (ax - bx) + (ay - by) * (ay - by))


@kernel
def _obstacle(world: World, subject: SpriteData, contacts: Span[i64]) -> tuple[int, int, int, int, int]:
    """The one box that stands for all contacts, and how many sprites it is made of."""
    first = sprite_of(world, contacts[0])
    if len(contacts) == 2:
        second = sprite_of(world, contacts[1])
        if centre(first)[0] == centre(second)[0]:
            return first.x, min(first.y, second.y), first.width, 2 * first.height, 2
        if centre(first)[1] == centre(second)[1]:
            return min(first.x, second.x), first.y, 2 * first.width, first.height, 2
    for index in range(1, len(contacts)):
        other = sprite_of(world, contacts[index])
        if _last_distance(subject, other) < _last_distance(subject, first):
            first = other
    return first.x, first.y, first.width, first.height, 1


@inline
def _time_to_side_ahead(start: int, size: int, other_start: int, other_size: int, velocity: float) -> float:
    gap = start - other_start + (size if velocity > 0.0 else -other_size if velocity < 0.0 else 0)
    return abs(gap / velocity)


@kernel
def _kind_of_hit(subject: SpriteData, x: int, y: int, width: int, height: int) -> int:
    if x <= subject.x and subject.x + subject.width <= x + width:
        return VERTICAL
    if y <= subject.y and subject.y + subject.height <= y + height:
        return HORIZONTAL
    tx = _time_to_side_ahead(subject.last_x, subject.width, x, width, subject.dx * subject.speed)
    ty = _time_to_side_ahead(subject.last_y, subject.height, y, height, subject.dy * subject.speed)
    return VERTICAL if ty < tx else HORIZONTAL if tx < ty else CORNER


@kernel
def rebound(world: World, subject: SpriteData, contacts: Span[i64], bounces: bool) -> int:
    """wallBounce or wallReverse, with all contacts at once. Returns the multiplier of the score."""
    x, y, width, height, multiplier = _obstacle(world, subject, contacts)
    hit = _kind_of_hit(subject, x, y, width, height)
    dx = subject.dx if hit == VERTICAL else -subject.dx
    if bounces:
        face(subject, dx, subject.dy if hit == HORIZONTAL else -subject.dy)
    else:
        _slow_to(world, subject, dx, 0.0)
    restore_box(subject)
    for index in range(len(contacts)):
        put_back(world, sprite_of(world, contacts[index]))
    return multiplier
