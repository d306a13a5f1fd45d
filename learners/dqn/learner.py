"""What the torch learner and the compiled one share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

import numpy as np

from .layout import Layout
from .loss import LossSettings
from .memory import Minibatch
from .settings import DqnSettings
from .symmetry import SharedWeights

Vector = TypeVar("Vector", bound=Any)

_AVERAGE_EVERY = 4  # updates
_DECAY_EVERY = 16
_VECTORS = ("online", "target", "average", "means", "squares")


class Learner(ABC, Generic[Vector]):
    """The online network, its target, the running average that is played, and Adam's moments."""

    def __init__(self, layout: Layout, first: np.ndarray, shared: SharedWeights | None) -> None:
        self.layout, self.shared = layout, shared
        self.updates = 0
        self.online, self.target, self.average = self._own(first), self._own(first), self._own(first)
        self.gradient, self.means, self.squares = (self._own(np.zeros_like(first)) for _ in range(3))
        self.loss_settings = LossSettings()

    @abstractmethod
    def values(self, stacks: np.ndarray) -> np.ndarray:
        """The online network's Q [batch, actions], from frames [batch, stack, rows, columns]."""

    @abstractmethod
    def as_array(self, vector: Vector) -> np.ndarray:
        """One of its vectors on the CPU, perhaps not a copy."""

    @abstractmethod
    def _own(self, array: np.ndarray) -> Vector:
        """A copy, as its own kind of vector."""

    @abstractmethod
    def _descend(self, batch: Minibatch, rate: float) -> float:
        """Take one step of Adam on the loss of `loss_settings`, and return that loss."""

    def update(self, batch: Minibatch, settings: DqnSettings, rate: float) -> float:
        """Return the batch's loss."""
        wanted = self.loss_settings
        wanted.double, wanted.huber, wanted.gap = settings.double, settings.loss == "huber", settings.gap
        wanted.margin = settings.margin
        if settings.weight_decay and not self.layout.make_module and self.updates % _DECAY_EVERY == 0:
            # It is decoupled from the gradient, as in Loshchilov and Hutter (2019).
            first_layer = next(iter(self.layout.named(self.online).values()))
            first_layer *= (1 - rate * settings.weight_decay) ** _DECAY_EVERY
        loss = self._descend(batch, rate)
        self.updates += 1
        if self.updates % settings.target_every == 0:  # the target network of Mnih et al. (2015)
            self.target[:] = self.online
        if self.updates % _AVERAGE_EVERY == 0:
            self.average -= self.online
            self.average *= 1 - _AVERAGE_EVERY / max(_AVERAGE_EVERY, settings.averaging * self.updates)
            self.average += self.online
        return loss

    def layer_sizes(self) -> dict[str, float]:
        """The root mean square of each layer's weights."""
        layers = self.layout.named(self.as_array(self.online)).items()
        return {name.removesuffix(".weight"): float(np.square(w).mean() ** 0.5) for name, w in layers if w.ndim > 1}

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: self.as_array(getattr(self, name)) for name in _VECTORS}

    def restore(self, arrays: Mapping[str, np.ndarray], updates: int) -> None:
        self.updates = updates
        for name in _VECTORS:
            getattr(self, name)[:] = self._own(self.layout.new_vector(arrays[name]))
