"""Playing and training any module in torch, on the CPU or CUDA."""

import contextlib
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam  # torch.optim.Adam would import the whole of torch's compiler

from .compiled.descent import ADAM_EPSILON, BETA_1, BETA_2
from .layout import Layout
from .learner import Learner
from .loss import batch_loss
from .memory import Minibatch
from .modules import MODULES
from .own_network import seeded
from .settings import DqnSettings
from .symmetry import SharedWeights


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """torch takes every core unless it is told not to. The caller's own choice is put back afterwards."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class TorchNetwork:
    """A module whose parameters and buffers are views of one vector, and so change with it."""

    def __init__(self, layout: Layout, vector: np.ndarray | Tensor, threads: int = 1) -> None:
        vector = torch.as_tensor(vector)
        self._device, self._threads = vector.device, threads
        make: Callable[[Layout], nn.Module] = layout.make_module or MODULES[layout.design.network]
        with torch.random.fork_rng(devices=[]):  # making a module draws from the caller's generator
            self.module = make(layout).to(vector.device).eval()
        tensors = self.module.state_dict(keep_vars=True)
        for name, view in layout.named(vector).items():
            tensors[name].data = view

    def __call__(self, stacks: np.ndarray) -> np.ndarray:
        with torch_threads(self._threads), torch.no_grad():
            return _as_array(self.forward(stacks))

    def forward(self, stacks: np.ndarray) -> Tensor:
        return self.module(torch.from_numpy(stacks).to(self._device))


class TorchLearner(Learner[Tensor]):
    def __init__(
        self, layout: Layout, first: np.ndarray, device: str, threads: int, shared: SharedWeights | None = None
    ) -> None:
        self._device = device
        self._threads = threads
        super().__init__(layout, first, shared)
        self._shared_places = torch.tensor(shared.places(), device=device) if shared else None
        self._online, self._target = (TorchNetwork(layout, vector, threads) for vector in (self.online, self.target))
        tensors = self._online.module.state_dict(keep_vars=True)
        for name, gradient in layout.named(self.gradient).items():  # a shared layer takes its last name, as above
            if tensors[name].requires_grad:
                tensors[name].grad = gradient
        batch_loss.load()  # now, so that compiling takes none of a run's minutes

    def values(self, stacks: np.ndarray) -> np.ndarray:
        return self._online(stacks)

    def as_array(self, vector: Tensor) -> np.ndarray:
        return _as_array(vector)

    def update(self, batch: Minibatch, settings: DqnSettings, rate: float) -> float:
        randomness = seeded(self.updates) if self.layout.make_module else contextlib.nullcontext()  # as for dropout
        with torch_threads(self._threads), randomness:
            return super().update(batch, settings, rate)

    def _own(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array, device=self._device)

    def _descend(self, batch: Minibatch, rate: float) -> float:
        next_q = self._target(batch.next_frames)
        choosing_q = self._online(batch.next_frames) if self.loss_settings.double else next_q
        self._online.module.train()
        q = self._online.forward(batch.frames)
        self._online.module.eval()
        if q.shape != (len(batch), len(self.layout.actions)):  # the kernel checks no bounds
            raise ValueError(f"the network must give Q-values as [batch, actions], not as {list(q.shape)}")
        q_gradient = np.empty(q.shape, np.float32)
        loss = batch_loss(self.loss_settings, batch.struct, _as_array(q), next_q, choosing_q, q_gradient)
        self.gradient.zero_()
        (q * self._own(q_gradient)).sum().backward()  # `q.backward(gradient)` would import torch's compiler
        if self._shared_places is not None:
            self.gradient[self._shared_places] = self.gradient[self._shared_places].sum(1, keepdim=True)
        adam(
            [self.online],
            [self.gradient],
            [self.means],
            [self.squares],
            [],
            [torch.tensor(float(self.updates), device=self._device)],
            fused=True,
            amsgrad=False,
            beta1=BETA_1,
            beta2=BETA_2,
            lr=rate,
            weight_decay=0.0,
            eps=ADAM_EPSILON,
            maximize=False,
        )
        return loss


def _as_array(tensor: Tensor) -> np.ndarray:
    return np.ascontiguousarray(tensor.numpy(force=True), np.float32)
