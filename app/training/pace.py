"""Holding a run back. It only ever waits between steps, so its course stays the same."""

import math

from .messages import Pace

_CATCH_UP_S = 0.25  # time that was spent on other work is made up for, but no more than this


class Pacer:
    def __init__(self) -> None:
        self._pace = Pace()
        self._allowed: float | None = None  # steps, which a run may be ahead of, since it takes many at once
        self._asked_at = 0.0

    def set(self, pace: Pace) -> None:
        if pace.steps_per_second != self._pace.steps_per_second:
            self._allowed = None
        self._pace = pace

    def goal(self, steps: int, now: float) -> int | None:
        """How far a run that has made `steps` may go at the time `now`. None is no limit."""
        rate, last = self._pace
        if rate is None:
            return last
        earned = steps if self._allowed is None else self._allowed + rate * (now - self._asked_at)
        self._allowed, self._asked_at = min(earned, steps + rate * _CATCH_UP_S), now
        return int(min(self._allowed, math.inf if last is None else last))
