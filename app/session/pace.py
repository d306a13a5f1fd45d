"""When the next tick is due."""

import math
import time

NEVER = math.inf
SLOWEST, FASTEST = 0.01, 1000.0


class Pace:
    def __init__(self) -> None:
        self.ticks_per_second = 25.0  # the game's own
        self.speed = 1.0
        self._last = -NEVER  # when the last tick was due

    def set_speed(self, speed: float) -> None:
        self.speed = min(max(speed, SLOWEST), FASTEST)

    def start(self) -> None:
        """The first tick is due at once."""
        self._last = time.monotonic() - self._period()

    def wait_s(self) -> float:
        return self._last + self._period() - time.monotonic()

    def tick(self) -> None:
        """Keep the average pace, but never rush to make up for a slow tick."""
        now = time.monotonic()
        self._last = min(now, max(self._last + self._period(), now - self._period() / 2))

    def _period(self) -> float:
        return 1 / (self.ticks_per_second * self.speed)
