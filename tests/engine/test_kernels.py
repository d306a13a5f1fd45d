import subprocess
import sys
import time
from collections.abc import Callable
from typing import Self

import numpy as np
import pytest

from rollscope.engine.kernels import (
    Const,
    Span,
    Struct,
    array_of,
    clear,
    clock_ns,
    copy,
    entry,
    f32,
    flag,
    i16,
    inline,
    kernel,
    part,
    trunc,
    u8,
)


class Point(Struct):
    x: i16
    weight: f32
    marked: flag


class Shape(Struct):
    points: Span[Point]
    origin: Point
    scale: Const[i16]
    callback: Callable[[Self, int], int]


class Named(Shape):
    letters: Span[u8]


@inline
def shifted(shape: Shape, point: Point) -> tuple[int, float]:
    return (point.x - shape.origin.x) * shape.scale, point.weight


@kernel
def moment(shape: Shape, only_marked: bool) -> float:
    total = 0.0
    for index in range(len(shape.points)):
        x, weight = shifted(shape, shape.points[index])
        if shape.points[index].marked or not only_marked:
            total += x * weight
    return total


@entry
def measure(shape: Named, out: Span[u8]) -> tuple[float, float]:
    shape.points[0].marked = True
    shape.points[2] = shape.points[1]
    copy(out, part(shape.letters, 1, 2))
    clear(part(shape.letters, 0, 1))
    shape.letters[2] += 200
    return moment(shape, False), moment(shape, only_marked=True)


@entry
def scaled(shape: Shape, value: int) -> int:
    return shape.scale * value


@entry
def through_address(shape: Shape) -> tuple[int, int]:
    return shape.callback(shape, 7), clock_ns()


def test_kernels_read_and_write_what_python_sees():
    points = Point.array(3)
    points["x"], points["weight"] = [3, -5, 9], [0.5, 2, 1]
    shape = Named(points=points, origin=Point(x=1), scale=10, letters=np.array([1, 2, 3], np.uint8))
    out = np.zeros(3, np.uint8)
    assert measure(shape, out) == (20 * 0.5 - 2 * 60 * 2, 20 * 0.5)
    assert points["x"].tolist() == [3, -5, -5]
    assert out.tolist() == [2, 3, 0]
    assert array_of(shape.letters).tolist() == [0, 2, 203]


def test_an_entry_can_be_called_by_address_and_the_clock_is_pythons():
    shape = Shape(scale=6, callback=scaled)
    through_address.load()
    before = time.perf_counter_ns()
    product, clock = through_address(shape)
    assert product == 42
    assert before <= clock <= time.perf_counter_ns()


def test_a_function_field_checks_its_entry_and_does_nothing_while_unset():
    assert through_address(Shape(scale=6))[0] == 0
    for wrong in (measure, through_address, moment, lambda shape, value: 0):
        with pytest.raises(TypeError, match=r"Shape\.callback needs an @entry"):
            Shape(callback=wrong)


def test_variables_are_all_that_is_not_constant():
    shape = Shape(points=Point.array(2), origin=Point(x=5), scale=3, callback=scaled)
    for array in shape.variables():
        array[...] = np.ones_like(array)
    assert (shape.points["x"].tolist(), shape.origin.x, shape.origin.marked, shape.scale) == ([1, 1], 1, True, 3)


@pytest.mark.parametrize(
    ("value", "whole"), [(2.9, 2), (-2.9, -2), (2**31 - 0.5, 2**31 - 1), (3e9, -(2**31)), (np.nan, -(2**31))]
)
def test_trunc_is_the_same_on_every_processor(value, whole):
    assert truncated(value) == whole


@entry
def truncated(value: float) -> int:
    return trunc(value)


def test_every_entry_is_registered_for_the_one_time_compile():
    program = """
import importlib, pkgutil
from rollscope.app.warmup import entries
found = len(entries())
for layer in ("engine", "learners", "controllers"):
    package = importlib.import_module(f"rollscope.{layer}")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
print([entry.name for entry in entries()[found:]])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


def test_an_array_of_the_wrong_kind_is_refused():
    with pytest.raises(TypeError, match="contiguous array of uint8"):
        Named(letters=np.zeros(3, np.int32))


HELPER = """
from rollscope.engine.kernels import Struct, i16, inline
from numba import njit
from deeper import STEP

LIMIT = 1
class Pair(Struct):
    first: i16
    second: i16

@inline
def near(value: int) -> int:
    return value + 10

@inline
def far(value: int) -> int:
    return value + STEP

@njit
def plain(value):
    return value + 1000
"""
USER = """
import helper
from helper import LIMIT, Pair, near as renamed
from rollscope.engine.kernels import entry

@entry
def total(pair: Pair) -> int:
    return renamed(helper.far(helper.plain(pair.second))) + LIMIT

print(total.is_cached(), total(Pair(second=20000)))
"""


def test_the_cache_notices_an_edit_to_anything_that_a_users_kernel_uses(tmp_path, monkeypatch):
    monkeypatch.setenv("ROLLSCOPE_CACHE", str(tmp_path / "cache"))
    for name, text in (("helper", HELPER), ("user", USER), ("deeper", "STEP = 100")):
        (tmp_path / f"{name}.py").write_text(text)

    def run_after(name, old, new):
        file = tmp_path / f"{name}.py"
        file.write_text(file.read_text().replace(old, new))
        return subprocess.check_output([sys.executable, "-B", "user.py"], cwd=tmp_path, text=True).strip()

    assert run_after("user", "", "") == "False 21111"
    assert run_after("helper", "LIMIT = 1", "# a remark\nLIMIT = 1") == "True 21111"
    assert run_after("helper", "value + 10\n", "value + 20\n") == "False 21121"
    assert run_after("deeper", "100", "200") == "False 21221"
    assert run_after("helper", "LIMIT = 1", "LIMIT = 2") == "False 21222"
    assert run_after("helper", "1000", "2000") == "False 22222"
    assert run_after("helper", "    first: i16\n", "") == "False 22222"


def test_every_entry_has_the_same_key_in_every_process():
    program = "from rollscope.app.warmup import entries; from rollscope.engine.kernels.cache import path_for; print([path_for(entry).name for entry in entries()])"
    assert len({subprocess.check_output([sys.executable, "-c", program]) for _ in range(2)}) == 1
