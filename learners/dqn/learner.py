"""One update of the Q-network."""

from collections.abc import Mapping

import numpy as np
import torch
from torch.nn import functional
from torch.optim.adam import adam  # torch.optim.Adam would import the whole of torch's compiler

from .memory import Batch
from .network import Network, Weights
from .policy import as_arrays, as_weights
from .settings import DqnSettings

_AVERAGE_EVERY = 4  # updates
_ADAM_EPSILON = 1e-7


def td_targets(
    returns: torch.Tensor, discounts: torch.Tensor, next_q: torch.Tensor, choosing_q: torch.Tensor
) -> torch.Tensor:
    """y = G + γⁿ·Q(s′, argmax_a Q_choosing(s′, a)), for values [batch, actions].

    Choosing by the target network gives Mnih et al. (2015), and by the online one van Hasselt et al. (2016).
    """
    return torch.addcmul(returns, discounts, next_q.gather(1, choosing_q.argmax(1, keepdim=True)).squeeze(1))


def margin_loss(q: torch.Tensor, actions: torch.Tensor, margin: float) -> torch.Tensor:
    """J_E = max_a [Q(s, a) + l(a_E, a)] - Q(s, a_E), summed; Hester et al. (2018). `actions` is [batch, 1]."""
    margins = torch.full_like(q, margin).scatter_(1, actions, 0.0)
    return ((q + margins).amax(1, keepdim=True) - q.gather(1, actions)).sum()


class Learner:
    """The online network, its target, the running average that is played, and Adam's moments."""

    def __init__(self, network: Network, generator: np.random.Generator) -> None:
        self.network = network
        self.updates = 0
        first = network.first_weights(generator)
        self.online = {name: tensor.clone().requires_grad_() for name, tensor in first.items()}
        self.target = {name: tensor.clone() for name, tensor in first.items()}
        self.average = first
        self._means = {name: torch.zeros_like(tensor) for name, tensor in first.items()}
        self._squares = {name: torch.zeros_like(tensor) for name, tensor in first.items()}
        self._counts = [torch.zeros((), device=network.device) for _ in first]

    def update(self, batch: Batch, settings: DqnSettings, rate: float, imitated: int, imitation: float) -> float:
        """Take one step of Adam and return the loss. The first `imitated` transitions add `imitation` times J_E."""
        network = self.network
        actions, returns, discounts = (
            torch.from_numpy(array).to(network.device)
            for array in (batch.actions[:, None], batch.returns, batch.discounts)
        )
        q = network.values(self.online, network.inputs(batch.frames))
        taken = q.gather(1, actions).squeeze(1)
        with torch.no_grad():
            later = network.inputs(batch.next_frames)
            next_q = network.values(self.target, later)
            choosing_q = network.values(self.online, later) if settings.double else next_q
            targets = td_targets(returns, discounts, next_q, choosing_q)
            if settings.gap:  # advantage learning; Bellemare et al. (2016)
                targets.sub_(q.amax(1) - taken, alpha=settings.gap)
        loss = (functional.huber_loss if settings.loss == "huber" else functional.mse_loss)(taken, targets)
        if imitated and imitation:
            loss = loss + margin_loss(q[:imitated], actions[:imitated], settings.margin) * (imitation / len(batch))
        gradients = torch.autograd.grad(loss, list(self.online.values()))
        with torch.no_grad():
            self._descend(list(gradients), rate)
            self._follow(settings)
        return loss.item()

    def layer_sizes(self) -> dict[str, float]:
        """The root mean square of each layer's weights."""
        weights = {name.removesuffix(".weight"): w.detach() for name, w in self.online.items() if w.dim() > 1}
        return {layer: w.norm().item() / w.numel() ** 0.5 for layer, w in weights.items()}

    def arrays(self) -> dict[str, np.ndarray]:
        return {key: array for part, some in self._parts().items() for key, array in as_arrays(some, part).items()}

    def restore(self, arrays: Mapping[str, np.ndarray], updates: int) -> None:
        self.updates = updates
        for count in self._counts:
            count.fill_(updates)
        for part, weights in self._parts().items():
            for name, stored in as_weights(arrays, self.network.layout, part).items():
                weights[name].detach().copy_(stored)

    def _parts(self) -> dict[str, Weights]:
        return {
            "online/": self.online,
            "target/": self.target,
            "average/": self.average,
            "means/": self._means,
            "squares/": self._squares,
        }

    def _descend(self, gradients: list[torch.Tensor], rate: float) -> None:
        adam(
            list(self.online.values()),
            gradients,
            list(self._means.values()),
            list(self._squares.values()),
            [],
            self._counts,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=rate,
            weight_decay=0.0,
            eps=_ADAM_EPSILON,
            maximize=False,
        )
        self.updates += 1

    def _follow(self, settings: DqnSettings) -> None:
        if self.updates % settings.target_every == 0:
            for name, tensor in self.online.items():
                self.target[name].copy_(tensor)
        if self.updates % _AVERAGE_EVERY == 0:
            share = _AVERAGE_EVERY / max(_AVERAGE_EVERY, settings.averaging * self.updates)
            for name, tensor in self.online.items():
                self.average[name].lerp_(tensor, share)
