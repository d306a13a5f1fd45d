"""Sharing weights over a game's symmetries, so that what is learned one way round is known every way round.

Each layer has a block of units for each *turn*, a way of turning a frame over, and every block has the same weights,
turned that way. That makes the network equivariant (Cohen and Welling, 2016; van der Pol et al., 2020). Its weights are
stored and used as any others are: those that are shared begin equal, and stay so because they get the same gradient.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from ...engine import Action, Game
from ...engine.frames.view import View
from ...engine.kernels import Span, entry, f32, i32
from ...engine.kernels.simd import HALF_WIDTH, load_half, store_half, zeros
from .layout import Layout

Turn = tuple[tuple[int, int], tuple[int, int]]  # a matrix on (x, y)

_UNTURNED: Turn = ((1, 0), (0, 1))
_FLIPS: tuple[Turn, ...] = (((-1, 0), (0, 1)), ((1, 0), (0, -1)), ((0, 1), (1, 0)))  # in the order of `Symmetries`
_MOVES = {Action.RIGHT: (1, 0), Action.LEFT: (-1, 0), Action.DOWN: (0, 1), Action.UP: (0, -1)}  # in that of headings


def turns_of(levels: Sequence[Game], layout: Layout) -> list[Turn]:
    """The turns that all of these levels, the view and the network allow. The first changes nothing."""
    design, view = layout.design, layout.design.frame_view()
    is_mlp = layout.make_module is None and design.network == "mlp" and not design.mirror
    if not (is_mlp and view.follow and (view.gauge_rows or not view.pooled) and levels[0].on_grid):
        return [_UNTURNED]
    left_right, up_down, diagonal = np.all([level.symmetries for level in levels], axis=0)
    diagonal &= left_right and up_down and view.columns == view.picture_rows
    flips = itertools.compress(_FLIPS, (left_right, up_down, diagonal))
    turns = [_UNTURNED]
    for flip in flips:  # each doubles the turns, while every block is still a whole number of SIMD halves
        if design.width % (2 * len(turns) * HALF_WIDTH) == 0:
            turns += [_product(flip, turn) for turn in turns]
    return turns


class SharedWeights:
    def __init__(self, layout: Layout, turns: list[Turn]) -> None:
        width, places = layout.design.width, layout.named(np.arange(layout.size, dtype=np.int32))
        self._block = block = width // len(turns)
        starts = [
            np.concatenate([places[name].reshape(-1, width)[rows, number * block] for name, rows in turned.items()])
            for number, turned in enumerate(_turned_rows(layout, turns, turn) for turn in turns)
        ]
        self._starts = np.stack(starts, axis=1)  # [sets, turns] where each block of a set of equal ones begins
        sum_blocks.load()

    def places(self) -> np.ndarray:
        """[sets, turns, block] positions in a vector of weights. Along the second axis the weights are equal."""
        return self._starts[..., None] + np.arange(self._block)

    def equalise(self, weights: np.ndarray) -> None:
        weights[self.places()] = weights[self.places()[:, :1]]

    def pool(self, gradient: np.ndarray) -> None:
        """Give each weight the sum of the gradients of all that it is shared with."""
        sum_blocks(gradient, self._starts, self._starts.shape[1], self._block)


@entry
def sum_blocks(vector: Span[f32], starts: Span[i32], turns: int, block: int) -> None:
    for first in range(0, len(starts), turns):
        for at in range(0, block, HALF_WIDTH):
            sums = zeros()
            for turn in range(turns):
                sums += load_half(vector, starts[first + turn] + at)
            for turn in range(turns):
                store_half(vector, starts[first + turn] + at, sums)


def _product(first: Turn, second: Turn) -> Turn:
    (a, b), (c, d) = np.matmul(first, second).tolist()
    return (a, b), (c, d)


def _turned_rows(layout: Layout, turns: list[Turn], turn: Turn) -> dict[str, np.ndarray]:
    """Where `turn` takes each row of each layer's weights. A row has a number for each unit of a hidden layer."""
    design, steps, moves = layout.design, list(_MOVES.values()), list(_MOVES)
    headings = [steps.index(tuple(np.matmul(turn, step))) for step in steps]
    turned_moves: dict[str, str] = {move: moves[heading] for move, heading in zip(moves, headings, strict=True)}
    actions = np.array([layout.actions.index(turned_moves.get(action, action)) for action in layout.actions])
    inks = np.arange(layout.inks)
    inks[layout.palette.inks] = layout.palette.inks[:, headings]
    units = np.arange(design.width).reshape(len(turns), -1)[[turns.index(_product(turn, other)) for other in turns]]
    return {
        "pixels.weight": _turned_inputs(design.stack, design.frame_view(), inks, turn),
        "hidden.weight": units.ravel(),
        "head.weight": np.append(0, actions + 1) if design.dueling else actions,
    } | dict.fromkeys(("norm.weight", "norm.bias", "hidden.bias"), np.zeros(1, int))


def _turned_inputs(stack: int, view: View, turned_inks: np.ndarray, turn: Turn) -> np.ndarray:
    """There is one for each pixel and each ink but the blank. Those of the gauges stay as they are."""
    inputs = np.arange((len(turned_inks) - 1) * stack * view.pixels).reshape(-1, stack, view.rows, view.columns)
    picture, ((a, b), (c, d)) = inputs[..., view.gauge_rows : view.rows - view.gauge_rows, :], turn
    turned = picture[turned_inks[1:] - 1]
    picture[:] = turned[..., ::c, ::b].swapaxes(-1, -2) if b else turned[..., ::d, ::a]
    return inputs.ravel()
