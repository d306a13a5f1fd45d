"""The characters that a level can be painted with, and how they look."""

import math

import numpy as np

from ...engine.drawing import Renderer
from ...engine.game import Category
from ...engine.model import Seen
from ...engine.vgdl import VgdlGame
from ...engine.vgdl.parameters import DIRECTIONS
from .painting import Cell, Grid

ICON_PX = 32


class SpritePalette:
    """A game's level mapping. It draws any grid of these characters, even one that cannot be played."""

    def __init__(self, game: VgdlGame) -> None:
        self._game = game
        self._renderer = Renderer(game, 1)
        self._numbers = {kind.name: number for number, kind in enumerate(game.types)}
        mapping = sorted(game.description.mapping.items(), key=lambda item: item[1].line)
        self.letters = {letter: rule.types for letter, rule in mapping if self._numbers.keys() >= set(rule.types)}
        self.letters[" "] = ()
        self.avatar_letters = [letter for letter in self.letters if self._has(letter, Category.AVATAR)]
        self.icons = {letter: self.draw(Grid((letter,)), ICON_PX) for letter in self.letters}

    def describe(self, letter: str) -> str:
        if letter not in self.letters:
            return f"{letter!r} is not in the LevelMapping"
        return " + ".join(self.letters[letter]) or "nothing"

    def label(self, letter: str) -> str:
        """The type that best names a character: the one drawn on top, or one that is not drawn at all."""
        order = self._game.description.draw_order
        return max(
            self.letters[letter],
            key=lambda name: order.index(name) if self._is_drawn(name) else len(order),
            default="empty",
        )

    def shows(self, letter: str) -> bool:
        """Whether the picture shows all that this character makes."""
        return letter in self.letters and all(map(self._is_drawn, self.letters[letter]))

    def with_avatar(self, grid: Grid, letter: str, cell: Cell) -> Grid:
        """Painting an avatar moves it. Where two players have one letter, the nearer moves, once both are there."""
        moved = grid.find(self.avatar_letters)
        if self._game.players > 1:
            is_lacking = len(moved) < 2 and len(self.avatar_letters) == 1
            moved = [] if is_lacking else sorted(grid.find([letter]), key=lambda old: math.dist(old, cell))[:1]
        return grid.painted(moved, self.blank(grid)).painted([cell], letter)

    def first_avatars(self, grid: Grid) -> list[str]:
        """A letter for each player, for a new level: those that this one uses."""
        letters = sorted(self.avatar_letters, key=lambda letter: -len(grid.find([letter])))
        return (letters * 2)[: self._game.players]

    def blank(self, grid: Grid) -> str:
        """What erasing leaves: the floor, which is the one type that most other characters make too."""
        users = {
            letter: sum(names[0] in others for others in self.letters.values())
            for letter, names in self.letters.items()
            if len(names) == 1 and names[0] != "wall" and self._has(letter, Category.IMMOVABLE)
        }
        floors = [letter for letter, count in users.items() if count > 1]
        under_avatar = {name for letter in self.avatar_letters for name in self.letters[letter]}
        return grid.commonest([letter for letter in floors if self.letters[letter][0] in under_avatar] or floors)

    def draw(self, grid: Grid, cell_px: int) -> np.ndarray:
        """uint8 [height, width, 3]: the level as it will start."""
        if (self._renderer.cell_px, self._renderer.size) != (cell_px, (grid.width * cell_px, grid.height * cell_px)):
            self._renderer = self._renderer.resized(cell_px, (grid.width, grid.height))
        return self._renderer.draw_sprites(self._sprites(grid))

    def _sprites(self, grid: Grid) -> np.ndarray:
        game, records = self._game, []
        for name in filter(self._is_drawn, game.description.draw_order):
            letters = [letter for letter, names in self.letters.items() if name in names]
            values = game.description.types[name].values
            size = int(game.block * values["wMult"]), int(game.block * values["hMult"])
            rest = (*size, *DIRECTIONS[values["orientation"]])
            cells = grid.find(letters) if letters else ()
            records += [(self._numbers[name], 0, 0, x * game.block, y * game.block, *rest) for x, y in cells]
        return np.array(records, Seen.dtype)

    def _is_drawn(self, name: str) -> bool:
        return self._game.types[self._numbers[name]].drawn

    def _has(self, letter: str, category: Category) -> bool:
        return any(self._game.types[self._numbers[name]].category == category for name in self.letters[letter])
