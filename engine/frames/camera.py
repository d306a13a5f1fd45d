"""One view of one game, from Python."""

from typing import Any

import numpy as np

from ..capabilities import MODEL, SPRITES
from ..drawing import type_colors
from ..errors import RollscopeError
from ..game import Category, Game
from ..state import State
from .painting import BLANK, HEADINGS, Axis, Projection, paint_frame
from .view import View

_BLANK_COLOR, _BORDER_COLOR = (0, 0, 0), (70, 70, 70)
_HEADING_SHADES = (1.0, 0.85, 0.7, 0.55)
_MAP_PX_PER_CELL = 4


class InkPalette:
    """An ink for each look that a sprite can have. It is the same on every level of a game.

    Types that look alike share an ink. Scenery that the game hides from agents, such as floors, is blank. An avatar
    whose picture turns has an ink for each heading.
    """

    def __init__(self, game: Game) -> None:
        inks = np.full((len(game.types), HEADINGS), BLANK)
        colors = [_BLANK_COLOR, _BORDER_COLOR]
        looks: dict[object, np.ndarray] = {}
        for number, (kind, color) in enumerate(zip(game.types, type_colors(game), strict=True)):
            if not kind.drawn or (kind.hidden and kind.category == Category.IMMOVABLE):
                continue
            look = (kind.image or kind.color or number, kind.shrink)
            if look not in looks:
                count = HEADINGS if kind.turns and kind.category == Category.AVATAR else 1
                looks[look] = len(colors) + np.arange(HEADINGS) % count
                colors += [color * shade for shade in _HEADING_SHADES[:count]]
            inks[number] = looks[look]
        if len(colors) > 256:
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
        self.game = game
        self.view = view
        self.palette = InkPalette(game)
        self._across = view.edges(view.columns, game.width * game.block, game.block)
        self._down = view.edges(view.rows, game.height * game.block, game.block)
        self.projection = Projection(
            across=_axis(self._across, game.width * game.block),
            down=_axis(self._down, game.height * game.block),
            follow=view.follow,
            inks=self.palette.inks,
        )
        paint_frame.load()

    def draw(self, state: State) -> np.ndarray:
        return self._paint(state)[0]

    def picture(self, frame: np.ndarray) -> np.ndarray:
        """A frame in its colours: uint8 [rows, columns, 3]."""
        return self.palette.colors[frame]

    def onto_screen(self, values: np.ndarray, state: State) -> np.ndarray:
        """Spread a number for each pixel of the state's frame over a grid that covers the screen, 0 out of view."""
        x, y = self._paint(state)[1]
        rows, columns = (
            self._under(self._down + y / 2, self.game.height),
            self._under(self._across + x / 2, self.game.width),
        )
        return np.pad(values, 1)[np.ix_(rows, columns)]

    def _under(self, edges: np.ndarray, cells: int) -> np.ndarray:
        centres = (np.arange(cells * _MAP_PX_PER_CELL) + 0.5) * self.game.block / _MAP_PX_PER_CELL
        return np.searchsorted(edges, centres, side="right")

    def _paint(self, state: State) -> tuple[np.ndarray, tuple[int, int]]:
        model = state.load_into(self.game.thread_model())
        frame = np.empty((self.view.rows, self.view.columns), np.uint8)
        return frame, paint_frame(self.projection, model, frame)

    def __reduce__(self) -> tuple[Any, ...]:
        return Camera, (self.game, self.view)


def _axis(edges_px: np.ndarray, screen_px: int) -> Axis:
    screen, pixels = 2 * screen_px, len(edges_px) - 1
    edges, offsets = np.round(2 * edges_px, 6), np.arange(-screen - 1, screen + 1)
    first = np.searchsorted(edges[1:], offsets, side="right")
    last = np.searchsorted(edges[:-1], offsets + 1, side="left") - 1
    return Axis(pixels=pixels, screen=screen, first=first.astype(np.int16), last=last.astype(np.int16))
