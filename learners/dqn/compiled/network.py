"""The kernels' memory, and their faces as a network and a learner."""

import threading

import numpy as np

from ..layout import Layout
from ..learner import Learner
from ..memory import Batch
from ..settings import Design, DqnSettings
from .descent import Lesson, adam_step, add_gradient
from .lanes import LANES
from .layers import Net, Side, Weights, value_stacks


def can_compile(design: Design) -> bool:
    return design.network == "mlp" and design.width % LANES == 0


class CompiledNetwork:
    """Q from one vector of weights, which may change in place. Any thread may use it."""

    def __init__(self, layout: Layout, vector: np.ndarray) -> None:
        self._layout = layout
        self._threads = threading.local()
        self.weights = _as_struct(layout, vector)

    @property
    def net(self) -> Net:
        if not hasattr(self._threads, "net"):
            self._threads.net = _new_net(self._layout)
        return self._threads.net

    def __call__(self, stacks: np.ndarray) -> np.ndarray:
        values = np.empty((len(stacks), len(self._layout.actions)), np.float32)
        value_stacks(self.net, self.weights, stacks, values)
        return values


class CompiledLearner(Learner[np.ndarray]):
    def __init__(self, layout: Layout, first: np.ndarray) -> None:
        super().__init__(layout, first)
        self._network = CompiledNetwork(layout, self.online)
        self._gradient = layout.new_vector()
        self._lesson = Lesson(
            online=self._network.weights,
            target=_as_struct(layout, self.target),
            gradient=_as_struct(layout, self._gradient),
        )
        for kernel in (value_stacks, add_gradient, adam_step):  # now, so that compiling takes none of a run's minutes
            kernel.load()

    def values(self, stacks: np.ndarray) -> np.ndarray:
        return self._network(stacks)

    def as_array(self, vector: np.ndarray) -> np.ndarray:
        return vector

    def _own(self, array: np.ndarray) -> np.ndarray:
        return self.layout.new_vector(array)

    def _descend(self, batch: Batch, settings: DqnSettings, rate: float, imitated: int, imitation: float) -> float:
        lesson = self._lesson
        lesson.double, lesson.huber, lesson.gap = settings.double, settings.loss == "huber", settings.gap
        lesson.imitated, lesson.imitation, lesson.margin = imitated, imitation, settings.margin
        loss = add_gradient(self._network.net, lesson, batch.struct)
        adam_step(self.online, self._gradient, self.means, self.squares, rate, self.updates + 1)
        return loss


def _as_struct(layout: Layout, vector: np.ndarray) -> Weights:
    return Weights(**{name.replace(".", "_"): array for name, array in layout.named(vector).items()})


def _new_net(layout: Layout) -> Net:
    design, actions = layout.design, len(layout.actions)
    inputs = np.arange(layout.shapes["pixels.weight"][0] if design.mirror else 0, dtype=np.int32)

    def room(count: int = design.width) -> np.ndarray:
        return np.zeros(count, np.float32)

    def side(combination: np.ndarray) -> Side:
        marks = np.zeros(layout.stack_pixels + 1, np.int32)
        return Side(marks=marks, normed=room(), first=room(), second=room(), combination=combination)

    return Net(
        size=layout.stack_pixels,
        width=design.width,
        mirrored=inputs.reshape(-1, design.view_columns)[:, ::-1].flatten(),
        plain=side(layout.combination[0]),
        flipped=side(layout.combination[-1]),
        q=room(actions),
        q_slopes=room(actions),
        first_slopes=room(),
        second_slopes=room(),
    )
