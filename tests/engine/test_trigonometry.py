"""The kernels' own sine, cosine and atan2. Every system must give the very bits that are pinned here."""

import hashlib
import itertools
import math
import random
import re
import struct
from decimal import Decimal, localcontext
from pathlib import Path

import pytest

from rollscope import engine
from rollscope.engine.kernels import trigonometry
from support.trigonometry import our_atan2, our_sin_cos


def exact_sin_cos(angle):
    """Taylor's series, with no reduction of the angle and digits to spare."""
    sums, term = [Decimal(0)] * 4, Decimal(1)
    for power in range(40 + 4 * int(abs(angle))):
        sums[power % 4] += term
        term = term * angle / (power + 1)
    return sums[1] - sums[3], sums[0] - sums[2]


def angles(count):
    rng = random.Random(1)
    steered = itertools.accumulate(rng.choice((-0.3, 0.3)) for _ in range(count // 2))
    return [*steered, *(math.ldexp(rng.uniform(-1, 1), rng.randint(-30, 5)) for _ in range(count // 2))]


def points(count):
    rng = random.Random(2)
    return [(math.ldexp(rng.uniform(-1, 1), rng.randint(-8, 8)), rng.uniform(-1, 1)) for _ in range(count)]


def test_sine_and_cosine_are_the_nearest_floats():
    with localcontext(prec=100):
        for angle in [*angles(1000), *(quarters * math.pi / 4 for quarters in range(-40, 41))]:
            assert our_sin_cos(angle) == tuple(map(float, exact_sin_cos(Decimal(angle)))), angle


def test_atan2_is_the_nearest_float():
    extremes = [(3e-320, 7e-320), (1e308, -1.7e308), (1e-200, 3e-190), (1e-30, 1.0), (1e-30, -1.0), (5.0, 1e-300)]
    with localcontext(prec=100):
        for y, x in points(1000) + extremes:
            near = Decimal(math.atan2(y, x))
            sine, cosine = exact_sin_cos(near)
            rest = (Decimal(y) * cosine - Decimal(x) * sine) / (Decimal(x) * cosine + Decimal(y) * sine)
            assert our_atan2(y, x) == float(near + rest), (y, x)


def test_zeros_infinities_and_nan_follow_c():
    for y, x in itertools.product((0.0, -0.0, 1.0, -1.0, math.inf, -math.inf, math.nan), repeat=2):
        assert repr(our_atan2(y, x)) == repr(math.atan2(y, x)), (y, x)
    assert repr([our_sin_cos(angle) for angle in (-0.0, math.inf, math.nan)]) == "[(-0.0, 1.0), (nan, nan), (nan, nan)]"


@pytest.mark.parametrize("angle", [1e6, -3e11, 2.0**40])
def test_large_angles_are_reduced_accurately(angle):
    assert our_sin_cos(angle) == pytest.approx((math.sin(angle), math.cos(angle)), rel=1e-15, abs=0)


def test_pinned_values():
    assert our_sin_cos(1.0) == (0.8414709848078965, 0.5403023058681398)
    assert our_sin_cos(math.pi) == (1.2246467991473532e-16, -1.0)
    assert our_atan2(3.0, -4.0) == 2.498091544796509
    values = [value for angle in [*angles(20_000), 1e15, -1e300] for value in our_sin_cos(angle)]
    values += itertools.starmap(our_atan2, points(20_000))
    assert hashlib.sha256(struct.pack(f"<{len(values)}d", *values)).hexdigest()[:16] == "a4df618691c626de"


def test_no_rule_calls_a_c_function_that_systems_round_differently():
    root = Path(engine.__file__).parent
    files = [*root.glob("vgdl/**/*.py"), *root.glob("rapid_roll/*.py"), Path(trigonometry.__file__)]
    inexact = re.compile(r"\b(math|np)\.((a|arc)?(sin|cos|tan)[h2]?|exp\w*|log(2|10|1p)?|pow(er)?|hypot|cbrt)\(")
    assert [file.name for file in files if inexact.search(file.read_text(encoding="utf-8"))] == ["angles.py"]
