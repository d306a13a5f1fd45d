"""A worker process of `experiments.pools.LocalPool`.

It is apart from that package so that it imports quickly: the next worker starts only once this one has read its job.
"""

import contextlib
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

import psutil

BATCH_S = 0.05  # after this long a batch begins no further item

_job: Callable[[int], Any]


def start(parent: int, job: bytes) -> None:
    global _job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the coordinator's to handle
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    _job = pickle.loads(job)


def run(batch: list[int]) -> tuple[list[Any], bool]:
    """The results of the first items, at least one, and whether there was time to spare."""
    results, deadline = [], time.perf_counter() + BATCH_S
    for item in batch:
        results.append(_job(item))
        if time.perf_counter() > deadline:
            return results, False
    return results, True


def _die_with(parent: int) -> None:
    """loky's workers would outlive a parent that is killed."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and (psutil.WINDOWS or process.status() != psutil.STATUS_ZOMBIE):
            time.sleep(0.2)
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            child.kill()
    os._exit(1)
