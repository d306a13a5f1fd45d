"""The Python side of each learner: it owns the memory behind the kernels' structs, and reads it out as tables.

Each part lists in `learned` the arrays that last from move to move. To copy those is to copy all that it knows.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...engine import Game
from ...engine.decision import Table
from ...engine.kernels import Struct, array_of
from .evolution import Evolution, Progress
from .features import FEATURE_CATEGORIES, NO_FEATURE, Features
from .isolation import isolated, isolated_zeros
from .knowledge import Knowledge, Mark
from .q_learning import Counters, Memory, QLearner, Transition
from .settings import EvolutionSettings, KnowledgeSettings, QLearningSettings


class FeatureSet:
    """One feature for each visible type of NPC, resource, movable or portal that the level can hold."""

    def __init__(self, game: Game) -> None:
        types = [
            number
            for number, kind in enumerate(game.types)
            if FEATURE_CATEGORIES >> kind.category & 1 and kind.occurs and not kind.hidden
        ]
        self.names = tuple(game.types[number].name for number in types)
        of_type = np.full(len(game.types), NO_FEATURE, np.int32)
        of_type[types] = range(len(types))
        self.met = isolated_zeros(len(types), np.bool_)
        self.struct = Features(
            types=np.array(types, np.int32), of_type=of_type, met=self.met, distances=isolated_zeros(len(types))
        )
        self.learned = [self.met]
        self._pixels = {"diagonal": math.hypot(game.width, game.height) * game.block, "cell": game.block, "pixel": 1}

    def __len__(self) -> int:
        return len(self.names)

    def configure(self, settings: KnowledgeSettings) -> None:
        self.struct.per_pixel = 1 / self._pixels[settings.distance_unit]

    def table(self, columns: Sequence[str], values: np.ndarray) -> Table:
        """The rows of `values`, [features, columns], for the types that have been met."""
        rows = tuple([name for name, met in zip(self.names, self.met.tolist(), strict=True) if met])
        return Table(rows, tuple(columns), values.compress(self.met, axis=0))


class KnowledgeBase:
    COLUMNS = ("collisions", "mean score change")

    def __init__(self, features: FeatureSet) -> None:
        self._features = features
        self._counts, self._gains = self.learned = [isolated_zeros(len(features), np.int64) for _ in range(2)]
        self.struct = Knowledge(features=features.struct, counts=self._counts, gains=self._gains)

    def new_mark(self) -> Mark:
        return isolated(
            Mark, counts=isolated_zeros(len(self._features), np.int64), distances=isolated_zeros(len(self._features))
        )

    def configure(self, settings: KnowledgeSettings) -> None:
        _assign(self.struct, settings, "curiosity", "approach")

    def table(self) -> Table:
        facts = zip(self._counts.tolist(), self._gains.tolist(), strict=True)
        values = np.array([(count, gain / count if count else math.nan) for count, gain in facts], np.float64)
        return self._features.table(self.COLUMNS, values.reshape(-1, 2))


class EvolutionStrategy:
    def __init__(self, features: FeatureSet, actions: Sequence[str], parents: int) -> None:
        self._features, self._actions = features, actions
        self._parents = isolated_zeros((parents, len(actions), len(features)))
        self._fitness = isolated_zeros(parents)
        progress = isolated_zeros(1, Progress.dtype)
        self.struct = Evolution(
            progress=Progress.over(progress),
            parents=self._parents,
            fitness=self._fitness,
            trial=isolated_zeros(self._parents[0].shape),
            odds=isolated_zeros(len(actions)),
        )
        self.learned = [progress, self._parents, self._fitness]

    def configure(self, settings: EvolutionSettings) -> None:
        if settings.sigma != self.struct.sigma:
            self.struct.progress.sigma = settings.sigma
        _assign(self.struct, settings, "sigma", "start_spread", "max_weight", "restart_ticks", "rescore")

    def table(self) -> Table:
        """The weights of the fittest parent."""
        return self._features.table(self._actions, self._parents[self._fitness.argmax()].T)


class QLearning:
    def __init__(self, features: FeatureSet, actions: Sequence[str], linear: bool) -> None:
        self._features, self._actions, self._linear = features, actions, linear
        inputs = 1 + 2 * len(features) if linear else len(features)
        self._weights = isolated_zeros((len(actions), inputs))
        self._counters = isolated_zeros(1, Counters.dtype)
        self.struct = QLearner(
            linear=linear,
            actions=len(actions),
            counters=Counters.over(self._counters),
            weights=self._weights,
            target=isolated_zeros(self._weights.shape),
            inputs=isolated_zeros(inputs),
        )
        self._empty_memory(0)

    def configure(self, settings: QLearningSettings) -> None:
        names = ("epsilon", "learning_rate", "discount", "batch", "target_period", "ending_reward", "start_spread")
        _assign(self.struct, settings, *names)
        if settings.memory != len(self.struct.replay.order):
            self._empty_memory(settings.memory)

    def table(self) -> Table:
        if not self._linear:
            return self._features.table(self._actions, self._weights.T)
        rows, inputs = ["constant"], [0]
        for feature in self._features.met.nonzero()[0].tolist():
            rows += (f"{self._features.names[feature]} dx", f"{self._features.names[feature]} dy")
            inputs += (1 + 2 * feature, 2 + 2 * feature)
        return Table(tuple(rows), tuple(self._actions), self._weights.T.take(inputs, axis=0))

    def _empty_memory(self, size: int) -> None:
        before, after = isolated_zeros((2, size, self._weights.shape[1]))
        arrays = {
            "transitions": isolated_zeros(size, Transition.dtype),
            "before": before,
            "after": after,
            "order": isolated_zeros(size, "i4"),
        }
        self.struct.replay = Memory(**arrays)
        self.struct.counters.stored = self.struct.counters.cursor = 0
        self.learned = [self._counters, self._weights, array_of(self.struct.target), *arrays.values()]


def _assign(struct: Struct, settings: Any, *names: str) -> None:
    for name in names:
        setattr(struct, name, getattr(settings, name))
