"""Where work runs: the interface, and processes on this machine."""

import contextlib
import functools
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import psutil

from ...engine import RollscopeError

S = TypeVar("S")
R = TypeVar("R")

HEARTBEAT_S = 0.2
ATTEMPTS = 3  # an item that takes down this many workers is given up
MAX_JOBS = 1024
PIPES_AT_ONCE = 60  # Windows waits on no more than 63
CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


@dataclass(frozen=True)
class Lost:
    """In place of the result of an item that kept killing its worker."""

    reason: str


class Pool(Protocol):
    def map(
        self, work: Callable[[S, int], R], shared: S, items: Iterable[int]
    ) -> Generator[tuple[int, R | Lost] | None, None, None]:
        """Yield `(item, work(shared, item))` as each ends, and None after each HEARTBEAT_S of quiet.

        Items are drawn as workers come free. An item whose worker dies is run again, and is Lost only if it kills
        workers while no other runs. An exception is raised here. Closing the generator abandons what is under way.
        """
        ...

    def describe(self) -> dict[str, Any]:
        """What the record of a run says about the workers."""
        ...


def retrying_alone(
    attempt: Callable[[Iterable[int]], Generator[tuple[int, R | Lost] | None, None, None]], items: Iterable[int]
) -> Generator[tuple[int, R | Lost] | None, None, None]:
    """Attempt `items` together, and then each that was lost by itself, since another may have caused that.

    Dask blames every task that a dead worker held, and a machine that runs out of memory may kill any process.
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
    """Spawned processes that die with this one, however it ends. The standard library's pools outlive a kill."""

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = usable_cores() if jobs is None else jobs
        if not 1 <= self.jobs <= MAX_JOBS:
            raise RollscopeError(f"The number of jobs must be from 1 to {MAX_JOBS:,}, not {jobs}.")

    def describe(self) -> dict[str, Any]:
        return {"kind": "local", "jobs": self.jobs}

    def map(
        self, work: Callable[[S, int], R], shared: S, items: Iterable[int]
    ) -> Generator[tuple[int, R | Lost] | None, None, None]:
        attempt = functools.partial(self._attempt, work, shared)
        return attempt(items) if self.jobs == 1 else retrying_alone(attempt, items)

    def _attempt(
        self, work: Callable[[S, int], R], shared: S, items: Iterable[int]
    ) -> Generator[tuple[int, R | Lost] | None, None, None]:
        waiting = iter(items)
        workers: list[_Worker[S, R]] = []
        try:
            while len(workers) < self.jobs and (item := next(waiting, None)) is not None:
                workers.append(_Worker(work, shared, item))
            while workers:
                ready = _readable([worker.pipe for worker in workers])
                if not ready:
                    yield None
                for worker in [worker for worker in workers if worker.pipe in ready]:
                    item, result = worker.item, worker.receive()
                    if result is None:
                        continue
                    if (following := next(waiting, None)) is not None:
                        worker.give(following)
                    else:
                        workers.remove(worker)
                        worker.stop()
                    yield item, result
        finally:
            for worker in workers:
                worker.stop()


def _readable(pipes: list[Any]) -> list[Any]:
    """Those that have a message, after waiting up to HEARTBEAT_S for one."""
    if len(pipes) <= PIPES_AT_ONCE:
        return wait(pipes, HEARTBEAT_S)
    groups = [pipes[start : start + PIPES_AT_ONCE] for start in range(0, len(pipes), PIPES_AT_ONCE)]
    return [pipe for group in groups for pipe in wait(group, 0.005)]


class _Worker(Generic[S, R]):
    """A process that always has one item."""

    def __init__(self, work: Callable[[S, int], R], shared: S, item: int) -> None:
        self._job = work, shared
        self._failed_starts = 0
        self._start()
        self.give(item)

    def give(self, item: int) -> None:
        self.item, self._deaths = item, 0
        if self._is_ready:
            self._send(item)

    def receive(self) -> R | Lost | None:
        """The result of its item, or None if that is still to come."""
        try:
            kind, value = self.pipe.recv()
        except (EOFError, OSError):
            return self._replace()
        if kind == "error":
            raise value
        if kind == "started":
            self._send(self._job)
        if kind == "ready":
            self._is_ready, self._failed_starts = True, 0
            self._send(self.item)
        return value

    def stop(self) -> None:
        with contextlib.suppress(psutil.Error):
            if self._process.is_alive():
                _kill_children(psutil.Process(self._process.pid))
        self._process.kill()
        self._process.join()
        self.pipe.close()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self._is_ready = False
        self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
        with _ctrl_c_held_back():
            self._process.start()
        far_end.close()

    def _send(self, message: Any) -> None:
        with contextlib.suppress(OSError):  # a death shows at the next `receive`
            self.pipe.send(message)

    def _replace(self) -> Lost | None:
        """A death before the work was loaded is not the item's doing."""
        self.stop()
        if self._is_ready:
            self._deaths += 1
        else:
            self._failed_starts += 1
        code = self._process.exitcode
        if self._failed_starts >= ATTEMPTS:
            raise RollscopeError(f"Worker processes cannot start (exit code {code}).")
        self._start()
        return Lost(f"Its process died {ATTEMPTS} times (exit code {code}).") if self._deaths >= ATTEMPTS else None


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


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the coordinator's to handle
    threading.Thread(target=_die_with_parent, daemon=True).start()
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")  # for torch: one job is one core
    with contextlib.suppress(EOFError, ConnectionError):
        pipe.send(("started", None))
        work, shared = pipe.recv()
        pipe.send(("ready", None))
        while True:
            item = pipe.recv()
            try:
                message = "result", work(shared, item)
            except Exception as error:
                error.add_note(traceback.format_exc())
                message = "error", error
            pipe.send(message)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    _kill_children(psutil.Process())
    os._exit(1)


def _kill_children(process: psutil.Process) -> None:
    for child in process.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            child.kill()
