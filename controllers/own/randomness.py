"""The global random generators in an agent's process: Python's, NumPy's and, if the agent imports it, torch's."""

import contextlib
import importlib.abc
import importlib.machinery
import random
import sys
from collections.abc import Iterator, Sequence
from types import ModuleType

import numpy as np


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
    else:
        sys.meta_path.insert(0, _TorchSeeder(seed))


@contextlib.contextmanager
def generators_restored(seed: int) -> Iterator[None]:
    """What is drawn inside changes no later draw. `seed` is the one that `seed_generators` was given."""
    with _python_and_numpy_restored(), _torch_restored(seed):
        yield


@contextlib.contextmanager
def _python_and_numpy_restored() -> Iterator[None]:
    python, numpy = random.getstate(), np.random.get_state()
    yield
    random.setstate(python)
    np.random.set_state(numpy)


@contextlib.contextmanager
def _torch_restored(seed: int) -> Iterator[None]:
    if torch := sys.modules.get("torch"):
        devices = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
        with torch.random.fork_rng(devices):
            yield
        if not devices and torch.cuda.is_initialized():
            torch.cuda.manual_seed_all(torch.initial_seed())
    else:
        yield
        if torch := sys.modules.get("torch"):
            torch.manual_seed(seed)


class _TorchSeeder(importlib.abc.MetaPathFinder):
    """Seeds torch as its import ends. It is too slow to import for agents that do not use it."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(fullname, path) if fullname == "torch" else None
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_seed(module: ModuleType) -> None:
            with _python_and_numpy_restored():
                execute(module)
            module.manual_seed(self._seed)

        spec.loader.exec_module = execute_and_seed
        return spec
