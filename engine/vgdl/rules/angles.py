"""The trigonometry of the rules. Nothing else that changes a state may call the C library's."""

import math

from ...kernels import apart
from ...kernels.trigonometry import atan2, sin_cos
from .world import World


@apart
def direction_at(world: World, angle: float) -> tuple[float, float]:
    """The cosine and the sine."""
    if world.state.system_maths:
        return math.cos(angle), math.sin(angle)
    sine, cosine = sin_cos(angle)
    return cosine, sine


@apart
def angle_of(world: World, dx: float, dy: float) -> float:
    return math.atan2(dy, dx) if world.state.system_maths else atan2(dy, dx)
