"""Effects that move or turn sprites."""

from ...kernels import inline, kernel, trunc
from .codes import Effect
from .geometry import DOWN, centre, copy_box, face, forget_step, has_moved, last_centre, restore_box, travel
from .java_random import next_double, next_int
from .movement import steer, step, stride, walk
from .population import kill, note_shifted, nth_oldest
from .rows import Rule
from .state import SpriteData
from .world import World, items, kind_of

CONTINUOUS_PULL = 10  # pixels for each unit of speed


@kernel
def step_back_flush(subject: SpriteData, other: SpriteData) -> None:
    """stepBack with pixelPerfect: a sprite that came along one axis stops against the other's side."""
    (x, y), (last_x, last_y) = centre(subject), last_centre(subject)
    if x != last_x and y == last_y:
        subject.x = other.x - subject.width if x > last_x else other.x + other.width
    elif y != last_y and x == last_x:
        subject.y = other.y - subject.height if y > last_y else other.y + other.height
    else:
        restore_box(subject)


@kernel
def put_back(world: World, sprite: SpriteData) -> None:
    """Restore the box of a sprite that need not be the subject."""
    if has_moved(sprite):
        restore_box(sprite)
        note_shifted(world, sprite)


@kernel
def undo_all(world: World, rule: Rule) -> None:
    types = items(world, rule.undone)
    world.outside = -1
    for index in range(len(types)):
        slot = world.by_type[types[index]].first
        world.work += 1 + world.by_type[types[index]].pooled
        while slot:
            put_back(world, world.sprites[slot])
            slot = world.sprites[slot].next


@inline
def reverse_direction(subject: SpriteData) -> None:
    face(subject, -subject.dx, -subject.dy)


@kernel
def turn_around(world: World, subject: SpriteData) -> None:
    kind = kind_of(world, subject)
    restore_box(subject)
    for _ in range(2):
        subject.wait = kind.cooldown
        if kind.rotate_in_place:
            walk(world, kind, subject, DOWN)
        else:
            stride(world, kind, subject, DOWN)
    reverse_direction(subject)


@inline
def _wrapped(forwards: bool, offset: float, size: int, screen: int) -> int:
    return trunc(offset * size) if forwards else trunc(screen - size * (1.0 + offset))


@kernel
def wrap_around(world: World, rule: Rule, subject: SpriteData) -> None:
    if subject.dx != 0.0:
        subject.x = _wrapped(subject.dx > 0.0, rule.amount, subject.width, world.screen_width)
    elif subject.dy != 0.0:
        subject.y = _wrapped(subject.dy > 0.0, rule.amount, subject.height, world.screen_height)
    subject.wait = 0


@kernel
def bounce_forward(world: World, subject: SpriteData, other: SpriteData) -> None:
    dx, dy = travel(other)
    dx, dy = -dx if dx * other.dx < 0.0 else dx, -dy if dy * other.dy < 0.0 else dy
    steer(world, kind_of(world, subject), subject, dx, dy, other.speed)
    face(subject, dx, dy)


@kernel
def pull_with_it(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> None:
    if world.pulled[subject.slot] & rule.pull_bit:
        return
    world.pulled[subject.slot] |= rule.pull_bit
    kind = kind_of(world, subject)
    dx, dy = travel(other)
    step(kind, subject, dx, dy, other.speed * (CONTINUOUS_PULL if kind.continuous else world.block))
    if kind.continuous:
        subject.y, subject.dy = other.y - other.height, 0.0
    if rule.pixel_perfect:
        copy_box(subject, other)


@kernel
def teleport_to_exit(world: World, subject: SpriteData, other: SpriteData) -> None:
    exit_type = kind_of(world, other).exit
    if exit_type < 0 or not world.by_type[exit_type].count:
        kill(world, subject)
        return
    world.work += world.by_type[exit_type].count
    way_out = nth_oldest(world, exit_type, next_int(world, world.by_type[exit_type].count))
    copy_box(subject, way_out)
    subject.wait = 0
    if way_out.oriented:
        face(subject, way_out.dx, way_out.dy)


@kernel
def attract_gaze(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> None:
    if not (subject.oriented and other.oriented and next_double(world) < rule.prob):
        return
    face(subject, other.dx, other.dy)
    if rule.align and abs(subject.dx) == 1.0 and subject.dy == 0.0:
        subject.y = other.y
    elif rule.align:
        subject.x = other.x


@kernel
def align(rule: Rule, subject: SpriteData, other: SpriteData) -> None:
    subject.x, subject.y = other.x, other.y
    if rule.orient:
        face(subject, other.dx, other.dy)


@kernel
def change_speeds(world: World, rule: Rule, effect: int) -> None:
    """setSpeedForAll, increaseSpeedToAll or decreaseSpeedToAll."""
    types = items(world, world.kinds[rule.stype].pooled_family)
    for index in range(len(types)):
        slot = world.by_type[types[index]].first
        world.work += 1 + world.by_type[types[index]].pooled
        while slot:
            sprite = world.sprites[slot]
            forget_step(sprite)
            if effect == Effect.SET_SPEED_FOR_ALL:
                sprite.speed = rule.amount
            elif effect == Effect.INCREASE_SPEED_TO_ALL:
                sprite.speed += rule.amount
            else:
                sprite.speed = max(sprite.speed - rule.amount, 0.0)
            slot = sprite.next
