"""The loss's gradient, and Adam. `torch_network.TorchLearner` has the same formulas, with their sources."""

import math

from ....engine.kernels import Span, Struct, clear, entry, f32, f64, flag, i32, inline
from ..sampling import Transitions
from .lanes import LANES, lanes, put, root, zeros
from .layers import Net, Weights, backward, forward, show

BETA_1, BETA_2, ADAM_EPSILON = 0.9, 0.999, 1e-7
_TINY = 1e-25  # keeps the moments of unused weights from decaying into denormal numbers, which are slow


class Lesson(Struct):
    online: Weights
    target: Weights
    gradient: Weights
    double: flag
    huber: flag
    gap: f64
    imitated: i32  # how many transitions, from the first, add the margin loss
    imitation: f64  # its weight
    margin: f64


@inline
def greatest(q: Span[f32], but: int, margin: float) -> int:
    """The first action of the greatest value, when all `but` one get a margin."""
    best = 0
    for action in range(1, len(q)):
        if q[action] + margin * (action != but) > q[best] + margin * (best != but):
            best = action
    return best


@inline
def td_target(net: Net, lesson: Lesson, batch: Transitions, index: int) -> float:
    if batch.discounts[index] == 0:
        return batch.returns[index]
    show(net, batch.next_frames, index)
    forward(net, lesson.online if lesson.double else lesson.target)
    action = greatest(net.q, 0, 0.0)
    if lesson.double:
        forward(net, lesson.target)
    return batch.returns[index] + batch.discounts[index] * net.q[action]


@inline
def td_loss(error: float, huber: bool) -> tuple[float, float]:
    """The loss and its slope."""
    if not huber:
        return error * error, 2 * error
    slope = min(max(error, -1.0), 1.0)
    return slope * (error - slope / 2), slope


@entry
def add_gradient(net: Net, lesson: Lesson, batch: Transitions) -> float:
    """Add the gradient of the batch's mean loss to `lesson.gradient`, and return that loss."""
    q, count, losses = net.q, len(batch.actions), 0.0
    for index in range(count):
        target, taken = td_target(net, lesson, batch, index), batch.actions[index]
        show(net, batch.frames, index)
        forward(net, lesson.online)
        target -= lesson.gap * (q[greatest(q, 0, 0.0)] - q[taken])
        loss, slope = td_loss(q[taken] - target, lesson.huber)
        clear(net.q_slopes)
        net.q_slopes[taken] = slope / count
        rival = greatest(q, taken, lesson.margin)
        if index < lesson.imitated and rival != taken:
            loss += lesson.imitation * (q[rival] + lesson.margin - q[taken])
            net.q_slopes[rival] += lesson.imitation / count
            net.q_slopes[taken] -= lesson.imitation / count
        backward(net, lesson.online, lesson.gradient)
        losses += loss
    return losses / count


@entry
def adam_step(
    weights: Span[f32], gradient: Span[f32], means: Span[f32], squares: Span[f32], rate: float, number: int
) -> None:
    """Step `number`, from 1, of Kingma and Ba (2015). It leaves the gradient at 0."""
    step, correction = rate / (1 - BETA_1**number), 1 / math.sqrt(1 - BETA_2**number)
    for at in range(0, len(weights), LANES):
        slope = lanes(gradient, at)
        mean = BETA_1 * lanes(means, at) + (1 - BETA_1) * slope + _TINY
        square = BETA_2 * lanes(squares, at) + (1 - BETA_2) * slope * slope + _TINY
        put(weights, at, lanes(weights, at) - step * mean / (correction * root(square) + ADAM_EPSILON))
        put(means, at, mean)
        put(squares, at, square)
        put(gradient, at, zeros())
