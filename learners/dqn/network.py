"""Q-networks, as functions of a dictionary of weights. The online, target and averaged networks share one."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from ...engine import Action
from .layout import CONVOLUTIONS, Layout
from .marks import list_marks, list_owners

Weights = dict[str, torch.Tensor]
CPU = torch.device("cpu")
_FIRST_BOUNDS = {"pixels.weight": 0.05, "head.weight": 0.01}


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """torch takes every core unless it is told not to. The caller's own choice is put back afterwards."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class Marks(NamedTuple):
    marks: np.ndarray
    starts: np.ndarray


def _sum_rows(table: torch.Tensor, rows: np.ndarray, starts: np.ndarray) -> torch.Tensor:
    device = table.device
    return torch.embedding_bag(table.detach(), torch.from_numpy(rows).to(device), torch.from_numpy(starts).to(device))[
        0
    ]


class _SparseLayer(torch.autograd.Function):
    """X·W for an X of 0s and 1s. The gradient, Xᵀ·G, is the same kind of sum, and torch's own for it is far slower."""

    @staticmethod
    def forward(ctx: Any, weight: torch.Tensor, inputs: Marks) -> torch.Tensor:
        ctx.inputs, ctx.size = inputs, len(weight)
        return _sum_rows(weight, *inputs)

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        owners, starts = np.empty_like(ctx.inputs.marks), np.empty(ctx.size, np.int32)
        list_owners(*ctx.inputs, owners, starts)
        return _sum_rows(gradients[0].contiguous(), owners, starts), None


class Network:
    """With `mirror`, Q(s, a) is the mean of g(s, a) and g(mirrored s, mirrored a), so an update teaches both sides."""

    def __init__(self, layout: Layout, device: torch.device = CPU) -> None:
        self.layout = layout
        self.device = device
        self._design = design = layout.design
        self._combine = torch.tensor(_combination(layout), dtype=torch.float32, device=device)
        inputs = np.arange((layout.inks - 1) * layout.stack_pixels if design.mirror else 0, dtype=np.int32)
        self._mirrored = inputs.reshape(-1, design.view_columns)[:, ::-1].flatten()

    def first_weights(self, generator: np.random.Generator) -> Weights:
        """Uniform within 1/√inputs, as torch's layers start, and smaller in the head, so that Q starts near 0."""
        weights = {}
        for name, shape in self.layout.shapes.items():
            bound = _FIRST_BOUNDS.get(name, math.prod(shape[1:]) ** -0.5)
            values = (
                generator.uniform(-bound, bound, shape) if len(shape) > 1 else np.full(shape, name == "norm.weight")
            )
            weights[name] = torch.from_numpy(values.astype(np.float32)).to(self.device)
        return weights

    def inputs(self, stacks: np.ndarray) -> Marks | torch.Tensor:
        """What `values` takes, from inks [batch, stack, rows, columns]. Convolutions see each ink as a grey level."""
        if self._design.network == "conv":
            greys = torch.from_numpy(stacks).to(self.device) / (self.layout.inks - 1)
            return torch.stack([greys, greys.flip(3)], 1).flatten(0, 1) if self._design.mirror else greys
        sides = 1 + self._design.mirror
        marks, starts = np.empty(sides * stacks.size + 1, np.int32), np.empty(sides * len(stacks), np.int32)
        return Marks(marks[: list_marks(stacks, self._mirrored, marks, starts, self.layout.stack_pixels)], starts)

    def values(self, weights: Weights, inputs: Marks | torch.Tensor) -> torch.Tensor:
        """Q: [batch, actions]."""
        features = self._from_marks(weights, inputs) if isinstance(inputs, Marks) else self._convolve(weights, inputs)
        hidden = functional.linear(features, weights["hidden.weight"], weights["hidden.bias"]).relu_()
        outputs = functional.linear(hidden, weights["head.weight"], weights["head.bias"])
        return outputs.view(-1, self._combine.shape[0]) @ self._combine

    def judge(self, weights: Weights, stacks: np.ndarray) -> np.ndarray:
        """Q for play, without gradients."""
        with torch.no_grad():
            return self.values(weights, self.inputs(stacks)).cpu().numpy()

    def _from_marks(self, weights: Weights, inputs: Marks) -> torch.Tensor:
        table = weights["pixels.weight"]
        sums: Any = _SparseLayer.apply(table, inputs) if torch.is_grad_enabled() else _sum_rows(table, *inputs)
        return torch.layer_norm(sums, sums.shape[1:], weights["norm.weight"], weights["norm.bias"]).relu_()

    def _convolve(self, weights: Weights, maps: torch.Tensor) -> torch.Tensor:
        for number, (_, _, stride) in enumerate(CONVOLUTIONS, 1):
            maps = torch.conv2d(maps, weights[f"conv{number}.weight"], weights[f"conv{number}.bias"], stride).relu_()
        return maps.flatten(1)


def _combination(layout: Layout) -> np.ndarray:
    """The matrix from the head's outputs to Q. Dueling is Q = V + A - mean A (Wang et al., 2016)."""
    count = len(layout.actions)
    matrix = np.vstack([np.ones(count), np.eye(count) - 1 / count]) if layout.design.dueling else np.eye(count)
    if not layout.design.mirror:
        return matrix
    opposite = {Action.LEFT: Action.RIGHT, Action.RIGHT: Action.LEFT}
    swapped = [layout.actions.index(opposite.get(action, action)) for action in layout.actions]
    return np.vstack([matrix, matrix[:, swapped]]) / 2
