"""Choosing between torch and the kernels. torch is imported only if it is needed."""

import shutil
from collections.abc import Callable
from typing import Any

import numpy as np

from ...engine import RollscopeError
from .compiled import CompiledLearner, CompiledNetwork, can_compile
from .layout import Layout
from .learner import Learner
from .settings import DqnSettings


def make_network(layout: Layout, vector: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    if can_compile(layout.design):
        return CompiledNetwork(layout, vector)
    from .torch_network import TorchNetwork

    return TorchNetwork(layout, vector)


def make_learner(layout: Layout, settings: DqnSettings, first: np.ndarray) -> Learner[Any]:
    device = "cuda" if _uses_cuda(settings.device) else "cpu"
    if device == "cpu" and settings.backend == "auto" and can_compile(settings):
        return CompiledLearner(layout, first)
    from .torch_network import TorchLearner

    return TorchLearner(layout, first, device, settings.threads)


def _uses_cuda(device: str) -> bool:
    if device == "cpu" or (device == "auto" and not shutil.which("nvidia-smi")):  # it comes with the driver
        return False
    from .torch_network import has_cuda

    if device == "cuda" and not has_cuda():
        raise RollscopeError("torch finds no CUDA device here. Set 'device' to auto or cpu.")
    return has_cuda()
