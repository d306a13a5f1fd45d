"""How much of a core a timed search really had. On a busy machine the same milliseconds buy less search."""

import math
import time
from collections.abc import Iterable

import numpy as np

PROBE_S = 0.05  # many of a scheduler's slices, and three of the ticks of Windows' clock
PROBE_EVERY_S = 2.0
FAIR_SHARE = 0.85  # of a core, for a controller over all its games
STARVED_SHARE = 0.7  # of a core, in one game
STARVED_TIME = 0.1  # the part of a controller's time that may be in such games
LONG_ENOUGH_S = 0.2  # for a share to be judged

_latest_probe = -math.inf, 1.0


class CoreMeter:
    """The CPU time of this thread for each second since the meter was made."""

    def __init__(self) -> None:
        self._began, self._cpu = time.perf_counter(), time.thread_time()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def share(self) -> float:
        return round((time.thread_time() - self._cpu) / max(self.seconds, 1e-6), 3)


def probed_share() -> float:
    """The share that a busy loop gets about now. This is for a search in another process or thread, which may sleep."""
    global _latest_probe
    if time.perf_counter() - _latest_probe[0] > PROBE_EVERY_S:
        meter = CoreMeter()
        while meter.seconds < PROBE_S:
            pass
        _latest_probe = time.perf_counter(), meter.share()
    return _latest_probe[1]


def share_if_unfair(figures: np.ndarray) -> float | None:
    """The mean share of one controller's episodes, if that is low or too many of them were starved."""
    measured = figures[(figures["status"] > 0) & ~np.isnan(figures["cpu_share"])]
    seconds, shares = measured["seconds"].astype(float), measured["cpu_share"]
    if seconds.sum() < LONG_ENOUGH_S:
        return None
    mean = float(np.average(shares, weights=seconds))
    starved = seconds[(shares < STARVED_SHARE) & (seconds >= LONG_ENOUGH_S)].sum()
    return mean if mean < FAIR_SHARE or starved > STARVED_TIME * seconds.sum() else None


def describe_load(labels: Iterable[str], cube: np.ndarray) -> str:
    """A warning, or nothing. `cube` is [repeat, level, controller]."""
    shares = {label: share_if_unfair(cube[:, :, column]) for column, label in enumerate(labels)}
    unfair = sorted((share, label) for label, share in shares.items() if share is not None)
    if not unfair:
        return ""
    named = ", ".join(f"{label} had {share:.0%}" for share, label in unfair[:3])
    more = f", and {len(unfair) - 3:,} more were slowed too" if len(unfair) > 3 else ""
    return (
        f"The machine was loaded, so the time budgets were unfair. Of a core, on average, {named}{more}. "
        "Play again on a quiet machine or with fewer jobs, or use a budget in simulated ticks."
    )
