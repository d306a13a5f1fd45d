"""Where work runs: the interface, and processes on this machine."""

import contextlib
import functools
import itertools
import multiprocessing
import os
import pickle
import queue
import signal
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, Protocol, TypeVar

import loky
import psutil

from ...engine import RollscopeError
from .. import pool_worker

S = TypeVar("S")
R = TypeVar("R")

HEARTBEAT_S = 0.2
ATTEMPTS = 3  # an item that takes down this many workers is given up
MAX_JOBS = 1024
ITEMS_PER_JOB = 2  # submitted at a time, so that a worker never waits for its next
WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",  # for torch: one job is one core
    "MKL_NUM_THREADS": "1",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # loky would take a replay memory for a leak, and replace the worker
}
CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


@dataclass(frozen=True)
class Lost:
    """In place of the result of an item that kept killing its worker."""

    reason: str


Arrivals = Generator[tuple[int, R | Lost] | None, None, None]


class Pool(Protocol):
    def map(self, work: Callable[[S, int], R], shared: S, items: Iterable[int]) -> Arrivals[R]:
        """Yield `(item, work(shared, item))` as each ends, and None after each HEARTBEAT_S of quiet.

        Items are drawn as workers come free. An item whose worker dies is run again, and is Lost only if it kills
        workers while no other runs. An exception is raised here. Closing the generator abandons what is under way.
        """
        ...

    def describe(self) -> dict[str, Any]:
        """What the record of a run says about the workers."""
        ...


def retrying_alone(attempt: Callable[[Iterable[int]], Arrivals[R]], items: Iterable[int]) -> Arrivals[R]:
    """Attempt `items` together, and then each that was lost by itself, since another may have caused that.

    A worker's death fails other items than its own, and a machine that runs out of memory may kill any process.
    """
    suspects = []
    with contextlib.closing(attempt(items)) as arrivals:
        for arrival in arrivals:
            if arrival is not None and isinstance(arrival[1], Lost):
                suspects.append(arrival[0])
                yield None
            else:
                yield arrival
    for item in suspects:
        yield from attempt([item])


def as_they_end(
    submit: Callable[[int], Any], waiting: Iterator[int], running: dict[int, Any], windows: Iterable[int]
) -> Iterator[tuple[int, Any] | None]:
    """Yield each item with its finished future, or None after HEARTBEAT_S of quiet.

    Before each wait, items are submitted until the next of `windows` are running, so memory stays flat. An item stays
    in `running` until the caller has dealt with it, so after an exception that holds all that are unfinished.
    """
    ended: queue.SimpleQueue[int] = queue.SimpleQueue()
    for window in windows:
        for item in itertools.islice(waiting, max(0, window - len(running))):
            running[item] = None  # in case submitting fails
            running[item] = submit(item)
            running[item].add_done_callback(lambda _, item=item: ended.put(item))
        if not running:
            return
        try:
            item = ended.get(timeout=HEARTBEAT_S)
        except queue.Empty:
            yield None
        else:
            yield item, running[item]
            del running[item]


def usable_cores() -> int:
    """The cores that this process may use. Two threads of one core count once: they would halve each other's search."""
    process = psutil.Process()
    allowed = len(process.cpu_affinity() or ()) if hasattr(process, "cpu_affinity") else None
    return min(filter(None, (allowed, _container_cores(), psutil.cpu_count(logical=False), os.cpu_count())), default=1)


def _container_cores() -> int | None:
    """A container may see every core of its host, and have the time of only a few."""
    try:
        quota, period = map(int, CPU_QUOTA.read_text(encoding="ascii").split())
    except (OSError, ValueError):  # not Linux, or "max"
        return None
    return max(1, quota // period)


class LocalPool:
    """loky's worker processes. They die with this one, however it ends."""

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = usable_cores() if jobs is None else jobs
        if not 1 <= self.jobs <= MAX_JOBS:
            raise RollscopeError(f"The number of jobs must be from 1 to {MAX_JOBS:,}, not {jobs}.")

    def describe(self) -> dict[str, Any]:
        return {"kind": "local", "jobs": self.jobs}

    def map(self, work: Callable[[S, int], R], shared: S, items: Iterable[int]) -> Arrivals[R]:
        return retrying_alone(functools.partial(self._attempt, pickle.dumps(functools.partial(work, shared))), items)

    def _attempt(self, job: bytes, items: Iterable[int]) -> Arrivals[Any]:
        """When one worker dies, loky ends them all. New ones then take up the items that were under way."""
        waiting, deaths, failed_starts = iter(items), Counter[int](), 0
        while first := list(itertools.islice(waiting, self.jobs)):
            waiting, unfinished = itertools.chain(first, waiting), {}
            with _executor(job, len(first)) as (executor, started, workers):
                submit = functools.partial(executor.submit, pool_worker.run)
                try:
                    for ended in as_they_end(submit, waiting, unfinished, itertools.repeat(ITEMS_PER_JOB * len(first))):
                        yield ended and (ended[0], ended[1].result())
                    return
                except loky.BrokenProcessPool:
                    failed_starts = failed_starts + 1 if started.exception() else 0
            cause = "exit code " + " or ".join(sorted({str(worker.exitcode) for worker in workers}))
            if failed_starts >= ATTEMPTS:
                raise RollscopeError(f"Worker processes cannot start ({cause}).")
            deaths.update(() if failed_starts else list(unfinished))
            waiting = itertools.chain([item for item in unfinished if deaths[item] < ATTEMPTS], waiting)
            for item in unfinished:
                if deaths[item] >= ATTEMPTS:
                    yield item, Lost(f"Its process died {ATTEMPTS} times ({cause}).")


@contextlib.contextmanager
def _executor(job: bytes, size: int) -> Iterator[tuple[Executor, Future[Any], set[BaseProcess]]]:
    """A new executor, a future that fails if its workers die before any has loaded the job, and those workers."""
    others = multiprocessing.active_children()
    executor = loky.ProcessPoolExecutor(
        size, initializer=pool_worker.start, initargs=(os.getpid(), job), env=WORKER_ENVIRONMENT
    )
    try:
        with _ctrl_c_held_back():
            started = executor.submit(os.getpid)
        yield executor, started, set(multiprocessing.active_children()).difference(others)
    finally:
        executor.shutdown(kill_workers=True)


@contextlib.contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A child inherits this, so Ctrl-C cannot catch it in its imports and print a traceback."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it would unblock the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
