import time

import numpy as np
import pytest

from rollscope.engine.kernels import (
    Const,
    Span,
    Struct,
    array_of,
    call_at,
    clear,
    clock_ns,
    copy,
    entry,
    f32,
    flag,
    i16,
    i64,
    inline,
    kernel,
    part,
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
    callback: i64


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
    return call_at(shape.callback, shape, 7), clock_ns()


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
    shape = Shape(scale=6, callback=scaled.address)
    through_address.load()
    before = time.perf_counter_ns()
    product, clock = through_address(shape)
    assert product == 42
    assert before <= clock <= time.perf_counter_ns()


def test_an_array_of_the_wrong_kind_is_refused():
    with pytest.raises(TypeError, match="contiguous array of uint8"):
        Named(letters=np.zeros(3, np.int32))
