"""A trained network, and its weights file."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from ...engine import Game
from ...engine.settings import changed
from ..tensor_files import blaming, read_tensors, write_tensors
from .layout import Layout
from .network import Network, Weights
from .settings import Design

KIND, VERSION = "DQN weights", 1


class Policy:
    """Weights that never change, on the CPU. It fits every level of the rules that it was trained on."""

    def __init__(self, network: Network, weights: Weights) -> None:
        self.network = network
        self.weights = weights
        self.design = network.layout.design
        self.actions = network.layout.actions

    def values(self, stacks: np.ndarray) -> np.ndarray:
        """Q [batch, actions], from frames [batch, stack, rows, columns]."""
        return self.network.judge(self.weights, stacks)

    def save(self, path: Path, game: Game, training: Mapping[str, Any]) -> None:
        """`training` says where the weights came from. Nothing reads it."""
        design = {field.name: getattr(self.design, field.name) for field in dataclasses.fields(Design)}
        write_tensors(path, KIND, VERSION, game, as_arrays(self.weights), {"design": design, "training": training})

    @classmethod
    def load(cls, path: str | os.PathLike[str], game: Game) -> Self:
        arrays, facts = read_tensors(Path(path), KIND, VERSION, game)
        with blaming(Path(path), KIND):
            layout = Layout(game, changed(Design(), facts["design"]))
            weights = as_weights(arrays, layout)
            return cls(Network(layout), weights)


def as_arrays(weights: Weights, prefix: str = "") -> dict[str, np.ndarray]:
    return {prefix + name: tensor.detach().cpu().numpy() for name, tensor in weights.items()}


def as_weights(arrays: Mapping[str, np.ndarray], layout: Layout, prefix: str = "") -> Weights:
    """Stored arrays, checked against the layout."""
    for name, shape in layout.shapes.items():
        if arrays[prefix + name].shape != shape or not np.isfinite(arrays[prefix + name]).all():
            raise ValueError(f"{prefix}{name} is not {' by '.join(map(str, shape))} finite numbers")
    return {name: torch.tensor(arrays[prefix + name], dtype=torch.float32) for name in layout.shapes}
