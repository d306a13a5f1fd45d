"""Which platforms may follow which. These tables are what makes every layout survivable."""

import functools

import numpy as np

from .world import BALL_SIZE, COLUMNS, NO_COLUMN, PLATFORM_WIDTH, ROLL_SPEED, WIDTH

MAX_SHIFT = 96  # from one safe platform to the next: three ticks of steering, in a fall that lasts at least eight
EXIT_CLEARANCE = 16  # between spikes and the ball where it rolls off
LANDING_CLEARANCE = 8  # between spikes and the air above the next safe platform


def exits(platform_x: int, next_x: int) -> list[int]:
    """The ball's x on rolling off towards the next platform, or off the other end if a wall is in the way."""
    left, right = platform_x - BALL_SIZE, platform_x + PLATFORM_WIDTH
    open_ends = [x for x in (left, right) if 0 <= x <= WIDTH - BALL_SIZE]
    return [x for x in open_ends if (x - platform_x) * (next_x - platform_x) >= 0] or open_ends


def is_fair(platform_x: int, spikes_x: int | None, next_x: int) -> bool:
    """Whether the obvious way from one safe platform to the next is within reach, and well clear of the spikes."""
    if abs(next_x - platform_x) > MAX_SHIFT:
        return False
    if spikes_x is None:
        return True
    ends = exits(platform_x, next_x)
    left = min(min(ends) - EXIT_CLEARANCE, next_x - LANDING_CLEARANCE)
    right = max(max(ends) + BALL_SIZE + EXIT_CLEARANCE, next_x + PLATFORM_WIDTH + LANDING_CLEARANCE)
    return spikes_x + PLATFORM_WIDTH <= left or spikes_x >= right


@functools.cache
def column_tables() -> tuple[np.ndarray, np.ndarray]:
    """`RapidRollWorld.spikes_columns` and `RapidRollWorld.safe_columns`."""
    places = [column * ROLL_SPEED for column in range(COLUMNS)]
    fair = np.array([[[is_fair(x, spikes, to) for to in places] for spikes in [*places, None]] for x in places])
    bits = 1 << np.arange(COLUMNS, dtype=np.int64)
    return fair[:, :NO_COLUMN].any(axis=2) @ bits, fair @ bits
