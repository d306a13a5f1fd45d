"""DQN's targets and losses: from Q-values to the loss's gradient with respect to them, whichever network made them.

The compiled network calls `transition_loss` between its forward and backward passes. torch calls `batch_loss`, and
back-propagates the gradient that it gives.
"""

from ...engine.kernels import Span, Struct, clear, entry, f32, f64, flag, inline, part
from .sampling import Transitions


class LossSettings(Struct):
    double: flag
    huber: flag
    gap: f64
    margin: f64


@inline
def argmax(q: Span[f32], but: int, margin: float) -> int:
    """The first action of the greatest value, when all `but` one get a margin."""
    best = 0
    for action in range(1, len(q)):
        if q[action] + margin * (action != but) > q[best] + margin * (best != but):
            best = action
    return best


@inline
def td_target(batch: Transitions, index: int, next_q: Span[f32], choosing_q: Span[f32]) -> float:
    """y = G + γⁿ·Q_target(s′, argmax_a Q_choosing(s′, a)), where G is the n-step return.

    Choosing by the target network is Mnih et al. (2015), and by the online one is Double DQN (van Hasselt et al.,
    2016). If the game ended, y = G, and neither row of values is read.
    """
    if batch.discounts[index] == 0:
        return batch.returns[index]
    return batch.returns[index] + batch.discounts[index] * next_q[argmax(choosing_q, 0, 0.0)]


@inline
def td_loss(error: float, huber: bool) -> tuple[float, float]:
    """The loss and its derivative. The Huber loss is the clipping of the error to ±1 in Mnih et al. (2015)."""
    if not huber:
        return error * error, 2 * error
    derivative = min(max(error, -1.0), 1.0)
    return derivative * (error - derivative / 2), derivative


@inline
def transition_loss(
    settings: LossSettings, batch: Transitions, index: int, target: float, q: Span[f32], gradient: Span[f32]
) -> float:
    """One transition's loss. It sets `gradient` to that of the batch's mean loss with respect to this row of Q."""
    taken, count = batch.actions[index], len(batch.actions)
    # Advantage learning: y′ = y - α·(max_a Q(s, a) - Q(s, a_taken)); Bellemare et al. (2016).
    target -= settings.gap * (q[argmax(q, 0, 0.0)] - q[taken])
    loss, derivative = td_loss(q[taken] - target, settings.huber)
    clear(gradient)
    gradient[taken] = derivative / count
    # DQfD's margin loss: J_E = max_a [Q(s, a) + l(a_E, a)] - Q(s, a_E); Hester et al. (2018).
    rival, imitation = argmax(q, taken, settings.margin), batch.imitation[index]
    if imitation and rival != taken:
        loss += imitation * (q[rival] + settings.margin - q[taken])
        gradient[rival] += imitation / count
        gradient[taken] -= imitation / count
    return loss


@entry
def batch_loss(
    settings: LossSettings,
    batch: Transitions,
    q: Span[f32],
    next_q: Span[f32],
    choosing_q: Span[f32],
    gradient: Span[f32],
) -> float:
    """The mean loss. It sets `gradient`. All four spans are [batch, actions]."""
    count, losses = len(batch.actions), 0.0
    actions = len(q) // count
    for index in range(count):
        row = index * actions
        target = td_target(batch, index, part(next_q, row, actions), part(choosing_q, row, actions))
        losses += transition_loss(settings, batch, index, target, part(q, row, actions), part(gradient, row, actions))
    return losses / count
