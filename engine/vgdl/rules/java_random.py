"""GVGAI's random numbers: the linear congruential generator documented for java.util.Random."""

import math

from ...kernels import inline, pick, shift_right, wrapping_add, wrapping_multiply
from ...kernels.rng import GOLDEN_GAMMA, scramble
from .world import World

MULTIPLIER = 0x5DEECE66D
MASK = 2**48 - 1
FLOAT_BITS = 24
FIRST_REDRAWN = 2**31 - 2  # from these 31 bits on, a choice among three draws again


@inline
def stepped(rng: int) -> int:
    return wrapping_add(wrapping_multiply(rng, MULTIPLIER), 11) & MASK


@inline
def top_bits(rng: int, bits: int) -> int:
    return shift_right(rng, 48 - bits)


@inline
def next_bits(world: World, bits: int) -> int:
    world.state.rng = stepped(world.state.rng)
    return top_bits(world.state.rng, bits)


@inline
def next_int(world: World, count: int) -> int:
    bits = next_bits(world, 31)
    if count <= 4 and bits < FIRST_REDRAWN:  # the usual case, without a division or a branch on the count
        return pick(count == 3, bits % 3, (count * bits) >> 31)
    if count & (count - 1) == 0:
        return (count * bits) >> 31
    while bits - bits % count + count - 1 >= 2**31:
        bits = next_bits(world, 31)
    return bits % count


def float_limit(chance: float) -> int:
    """nextFloat() < chance just when `next_bits` of FLOAT_BITS is below this."""
    return math.ceil(min(max(chance, 0.0), 1.0) * 2**FLOAT_BITS)


@inline
def next_double(world: World) -> float:
    high = next_bits(world, 26)
    return ((high << 27) + next_bits(world, 27)) / 2.0**53


@inline
def random_direction(world: World) -> int:
    return next_bits(world, 2)


@inline
def spare_double(world: World) -> float:
    """For choices that GVGAI makes with an unseeded generator. It leaves the main one alone."""
    world.state.spare_rng = wrapping_add(world.state.spare_rng, GOLDEN_GAMMA)
    return shift_right(scramble(world.state.spare_rng), 11) / 2.0**53
