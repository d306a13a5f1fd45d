"""Sine, cosine and atan2 that give the same bits on every system, which the C library's do not.

They use only operations that IEEE 754 defines exactly. LLVM fuses or reorders none of these unless it is given
fast-math flags, and kernels are compiled without. A *pair* is a number held as the sum of two floats, the second below
the first's last bit (Dekker, 1971). Working in pairs leaves an error near 2⁻⁷⁰ before the one final rounding, so a
result is all but always the float nearest to the true value, and so the one that a good C library most often gives.
"""

import math
from fractions import Fraction

from .jit import apart, inline, kernel

Pair = tuple[float, float]

_HALF_PI = (1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33)  # their sum, to 159 bits
_SPLITTER = 2.0**27 + 1.0
_SMALL_ANGLE = 2.0**-27  # below this, the sine rounds to the angle and the cosine to 1
_HUGE_ANGLE = 2.0**40
_FLAT_SLOPE = 2.0**-60  # below this, the angle rounds to the slope
_LARGE, _RESCALE = 2.0**400, 2.0**600


def _taylor_coefficient(power: int) -> Pair:
    exact = Fraction((-1) ** (power // 2), math.factorial(power))
    return float(exact), float(exact - Fraction(float(exact)))


_TERMS, _PAIRED_TERMS = 11, 5  # the later terms are so small that one float is enough for them
_SINE = tuple(_taylor_coefficient(2 * term + 1) for term in range(_TERMS))
_COSINE = tuple(_taylor_coefficient(2 * term) for term in range(_TERMS))


@inline
def _exact_sum(a: float, b: float) -> Pair:
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


@inline
def _halves(a: float) -> Pair:
    """Two floats of 26 bits each, so that products of halves are exact."""
    scaled = _SPLITTER * a
    high = scaled - (scaled - a)
    return high, a - high


@inline
def _exact_product(a: float, b: float) -> Pair:
    (a_high, a_low), (b_high, b_low), product = _halves(a), _halves(b), a * b
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


@inline
def _add(a: Pair, b: Pair) -> Pair:
    total, error = _exact_sum(a[0], b[0])
    return total, error + (a[1] + b[1])


@inline
def _multiply(a: Pair, b: Pair) -> Pair:
    product, error = _exact_product(a[0], b[0])
    return product, error + (a[0] * b[1] + a[1] * b[0])


@kernel
def _series(angle: Pair) -> tuple[Pair, Pair]:
    """The sine and cosine of an angle within about π/4 of 0, by Taylor's series."""
    square = _multiply(angle, angle)
    sine_tail = cosine_tail = 0.0
    for term in range(_TERMS - 1, _PAIRED_TERMS - 1, -1):
        sine_tail = _SINE[term][0] + square[0] * sine_tail
        cosine_tail = _COSINE[term][0] + square[0] * cosine_tail
    sine, cosine = (sine_tail, 0.0), (cosine_tail, 0.0)
    for term in range(_PAIRED_TERMS - 1, -1, -1):
        sine = _add(_SINE[term], _multiply(square, sine))
        cosine = _add(_COSINE[term], _multiply(square, cosine))
    return _multiply(angle, sine), cosine


@inline
def _less_quarter_turns(angle: float, quarters: float) -> Pair:
    first, second = _exact_product(quarters, _HALF_PI[0]), _exact_product(quarters, _HALF_PI[1])
    rest, error = _exact_sum((angle - first[0]) - first[1], -second[0])
    return _exact_sum(rest, error - second[1] - quarters * _HALF_PI[2])


@apart
def sin_cos(angle: float) -> tuple[float, float]:
    """Beyond 2⁴⁰ radians the results are still the same everywhere, but no longer accurate."""
    if not math.isfinite(angle):
        return math.nan, math.nan
    if abs(angle) < _SMALL_ANGLE:
        return angle, 1.0
    if abs(angle) > _HUGE_ANGLE:
        angle %= 4.0 * _HALF_PI[0]
    quarters = math.floor(angle / _HALF_PI[0] + 0.5)
    sines, cosines = _series(_less_quarter_turns(angle, float(quarters)))
    sine, cosine = sines[0] + sines[1], cosines[0] + cosines[1]
    if quarters & 1:
        sine, cosine = cosine, -sine
    return (-sine, -cosine) if quarters & 2 else (sine, cosine)


@kernel
def _angle_left(rise: float, run: float, guess: float) -> float:
    """The tangent of what `guess` lacks of the angle of (run, rise). Adding it cubes the error."""
    sine, cosine = _series((guess, 0.0))
    across = _add(_multiply((rise, 0.0), cosine), _multiply((-run, 0.0), sine))
    return (across[0] + across[1]) / (run * cosine[0] + rise * sine[0])


@kernel
def _first_octant(rise: float, run: float) -> Pair:
    """The angle of (run, rise), where 0 <= rise <= run."""
    if rise == 0.0:
        return 0.0, 0.0
    if rise == run:
        return _HALF_PI[0] / 2.0, _HALF_PI[1] / 2.0
    slope = rise / run
    if slope < _FLAT_SLOPE:
        return slope, 0.0
    scale = 1.0 / _RESCALE if run > _LARGE else _RESCALE if run < 1.0 / _LARGE else 1.0  # keeps products exact
    rise, run = rise * scale, run * scale
    guess = slope / (1.0 + 0.28 * slope * slope)  # within 0.005
    guess += _angle_left(rise, run, guess)
    return guess, _angle_left(rise, run, guess)


@apart
def atan2(y: float, x: float) -> float:
    """With C's results for zeros and infinities."""
    if math.isnan(x) or math.isnan(y):
        return math.nan
    angle = _first_octant(min(abs(x), abs(y)), max(abs(x), abs(y)))
    if abs(y) > abs(x):
        angle = _add((_HALF_PI[0], _HALF_PI[1]), (-angle[0], -angle[1]))
    if math.copysign(1.0, x) < 0.0:
        angle = _add((2.0 * _HALF_PI[0], 2.0 * _HALF_PI[1]), (-angle[0], -angle[1]))
    return math.copysign(angle[0] + angle[1], y)
