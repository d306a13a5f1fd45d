"""Steps, drifting and steering, under grid and continuous physics."""

import math

from ...kernels import apart, inline, kernel, pick, trunc
from .geometry import NOWHERE, face, remember_box, unit, vector
from .population import kill
from .rows import Kind
from .state import SpriteData
from .world import World

JUMP_LIFT = 5  # pixels


@inline
def ready(kind: Kind, sprite: SpriteData) -> None:
    remember_box(sprite)
    sprite.wait = min(sprite.wait + 1, kind.cooldown)


@inline
def step(kind: Kind, sprite: SpriteData, dx: float, dy: float, pixels: float) -> bool:
    """Try to move `pixels` along (dx, dy), and say whether the step happened."""
    if sprite.wait < kind.cooldown or (dx == 0.0 and dy == 0.0):
        return False
    length = trunc(pixels) or trunc(sprite.speed)
    if length == 0:
        return False
    sprite.x += trunc(dx * length)
    sprite.y += trunc(dy * length)
    sprite.wait = 0
    return True


@apart
def push(kind: Kind, sprite: SpriteData, force_x: float, force_y: float, base_speed: float) -> None:
    """Change a continuous sprite's velocity. A base of 0 or -1 means its own speed."""
    base = sprite.speed if base_speed == 0.0 or base_speed == -1.0 else base_speed
    vx = force_x / kind.push_mass + sprite.dx * base
    vy = force_y / kind.push_mass + sprite.dy * base
    sprite.speed = math.sqrt(vx * vx + vy * vy)
    if kind.max_speed != -1.0 and kind.max_speed < sprite.speed:
        sprite.speed = kind.max_speed
    sprite.dx, sprite.dy = unit(vx, vy)


@apart
def _glide(kind: Kind, sprite: SpriteData) -> None:
    step(kind, sprite, sprite.dx, sprite.dy, sprite.speed)
    if kind.gravity > 0.0 and kind.mass > 0.0 and not sprite.grounded:
        push(kind, sprite, 0.0, kind.gravity * kind.mass, 0.0)
    sprite.speed *= 1.0 - kind.friction


@inline
def drift(world: World, kind: Kind, sprite: SpriteData) -> None:
    """A sprite's own motion along its orientation."""
    if not kind.drifts:
        return
    if sprite.fresh:
        sprite.fresh = False
    elif kind.continuous:
        if sprite.speed != 0.0:
            _glide(kind, sprite)
    elif sprite.oriented and sprite.speed != 0.0:
        step(kind, sprite, sprite.dx, sprite.dy, (1.0 if sprite.speed == -1.0 else sprite.speed) * world.block)


@inline
def steer(world: World, kind: Kind, sprite: SpriteData, dx: float, dy: float, speed: float) -> bool:
    """Move in a chosen direction, and say whether a step happened."""
    if kind.continuous:
        push(kind, sprite, dx, dy, speed)
        return False
    if kind.stationary or (dx == 0.0 and dy == 0.0):
        return False
    if kind.rotate_in_place and sprite.oriented and (sprite.dx != dx or sprite.dy != dy):
        face(sprite, dx, dy)
        return False
    if speed == 0.0:
        speed = sprite.speed if sprite.speed > 0.0 else 1.0
    return step(kind, sprite, dx, dy, speed * world.block)


@apart
def walk(world: World, kind: Kind, sprite: SpriteData, direction: int) -> bool:
    """Steer in one of the four directions at the sprite's own speed."""
    dx, dy = vector(direction)
    return steer(world, kind, sprite, dx, dy, sprite.speed)


@inline
def take_stride(world: World, kind: Kind, sprite: SpriteData, direction: int) -> None:
    sprite.x += kind.stride * world.offsets[direction].columns
    sprite.y += kind.stride * world.offsets[direction].rows
    sprite.wait = pick(direction == NOWHERE, sprite.wait, 0)


@inline
def stride(world: World, kind: Kind, sprite: SpriteData, direction: int) -> None:
    """`walk`, in whole numbers for a sprite that steps plainly at the speed that it was made with."""
    if not kind.stride or sprite.speed != kind.speed:
        walk(world, kind, sprite, direction)
    elif sprite.wait >= kind.cooldown:
        take_stride(world, kind, sprite, direction)


@inline
def _take_kept_step(kind: Kind, sprite: SpriteData) -> None:
    is_ready = sprite.wait >= kind.cooldown
    sprite.x += pick(is_ready, sprite.step_x, 0)
    sprite.y += pick(is_ready, sprite.step_y, 0)
    sprite.wait = pick(is_ready, 0, sprite.wait)


@apart
def drift_and_keep_step(world: World, kind: Kind, sprite: SpriteData) -> None:
    """For a sprite that only an effect can turn. Its step stays the same until then."""
    if sprite.oriented and not sprite.fresh and sprite.speed == kind.speed:
        sprite.step_x, sprite.step_y = trunc(sprite.dx * kind.stride), trunc(sprite.dy * kind.stride)
    if sprite.step_x | sprite.step_y:
        _take_kept_step(kind, sprite)
    else:
        drift(world, kind, sprite)


@inline
def plain_update(world: World, kind: Kind, sprite: SpriteData) -> None:
    if sprite.step_x | sprite.step_y:
        _take_kept_step(kind, sprite)
    elif kind.drifts and (sprite.fresh or sprite.speed != 0.0):
        drift_and_keep_step(world, kind, sprite)
    if sprite.time_to_live > 0:
        sprite.time_to_live -= 1
    elif sprite.time_to_live == 0:
        kill(world, sprite)


@kernel
def jump(kind: Kind, sprite: SpriteData) -> None:
    sprite.dy = 0.0
    push(kind, sprite, 0.0, -kind.jump_strength, 0.0)
    sprite.y -= JUMP_LIFT
    sprite.wait = 0
