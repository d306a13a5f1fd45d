"""Counting an agent's forward-model calls, however it makes them: by `step`, by `simulate` or from compiled code.

Every model counts its own ticks. A meter adds up those of the models that it watches.
"""

import contextlib
import threading
import weakref
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np


class TickMeter:
    everywhere: ClassVar["TickMeter | None"] = None  # for all threads, in a process that holds nothing but an agent

    def __init__(self) -> None:
        self._counters: dict[int, tuple[weakref.ref[Any], np.ndarray]] = {}  # by address; each outlives its model
        self._ticks = 0  # of games without a model, and of models that are gone
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Watch the models that this thread makes meanwhile, and count its ticks in games that have none."""
        outer, _thread.meter = getattr(_thread, "meter", None), self
        try:
            yield
        finally:
            _thread.meter = outer

    def watch(self, model: Any) -> None:
        with self._lock:
            if model.address not in self._counters:
                self._counters[model.address] = weakref.ref(model), model.view_of("ticks_simulated")

    def add_tick(self) -> None:
        with self._lock:
            self._ticks += 1

    def read(self) -> int:
        """A running total, of which only differences mean anything."""
        with self._lock:
            for address in [address for address, (model, _) in self._counters.items() if model() is None]:
                self._ticks += self._counters.pop(address)[1].item()
            return self._ticks + sum(counter.item() for _, counter in self._counters.values())


_thread = threading.local()


def running_meter() -> TickMeter | None:
    return getattr(_thread, "meter", None) or TickMeter.everywhere
