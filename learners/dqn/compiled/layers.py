"""The `Mlp` network, forwards and backwards, for one stack of frames at a time.

    active inputs → sum of their rows of weights → layer norm → ReLU → linear → ReLU → linear → combination → Q

There is an input for each ink at each pixel. The *active* ones are the few that are 1. With `mirror`, the layers run
on two *sides*, the stack and its mirror image, and the combination joins both.
"""

import math

from ....engine.kernels import Const, Span, Struct, clear, entry, f32, f64, flag, i32, inline, kernel, part, u8
from ....engine.kernels.simd import SIMD_WIDTH, load, store, total, where_positive, zeros

NORM_EPSILON = 1e-5


class MlpWeights(Struct):
    """A network's weights, or their gradient."""

    pixels_weight: Span[f32]  # [inputs, width]
    norm_weight: Span[f32]  # [width]
    norm_bias: Span[f32]
    hidden_weight: Span[f32]  # [width in, width out]
    hidden_bias: Span[f32]
    head_weight: Span[f32]  # [outputs, width]
    head_bias: Span[f32]


class Activations(Struct):
    """What the latest forward pass left for the backward one."""

    active: Span[i32]  # the inputs that are 1
    active_count: i32
    normed: Span[f32]  # [width]
    deviation: f64  # what the layer norm divided by
    first: Span[f32]  # [width] after each ReLU
    hidden: Span[f32]  # before the second
    hidden_deviation: f64
    second: Span[f32]
    combination: Span[f32]  # [outputs, actions]


class MlpScratch(Struct):
    """The shape of a network, and one thread's scratch space."""

    size: Const[i32]  # pixels in a stack
    width: Const[i32]
    hidden_norm: Const[flag]
    mirrored: Span[i32]  # [inputs] each one's mirror image; empty without `mirror`
    plain: Activations
    flipped: Activations
    q: Span[f32]  # [actions]
    next_q: Span[f32]  # the target network's, at the next state
    q_gradient: Span[f32]  # the loss's gradient with respect to q
    first_gradient: Span[f32]  # [width] and to the layers' values
    second_gradient: Span[f32]
    lit: Span[i32]  # [width] the first layer's units that are above 0


@kernel
def set_input(net: MlpScratch, stacks: Span[u8], index: int) -> None:
    """List the active inputs of one stack. Input `(ink - 1) * size + pixel` is on where that pixel has that ink."""
    stack, active, count = part(stacks, index * net.size, net.size), net.plain.active, 0
    for pixel in range(net.size):
        ink = stack[pixel]
        active[count] = (ink - 1) * net.size + pixel
        count += ink != 0  # a branch here would often be mispredicted
    net.plain.active_count = net.flipped.active_count = count
    if len(net.mirrored):
        for each in range(count):
            net.flipped.active[each] = net.mirrored[active[each]]


@inline
def dot(width: int, matrix: Span[f32], row: int, vector: Span[f32]) -> float:
    sums = zeros()
    for at in range(0, width, SIMD_WIDTH):
        sums += load(matrix, row * width + at) * load(vector, at)
    return total(sums)


@inline
def add_to_row(width: int, matrix: Span[f32], row: int, scale: float, vector: Span[f32]) -> None:
    for at in range(0, width, SIMD_WIDTH):
        store(matrix, row * width + at, load(matrix, row * width + at) + scale * load(vector, at))


@inline
def normalise(width: int, values: Span[f32]) -> float:
    """Layer normalisation (Ba, Kiros and Hinton, 2016), in place. Returns what it divided by."""
    sums = zeros()
    for at in range(0, width, SIMD_WIDTH):
        sums += load(values, at)
    mean = total(sums) / width
    for at in range(0, width, SIMD_WIDTH):
        store(values, at, load(values, at) - mean)
    deviation = math.sqrt(dot(width, values, 0, values) / width + NORM_EPSILON)
    for at in range(0, width, SIMD_WIDTH):
        store(values, at, load(values, at) * (1 / deviation))
    return deviation


@inline
def normalise_backward(width: int, normed: Span[f32], deviation: float, deltas: Span[f32]) -> None:
    """From the gradient at the output of `normalise` to that at its input, in place."""
    sums = zeros()
    for at in range(0, width, SIMD_WIDTH):
        sums += load(deltas, at)
    mean, along = total(sums) / width, dot(width, deltas, 0, normed) / width
    for at in range(0, width, SIMD_WIDTH):
        store(deltas, at, (load(deltas, at) - mean - along * load(normed, at)) * (1 / deviation))


@inline
def first_layer(width: int, weights: MlpWeights, side: Activations) -> None:
    for at in range(0, width, SIMD_WIDTH):
        rows = zeros()
        for each in range(side.active_count):
            rows += load(weights.pixels_weight, side.active[each] * width + at)
        store(side.normed, at, rows)
    side.deviation = normalise(width, side.normed)
    for at in range(0, width, SIMD_WIDTH):
        scaled = load(side.normed, at) * load(weights.norm_weight, at) + load(weights.norm_bias, at)
        store(side.first, at, where_positive(scaled, scaled))


@inline
def second_layer(width: int, weights: MlpWeights, side: Activations, is_normalised: bool) -> None:
    for at in range(0, width, SIMD_WIDTH):
        even, odd = load(weights.hidden_bias, at), zeros()  # two sums keep the multipliers busy
        for unit in range(0, width, 2):
            even += side.first[unit] * load(weights.hidden_weight, unit * width + at)
            odd += side.first[unit + 1] * load(weights.hidden_weight, (unit + 1) * width + at)
        store(side.hidden, at, even + odd)
    if is_normalised:
        side.hidden_deviation = normalise(width, side.hidden)
    for at in range(0, width, SIMD_WIDTH):
        store(side.second, at, where_positive(load(side.hidden, at), load(side.hidden, at)))


@kernel
def side_forward(net: MlpScratch, weights: MlpWeights, side: Activations, q: Span[f32]) -> None:
    first_layer(net.width, weights, side)
    second_layer(net.width, weights, side, net.hidden_norm)
    for output in range(len(weights.head_bias)):
        value = dot(net.width, weights.head_weight, output, side.second) + weights.head_bias[output]
        for action in range(len(q)):
            q[action] += value * side.combination[output * len(q) + action]


@kernel
def forward(net: MlpScratch, weights: MlpWeights, q: Span[f32]) -> None:
    """Set `q` for the stack that `set_input` was last given."""
    clear(q)
    side_forward(net, weights, net.plain, q)
    if len(net.mirrored):
        side_forward(net, weights, net.flipped, q)


@inline
def head_backward(net: MlpScratch, weights: MlpWeights, side: Activations, gradient: MlpWeights) -> None:
    width = net.width
    clear(net.second_gradient)
    for output in range(len(weights.head_bias)):
        delta = 0.0
        for action in range(len(net.q)):
            delta += net.q_gradient[action] * side.combination[output * len(net.q) + action]
        gradient.head_bias[output] += delta
        add_to_row(width, gradient.head_weight, output, delta, side.second)
        add_to_row(width, net.second_gradient, 0, delta, part(weights.head_weight, output * width, width))


@inline
def second_backward(net: MlpScratch, weights: MlpWeights, side: Activations, gradient: MlpWeights) -> None:
    width, deltas = net.width, net.second_gradient
    for at in range(0, width, SIMD_WIDTH):
        store(deltas, at, where_positive(load(side.second, at), load(deltas, at)))
    if net.hidden_norm:
        normalise_backward(width, side.hidden, side.hidden_deviation, deltas)
    add_to_row(width, gradient.hidden_bias, 0, 1.0, deltas)
    lit = 0
    for unit in range(width):
        net.lit[lit] = unit
        lit += side.first[unit] > 0
    for each in range(lit):  # the ReLU passes no gradient to the others
        unit = net.lit[each]
        add_to_row(width, gradient.hidden_weight, unit, side.first[unit], deltas)
        net.first_gradient[unit] = dot(width, weights.hidden_weight, unit, deltas)


@inline
def first_backward(net: MlpScratch, weights: MlpWeights, side: Activations, gradient: MlpWeights) -> None:
    width, deltas = net.width, net.first_gradient
    for at in range(0, width, SIMD_WIDTH):
        scaled = where_positive(load(side.first, at), load(deltas, at))
        store(gradient.norm_bias, at, load(gradient.norm_bias, at) + scaled)
        store(gradient.norm_weight, at, load(gradient.norm_weight, at) + scaled * load(side.normed, at))
        store(deltas, at, scaled * load(weights.norm_weight, at))
    normalise_backward(width, side.normed, side.deviation, deltas)
    for at in range(0, width, SIMD_WIDTH):
        rows = load(deltas, at)
        for each in range(side.active_count):
            start = side.active[each] * width + at
            store(gradient.pixels_weight, start, load(gradient.pixels_weight, start) + rows)


@kernel
def side_backward(net: MlpScratch, weights: MlpWeights, side: Activations, gradient: MlpWeights) -> None:
    head_backward(net, weights, side, gradient)
    second_backward(net, weights, side, gradient)
    first_backward(net, weights, side, gradient)


@inline
def backward(net: MlpScratch, weights: MlpWeights, gradient: MlpWeights) -> None:
    """Add to `gradient` what follows from `net.q_gradient` and the latest forward pass."""
    side_backward(net, weights, net.plain, gradient)
    if len(net.mirrored):
        side_backward(net, weights, net.flipped, gradient)


@entry
def value_stacks(net: MlpScratch, weights: MlpWeights, stacks: Span[u8], values: Span[f32]) -> None:
    for index in range(len(stacks) // net.size):
        set_input(net, stacks, index)
        forward(net, weights, part(values, index * len(net.q), len(net.q)))
