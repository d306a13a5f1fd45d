"""What a simulated tick was worth, in points: its change of score, resources, health and type of avatar."""

import math

from ...engine.kernels import inline, kernel
from ...engine.model import LOSS, Model, take_stock
from . import tuning
from .contacts import TypeKnowledge


@inline
def gain_of_tick(
    knowledge: TypeKnowledge,
    model: Model,
    status: int,
    score: int,
    health: int,
    avatar_type: int,
    collected: int,
    loss_weight: float,
) -> float:
    """The gain of a tick that began with this score, health and type, and changed the resources by `collected`.

    `loss_weight` is what a lost point costs.
    """
    state = model.state
    if status != LOSS:
        gain = weigh(collected, tuning.RESOURCE_GAIN, tuning.RESOURCE_LOSS)
        gain += weigh(state.health - health, tuning.HEALTH_GAIN, tuning.HEALTH_LOSS)
        seen = knowledge.avatar_types_seen
        gain += tuning.NEW_AVATAR_TYPE * (seen[avatar_type] and not seen[state.avatar_type])
    else:  # dying at once must not be cheaper than losing the same health bit by bit
        gain = -(tuning.HEALTH_LOSS + loss_weight) * min(max(health - 1, 0), tuning.MAX_HEALTH_CHARGED)
    return gain + weigh(state.score - score, 1.0, loss_weight)


@kernel
def weigh(change: int, rise: float, fall: float) -> float:
    """A change on a logarithmic scale, so that games which count in hundreds are valued like the others."""
    if change == 0:
        return 0.0
    return (rise if change > 0 else -fall) * math.log2(1.0 + abs(change))


@kernel
def resources_held(model: Model) -> int:
    resources = take_stock(model)
    total = 0
    for index in range(len(resources)):
        total += resources[index]
    return total
