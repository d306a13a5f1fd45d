"""Random numbers for kernels: SplitMix64 (Steele, Lea and Flood, 2014), with its state in a struct."""

import math

from .intrinsics import shift_right, wrapping_add, wrapping_multiply
from .jit import inline, kernel
from .structs import Struct, i64

GOLDEN_GAMMA = 0x9E3779B97F4A7C15 - 2**64
_FIRST_MULTIPLIER = 0xBF58476D1CE4E5B9 - 2**64
_SECOND_MULTIPLIER = 0x94D049BB133111EB - 2**64


class Rng(Struct):
    """A random generator."""

    state: i64


def as_int64(seed: int) -> int:
    """Any Python integer, wrapped into the range that a kernel takes."""
    return (seed + 2**63) % 2**64 - 2**63


@inline
def scramble(value: int) -> int:
    """A bijection under which every bit of the result depends on every bit of `value`."""
    value = wrapping_multiply(value ^ shift_right(value, 30), _FIRST_MULTIPLIER)
    value = wrapping_multiply(value ^ shift_right(value, 27), _SECOND_MULTIPLIER)
    return value ^ shift_right(value, 31)


@inline
def mix(digest: int, value: int) -> int:
    """Fold `value` into a running hash."""
    return scramble(wrapping_add(digest ^ value, GOLDEN_GAMMA))


@inline
def random_bits(rng: Rng) -> int:
    rng.state = wrapping_add(rng.state, GOLDEN_GAMMA)
    return scramble(rng.state)


@inline
def random_below(rng: Rng, count: int) -> int:
    """Uniform in [0, count), for a count below 2³¹."""
    return (shift_right(random_bits(rng), 32) * count) >> 32


@inline
def random_unit(rng: Rng) -> float:
    """Uniform in [0, 1)."""
    return shift_right(random_bits(rng), 11) * 2.0**-53


@kernel
def random_normal(rng: Rng) -> float:
    """N(0, 1), by Box and Muller's method."""
    return math.sqrt(-2.0 * math.log(1.0 - random_unit(rng))) * math.cos(2.0 * math.pi * random_unit(rng))
