"""One move's budget, of time or of work, handed out to the planner's parts in shares."""

import time

from ..base import UNLIMITED
from . import tuning
from .settings import PlannerSettings
from .simulator import Simulator

# Between two looks at the budget, the planner may play one tick for each action and this many more.
_TICKS_IN_RESERVE = max(tuning.MAX_EDGE_WAIT, tuning.FIRST_ESCAPE_SEEDS, tuning.LATER_ESCAPE_SEEDS) + 1


class MoveBudget:
    def __init__(self, sim: Simulator) -> None:
        self._sim = sim
        self._recent_work, self._recent_ms = tuning.FIRST_SPEED, 1.0
        self._started_ns = self._time_ns = self._work = 0

    def open(self, settings: PlannerSettings, effort: float) -> None:
        self._started_ns = time.perf_counter_ns()
        sim = self._sim
        sim.work = sim.ticks = 0
        sim.counts_effort = settings.is_timed or settings.iterations is not None
        sim.tick_limit = settings.limits(self._started_ns, effort).ticks - len(sim.actions) - _TICKS_IN_RESERVE
        if settings.is_timed:
            self._time_ns, self._work = int(settings.budget_ms * effort * tuning.USABLE_TIME * 1e6), 0
        else:
            work = settings.iterations * effort * tuning.TICKS_PER_ITERATION if settings.iterations else UNLIMITED
            self._time_ns, self._work = 0, max(1, int(min(work, sim.tick_limit)))

    @property
    def is_too_small(self) -> bool:
        """Whether it does not even pay for a look at each action."""
        return self._sim.tick_limit < 1

    def close(self) -> None:
        self._recent_work = tuning.SPEED_DECAY * self._recent_work + self._sim.work
        self._recent_ms = tuning.SPEED_DECAY * self._recent_ms + self.elapsed_ms

    @property
    def elapsed_ms(self) -> float:
        return (time.perf_counter_ns() - self._started_ns) / 1e6

    @property
    def ticks(self) -> float:
        """How many ticks the whole budget is likely to buy."""
        return self._work or self._time_ns / 1e6 * self._recent_work / self._recent_ms

    def grant(self, share: float) -> None:
        """Let the kernels use this share of what is left."""
        sim = self._sim
        sim.next_clock = 0
        if self._work:
            sim.work_limit, sim.deadline_ns = sim.work + int(share * (self._work - sim.work)), UNLIMITED
        else:
            now = time.perf_counter_ns()
            sim.work_limit, sim.deadline_ns = UNLIMITED, now + int(share * (self._started_ns + self._time_ns - now))
