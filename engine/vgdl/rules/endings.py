"""Terminations and the tick limit."""

from ...kernels import apart, inline, kernel
from ...model import LOSS, WIN
from .codes import LAST_TICK, Termination
from .rows import Ending
from .world import World, items

# A state's `ending` is 0 for the tick limit, or else a termination's index plus 1 and, above it, `fatal_rule`.
TERMINATION_BITS = 10
OVERLOADED = -1
NOBODY, FIRST, SECOND, BOTH = range(4)  # who has won: a bit for each player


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
        is_strict = ending.min and not world.state.system_maths  # a file of format 1 may need "at least"
        world.state.counters_stopped = total > ending.limit if is_strict else matches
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


@inline
def _winners_by_score(first: int, second: int) -> int:
    """As in GVGAI, player 0 beats a score of 0 even with a negative one."""
    if second == 0:
        return FIRST if first else NOBODY
    return BOTH if first == second else FIRST if first > second else SECOND


@inline
def _winners_by_counters(world: World, ending: Ending) -> int:
    counters, limits = world.counters, items(world, ending.limits)
    if not ending.compare:  # GVGAI's fault: only the second counter matters, and only player 0 can win
        return FIRST if len(counters) == 2 and len(limits) >= 2 and counters[1] == limits[1] else NOBODY
    for index in range(1, len(counters)):
        if counters[index] != counters[0]:
            return FIRST
    return SECOND


@apart
def _winners(world: World, ending: Ending) -> int:
    if ending.use_counter:
        return _winners_by_counters(world, ending)
    if not ending.count_score:
        return ending.winners
    own, other = world.state.score, world.other.score
    return _winners_by_score(other, own) if world.player else _winners_by_score(own, other)


@apart
def check_terminations(world: World) -> None:
    state = world.state
    for index in range(len(world.endings)):
        ending = world.endings[index]
        if _holds(world, ending):
            winners = _winners(world, ending)
            state.status = WIN if (winners >> world.player) & 1 else LOSS
            if world.has_other and (winners >> (1 - world.player)) & 1:
                world.other.status = WIN
            state.ending = (state.fatal_rule << TERMINATION_BITS) | (index + 1)
            return
    if state.tick >= LAST_TICK:
        state.status = LOSS
