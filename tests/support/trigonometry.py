"""The trigonometry kernels, for Python to call."""

from rollscope.engine.kernels import entry
from rollscope.engine.kernels.trigonometry import atan2, sin_cos


@entry
def our_sin_cos(angle: float) -> tuple[float, float]:
    return sin_cos(angle)


@entry
def our_atan2(y: float, x: float) -> float:
    return atan2(y, x)
