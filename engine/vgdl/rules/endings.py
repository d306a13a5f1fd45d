"""Terminations and the tick limit."""

from ...kernels import apart, inline, kernel
from ...model import LOSS, WIN
from .codes import LAST_TICK, Termination
from .world import Ending, World, items

# A state's `ending` is 0 for the tick limit, or else a termination's index plus 1 and, above it, `fatal_rule`.
TERMINATION_BITS = 10
OVERLOADED = -1


@inline
def _count_alive(world: World, type_list: int) -> int:
    types = items(world, type_list)
    total = 0
    for index in range(len(types)):
        total += world.by_type[types[index]].count - world.by_type[types[index]].dead
    return total


@kernel
def _types_present(world: World, type_list: int) -> int:
    types = items(world, type_list)
    present = 0
    for index in range(len(types)):
        if world.by_type[types[index]].count and _count_alive(world, world.kinds[types[index]].family) > 0:
            present += 1
    return present


@inline
def _holds(world: World, ending: Ending) -> bool:
    if ending.kind == Termination.TIMEOUT:
        return world.state.tick >= ending.limit
    total = _count_alive(world, ending.types)
    matches = total == ending.limit or (ending.min and total > ending.limit)
    if ending.kind == Termination.STOP_COUNTER:
        world.state.counters_stopped = matches
        return False
    if world.state.counters_stopped:
        return False
    if ending.kind == Termination.SPRITE_COUNTER:
        return total <= ending.limit
    if ending.kind == Termination.SPRITE_COUNTER_MORE:
        return total >= ending.limit
    if ending.kind == Termination.MULTI_SPRITE_COUNTER:
        return matches
    return matches and _types_present(world, ending.types) == ending.sub_types_num


@apart
def check_terminations(world: World) -> None:
    state = world.state
    for index in range(len(world.endings)):
        ending = world.endings[index]
        if _holds(world, ending):
            state.status = WIN if (state.score != 0 if ending.count_score else ending.win) else LOSS
            state.ending = (state.fatal_rule << TERMINATION_BITS) | (index + 1)
            return
    if state.tick >= LAST_TICK:
        state.status = LOSS
