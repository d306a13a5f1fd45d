"""A step of gradient descent on the compiled network."""

import math

from ....engine.kernels import Span, entry, f32
from ....engine.kernels.simd import SIMD_WIDTH, load, root, store, zeros
from ..loss import LossSettings, td_target, transition_loss
from ..sampling import Transitions
from .layers import MlpScratch, MlpWeights, backward, forward, set_input

BETA_1, BETA_2, ADAM_EPSILON = 0.9, 0.999, 1e-7
_TINY = 1e-25  # keeps the moments of unused weights from decaying into denormal numbers, which are slow


@entry
def add_gradient(
    net: MlpScratch,
    online: MlpWeights,
    target: MlpWeights,
    gradient: MlpWeights,
    settings: LossSettings,
    batch: Transitions,
) -> float:
    """Add the gradient of the batch's mean loss to `gradient`, and return that loss."""
    count, losses = len(batch.actions), 0.0
    for index in range(count):
        if batch.discounts[index] != 0:
            set_input(net, batch.next_frames, index)
            forward(net, target, net.next_q)
            if settings.double:
                forward(net, online, net.q)
        y = td_target(batch, index, net.next_q, net.q if settings.double else net.next_q)
        set_input(net, batch.frames, index)
        forward(net, online, net.q)
        losses += transition_loss(settings, batch, index, y, net.q, net.q_gradient)
        backward(net, online, gradient)
    return losses / count


@entry
def adam_step(
    weights: Span[f32], gradient: Span[f32], means: Span[f32], squares: Span[f32], rate: float, number: int
) -> None:
    """Step `number`, from 1, of Adam: Kingma and Ba (2015), Algorithm 1. It leaves the gradient at 0."""
    step, correction = rate / (1 - BETA_1**number), 1 / math.sqrt(1 - BETA_2**number)
    for at in range(0, len(weights), SIMD_WIDTH):
        g = load(gradient, at)
        mean = BETA_1 * load(means, at) + (1 - BETA_1) * g + _TINY
        square = BETA_2 * load(squares, at) + (1 - BETA_2) * g * g + _TINY
        store(weights, at, load(weights, at) - step * mean / (correction * root(square) + ADAM_EPSILON))
        store(means, at, mean)
        store(squares, at, square)
        store(gradient, at, zeros())
