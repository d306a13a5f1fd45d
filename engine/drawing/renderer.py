"""Drawing states with pygame, on plain surfaces: no display is opened, and any thread may draw."""

import copy
import os
from typing import NamedTuple

import numpy as np
from PIL import Image

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
import pygame

from ..capabilities import SPRITES
from ..errors import RollscopeError
from ..game import Game
from ..model import NO_PERMANENT, NO_UNDRAWN
from ..state import State
from .images import named_pictures
from .pictures import SpriteImages, heading_of
from .stand_ins import stand_ins

BACKDROP = (24, 20, 37)
MAX_SIDE_PX = 16_384
LEGEND_PX = 32
_CACHED_PIXELS = 8_000_000
_SCATTER = (0, 0, 1, 0, 2, 0, 0, 3, 0, 1, 0)  # which variant of a tile a cell shows: mostly the first


class LegendItem(NamedTuple):
    name: str
    image: np.ndarray  # uint8 [height, width, 4], RGBA


class Renderer:
    """Draws the states of one game at one size. `cell_px` is the side of a cell in the picture."""

    def __init__(self, game: Game, cell_px: int | None = None) -> None:
        longest = max(game.width, game.height)
        if cell_px is None:
            fitting = max(1, min(48, 1024 // longest))
            cell_px = fitting - fitting % 16 or fitting  # our art is 16 pixels a side
        if not 1 <= cell_px <= MAX_SIDE_PX // longest:
            raise RollscopeError(f"A cell of {game.name} must be 1 to {MAX_SIDE_PX // longest} pixels, not {cell_px}.")
        self.game = game
        named = named_pictures(game)
        others = [number for number, kind in enumerate(game.types) if kind.drawn and number not in named]
        self.pictures = named | stand_ins(game, others)
        self._set_size(int(cell_px), (game.width, game.height))

    def resized(self, cell_px: int, cells: tuple[int, int]) -> "Renderer":
        """One with the same pictures for another size of cell and of level, made without reading any file."""
        other = copy.copy(self)
        other._set_size(cell_px, cells)
        return other

    def _set_size(self, cell_px: int, cells: tuple[int, int]) -> None:
        self.cell_px = cell_px
        self.scale = cell_px / self.game.block  # picture pixels per game pixel
        self.size = (cells[0] * cell_px, cells[1] * cell_px)
        self._surfaces: dict[tuple[int, int, int, int, int | None], pygame.Surface] = {}
        self._cached_pixels = 0
        self._ground: tuple[int, bytes, np.ndarray] | None = None

    def draw(self, state: State) -> np.ndarray:
        """The state's picture, as a new array: uint8 [height, width, 3], RGB."""
        self.game.require_own(state)
        if SPRITES not in self.game.capabilities:
            return np.array(Image.fromarray(state.draw()).resize(self.size, Image.Resampling.NEAREST))
        ground, sprites = self.layers(state)
        frame = ground.copy()
        self.paint(frame, sprites)
        return frame

    def layers(self, state: State) -> tuple[np.ndarray, np.ndarray]:
        """The picture of the permanent sprites, which is shared between calls, and the sprites to paint over it."""
        sprites = state.look(NO_UNDRAWN)
        ground = self._ground
        if ground is None or sprites[: ground[0]].tobytes() != ground[1]:
            ground = self._ground = self._draw_ground(state, sprites)
        return ground[2], sprites[ground[0] :]

    def draw_sprites(self, sprites: np.ndarray) -> np.ndarray:
        """The picture of any list of `model.Seen` records, the last on top."""
        frame = np.empty((self.size[1], self.size[0], 3), np.uint8)
        frame[:] = np.tile(np.array(BACKDROP, np.uint8), (self.size[0], 1))
        self.paint(frame, sprites)
        return frame

    def icon(self, number: int, side_px: int = LEGEND_PX) -> np.ndarray:
        """One type's picture: uint8 [side, side, 4], RGBA. It is clear if the type is not drawn."""
        if number not in self.pictures:
            return np.zeros((side_px, side_px, 4), np.uint8)
        picture = self.pictures[number]
        lengths = max(1, picture.variants[0].width // picture.variants[0].height)  # of a long one, show the left end
        return np.array(picture.render((side_px * lengths, side_px)).crop((0, 0, side_px, side_px)))

    def legend(self, side_px: int = LEGEND_PX) -> list[LegendItem]:
        """The types that can be seen on this level."""
        shown = ((number, kind) for number, kind in enumerate(self.game.types) if kind.drawn and kind.occurs)
        return [LegendItem(kind.name, self.icon(number, side_px)) for number, kind in shown]

    def _draw_ground(self, state: State, sprites: np.ndarray) -> tuple[int, bytes, np.ndarray]:
        """Paint the permanent sprites that start the draw list, which later frames can begin from."""
        changing = np.isin(sprites["type"], state.look(NO_UNDRAWN | NO_PERMANENT)["type"])
        count = int(changing.argmax()) if changing.any() else len(sprites)
        return count, sprites[:count].tobytes(), self.draw_sprites(sprites[:count])

    def paint(self, frame: np.ndarray, sprites: np.ndarray) -> None:
        """Add `model.Seen` records to a picture of the renderer's size, the last on top."""
        canvas = pygame.image.frombuffer(frame.data, self.size, "RGB")
        block, scale, types = self.game.block, self.scale, self.game.types
        listed = sprites[["type", "x", "y", "width", "height", "dx", "dy"]].tolist()
        placed = {sprite[:3] for sprite in listed}
        for number, x, y, width, height, dx, dy in listed:
            picture, kind = self.pictures.get(number), types[number]
            if picture is None or width <= 0 or height <= 0:
                continue
            shrink = kind.shrink if 0 < kind.shrink < 16 else 1.0
            across, down = max(1, round(width * scale * shrink)), max(1, round(height * scale * shrink))
            left = round(x * scale + (width * scale - across) / 2)
            top = round(y * scale + (height * scale - down) / 2)
            if left >= self.size[0] or top >= self.size[1] or left + across <= 0 or top + down <= 0:
                continue
            variant = 0
            if picture.joined and (number, x, y + block) in placed:
                variant = -1
            elif len(picture.variants) > 1 and not (dx or dy):
                column, row = x // block, y // block
                variant = _SCATTER[(column * 7919 + row * 104_729 + column * row * 31) % 97 % len(_SCATTER)]
                variant %= len(picture.variants)
            heading = heading_of(dx, dy) if kind.turns and picture.shows_heading else None
            if across * down > 4 * self.size[0] * self.size[1]:
                self._paint_giant(canvas, picture, left, top, across, down)
            else:
                canvas.blit(self._surface(number, across, down, variant, heading), (left, top))

    def _paint_giant(
        self, canvas: pygame.Surface, picture: SpriteImages, left: int, top: int, across: int, down: int
    ) -> None:
        """Scale only the part of a sprite that is on the screen."""
        image = picture.variants[0]
        columns, rows = np.arange(self.size[0]) - left, np.arange(self.size[1]) - top
        columns, rows = columns[(columns >= 0) & (columns < across)], rows[(rows >= 0) & (rows < down)]
        part = np.array(image)[np.ix_(rows * image.height // down, columns * image.width // across)]
        surface = pygame.image.frombytes(part.tobytes(), (len(columns), len(rows)), "RGBA")
        canvas.blit(surface, (max(0, left), max(0, top)))

    def _surface(self, number: int, across: int, down: int, variant: int, heading: int | None) -> pygame.Surface:
        key = (number, across, down, variant, heading)
        surface = self._surfaces.get(key)
        if surface is None:
            image = self.pictures[number].render((across, down), variant, heading)
            mode = "RGB" if image.getchannel("A").getextrema()[0] == 255 else "RGBA"  # opaque ones are plain copies
            surface = pygame.image.frombytes(image.convert(mode).tobytes(), image.size, mode)
            if self._cached_pixels > _CACHED_PIXELS:
                self._surfaces, self._cached_pixels = {}, 0
            self._surfaces[key] = surface
            self._cached_pixels += across * down
        return surface
