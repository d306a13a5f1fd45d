"""The shape of a network for one game. All of its weights lie in one vector."""

import copy
import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...engine import Action, Game, RollscopeError
from ...engine.frames import choices_of
from ..tensor_files import MadeFor
from .settings import Design
from .sight import palette_for

CONVOLUTIONS = ((32, 8, 4), (64, 4, 2), (64, 3, 1))  # filters, side and stride, as in Mnih et al. (2015)
_SMALLEST_SIDE = 36
_ALIGNMENT = 32  # numbers: each layer starts on a cache line, and the vector ends on a whole SIMD value
_OPPOSITE: dict[str, str] = {Action.LEFT: Action.RIGHT, Action.RIGHT: Action.LEFT}


class Layout:
    """`network` is an `nn.Module` to copy in place of the design's network, or makes one; see `modules`.

    Its parameters and floating-point buffers then make the vector, and it sets their first values. It may read
    `inks`, `actions` and `design` from the layout that it is given.
    """

    def __init__(self, game: Game, design: Design, network: Any = None) -> None:
        self.palette = palette = palette_for(game, design)
        self.design = design
        is_module = hasattr(network, "state_dict") and not isinstance(network, type)
        make_module = functools.partial(_copy_of, network) if is_module else network
        self.make_module: Callable[[Layout], Any] | None = make_module
        self.made_for = MadeFor.of(game)
        self.actions = choices_of(game)  # one value each
        self.inks = len(palette.colors)
        self.stack_pixels = design.stack * design.view_rows * design.view_columns
        if design.mirror and (palette.shows_headings or not _OPPOSITE.keys() <= set(self.actions)):
            raise RollscopeError(f"'mirror' needs an avatar that goes both ways without turning, unlike {game.name}'s.")
        if design.network == "conv" and min(design.view_rows, design.view_columns) < _SMALLEST_SIDE:
            raise RollscopeError(f"The convolutions need a view of at least {_SMALLEST_SIDE} columns and rows.")
        self.shapes: dict[str, tuple[int, ...]] = {}  # "layer.weight" and "layer.bias", from input to output
        self.activations = 0  # numbers that one input gives rise to
        self._bounds: dict[str, float] = {}  # of the first weights
        if make_module is None:
            self._add_layers()
        else:
            self.shapes = {name: array.shape for name, array in self._module_weights(0).items()}
            self.activations = self.inks * self.stack_pixels  # a guess: a plane for each ink
        sizes = (-(-math.prod(shape) // _ALIGNMENT) * _ALIGNMENT for shape in self.shapes.values())
        *self._starts, self.size = itertools.accumulate(sizes, initial=0)
        self.combination = self._combination()

    def named(self, vector: Any) -> dict[str, Any]:
        """Views of each layer's part of a numpy or torch vector."""
        places = zip(self.shapes.items(), self._starts, strict=True)
        return {name: vector[start : start + math.prod(shape)].reshape(shape) for (name, shape), start in places}

    def new_vector(self, values: ArrayLike = 0) -> np.ndarray:
        room = np.empty(self.size + _ALIGNMENT, np.float32)
        vector = room[-room.ctypes.data // room.itemsize % _ALIGNMENT :][: self.size]
        vector[:] = values
        return vector

    def first_weights(self, generator: np.random.Generator) -> np.ndarray:
        """Uniform within 1/√inputs, and smaller in the head, so that Q starts near 0."""
        vector = self.new_vector()
        own = self._module_weights(int(generator.integers(2**63))) if self.make_module else {}
        for name, weights in self.named(vector).items():
            if name in own:
                weights[...] = own[name]
            elif name in self._bounds:
                weights[:] = generator.uniform(-self._bounds[name], self._bounds[name], weights.shape)
            elif name == "norm.weight":
                weights[:] = 1
        return vector

    def _module_weights(self, seed: int) -> dict[str, np.ndarray]:
        from .own_network import first_weights

        stack = (self.design.stack, self.design.view_rows, self.design.view_columns)
        return first_weights(self.make_module, self, stack, len(self.actions), seed)

    def _add_layers(self) -> None:
        features = self._add_convolutions() if self.design.network == "conv" else self._add_pixels()
        outputs, width = len(self.actions) + self.design.dueling, self.design.width
        self._add("hidden", (features, width), width, features**-0.5)
        self._add("head", (outputs, width), outputs, 0.01)

    def _add(self, layer: str, shape: tuple[int, ...], units: int, bound: float) -> None:
        self.shapes |= {f"{layer}.weight": shape, f"{layer}.bias": (units,)}
        self._bounds[f"{layer}.weight"] = bound
        self.activations += units

    def _add_pixels(self) -> int:
        """An input for each ink but the blank at each pixel, and then a layer norm."""
        inputs, width = (self.inks - 1) * self.stack_pixels, self.design.width
        self.shapes |= {"pixels.weight": (inputs, width), "norm.weight": (width,), "norm.bias": (width,)}
        self._bounds["pixels.weight"] = 0.05
        self.activations += inputs + width
        return width

    def _add_convolutions(self) -> int:
        channels = self.design.stack * (self.inks - 1 if self.design.ink_planes else 1)
        rows, columns = self.design.view_rows, self.design.view_columns
        self.activations += channels * rows * columns
        for number, (filters, side, stride) in enumerate(CONVOLUTIONS, 1):
            self._add(f"conv{number}", (filters, channels, side, side), filters, (channels * side * side) ** -0.5)
            channels, rows, columns = filters, (rows - side) // stride + 1, (columns - side) // stride + 1
            self.activations += channels * rows * columns
        return channels * rows * columns

    def _combination(self) -> np.ndarray:
        """[sides, outputs, actions]: from the head's outputs to Q.

        Dueling is Q = V + A - mean A (Wang et al., 2016). With `mirror`, Q(s, a) is the mean of g(s, a) and
        g(mirrored s, mirrored a), so that every update teaches both sides.
        """
        count = len(self.actions)
        sides = [np.vstack([np.ones(count), np.eye(count) - 1 / count]) if self.design.dueling else np.eye(count)]
        if self.design.mirror:
            sides.append(sides[0][:, [self.actions.index(_OPPOSITE.get(action, action)) for action in self.actions]])
        return np.array(sides, np.float32) / len(sides)


def _copy_of(module: Any, layout: Layout) -> Any:
    return copy.deepcopy(module)
