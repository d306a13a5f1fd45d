"""Painting the draw list into a small frame.

A frame is a paletted picture: each byte is the number of a flat colour, an *ink*. A sprite paints every pixel that its
box touches, in drawing order, so nothing thin is lost and nothing covered shows. Positions are in half game pixels,
which puts the centre of a box of any size on a whole number.
"""

from ..kernels import Const, Span, Struct, clear, entry, flag, i16, i32, inline, kernel, u8
from ..model import AVATAR, NO_UNDRAWN, Model, Seen, look

BLANK, BORDER = 0, 1  # the inks of the background, and of a line just outside the screen
HEADINGS = 4


class Axis(Struct):
    pixels: Const[i32]
    screen: Const[i32]  # its length
    # [offset from the origin + screen + 1] the first and last pixel under that half game pixel. Beyond the view,
    # `first` is clamped from below and `last` from above, so a box that is wholly outside paints nothing.
    first: Span[i16]
    last: Span[i16]


class Lens(Struct):
    across: Axis
    down: Axis
    follow: Const[flag]
    inks: Span[u8]  # [type, heading]


@inline
def covered(axis: Axis, origin: int, start: int, end: int) -> tuple[int, int]:
    """The range of pixels that [start, end) touches."""
    zero = axis.screen + 1 - origin
    return axis.first[zero + start], axis.last[zero + end - 1] + 1


@kernel
def fill(lens: Lens, frame: Span[u8], columns: tuple[int, int], rows: tuple[int, int], ink: int) -> None:
    for row in range(rows[0], rows[1]):
        for column in range(columns[0], columns[1]):
            frame[row * lens.across.pixels + column] = ink


@inline
def origin_of(lens: Lens, sprites: Span[Seen]) -> tuple[int, int]:
    """Only the picture places a view: with no avatar in it, the view is centred on the screen."""
    if not lens.follow:
        return 0, 0
    for index in range(len(sprites) - 1, -1, -1):
        sprite = sprites[index]
        x, y = 2 * sprite.x + sprite.width, 2 * sprite.y + sprite.height
        if sprite.category == AVATAR and 0 <= x <= lens.across.screen and 0 <= y <= lens.down.screen:
            return x, y
    return lens.across.screen // 2, lens.down.screen // 2


@inline
def heading_of(sprite: Seen) -> int:
    if abs(sprite.dx) >= abs(sprite.dy):
        return int(sprite.dx < 0)
    return 2 + int(sprite.dy < 0)


@inline
def paint_border(lens: Lens, frame: Span[u8], x: int, y: int) -> None:
    width, height = lens.across.screen, lens.down.screen
    columns, rows = covered(lens.across, x, -1, width + 1), covered(lens.down, y, -1, height + 1)
    fill(lens, frame, covered(lens.across, x, -1, 0), rows, BORDER)
    fill(lens, frame, covered(lens.across, x, width, width + 1), rows, BORDER)
    fill(lens, frame, columns, covered(lens.down, y, -1, 0), BORDER)
    fill(lens, frame, columns, covered(lens.down, y, height, height + 1), BORDER)


@kernel
def paint(lens: Lens, model: Model, frame: Span[u8]) -> tuple[int, int]:
    """Draw the model's current state, and return the view's origin."""
    sprites = look(model, NO_UNDRAWN)
    x, y = origin_of(lens, sprites)
    clear(frame)
    paint_border(lens, frame, x, y)
    painted = False
    for index in range(len(sprites)):
        sprite = sprites[index]
        ink = lens.inks[sprite.type * HEADINGS + heading_of(sprite)]
        if ink == BLANK and not painted:
            continue
        left, right = max(0, 2 * sprite.x), min(lens.across.screen, 2 * (sprite.x + sprite.width))
        top, bottom = max(0, 2 * sprite.y), min(lens.down.screen, 2 * (sprite.y + sprite.height))
        if left < right and top < bottom:
            fill(lens, frame, covered(lens.across, x, left, right), covered(lens.down, y, top, bottom), ink)
            painted = True
    return x, y


@entry
def paint_frame(lens: Lens, model: Model, frame: Span[u8]) -> tuple[int, int]:
    return paint(lens, model, frame)
