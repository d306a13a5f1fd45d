"""Boxes and directions."""

import math

from ...kernels import inline, kernel
from .state import SpriteData
from .world import World

# Directions, in the order in which GVGAI picks among them.
UP, LEFT, DOWN, RIGHT, NOWHERE = range(5)
OFFSETS = ((0, -1), (-1, 0), (0, 1), (1, 0), (0, 0))  # in columns and rows


@inline
def vector(direction: int) -> tuple[float, float]:
    return float(int(direction == RIGHT) - int(direction == LEFT)), float(int(direction == DOWN) - int(direction == UP))


@kernel
def unit(x: float, y: float) -> tuple[float, float]:
    length = math.sqrt(x * x + y * y)
    return (x / length, y / length) if length > 0.0 else (0.0, 0.0)


@inline
def travel(sprite: SpriteData) -> tuple[float, float]:
    """The unit vector of the sprite's displacement in this tick."""
    return unit(sprite.x - sprite.last_x, sprite.y - sprite.last_y)


@inline
def face(sprite: SpriteData, dx: float, dy: float) -> None:
    sprite.dx, sprite.dy = dx, dy


@inline
def face_towards(sprite: SpriteData, direction: int) -> None:
    sprite.dx, sprite.dy = vector(direction)


@inline
def forget_step(sprite: SpriteData) -> None:
    """Call it when an effect may change a sprite's orientation, speed or wait."""
    sprite.step_x = sprite.step_y = 0


@inline
def faces_nowhere(sprite: SpriteData) -> bool:
    return sprite.dx == 0.0 and sprite.dy == 0.0


@inline
def shares_rows(sprite: SpriteData, y: int, height: int) -> bool:
    return (sprite.y - y - height) & (y - sprite.y - sprite.height) < 0


@inline
def overlaps_box(sprite: SpriteData, x: int, y: int, width: int, height: int) -> bool:
    """Whether they share a pixel. One sign test costs less than four branches that cannot be predicted."""
    across = (sprite.x - x - width) & (x - sprite.x - sprite.width)
    return (across & (sprite.y - y - height) & (y - sprite.y - sprite.height)) < 0


@inline
def overlap(first: SpriteData, second: SpriteData) -> bool:
    return overlaps_box(first, second.x, second.y, second.width, second.height)


@inline
def has_left_its_box(sprite: SpriteData) -> bool:
    return not overlaps_box(sprite, sprite.last_x, sprite.last_y, sprite.last_width, sprite.last_height)


@inline
def box_margins(world: World, x: int, y: int, width: int, height: int) -> int:
    """Negative if any part of the box is outside the screen. Those of several boxes can be joined with `|`."""
    return x | y | (world.screen_width - (x + width)) | (world.screen_height - (y + height))


@inline
def margins(world: World, sprite: SpriteData) -> int:
    return box_margins(world, sprite.x, sprite.y, sprite.width, sprite.height)


@inline
def has_moved(sprite: SpriteData) -> bool:
    resized = (sprite.width ^ sprite.last_width) | (sprite.height ^ sprite.last_height)
    return (sprite.x ^ sprite.last_x) | (sprite.y ^ sprite.last_y) | resized != 0


@inline
def is_where_it_was(sprite: SpriteData) -> bool:
    """Whatever its size. Written as one test, it is one branch."""
    return sprite.x - sprite.last_x == (sprite.y - sprite.last_y) << 32


@inline
def distance(first: SpriteData, second: SpriteData) -> int:
    return abs(first.x - second.x) + abs(first.y - second.y)


@inline
def centre(sprite: SpriteData) -> tuple[float, float]:
    return sprite.x + sprite.width / 2.0, sprite.y + sprite.height / 2.0


@inline
def last_centre(sprite: SpriteData) -> tuple[float, float]:
    return sprite.last_x + sprite.last_width / 2.0, sprite.last_y + sprite.last_height / 2.0


@inline
def remember_box(sprite: SpriteData) -> None:
    sprite.last_x, sprite.last_y, sprite.last_width, sprite.last_height = (
        sprite.x,
        sprite.y,
        sprite.width,
        sprite.height,
    )


@inline
def restore_box(sprite: SpriteData) -> None:
    sprite.x, sprite.y, sprite.width, sprite.height = (
        sprite.last_x,
        sprite.last_y,
        sprite.last_width,
        sprite.last_height,
    )


@inline
def copy_box(sprite: SpriteData, source: SpriteData) -> None:
    sprite.x, sprite.y, sprite.width, sprite.height = source.x, source.y, source.width, source.height


@inline
def cell_line(world: World, pixel: int) -> int:
    """The column or row of a coordinate that is on the screen."""
    return (pixel * world.cell_factor) >> 32


@inline
def nearest_line(world: World, pixel: int, screen: int) -> int:
    """Likewise for any coordinate."""
    return cell_line(world, max(0, min(pixel, screen - 1)))
