"""Both networks and their update in torch, on the CPU or CUDA. Only this module imports torch."""

import contextlib
from collections.abc import Iterator, Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.adam import adam  # torch.optim.Adam would import the whole of torch's compiler

from .compiled.descent import ADAM_EPSILON, BETA_1, BETA_2
from .layout import CONVOLUTIONS, Layout
from .learner import Learner
from .memory import Batch
from .settings import DqnSettings


def has_cuda() -> bool:
    return torch.cuda.is_available()


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """torch takes every core unless it is told not to. The caller's own choice is put back afterwards."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def q_values(layout: Layout, vector: Tensor, stacks: np.ndarray) -> Tensor:
    """Q [batch, actions], from inks [batch, stack, rows, columns]."""
    weights, inks = layout.named(vector), torch.from_numpy(stacks).to(vector.device)
    if layout.design.mirror:
        inks = torch.stack([inks, inks.flip(3)], 1).flatten(0, 1)
    features = (_convolve if layout.design.network == "conv" else _connect)(weights, inks, layout.inks)
    hidden = torch.addmm(weights["hidden.bias"], features, weights["hidden.weight"]).relu()
    outputs = functional.linear(hidden, weights["head.weight"], weights["head.bias"])
    return outputs.view(len(stacks), -1) @ torch.from_numpy(layout.combination).to(vector.device).flatten(0, 1)


def _connect(weights: Mapping[str, Tensor], inks: Tensor, ink_count: int) -> Tensor:
    planes = inks.flatten(1)[:, None] == torch.arange(1, ink_count, device=inks.device)[:, None]
    sums = planes.flatten(1).float() @ weights["pixels.weight"]
    return functional.layer_norm(sums, sums.shape[1:], weights["norm.weight"], weights["norm.bias"]).relu()


def _convolve(weights: Mapping[str, Tensor], inks: Tensor, ink_count: int) -> Tensor:
    """Convolutions see each ink as a grey level."""
    maps = inks / (ink_count - 1)
    for number, (_, _, stride) in enumerate(CONVOLUTIONS, 1):
        maps = torch.conv2d(maps, weights[f"conv{number}.weight"], weights[f"conv{number}.bias"], stride).relu()
    return maps.flatten(1)


def td_targets(returns: Tensor, discounts: Tensor, next_q: Tensor, choosing_q: Tensor) -> Tensor:
    """y = G + γⁿ·Q(s′, argmax_a Q_choosing(s′, a)), for values [batch, actions].

    Choosing by the target network gives Mnih et al. (2015), and by the online one van Hasselt et al. (2016).
    """
    return returns + discounts * next_q.gather(1, choosing_q.argmax(1, keepdim=True)).squeeze(1)


def margin_loss(q: Tensor, actions: Tensor, margin: float) -> Tensor:
    """J_E = max_a [Q(s, a) + l(a_E, a)] - Q(s, a_E), summed; Hester et al. (2018). `actions` is [batch, 1]."""
    margins = torch.full_like(q, margin).scatter_(1, actions, 0.0)
    return ((q + margins).amax(1, keepdim=True) - q.gather(1, actions)).sum()


class TorchNetwork:
    """Q from one vector of weights, on one thread of the CPU."""

    def __init__(self, layout: Layout, vector: np.ndarray) -> None:
        self._layout = layout
        self._vector = torch.from_numpy(vector)

    def __call__(self, stacks: np.ndarray) -> np.ndarray:
        with torch_threads(1):
            return q_values(self._layout, self._vector, stacks).numpy()


class TorchLearner(Learner[Tensor]):
    def __init__(self, layout: Layout, first: np.ndarray, device: str, threads: int) -> None:
        self._device = device
        self._threads = threads
        super().__init__(layout, first)

    def values(self, stacks: np.ndarray) -> np.ndarray:
        with torch_threads(self._threads):
            return self.as_array(q_values(self.layout, self.online, stacks))

    def as_array(self, vector: Tensor) -> np.ndarray:
        return vector.cpu().numpy()

    def update(self, batch: Batch, settings: DqnSettings, rate: float, imitated: int, imitation: float) -> float:
        with torch_threads(self._threads):
            return super().update(batch, settings, rate, imitated, imitation)

    def _own(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array, device=self._device)

    def _descend(self, batch: Batch, settings: DqnSettings, rate: float, imitated: int, imitation: float) -> float:
        actions, returns, discounts = map(self._own, (batch.actions[:, None], batch.returns, batch.discounts))
        next_q = q_values(self.layout, self.target, batch.next_frames)
        choosing_q = q_values(self.layout, self.online, batch.next_frames) if settings.double else next_q
        weights = self.online.detach().requires_grad_()
        q = q_values(self.layout, weights, batch.frames)
        taken = q.gather(1, actions).squeeze(1)
        shortfall = (q.amax(1) - taken).detach()  # for advantage learning; Bellemare et al. (2016)
        targets = td_targets(returns, discounts, next_q, choosing_q) - settings.gap * shortfall
        loss = (functional.huber_loss if settings.loss == "huber" else functional.mse_loss)(taken, targets)
        loss = loss + margin_loss(q[:imitated], actions[:imitated], settings.margin) * (imitation / len(batch))
        adam(
            [self.online],
            list(torch.autograd.grad(loss, weights)),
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
        return loss.item()
