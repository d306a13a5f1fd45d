"""Finding the tick at which something stopped being possible, without asking about every tick."""

from collections.abc import Callable


def last_tick_where(holds: Callable[[int], bool], first: int, last: int, growth: int) -> int | None:
    """The last tick from `first` to `last` for which it holds, if it holds for all before that one.

    It steps back from `last`, each time `growth` times as far, and then bisects.
    """
    tick, failed, distance = last, last + 1, 1
    while not holds(tick):
        if tick == first:
            return None
        tick, failed, distance = max(first, last - distance), tick, distance * growth
    while failed - tick > 1:
        middle = (tick + failed) // 2
        tick, failed = (middle, failed) if holds(middle) else (tick, middle)
    return tick
