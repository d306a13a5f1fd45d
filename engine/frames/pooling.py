"""A frame that follows the avatar and leaves nothing out, however large the level.

The level is first painted with one pixel a cell. Each of the frame's pixels then shows the rarest ink among the cells
under it, so the one key is not lost among walls. Whatever lies beyond the frame falls on its outermost pixels.
"""

from ..kernels import Span, clear, i32, inline, kernel, part, u8
from ..model import NO_SCENERY, NO_UNDRAWN, Model, Seen, look, take_stock
from .painting import BLANK, BORDER, HEADINGS, Axis, Projection, heading_of, origin_of

MARGIN = 3  # cells that the canvas has beyond the level's, for the border and for an avatar that is between cells
_FRACTION_BITS = 32  # a multiplication stands in for each division by the cell's side


@kernel
def paint_pooled(
    projection: Projection, model: Model, canvas: Span[u8], counts: Span[i32], frame: Span[u8]
) -> tuple[int, int]:
    """Returns the view's origin. `canvas` has room for the level with its margin, and `counts` for every ink."""
    sprites, block = look(model, NO_UNDRAWN | NO_SCENERY), model.block
    x, y = origin_of(sprites, 2 * model.width * block, 2 * model.height * block)
    column, row = ((x - block) // 2 + block) // block + 1, ((y - block) // 2 + block) // block + 1  # the avatar's
    left, top = (x - block) // 2 - column * block, (y - block) // 2 - row * block  # of the canvas, in game pixels
    cells = part(canvas, 0, (model.width + MARGIN) * (model.height + MARGIN))
    _paint_cells(projection, model, sprites, cells, left, top)
    _pool(projection, cells, model.width + MARGIN, column, row, counts, frame)
    _paint_gauges(projection, model, frame)
    return x, y


@inline
def _paint_cells(
    projection: Projection, model: Model, sprites: Span[Seen], cells: Span[u8], left: int, top: int
) -> None:
    width, per_pixel = model.width + MARGIN, (1 << _FRACTION_BITS) // model.block + 1
    right, bottom = model.width * model.block, model.height * model.block
    clear(cells)
    for index in range(len(sprites)):
        sprite = sprites[index]
        x, y = max(sprite.x, 0) - left, max(sprite.y, 0) - top
        end_x, end_y = min(sprite.x + sprite.width, right) - left, min(sprite.y + sprite.height, bottom) - top
        if x < end_x and y < end_y:
            ink = projection.inks[sprite.type * HEADINGS + heading_of(sprite)]
            for row in range(y * per_pixel >> _FRACTION_BITS, ((end_y - 1) * per_pixel >> _FRACTION_BITS) + 1):
                column, last = x * per_pixel >> _FRACTION_BITS, (end_x - 1) * per_pixel >> _FRACTION_BITS
                cells[row * width + column] = cells[row * width + last] = ink
                while column + 1 < last:
                    column += 1
                    cells[row * width + column] = ink
    columns = ((-1 - left) * per_pixel >> _FRACTION_BITS, (right - left) * per_pixel >> _FRACTION_BITS)
    _paint_border(
        cells, width, columns, ((-1 - top) * per_pixel >> _FRACTION_BITS, (bottom - top) * per_pixel >> _FRACTION_BITS)
    )


@inline
def _paint_border(cells: Span[u8], width: int, columns: tuple[int, int], rows: tuple[int, int]) -> None:
    """Only beside blank cells, where the level's edge would not show otherwise."""
    for column in range(columns[0] + 1, columns[1]):
        _mark_edge(cells, rows[0] * width + column, width)
        _mark_edge(cells, rows[1] * width + column, -width)
    for row in range(rows[0] + 1, rows[1]):
        _mark_edge(cells, row * width + columns[0], 1)
        _mark_edge(cells, row * width + columns[1], -1)


@inline
def _mark_edge(cells: Span[u8], cell: int, inwards: int) -> None:
    cells[cell] = BORDER if cells[cell] | cells[cell + inwards] == BLANK else cells[cell]


@inline
def _pixel_at(axis: Axis, offset: int) -> int:
    return axis.first[min(max(offset + axis.screen, 0), 2 * axis.screen)]


@inline
def _pool(
    projection: Projection, cells: Span[u8], width: int, column: int, row: int, counts: Span[i32], frame: Span[u8]
) -> None:
    """(`column`, `row`) is the avatar's cell."""
    clear(counts)
    for cell in range(len(cells)):
        if cells[cell] != BLANK:
            counts[cells[cell]] += 1
    counts[BORDER], counts[BLANK] = len(cells), len(cells) + 1
    clear(frame)
    for down in range(len(cells) // width):
        start = _pixel_at(projection.down, down - row) * projection.across.pixels
        for across in range(width):
            ink = cells[down * width + across]
            if ink != BLANK:
                pixel = start + _pixel_at(projection.across, across - column)
                frame[pixel] = ink if counts[ink] < counts[frame[pixel]] else frame[pixel]


@inline
def _paint_gauges(projection: Projection, model: Model, frame: Span[u8]) -> None:
    """The top row shows what the avatar holds, a pixel for each unit, and the bottom row shows its health."""
    columns, stock, filled = projection.across.pixels, take_stock(model), 0
    for kind in range(len(stock)):
        for _ in range(min(stock[kind], columns - filled)):
            frame[filled] = max(projection.inks[kind * HEADINGS], BORDER)
            filled += 1
    for pixel in range(min(model.state.health, columns)):
        frame[len(frame) - columns + pixel] = max(projection.inks[model.state.avatar_type * HEADINGS], BORDER)
