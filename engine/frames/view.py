"""Which part of the screen each pixel of a frame shows."""

from dataclasses import dataclass

import numpy as np

from ..errors import RollscopeError

MAX_SIDE = 256


@dataclass(frozen=True)
class View:
    """The shape of a frame: the whole screen, or a view centred on the avatar.

    A view that follows the avatar is sharp near it and coarse far away. Its middle pixels are `pixel_cells` wide, and
    each one further out is `growth` times as wide, rounded to a whole number of the middle ones.

    A `pooled` one loses nothing rare or far away, and shows what the avatar holds: see `pooling.py`. With two more
    rows than columns, its gauges have those rows to themselves. Otherwise they cover the picture's outermost rows.
    """

    columns: int = 84
    rows: int = 84
    follow: bool = False
    pixel_cells: float = 1.0
    growth: float = 1.0
    pooled: bool = False

    def __post_init__(self) -> None:
        if not all(isinstance(side, int) and 1 <= side <= MAX_SIDE for side in (self.columns, self.rows)):
            raise RollscopeError(f"A view has 1 to {MAX_SIDE} columns and rows, not {self.columns} and {self.rows}.")
        if not (0.01 <= self.pixel_cells <= 100 and 1 <= self.growth <= 2):
            raise RollscopeError("A view's pixels are 0.01 to 100 cells wide, and their growth is from 1 to 2.")
        if self.pooled and not (self.follow and self.pixel_cells >= 1):
            raise RollscopeError("A pooled view follows the avatar, and its pixels are at least 1 cell wide.")

    @property
    def pixels(self) -> int:
        return self.columns * self.rows

    @property
    def gauge_rows(self) -> int:
        """Above the picture, and again below it."""
        return int(self.pooled and self.rows == self.columns + 2)

    @property
    def picture_rows(self) -> int:
        return self.rows - 2 * self.gauge_rows

    def edges(self, count: int, screen_px: int, block: int) -> np.ndarray:
        """[count + 1] where the pixels along one side begin and end, in game pixels from the view's origin.

        The origin is the avatar's centre if the view follows it, and otherwise the screen's top-left corner.
        """
        if not self.follow:
            return np.linspace(0, screen_px, count + 1)
        outward = np.cumsum(np.round(self.growth ** np.arange(count // 2)))
        half = np.concatenate([[0.5], outward + 0.5]) if count % 2 else outward
        return np.concatenate([-half[::-1], [] if count % 2 else [0], half]) * self.pixel_cells * block
