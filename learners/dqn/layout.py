"""The shape of a network for one game. It needs no torch, so a run's size is known before anything is loaded."""

import math

from ...engine import Action, Game, RollscopeError
from ...engine.frames import choices_of
from ...engine.frames.camera import Palette
from .settings import Design

CONVOLUTIONS = ((32, 8, 4), (64, 4, 2), (64, 3, 1))  # filters, side and stride, as in Mnih et al. (2015)
_SMALLEST_SIDE = 36


class Layout:
    def __init__(self, game: Game, design: Design) -> None:
        palette = Palette(game)
        self.design = design
        self.actions = choices_of(game)  # one output each
        self.inks = len(palette)
        self.stack_pixels = design.stack * design.view_rows * design.view_columns
        if design.mirror and (palette.shows_headings or not {Action.LEFT, Action.RIGHT} <= set(self.actions)):
            raise RollscopeError(f"'mirror' needs an avatar that goes both ways without turning, unlike {game.name}'s.")
        if design.network == "conv" and min(design.view_rows, design.view_columns) < _SMALLEST_SIDE:
            raise RollscopeError(f"The convolutions need a view of at least {_SMALLEST_SIDE} columns and rows.")
        self.shapes: dict[str, tuple[int, ...]] = {}  # "layer.weight" and "layer.bias", from input to output
        self.activations = 0  # numbers that one input gives rise to
        features = self._add_convolutions() if design.network == "conv" else self._add_marks()
        self._add("hidden", design.width, features)
        self._add("head", len(self.actions) + design.dueling, design.width)

    @property
    def parameters(self) -> int:
        return sum(math.prod(shape) for shape in self.shapes.values())

    def _add(self, layer: str, *shape: int) -> None:
        self.shapes |= {f"{layer}.weight": shape, f"{layer}.bias": shape[:1]}
        self.activations += shape[0]

    def _add_marks(self) -> int:
        self.shapes["pixels.weight"] = ((self.inks - 1) * self.stack_pixels, self.design.width)
        self._add("norm", self.design.width)
        return self.design.width

    def _add_convolutions(self) -> int:
        channels, rows, columns = self.design.stack, self.design.view_rows, self.design.view_columns
        for number, (filters, side, stride) in enumerate(CONVOLUTIONS, 1):
            self._add(f"conv{number}", filters, channels, side, side)
            channels, rows, columns = filters, (rows - side) // stride + 1, (columns - side) // stride + 1
            self.activations += channels * rows * columns
        return channels * rows * columns
