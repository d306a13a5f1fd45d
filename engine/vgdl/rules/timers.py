"""The queue of timed rules: earliest due first, and among equals the one queued last."""

from ...kernels import inline, kernel
from .codes import MAX_TIMERS
from .population import allocate, release
from .state import TIMERS_PER_SLOT, Timer
from .world import World


@inline
def timer_at(world: World, slot: int) -> Timer:
    return world.timers[slot * TIMERS_PER_SLOT]


@kernel
def schedule(world: World, rule_index: int, due: int) -> None:
    state = world.state
    if state.timer_count >= MAX_TIMERS:
        state.overflowed = True
        return
    state.timer_count += 1
    before, after = 0, state.first_timer
    while after and timer_at(world, after).due < due:
        before, after = after, timer_at(world, after).next
        world.work += 1
    slot = allocate(world)
    timer = timer_at(world, slot)
    timer.due, timer.rule, timer.next = due, rule_index, after
    if before:
        timer_at(world, before).next = slot
    else:
        state.first_timer = slot


@inline
def is_due(world: World) -> bool:
    return world.state.first_timer != 0 and timer_at(world, world.state.first_timer).due <= world.state.tick


@kernel
def take_due(world: World) -> int:
    """Remove the first timer, and return its rule's index."""
    slot = world.state.first_timer
    rule_index = timer_at(world, slot).rule
    world.state.first_timer = timer_at(world, slot).next
    world.state.timer_count -= 1
    release(world, slot)
    return rule_index
