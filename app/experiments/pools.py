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
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from multiprocessing import resource_tracker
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
LARGEST_BATCH = 256
FILES_PER_JOB = 10  # the ends of an executor's pipes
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

    A worker's death may fail other items than its own, and a machine that runs out of memory may kill any process.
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
        _allow_open_files(FILES_PER_JOB * self.jobs)
        backlog, workers = _Backlog(items), [_Worker(job) for _ in range(self.jobs)]
        idle, ended = workers[::-1], queue.SimpleQueue[_Worker]()
        arrivals: list[tuple[int, Any]] = []
        try:
            while True:
                while idle and (batch := backlog.take(idle[-1].batch_size)):
                    idle.pop().submit(batch, ended.put)
                yield from arrivals  # only now, so that the workers are busy meanwhile
                if len(idle) == len(workers):
                    return
                try:
                    idle.append(ended.get(timeout=HEARTBEAT_S))
                except queue.Empty:
                    arrivals = []
                    yield None
                else:
                    arrivals = idle[-1].collect(backlog)
        finally:
            for worker in workers:
                worker.stop()


class _Backlog:
    """The items that no worker has. One whose worker died runs by itself from then on, so that blame is certain."""

    def __init__(self, items: Iterable[int]) -> None:
        self._fresh = iter(items)
        self._returned: deque[int] = deque()
        self._suspects: deque[int] = deque()
        self._deaths = Counter[int]()

    def take(self, most: int) -> list[int]:
        if self._suspects:
            return [self._suspects.popleft()]
        batch = [self._returned.popleft() for _ in range(min(most, len(self._returned)))]
        return batch + list(itertools.islice(self._fresh, most - len(batch)))

    def give_back(self, items: list[int]) -> None:
        self._returned.extendleft(reversed(items))

    def blame(self, batch: list[int]) -> list[int]:
        """Note that these were with a worker that died. Return any that is now given up."""
        if len(batch) == 1:
            self._deaths.update(batch)
            if self._deaths[batch[0]] >= ATTEMPTS:
                return batch
        self._suspects.extend(batch)
        return []


class _Worker:
    """One process. It has an executor to itself, since loky ends all of an executor's processes when one dies.

    A message costs as much as a short item, so those go in batches, which double for as long as they end in time.
    """

    def __init__(self, job: bytes) -> None:
        self.batch_size = 1
        self._job = job
        self._executor: loky.ProcessPoolExecutor | None = None
        self._failed_starts = 0

    def submit(self, batch: list[int], when_done: Callable[["_Worker"], object]) -> None:
        self._batch = batch
        try:
            self._future = (self._executor or self._start()).submit(pool_worker.run, batch)
        except loky.BrokenProcessPool as error:  # it died while it was idle
            self._future = Future()
            self._future.set_exception(error)
        self._future.add_done_callback(lambda _: when_done(self))

    def collect(self, backlog: _Backlog) -> list[tuple[int, Any]]:
        """The results of the batch that has ended. What it did not get to goes back to `backlog`."""
        try:
            results, had_time = self._future.result()
        except loky.BrokenProcessPool:
            return self._after_death(backlog)
        backlog.give_back(self._batch[len(results) :])
        self.batch_size = min(2 * len(results), LARGEST_BATCH) if had_time else len(results)
        return list(zip(self._batch, results, strict=False))

    def stop(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)
            self._executor = None

    def _start(self) -> Executor:
        others = multiprocessing.active_children()
        self._executor = loky.ProcessPoolExecutor(
            1, initializer=pool_worker.start, initargs=(os.getpid(), self._job), env=WORKER_ENVIRONMENT
        )
        with _ctrl_c_held_back():
            self._started = self._executor.submit(os.getpid)  # which fails if it dies before it has loaded the job
        self._processes = set(multiprocessing.active_children()).difference(others)
        return self._executor

    def _after_death(self, backlog: _Backlog) -> list[tuple[int, Lost]]:
        self._failed_starts = self._failed_starts + 1 if self._started.exception() else 0
        self.stop()
        cause = "exit code " + " or ".join(sorted({str(process.exitcode) for process in self._processes}))
        if self._failed_starts >= ATTEMPTS:
            raise RollscopeError(f"Worker processes cannot start ({cause}).")
        if self._failed_starts:
            backlog.give_back(self._batch)
            return []
        return [(item, Lost(f"Its process died {ATTEMPTS} times ({cause}).")) for item in backlog.blame(self._batch)]


def _allow_open_files(count: int) -> None:
    """Raise this process's limit, which may be as low as 256, if there is not room for so many more."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < 2 * count:
            with contextlib.suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (2 * count if hard < 0 else min(2 * count, hard), hard))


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
