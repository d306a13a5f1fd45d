"""Making and checking a user's own network."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import nn

from ...engine import RollscopeError

_TRIAL_BATCH = 2


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """torch's random numbers on the CPU come from this seed. The caller's generator is put back afterwards."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def first_weights(make: Any, layout: object, stack: tuple[int, ...], actions: int, seed: int) -> dict[str, np.ndarray]:
    """The parameters and floating-point buffers of `make(layout)`, once it has been tried on blank frames."""
    frames = torch.zeros((_TRIAL_BATCH, *stack), dtype=torch.uint8)
    with seeded(seed), torch.no_grad():
        try:
            module = make(layout)
            q = module.cpu().eval()(frames)
        except Exception as error:
            raise RollscopeError(
                "A network is an nn.Module, or makes one from a layout, and it takes uint8 frames such as "
                f"{list(frames.shape)}. This one raised {type(error).__name__}: {error}"
            ) from error
    if (found := list(q.shape) if isinstance(q, torch.Tensor) else type(q).__name__) != [_TRIAL_BATCH, actions]:
        raise RollscopeError(f"A network gives a value for each action: [{_TRIAL_BATCH}, {actions}] here, not {found}.")
    return _weights_of(module)


def _weights_of(module: nn.Module) -> dict[str, np.ndarray]:
    if not any(parameter.requires_grad for parameter in module.parameters()):
        raise RollscopeError("This network has no parameters to train.")
    tensors = module.state_dict()
    return {name: tensor.numpy(force=True) for name, tensor in tensors.items() if tensor.is_floating_point()}
