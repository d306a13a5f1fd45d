"""A person's turn at a session: the countdown, and the wait for a key."""

import math
import time

from ...controllers.human import Human, Keys
from .pace import NEVER

_HELD_KEY_POLL_S = 0.02


class Person:
    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        self._ready_at: float | None = None

    def reset_countdown(self) -> None:
        self._ready_at = None

    def count_down(self, human: Human) -> float | None:
        """The seconds until the count next changes, or None once it is over. Taps made during it are no moves."""
        if human.waits or not human.settings.countdown_s:
            return None
        if self._ready_at is None:
            self._ready_at = time.perf_counter() + human.settings.countdown_s
        if (left_s := self._ready_at - time.perf_counter()) > 0:
            return left_s % 1 + 0.001
        self.keys.forget_taps()
        return None

    def seconds_left(self) -> int:
        return 0 if self._ready_at is None else max(1, math.ceil(self._ready_at - time.perf_counter()))

    def key_wait_s(self) -> float:
        """A press wakes the session, but a key that is held has to be looked at again."""
        return _HELD_KEY_POLL_S if self.keys.any_held else NEVER
