"""Symbolic frames: a window on `State.grid()`, with a plane of cells for each type."""

import numpy as np

from ..game import Game
from ..kernels import Const, Span, clear, copy, entry, flag, i16, i32, inline, part, u8
from ..model import NO_HIDDEN, NO_PERMANENT, Model, Seen, look
from .backdrop import permanent_sprites
from .painting import Painter


class PlanePainter(Painter):
    rows: Const[i32]
    columns: Const[i32]
    follow: Const[flag]
    permanent_types: Span[i16]
    permanent: Span[u8]  # [type, row, column] the whole level's permanent sprites


def plane_painter(game: Game, rows: int, columns: int, follow: bool) -> Painter:
    """Paints [type, rows, columns], with 0 beyond the level.

    A window that follows is centred on the avatar's cell. Any other has the level in its top-left corner, and scrolls
    after the avatar only if the level does not fit.
    """
    sprites, planes = permanent_sprites(game, NO_HIDDEN), np.zeros((len(game.types), game.height, game.width), np.uint8)
    mark_level(sprites, game.block, game.height, game.width, planes)
    types = np.unique(sprites["type"])
    return PlanePainter(
        paint=paint_planes, rows=rows, columns=columns, follow=follow, permanent_types=types, permanent=planes
    )


@inline
def _mark(
    sprite: Seen, block: int, rows: tuple[int, int], columns: tuple[int, int], planes: Span[u8], zero: int, stride: int
) -> None:
    """Mark those of its cells that are in these ranges. `zero` is where the level's first cell would lie."""
    bottom, right = (sprite.y + sprite.height - 1) // block + 1, (sprite.x + sprite.width - 1) // block + 1
    for row in range(max(rows[0], sprite.y // block), min(rows[1], bottom)):
        for column in range(max(columns[0], sprite.x // block), min(columns[1], right)):
            planes[zero + row * stride + column] = 1


@entry
def mark_level(sprites: Span[Seen], block: int, height: int, width: int, planes: Span[u8]) -> None:
    for index in range(len(sprites)):
        _mark(sprites[index], block, (0, height), (0, width), planes, sprites[index].type * height * width, width)


@inline
def window_start(avatar_px: int, block: int, window: int, level: int, follow: bool) -> int:
    centred = (avatar_px + block // 2) // block - window // 2
    return centred if follow else max(0, min(centred, level - window))


@entry
def paint_planes(painter: PlanePainter, model: Model, frame: Span[u8]) -> None:
    block, stride, plane = model.block, painter.columns, painter.rows * painter.columns
    top = window_start(model.state.avatar_y, block, painter.rows, model.height, painter.follow)
    left = window_start(model.state.avatar_x, block, painter.columns, model.width, painter.follow)
    rows = max(0, top), min(model.height, top + painter.rows)
    columns = max(0, left), min(model.width, left + painter.columns)
    zero, length = -top * stride - left, columns[1] - columns[0]
    clear(frame)
    if length <= 0:
        return
    for index in range(len(painter.permanent_types)):
        kind = painter.permanent_types[index]
        for row in range(rows[0], rows[1]):
            cells = part(painter.permanent, (kind * model.height + row) * model.width + columns[0], length)
            copy(part(frame, kind * plane + zero + row * stride + columns[0], length), cells)
    sprites = look(model, NO_HIDDEN | NO_PERMANENT)
    for index in range(len(sprites)):
        _mark(sprites[index], block, rows, columns, frame, sprites[index].type * plane + zero, stride)
