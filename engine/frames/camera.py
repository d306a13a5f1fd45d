"""One view of one game, from Python."""

import functools
from typing import Any

import numpy as np

from ..capabilities import MODEL, SPRITES
from ..drawing import type_colors
from ..errors import RollscopeError
from ..game import Category, Game
from ..state import State
from .painting import BLANK, HEADINGS, Axis, Painter, Projection
from .playing import CameraPainter, paint_frame, paint_from_camera
from .pooling import MARGIN
from .view import View

_BLANK_COLOR, _BORDER_COLOR = (0, 0, 0), (70, 70, 70)
_HEADING_SHADES = (1.0, 0.85, 0.7, 0.55)
_MAP_PX_PER_CELL = 4
_FARTHEST_CELL = 2_000
MAX_INKS = 256


class InkPalette:
    """An ink for each look that a sprite can have. It is the same on every level of a game.

    Types that look alike share an ink. Scenery that the game hides from agents, such as floors, is blank, and in a
    pooled view all scenery is. An avatar whose picture turns has an ink for each heading.
    """

    def __init__(self, game: Game, pooled: bool = False) -> None:
        inks = np.full((len(game.types), HEADINGS), BLANK)
        colors = [_BLANK_COLOR, _BORDER_COLOR]
        looks: dict[object, np.ndarray] = {}
        for number, (kind, color) in enumerate(zip(game.types, type_colors(game), strict=True)):
            if not kind.drawn or (kind.hidden and kind.category == Category.IMMOVABLE) or (pooled and kind.scenery):
                continue
            look = (kind.image or kind.color or number, kind.shrink)
            if look not in looks:
                count = HEADINGS if kind.turns and kind.category == Category.AVATAR else 1
                looks[look] = len(colors) + np.arange(HEADINGS) % count
                colors += [color * shade for shade in _HEADING_SHADES[:count]]
            inks[number] = looks[look]
        if len(colors) > MAX_INKS:
            raise RollscopeError(f"{game.name} has sprites with {len(colors)} looks, and a frame has room for 256.")
        self.inks = inks.astype(np.uint8)  # [type, heading]
        self.colors = np.array(colors).astype(np.uint8)  # [ink, 3]

    def __len__(self) -> int:
        return len(self.colors)

    @property
    def shows_headings(self) -> bool:
        return bool(np.ptp(self.inks, axis=1).any())


class Camera:
    """Draws a game's states as frames: uint8 [rows, columns] of inks. Any thread may use it."""

    def __init__(self, game: Game, view: View) -> None:
        game.require(MODEL, SPRITES)
        self.view, self.shape = view, (view.rows, view.columns)
        self.palette = InkPalette(game, view.pooled)
        self._aim_at(game)
        paint_frame.load()
        paint_from_camera.load()

    def on(self, game: Game) -> "Camera":
        """The same view of another level of the same rules."""
        require_same_rules(self.game, game)
        camera = object.__new__(Camera)
        vars(camera).update(vars(self), game=game)
        if not self.view.pooled:
            camera._aim_at(game)
        return camera

    def painter(self, game: Game) -> Painter:
        """For a batch, on any level of the same rules."""
        canvas, counts = _new_scratch(game)
        return CameraPainter(paint=paint_from_camera, projection=self.on(game).projection, canvas=canvas, counts=counts)

    def _aim_at(self, game: Game) -> None:
        view, self.game = self.view, game
        if view.pooled:
            across = _pooled_axis(view.edges(view.columns, 0, 1), 0)
            down = _pooled_axis(view.edges(view.picture_rows, 0, 1), view.gauge_rows)
        else:
            sides = (view.columns, game.width * game.block), (view.rows, game.height * game.block)
            across, down = (_axis(view, count, size, game.block) for count, size in sides)
        self.projection = Projection(
            across=across, down=down, follow=view.follow, pooled=view.pooled, inks=self.palette.inks
        )

    def draw(self, state: State) -> np.ndarray:
        return self._paint(state)[0]

    def picture(self, frame: np.ndarray) -> np.ndarray:
        """A frame in its colours: uint8 [rows, columns, 3]."""
        return self.palette.colors[frame]

    def onto_screen(self, values: np.ndarray, state: State) -> np.ndarray:
        """Spread a number for each pixel of the state's frame over a grid that covers the screen, 0 out of view."""
        x, y = self._paint(state)[1]
        rows, columns = (
            self._under(self.view.picture_rows, y, self.game.height) + self.view.gauge_rows,
            self._under(self.view.columns, x, self.game.width),
        )
        return np.pad(values, 1)[np.ix_(rows, columns)]

    def _under(self, pixels: int, origin: int, cells: int) -> np.ndarray:
        edges = self.view.edges(pixels, cells * self.game.block, self.game.block) + origin / 2
        centres = (np.arange(cells * _MAP_PX_PER_CELL) + 0.5) * self.game.block / _MAP_PX_PER_CELL
        found = np.searchsorted(edges, centres, side="right")
        return found.clip(1, pixels) if self.view.pooled else found

    def _paint(self, state: State) -> tuple[np.ndarray, tuple[int, int]]:
        model = state.load_into(self.game.thread_model())
        frame = np.empty(self.shape, np.uint8)
        return frame, paint_frame(self.projection, model, *_new_scratch(self.game), frame)

    def __reduce__(self) -> tuple[Any, ...]:
        return Camera, (self.game, self.view)


def require_same_rules(own: Game, other: Game) -> None:
    if other.identity != own.identity:
        raise RollscopeError(f"This was made for {own.name}, not for {other.name}, level {other.level}.")


@functools.lru_cache(maxsize=256)  # the variations of a level come in few sizes
def _axis(view: View, count: int, screen_px: int, block: int) -> Axis:
    edges_px = view.edges(count, screen_px, block)
    screen, pixels = 2 * screen_px, len(edges_px) - 1
    edges, offsets = np.round(2 * edges_px, 6), np.arange(-screen - 1, screen + 1)
    first = np.searchsorted(edges[1:], offsets, side="right")
    last = np.searchsorted(edges[:-1], offsets + 1, side="left") - 1
    return Axis(pixels=pixels, screen=screen, first=first.astype(np.int16), last=last.astype(np.int16))


def _pooled_axis(edges_cells: np.ndarray, first_pixel: int) -> Axis:
    reach = min(int(edges_cells[-1]), _FARTHEST_CELL)
    pixels = first_pixel + np.searchsorted(edges_cells[1:], np.arange(-reach, reach + 1))
    return Axis(pixels=len(edges_cells) - 1, screen=reach, first=pixels.astype(np.int16))


def _new_scratch(game: Game) -> tuple[np.ndarray, np.ndarray]:
    """The canvas and the counts that a pooled frame of this level is drawn with."""
    return np.empty((game.width + MARGIN) * (game.height + MARGIN), np.uint8), np.empty(MAX_INKS, np.int32)
