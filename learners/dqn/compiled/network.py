"""The Python side of the compiled network: its memory, and the classes that play and train it."""

import threading

import numpy as np

from ....engine.kernels.simd import SIMD_WIDTH
from ..layout import Layout
from ..learner import Learner
from ..memory import Minibatch
from ..symmetry import SharedWeights
from .descent import adam_step, add_gradient
from .layers import Activations, MlpScratch, MlpWeights, value_stacks


def can_compile(layout: Layout) -> bool:
    return layout.make_module is None and layout.design.network == "mlp" and layout.design.width % SIMD_WIDTH == 0


class CompiledNetwork:
    """Q from one vector of weights, which may change in place. Any thread may use it."""

    def __init__(self, layout: Layout, vector: np.ndarray) -> None:
        self._layout = layout
        self._threads = threading.local()
        self._weights = as_struct(layout, vector)

    @property
    def net(self) -> MlpScratch:
        if not hasattr(self._threads, "net"):
            self._threads.net = new_scratch(self._layout)
        return self._threads.net

    def __call__(self, stacks: np.ndarray) -> np.ndarray:
        values = np.empty((len(stacks), len(self._layout.actions)), np.float32)
        value_stacks(self.net, self._weights, stacks, values)
        return values


class CompiledLearner(Learner[np.ndarray]):
    def __init__(self, layout: Layout, first: np.ndarray, shared: SharedWeights | None = None) -> None:
        super().__init__(layout, first, shared)
        self._network = CompiledNetwork(layout, self.online)
        self._structs = [as_struct(layout, vector) for vector in (self.online, self.target, self.gradient)]
        for kernel in (value_stacks, add_gradient, adam_step):  # now, so that compiling takes none of a run's minutes
            kernel.load()

    def values(self, stacks: np.ndarray) -> np.ndarray:
        return self._network(stacks)

    def as_array(self, vector: np.ndarray) -> np.ndarray:
        return vector

    def _own(self, array: np.ndarray) -> np.ndarray:
        return self.layout.new_vector(array)

    def _descend(self, batch: Minibatch, rate: float) -> float:
        online, target, gradient = self._structs
        loss = add_gradient(self._network.net, online, target, gradient, self.loss_settings, batch.struct)
        if self.shared:
            self.shared.pool(self.gradient)
        adam_step(self.online, self.gradient, self.means, self.squares, rate, self.updates + 1)
        return loss


def as_struct(layout: Layout, vector: np.ndarray) -> MlpWeights:
    return MlpWeights(**{name.replace(".", "_"): array for name, array in layout.named(vector).items()})


def new_scratch(layout: Layout) -> MlpScratch:
    design, actions = layout.design, len(layout.actions)
    inputs = np.arange(layout.shapes["pixels.weight"][0] if design.mirror else 0, dtype=np.int32)

    def floats(count: int = design.width) -> np.ndarray:
        return np.zeros(count, np.float32)

    def side(combination: np.ndarray) -> Activations:
        active = np.zeros(layout.stack_pixels + 1, np.int32)
        return Activations(
            active=active, normed=floats(), first=floats(), hidden=floats(), second=floats(), combination=combination
        )

    return MlpScratch(
        size=layout.stack_pixels,
        width=design.width,
        hidden_norm=design.hidden_norm,
        mirrored=inputs.reshape(-1, design.view_columns)[:, ::-1].flatten(),
        plain=side(layout.combination[0]),
        flipped=side(layout.combination[-1]),
        q=floats(actions),
        next_q=floats(actions),
        q_gradient=floats(actions),
        first_gradient=floats(),
        second_gradient=floats(),
        lit=np.zeros(design.width, np.int32),
    )
