"""The network, forwards and backwards, for one stack of frames at a time.

    marks → sum of their rows of weights → layer norm → ReLU → linear → ReLU → linear → combination → Q

There is an input for each ink at each pixel. The *marks* are the few that are 1. With `mirror`, the layers run on two
*sides*, the stack and its mirror image, and the combination joins both.
"""

import math

from ....engine.kernels import Const, Span, Struct, clear, entry, f32, f64, i32, inline, kernel, part, u8
from .lanes import LANES, lanes, put, total, where_positive, zeros

NORM_EPSILON = 1e-5


class Weights(Struct):
    """A network's weights, or their gradient."""

    pixels_weight: Span[f32]  # [inputs, width]
    norm_weight: Span[f32]  # [width]
    norm_bias: Span[f32]
    hidden_weight: Span[f32]  # [width in, width out]
    hidden_bias: Span[f32]
    head_weight: Span[f32]  # [outputs, width]
    head_bias: Span[f32]


class Side(Struct):
    """What the latest forward pass left for the backward one."""

    marks: Span[i32]
    mark_count: i32
    normed: Span[f32]  # [width]
    deviation: f64  # what the layer norm divided by
    first: Span[f32]  # [width] after each ReLU
    second: Span[f32]
    combination: Span[f32]  # [outputs, actions]


class Net(Struct):
    """The shape of a network, and one thread's scratch space."""

    size: Const[i32]  # pixels in a stack
    width: Const[i32]
    mirrored: Span[i32]  # [inputs] each one's mirror image; empty without `mirror`
    plain: Side
    flipped: Side
    q: Span[f32]  # [actions]
    q_slopes: Span[f32]  # the loss's gradient with respect to q
    first_slopes: Span[f32]  # [width] and to the layers' values
    second_slopes: Span[f32]


@kernel
def show(net: Net, stacks: Span[u8], index: int) -> None:
    """List the marks of one stack. Input `(ink - 1) * size + pixel` is on where that pixel has that ink."""
    stack, marks, count = part(stacks, index * net.size, net.size), net.plain.marks, 0
    for pixel in range(net.size):
        ink = stack[pixel]
        marks[count] = (ink - 1) * net.size + pixel
        count += ink != 0  # a branch here would often be mispredicted
    net.plain.mark_count = net.flipped.mark_count = count
    if len(net.mirrored):
        for mark in range(count):
            net.flipped.marks[mark] = net.mirrored[marks[mark]]


@inline
def dot(width: int, matrix: Span[f32], row: int, vector: Span[f32]) -> float:
    sums = zeros()
    for at in range(0, width, LANES):
        sums += lanes(matrix, row * width + at) * lanes(vector, at)
    return total(sums)


@inline
def add_to_row(width: int, matrix: Span[f32], row: int, scale: float, vector: Span[f32]) -> None:
    for at in range(0, width, LANES):
        put(matrix, row * width + at, lanes(matrix, row * width + at) + scale * lanes(vector, at))


@inline
def first_layer(width: int, weights: Weights, side: Side) -> None:
    sums = zeros()
    for at in range(0, width, LANES):
        rows = zeros()
        for mark in range(side.mark_count):
            rows += lanes(weights.pixels_weight, side.marks[mark] * width + at)
        put(side.normed, at, rows)
        sums += rows
    mean = total(sums) / width
    for at in range(0, width, LANES):
        put(side.normed, at, lanes(side.normed, at) - mean)
    side.deviation = math.sqrt(dot(width, side.normed, 0, side.normed) / width + NORM_EPSILON)
    for at in range(0, width, LANES):
        normed = lanes(side.normed, at) * (1 / side.deviation)
        scaled = normed * lanes(weights.norm_weight, at) + lanes(weights.norm_bias, at)
        put(side.normed, at, normed)
        put(side.first, at, where_positive(scaled, scaled))


@inline
def second_layer(width: int, weights: Weights, side: Side) -> None:
    for at in range(0, width, LANES):
        even, odd = lanes(weights.hidden_bias, at), zeros()  # two sums keep the multipliers busy
        for unit in range(0, width, 2):
            even += side.first[unit] * lanes(weights.hidden_weight, unit * width + at)
            odd += side.first[unit + 1] * lanes(weights.hidden_weight, (unit + 1) * width + at)
        put(side.second, at, where_positive(even + odd, even + odd))


@kernel
def side_forward(net: Net, weights: Weights, side: Side) -> None:
    first_layer(net.width, weights, side)
    second_layer(net.width, weights, side)
    for output in range(len(weights.head_bias)):
        value = dot(net.width, weights.head_weight, output, side.second) + weights.head_bias[output]
        for action in range(len(net.q)):
            net.q[action] += value * side.combination[output * len(net.q) + action]


@kernel
def forward(net: Net, weights: Weights) -> None:
    """Set `net.q` for the stack that was last shown."""
    clear(net.q)
    side_forward(net, weights, net.plain)
    if len(net.mirrored):
        side_forward(net, weights, net.flipped)


@inline
def head_backward(net: Net, weights: Weights, side: Side, gradient: Weights) -> None:
    width = net.width
    clear(net.second_slopes)
    for output in range(len(weights.head_bias)):
        slope = 0.0
        for action in range(len(net.q)):
            slope += net.q_slopes[action] * side.combination[output * len(net.q) + action]
        gradient.head_bias[output] += slope
        add_to_row(width, gradient.head_weight, output, slope, side.second)
        add_to_row(width, net.second_slopes, 0, slope, part(weights.head_weight, output * width, width))


@inline
def second_backward(net: Net, weights: Weights, side: Side, gradient: Weights) -> None:
    width, slopes = net.width, net.second_slopes
    for at in range(0, width, LANES):
        put(slopes, at, where_positive(lanes(side.second, at), lanes(slopes, at)))
    add_to_row(width, gradient.hidden_bias, 0, 1.0, slopes)
    for unit in range(width):
        add_to_row(width, gradient.hidden_weight, unit, side.first[unit], slopes)
        net.first_slopes[unit] = dot(width, weights.hidden_weight, unit, slopes)


@inline
def first_backward(net: Net, weights: Weights, side: Side, gradient: Weights) -> None:
    width, slopes, sums = net.width, net.first_slopes, zeros()
    for at in range(0, width, LANES):
        scaled = where_positive(lanes(side.first, at), lanes(slopes, at))
        put(gradient.norm_bias, at, lanes(gradient.norm_bias, at) + scaled)
        put(gradient.norm_weight, at, lanes(gradient.norm_weight, at) + scaled * lanes(side.normed, at))
        put(slopes, at, scaled * lanes(weights.norm_weight, at))
        sums += lanes(slopes, at)
    mean, along = total(sums) / width, dot(width, slopes, 0, side.normed) / width
    for at in range(0, width, LANES):
        rows = (lanes(slopes, at) - mean - along * lanes(side.normed, at)) * (1 / side.deviation)
        for mark in range(side.mark_count):
            start = side.marks[mark] * width + at
            put(gradient.pixels_weight, start, lanes(gradient.pixels_weight, start) + rows)


@kernel
def side_backward(net: Net, weights: Weights, side: Side, gradient: Weights) -> None:
    head_backward(net, weights, side, gradient)
    second_backward(net, weights, side, gradient)
    first_backward(net, weights, side, gradient)


@inline
def backward(net: Net, weights: Weights, gradient: Weights) -> None:
    """Add to `gradient` what follows from `net.q_slopes` and the latest forward pass."""
    side_backward(net, weights, net.plain, gradient)
    if len(net.mirrored):
        side_backward(net, weights, net.flipped, gradient)


@entry
def value_stacks(net: Net, weights: Weights, stacks: Span[u8], values: Span[f32]) -> None:
    for index in range(len(stacks) // net.size):
        show(net, stacks, index)
        forward(net, weights)
        for action in range(len(net.q)):
            values[index * len(net.q) + action] = net.q[action]
