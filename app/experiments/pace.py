"""How far a run has come, and how long the rest will take."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class StageProgress:
    stage: str
    done: int
    total: int
    seconds_left: float | None = None

    @property
    def time_left(self) -> str:
        if self.seconds_left is None or self.done == self.total:
            return ""
        minutes, seconds = divmod(round(self.seconds_left), 60)
        hours, minutes = divmod(minutes, 60)
        amount = f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
        return f"about {amount} left"


class TimeEstimator:
    """The mean pace since this run began. Work is ordered so that each part of it is like the whole."""

    def __init__(self, stage: str, done: int, total: int) -> None:
        self._stage, self._total = stage, total
        self._began, self._done_before = time.perf_counter(), done

    def at(self, done: int) -> StageProgress:
        gained = done - self._done_before
        left = (time.perf_counter() - self._began) / gained * (self._total - done) if gained > 0 else None
        return StageProgress(self._stage, done, self._total, left)
