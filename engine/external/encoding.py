"""An environment's observations or pictures as frames of inks, which is what DQN's memory and networks take."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from ..errors import RollscopeError
from ..frames.view import MAX_SIDE
from .description import EnvironmentFacts

IMAGE_SIDE = 84  # as in Mnih et al. (2015)
TILES = (3, 4, 6, 8, 11, 15, 20, 26)  # over a number's range, in each tiling
_FEW_TILES = (4, 9)  # for an observation of many numbers
_MANY_NUMBERS = 64
_WIDEST_BOUNDS = 1e6
_UNIT, _FARTHEST = 0.5, 1000.0  # a number without bounds is tiled evenly up to about the first, and then by ratios


@dataclass(frozen=True)
class FrameEncoding:
    """By the kind of observation:

    - an image, or the picture, is scaled to the frame's size, in `greys` shades;
    - flags, such as MinAtar's planes, take a pixel each, and so do the states of a `Discrete` space;
    - each of other numbers takes a column, with the tile that it lies in for each of several tilings, from coarse to
      fine. That is tile coding (Sutton and Barto, 2018, section 9.5.4).
    """

    facts: EnvironmentFacts
    of_picture: bool
    shape: tuple[int, int]  # rows and columns
    greys: int

    def __post_init__(self) -> None:
        if not self.is_grey and self.shape != (own := frame_shape(self.facts)):
            size = (
                f"view_rows={own[0]} and view_columns={own[1]}" if own else "view=screen, as it is too large or empty"
            )
            raise RollscopeError(f"The observation of {self.facts.name} needs {size}.")

    @property
    def is_grey(self) -> bool:
        return self.of_picture or self.facts.observations.kind == "image"

    @cached_property
    def colors(self) -> np.ndarray:
        """uint8 [ink, 3], to show a frame to a person."""
        if self.is_grey or self.facts.observations.kind != "numbers":
            return np.linspace([0] * 3, [255] * 3, self.greys if self.is_grey else 2).astype(np.uint8)
        shades = np.linspace((30, 60, 160), (255, 230, 90), max(_tilings(self.facts)) + 1)
        return np.vstack([(0, 0, 0), shades]).astype(np.uint8)

    def frames(self, seen: np.ndarray) -> np.ndarray:
        """uint8 [count, rows, columns], from that many observations or pictures."""
        if self.is_grey:
            return np.stack([self._grey(image) for image in seen])
        space, count = self.facts.observations, len(seen)
        if space.kind == "states":
            inks = np.arange(space.low[0], space.high[0] + 1) == seen[:, None]
        else:
            inks = seen != 0 if space.kind == "flags" else self._tiles(seen.reshape(count, 1, -1))
        frames = np.zeros((count, math.prod(self.shape)), np.uint8)
        frames[:, : inks[0].size] = inks.reshape(count, -1)
        return frames.reshape(count, *self.shape)

    def _grey(self, image: np.ndarray) -> np.ndarray:
        grey = Image.fromarray(image[..., 0] if image.shape[2:] == (1,) else image).convert("L")
        scaled = np.asarray(grey.resize((self.shape[1], self.shape[0]), Image.Resampling.BOX))
        return (scaled.astype(np.uint16) * self.greys >> 8).astype(np.uint8)

    def _tiles(self, numbers: np.ndarray) -> np.ndarray:
        low, span, is_bounded, tiles, offsets = self._grid
        numbers = np.nan_to_num(numbers.astype(np.float64), posinf=_FARTHEST, neginf=-_FARTHEST)
        unbounded = 0.5 + np.arcsinh(numbers / _UNIT) / (2 * np.arcsinh(_FARTHEST / _UNIT))
        return 1 + np.where(is_bounded, (numbers - low) / span, unbounded).clip(0, 1) * tiles + offsets

    @cached_property
    def _grid(self) -> tuple[np.ndarray, ...]:
        low, high = np.array(self.facts.observations.low), np.array(self.facts.observations.high)
        tiles = np.array(_tilings(self.facts))[:, None]
        offsets = np.arange(len(tiles))[:, None] * 0.382 % 1  # so that the tilings' edges fall in different places
        return low, np.maximum(high - low, 1e-30), high - low <= _WIDEST_BOUNDS, tiles, offsets


def frame_shape(facts: EnvironmentFacts) -> tuple[int, int] | None:
    """The rows and columns that its observation fills, if a frame can hold it."""
    space = facts.observations
    if space.kind == "image":
        return IMAGE_SIDE, IMAGE_SIDE
    if space.kind == "numbers":
        rows, pixels = len(_tilings(facts)), len(_tilings(facts)) * space.size
    elif space.kind == "flags":
        rows, pixels = space.shape[0] if len(space.shape) > 1 else 1, space.size
    else:
        rows, pixels = 1, int(space.high[0] - space.low[0]) + 1
    if not 0 < pixels <= MAX_SIDE**2:
        return None
    rows = min(max(rows, -(-pixels // MAX_SIDE)), MAX_SIDE)
    return rows, -(-pixels // rows)


def _tilings(facts: EnvironmentFacts) -> tuple[int, ...]:
    return TILES if facts.observations.size <= _MANY_NUMBERS else _FEW_TILES
