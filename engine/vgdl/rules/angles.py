"""The trigonometry of the rules. Nothing else that changes a state may call the C library's."""

import math

from ...kernels import apart, trunc
from ...kernels.trigonometry import atan2, sin_cos
from .codes import REMEMBERED_ANGLES
from .world import World

# A search turns through the same few angles again and again, so results are kept. Zeros are not: their sign matters,
# and they stand for an unused entry. These factors spread the arguments over the entries.
_SPREAD, _OTHER_SPREAD = 1234567.891, 7654321.987


@apart
def direction_at(world: World, angle: float) -> tuple[float, float]:
    """The cosine and the sine."""
    if world.state.system_maths:
        return math.cos(angle), math.sin(angle)
    kept = world.directions[trunc(angle * _SPREAD) % REMEMBERED_ANGLES]
    if kept.first != angle or angle == 0.0:
        kept.first = angle
        kept.other_result, kept.result = sin_cos(angle)
    return kept.result, kept.other_result


@apart
def angle_of(world: World, dx: float, dy: float) -> float:
    if world.state.system_maths:
        return math.atan2(dy, dx)
    kept = world.angles[trunc(dx * _SPREAD + dy * _OTHER_SPREAD) % REMEMBERED_ANGLES]
    if kept.first != dx or kept.second != dy or dx == 0.0 or dy == 0.0:
        kept.first, kept.second, kept.result = dx, dy, atan2(dy, dx)
    return kept.result
