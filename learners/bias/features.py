"""Features of the nearest sprite of each type: its distance (Perez, Samothrakis and Lucas, 2014), or its offset."""

import math

import numpy as np

from ...engine import Game
from ...engine.kernels import Const, Span, array_of, entry, f64, flag, i32, inline, zeros
from ...engine.model import IMMOVABLE, MOVABLE, NPC, PORTAL, RESOURCE, Model, survey
from .parts import Features, Simulation, measured
from .settings import KnowledgeSettings

FEATURE_CATEGORIES = 1 << NPC | 1 << RESOURCE | 1 << MOVABLE | 1 << PORTAL
ABSENT = -1.0  # in place of a distance
NO_FEATURE = -1


def number_types(game: Game, categories: int) -> tuple[np.ndarray, np.ndarray]:
    """The visible types of these categories that the level can hold, and each type's place among them or NO_FEATURE."""
    types = [
        number
        for number, kind in enumerate(game.types)
        if categories >> kind.category & 1
        and kind.occurs
        and not (kind.hidden or (kind.scenery and kind.category == IMMOVABLE))
    ]
    of_type = np.full(len(game.types), NO_FEATURE, np.int32)
    of_type[types] = range(len(types))
    return np.array(types, np.int32), of_type


class Distances(Features):
    """One feature for each visible type of NPC, resource, movable or portal that the level can hold."""

    types: Const[Span[i32]]  # [features] the sprite type of each
    of_type: Const[Span[i32]]  # [types] the feature of each, or NO_FEATURE
    per_pixel: Const[f64]  # the length of a pixel in the features' unit
    met: Span[flag]  # [features] whether the type has ever been present, if only in simulation

    def __init__(self, game: Game, categories: int = FEATURE_CATEGORIES) -> None:
        types, of_type = number_types(game, categories)
        super().__init__(
            measure=measure_distances,
            values=zeros(len(types)),
            floor=0.0,
            types=types,
            of_type=of_type,
            met=zeros(len(types), np.bool_),
        )
        self._names = [game.types[number].name for number in types]
        self._pixels = {"diagonal": math.hypot(game.width, game.height) * game.block, "cell": game.block, "pixel": 1}

    def configure(self, settings: KnowledgeSettings) -> None:
        self.per_pixel = 1 / self._pixels[settings.distance_unit]

    def labels(self) -> dict[int, str]:
        return {feature: self._names[feature] for feature in array_of(self.met).nonzero()[0].tolist()}


class PlainDistances(Features):
    """A constant 1, and then the distances, with 0 for an absent type. Linear Q-learning needs them in this form."""

    distances: Distances

    def __init__(self, distances: Distances) -> None:
        super().__init__(measure=measure_plain_distances, values=zeros(1 + len(distances.values)), distances=distances)

    def labels(self) -> dict[int, str]:
        return {0: "constant"} | {1 + feature: name for feature, name in self.distances.labels().items()}


class Offsets(Features):
    """A constant 1, and then the signed (dx, dy) for each of the distances, which is (0, 0) for an absent type."""

    distances: Distances

    def __init__(self, distances: Distances) -> None:
        super().__init__(measure=measure_offsets, values=zeros(1 + 2 * len(distances.values)), distances=distances)

    def labels(self) -> dict[int, str]:
        labels = {0: "constant"}
        for feature, name in self.distances.labels().items():
            labels[1 + 2 * feature], labels[2 + 2 * feature] = f"{name} dx", f"{name} dy"
        return labels


@inline
def _fill_distances(distances: Distances, model: Model) -> None:
    if len(distances.types) == 0:
        return
    survey(model, FEATURE_CATEGORIES)
    for feature in range(len(distances.types)):
        nearest = model.nearest[distances.types[feature]]
        if nearest.present:
            distances.values[feature] = math.sqrt(nearest.dx**2 + nearest.dy**2) * distances.per_pixel
            distances.met[feature] = True
        else:
            distances.values[feature] = ABSENT


@entry
def measure_distances(distances: Distances, simulation: Simulation) -> None:
    _fill_distances(distances, simulation.model)


@entry
def measure_plain_distances(plain: PlainDistances, simulation: Simulation) -> None:
    distances = measured(plain.distances, simulation)
    plain.values[0] = 1.0
    for feature in range(len(distances)):
        plain.values[1 + feature] = max(distances[feature], 0.0)


@entry
def measure_offsets(offsets: Offsets, simulation: Simulation) -> None:
    distances = offsets.distances
    _fill_distances(distances, simulation.model)
    distances.version = simulation.version
    offsets.values[0] = 1.0
    for feature in range(len(distances.types)):
        nearest = simulation.model.nearest[distances.types[feature]]
        scale = distances.per_pixel if nearest.present else 0.0
        offsets.values[1 + 2 * feature] = nearest.dx * scale
        offsets.values[2 + 2 * feature] = nearest.dy * scale
