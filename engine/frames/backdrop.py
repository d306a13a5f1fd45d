"""A camera's frames, with the permanent sprites painted only once for each place that the view is in.

Most sprites of a level are walls and floors. Their picture, the *backdrop*, is kept together with the layer that shows
in each pixel, so that any other sprite can still be painted behind them.
"""

import numpy as np

from ..game import Game
from ..kernels import Const, Span, clear, copy, entry, i32, i64, inline, kernel, part, u8
from ..model import NO_PERMANENT, NO_UNDRAWN, Model, Seen, look
from .camera import Camera
from .painting import BLANK, HEADINGS, Painter, Projection, covered, heading_of, on_screen, origin_of, paint_border

CACHE_BYTES = 2_000_000  # for one level
FEWEST_SPRITES = 8  # with fewer permanent ones, copying a backdrop saves nothing


class BackdropPainter(Painter):
    projection: Projection
    layers: Span[u8]  # for each type
    permanent: Span[Seen]
    # A direct-mapped cache, with an entry for each half cell if there is room.
    stride: Const[i32]  # entries in a row of half cells
    keys: Span[i64]  # the origin that each entry is for, or 0
    backdrops: Span[u8]  # [entry, inks or layers, pixel]


def permanent_sprites(game: Game, leave_out: int) -> np.ndarray:
    """The `Seen` records that `look` leaves out under NO_PERMANENT."""
    state = game.start()
    sprites = state.look(leave_out)
    is_permanent = np.ones(sprites["id"].max(initial=0) + 1, np.bool_)
    is_permanent[state.look(leave_out | NO_PERMANENT)["id"]] = False
    return sprites.compress(is_permanent[sprites["id"]])


def backdrop_painter(camera: Camera, game: Game) -> Painter:
    """Paints exactly what `camera.painter(game)` does, and is that painter where a backdrop cannot help."""
    if camera.view.pooled or not _has_plain_layers(camera, game):
        return camera.painter(game)
    permanent = permanent_sprites(game, NO_UNDRAWN)
    if len(permanent) < FEWEST_SPRITES:
        return camera.painter(game)
    stride, entry_bytes = 2 * game.width + 1, 2 * camera.view.pixels
    entries = min(stride * (2 * game.height + 1), CACHE_BYTES // entry_bytes) if camera.view.follow else 1
    return BackdropPainter(
        paint=paint_over_backdrop,
        projection=camera.on(game).projection,
        layers=np.array([kind.layer for kind in game.types], np.uint8),
        permanent=permanent.compress(camera.palette.inks[permanent["type"], 0] != BLANK),
        stride=stride,
        keys=np.zeros(entries, np.int64),
        backdrops=np.empty(entries * entry_bytes, np.uint8),
    )


def _has_plain_layers(camera: Camera, game: Game) -> bool:
    """Whether each layer fits a byte, and blank sprites are under all others, so that they need no painting."""
    blank, inked = [-1], [256]
    for kind, ink in zip(game.types, camera.palette.inks[:, 0].tolist(), strict=True):
        if kind.layer is None or kind.layer > 255:
            return False
        if kind.drawn and kind.occurs:
            (blank if ink == BLANK else inked).append(kind.layer)
    return max(blank) < min(inked)


@inline
def _paint_sprite(
    painter: BackdropPainter, sprite: Seen, x: int, y: int, frame: Span[u8], layers: Span[u8], is_permanent: bool
) -> None:
    projection, layer = painter.projection, painter.layers[sprite.type]
    ink = projection.inks[sprite.type * HEADINGS + heading_of(sprite)]
    left, right, top, bottom = on_screen(projection, sprite)
    if ink == BLANK or left >= right or top >= bottom:
        return
    columns, rows = covered(projection.across, x, left, right), covered(projection.down, y, top, bottom)
    for row in range(rows[0], rows[1]):
        start = row * projection.across.pixels
        for pixel in range(start + columns[0], start + columns[1]):
            if is_permanent:
                frame[pixel], layers[pixel] = ink, layer
            elif layers[pixel] <= layer:
                frame[pixel] = ink


@kernel
def _paint_backdrop(painter: BackdropPainter, x: int, y: int, inks: Span[u8], layers: Span[u8]) -> None:
    clear(inks)
    clear(layers)
    paint_border(painter.projection, inks, x, y)
    for index in range(len(painter.permanent)):
        _paint_sprite(painter, painter.permanent[index], x, y, inks, layers, True)


@entry
def paint_over_backdrop(painter: BackdropPainter, model: Model, frame: Span[u8]) -> None:
    projection, sprites, pixels = painter.projection, look(model, NO_UNDRAWN | NO_PERMANENT), len(frame)
    x, y = origin_of(sprites, projection.across.screen, projection.down.screen) if projection.follow else (0, 0)
    place, key = (y // model.block * painter.stride + x // model.block) % len(painter.keys), (y << 32 | x) + 1
    inks = part(painter.backdrops, 2 * place * pixels, pixels)
    layers = part(painter.backdrops, (2 * place + 1) * pixels, pixels)
    if painter.keys[place] != key:
        _paint_backdrop(painter, x, y, inks, layers)
        painter.keys[place] = key
    copy(frame, inks)
    for index in range(len(sprites)):
        _paint_sprite(painter, sprites[index], x, y, frame, layers, False)
