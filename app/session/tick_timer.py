"""When the next tick is due."""

import math
import time

NEVER = math.inf
SLOWEST, FASTEST = 0.01, 1000.0
_LATE_WAKE_S = 0.02  # Windows ends a timed wait on a lock or a queue only every 15.6 ms


class TickTimer:
    def __init__(self) -> None:
        self.ticks_per_second = 25.0  # the game's own
        self.speed = 1.0
        self._last = -NEVER  # when the last tick was due

    def set_speed(self, speed: float) -> None:
        self.speed = min(max(speed, SLOWEST), FASTEST)

    def start(self) -> None:
        """The first tick is due at once."""
        self._last = time.perf_counter() - self._period()

    def wait_s(self) -> float:
        return self._last + self._period() - time.perf_counter()

    def tick(self) -> None:
        """Keep the average pace, but never rush to make up for a slow tick."""
        now, period_s = time.perf_counter(), self._period()
        catch_up_s = max(period_s / 2, _LATE_WAKE_S)  # enough for a wait that ends late
        self._last = min(now, max(self._last + period_s, now - catch_up_s))

    def _period(self) -> float:
        return 1 / (self.ticks_per_second * self.speed)
