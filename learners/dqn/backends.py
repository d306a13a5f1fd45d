"""Choosing between torch and the kernels. torch is imported only if it is needed."""

import importlib.util
import runpy
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...engine import Game, RollscopeError
from .compiled import CompiledLearner, CompiledNetwork, can_compile
from .layout import Layout
from .learner import Learner
from .settings import DqnSettings
from .symmetry import SharedWeights, turns_of

_NO_CUDA_BUILD = "The installed torch was built without CUDA. To use the GPU, install a CUDA build from pytorch.org."


def make_network(layout: Layout, vector: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    if can_compile(layout):
        return CompiledNetwork(layout, vector)
    from .torch_network import TorchNetwork

    return TorchNetwork(layout, vector)


def make_learner(layout: Layout, settings: DqnSettings, first: np.ndarray, levels: Sequence[Game] = ()) -> Learner[Any]:
    """With `symmetry`, it shares weights over the symmetries of these levels."""
    turns = turns_of(levels, layout) if settings.symmetry and levels else []
    shared = SharedWeights(layout, turns) if len(turns) > 1 else None
    if shared:
        shared.equalise(first)
    device = "cuda" if _uses_cuda(settings.device) else "cpu"
    if device == "cpu" and settings.backend == "auto" and can_compile(layout):
        return CompiledLearner(layout, first, shared)
    from .torch_network import TorchLearner

    return TorchLearner(layout, first, device, settings.threads, shared)


def gpu_notice(device: str) -> str | None:
    """What to tell a user whose GPU torch cannot use."""
    if device == "cpu" or not _has_nvidia_driver() or _torch_has_gpu_support():
        return None
    return f"This machine has an NVIDIA GPU, but training uses the CPU. {_NO_CUDA_BUILD}"


def _uses_cuda(device: str) -> bool:
    if device == "cpu" or (device == "auto" and not (_has_nvidia_driver() and _torch_has_gpu_support())):
        return False
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        reason = "" if _torch_has_gpu_support() else f" {_NO_CUDA_BUILD}"
        raise RollscopeError(f"torch finds no CUDA device here. Set 'device' to auto or cpu.{reason}")
    return torch.cuda.is_available()


def _has_nvidia_driver() -> bool:
    return shutil.which("nvidia-smi") is not None


def _torch_has_gpu_support() -> bool:
    """Importing torch takes seconds, so this reads `torch.version` alone."""
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        return False
    build = runpy.run_path(str(Path(spec.origin).with_name("version.py")))
    return bool(build.get("cuda") or build.get("hip"))
