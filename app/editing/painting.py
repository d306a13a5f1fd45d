"""A level as a grid of characters, and what the painter's tools do to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ...engine.vgdl.syntax import split_lines

Cell = tuple[int, int]  # column, row
MAX_SIDE = 200


@dataclass(frozen=True)
class Grid:
    rows: tuple[str, ...]  # of equal length

    @classmethod
    def of(cls, text: str) -> Grid | None:
        """A level as the game reads it: as wide as its first row, with shorter rows padded and longer ones cut.

        It is None if the level is too large to paint.
        """
        rows = split_lines(text.rstrip("\n"))
        width = len(rows[0]) or max(1, *map(len, rows))
        if max(width, len(rows)) > MAX_SIDE:
            return None
        return cls(tuple(row[:width].ljust(width) for row in rows))

    @property
    def text(self) -> str:
        return "\n".join(self.rows) + "\n"

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    def __contains__(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.width and 0 <= cell[1] < self.height

    def __getitem__(self, cell: Cell) -> str:
        return self.rows[cell[1]][cell[0]]

    def find(self, letters: Iterable[str]) -> list[Cell]:
        wanted = set(letters)
        return [(x, y) for y, row in enumerate(self.rows) for x, letter in enumerate(row) if letter in wanted]

    def commonest(self, letters: Iterable[str]) -> str:
        """Whichever of `letters` fills the most cells; a space if there are none."""
        counts = Counter("".join(self.rows))
        return max(letters, key=lambda letter: counts[letter], default=" ")

    def painted(self, cells: Iterable[Cell], letter: str) -> Grid:
        rows = [list(row) for row in self.rows]
        for x, y in filter(self.__contains__, cells):
            rows[y][x] = letter
        return Grid(tuple(map("".join, rows)))

    def region(self, start: Cell) -> set[Cell]:
        """The cells that are joined to `start` by their sides and hold the same character."""
        found, waiting = {start}, [start]
        while waiting:
            x, y = waiting.pop()
            for cell in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                if cell not in found and cell in self and self[cell] == self[start]:
                    found.add(cell)
                    waiting.append(cell)
        return found

    def resized(self, width: int, height: int, blank: str) -> Grid:
        """Add or remove cells at the right and the bottom. A wall along those edges moves with them."""

        def fit(line: str, length: int, has_border: bool) -> str:
            if has_border and length > 1:
                return line[:-1][: length - 1].ljust(length - 1, "w" if set(line) == {"w"} else blank) + "w"
            return line[:length].ljust(length, blank)

        def fit_all(lines: Iterable[str], length: int) -> list[str]:
            lines = list(lines)
            has_border = all(line.endswith("w") for line in lines)
            return [fit(line, length, has_border) for line in lines]

        columns = fit_all(map("".join, zip(*fit_all(self.rows, width), strict=True)), height)
        return Grid(tuple(map("".join, zip(*columns, strict=True))))


def line(start: Cell, end: Cell) -> list[Cell]:
    """The cells from one to another with no gap, for a pointer that moves fast."""
    steps = max(abs(end[0] - start[0]), abs(end[1] - start[1]), 1)
    return [
        (round(start[0] + (end[0] - start[0]) * step / steps), round(start[1] + (end[1] - start[1]) * step / steps))
        for step in range(steps + 1)
    ]


def rectangle(corner: Cell, opposite: Cell) -> list[Cell]:
    (left, right), (top, bottom) = sorted((corner[0], opposite[0])), sorted((corner[1], opposite[1]))
    return [(x, y) for y in range(top, bottom + 1) for x in range(left, right + 1)]
