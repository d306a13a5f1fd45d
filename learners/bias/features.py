"""Features: the distance from the avatar to the nearest sprite of each type (Perez, Samothrakis and Lucas, 2014)."""

import math

from ...engine.kernels import Const, Span, Struct, f64, flag, i32, kernel
from ...engine.model import MOVABLE, NPC, PORTAL, RESOURCE, Model, survey

FEATURE_CATEGORIES = 1 << NPC | 1 << RESOURCE | 1 << MOVABLE | 1 << PORTAL
ABSENT = -1.0  # in place of a distance
NO_FEATURE = -1


class Features(Struct):
    types: Span[i32]  # [features] the sprite type of each
    of_type: Span[i32]  # [types] the feature of each, or NO_FEATURE
    per_pixel: Const[f64]  # the length of a pixel in the features' unit
    met: Span[flag]  # [features] whether the type has ever been present, if only in simulation
    distances: Span[f64]  # [features] as of the last `sense`


@kernel
def sense(features: Features, model: Model) -> None:
    """Measure the model's current state."""
    if len(features.types) == 0:
        return
    survey(model, FEATURE_CATEGORIES)
    for feature in range(len(features.types)):
        nearest = model.nearest[features.types[feature]]
        if nearest.present:
            features.distances[feature] = math.sqrt(nearest.dx**2 + nearest.dy**2) * features.per_pixel
            features.met[feature] = True
        else:
            features.distances[feature] = ABSENT


@kernel
def write_offsets(features: Features, model: Model, out: Span[f64]) -> None:
    """The last `sense` as a constant 1 and then (dx, dy) for each feature, which is (0, 0) for an absent one."""
    out[0] = 1.0
    for feature in range(len(features.types)):
        nearest = model.nearest[features.types[feature]]
        scale = features.per_pixel if nearest.present else 0.0
        out[1 + 2 * feature] = nearest.dx * scale
        out[2 + 2 * feature] = nearest.dy * scale
