"""Painting the draw list into a small frame.

A frame is a paletted picture: each byte is the number of a flat colour, an *ink*. A sprite paints every pixel that its
box touches, in drawing order, so nothing thin is lost and nothing covered shows. Positions are in half game pixels,
which puts the centre of a box of any size on a whole number.
"""

from collections.abc import Callable
from typing import Self

from ..kernels import Const, Span, Struct, clear, flag, i16, i32, inline, kernel, u8
from ..model import AVATAR, NO_UNDRAWN, Model, Seen, look

BLANK, BORDER = 0, 1  # the inks of the background, and of a line just outside the screen
HEADINGS = 4


class Painter(Struct):
    """Makes frames of one level, for one thread. `paint` writes every byte of the model's current state's frame."""

    paint: Callable[[Self, Model, Span[u8]], None]


class Axis(Struct):
    pixels: Const[i32]
    screen: Const[i32]  # its length
    # [offset from the origin + screen + 1] the first and last pixel under that half game pixel. Beyond the view,
    # `first` is clamped from below and `last` from above, so a box that is wholly outside paints nothing.
    # In a pooled view, `screen` is its reach in cells, and `first` is the pixel of each [offset in cells + reach].
    first: Span[i16]
    last: Span[i16]


class Projection(Struct):
    across: Axis
    down: Axis
    follow: Const[flag]
    pooled: Const[flag]
    inks: Span[u8]  # [type, heading]


@inline
def covered(axis: Axis, origin: int, start: int, end: int) -> tuple[int, int]:
    """The range of pixels that [start, end) touches."""
    zero = axis.screen + 1 - origin
    return axis.first[zero + start], axis.last[zero + end - 1] + 1


@kernel
def fill(projection: Projection, frame: Span[u8], columns: tuple[int, int], rows: tuple[int, int], ink: int) -> None:
    for row in range(rows[0], rows[1]):
        for column in range(columns[0], columns[1]):
            frame[row * projection.across.pixels + column] = ink


@inline
def origin_of(sprites: Span[Seen], width: int, height: int) -> tuple[int, int]:
    """Only the picture places a view: with no avatar in it, the view is centred on the screen."""
    for index in range(len(sprites) - 1, -1, -1):
        sprite = sprites[index]
        x, y = 2 * sprite.x + sprite.width, 2 * sprite.y + sprite.height
        if sprite.category == AVATAR and 0 <= x <= width and 0 <= y <= height:
            return x, y
    return width // 2, height // 2


@inline
def heading_of(sprite: Seen) -> int:
    if abs(sprite.dx) >= abs(sprite.dy):
        return int(sprite.dx < 0)
    return 2 + int(sprite.dy < 0)


@inline
def on_screen(projection: Projection, sprite: Seen) -> tuple[int, int, int, int]:
    """The left, right, top and bottom of the part of its box that is on the screen, which may be empty."""
    left, right = max(0, 2 * sprite.x), min(projection.across.screen, 2 * (sprite.x + sprite.width))
    top, bottom = max(0, 2 * sprite.y), min(projection.down.screen, 2 * (sprite.y + sprite.height))
    return left, right, top, bottom


@inline
def paint_border(projection: Projection, frame: Span[u8], x: int, y: int) -> None:
    width, height = projection.across.screen, projection.down.screen
    columns, rows = covered(projection.across, x, -1, width + 1), covered(projection.down, y, -1, height + 1)
    fill(projection, frame, covered(projection.across, x, -1, 0), rows, BORDER)
    fill(projection, frame, covered(projection.across, x, width, width + 1), rows, BORDER)
    fill(projection, frame, columns, covered(projection.down, y, -1, 0), BORDER)
    fill(projection, frame, columns, covered(projection.down, y, height, height + 1), BORDER)


@kernel
def paint_plain(projection: Projection, model: Model, frame: Span[u8]) -> tuple[int, int]:
    """Draw the model's current state, and return the view's origin."""
    sprites = look(model, NO_UNDRAWN)
    x, y = origin_of(sprites, projection.across.screen, projection.down.screen) if projection.follow else (0, 0)
    clear(frame)
    paint_border(projection, frame, x, y)
    painted = False
    for index in range(len(sprites)):
        sprite = sprites[index]
        ink = projection.inks[sprite.type * HEADINGS + heading_of(sprite)]
        if ink == BLANK and not painted:
            continue
        left, right, top, bottom = on_screen(projection, sprite)
        if left < right and top < bottom:
            columns, rows = covered(projection.across, x, left, right), covered(projection.down, y, top, bottom)
            fill(projection, frame, columns, rows, ink)
            painted = True
    return x, y
