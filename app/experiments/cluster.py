"""Work on a Dask cluster."""

import contextlib
import functools
import itertools
import logging
import queue
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from importlib.metadata import version
from typing import Any, TypeVar

from ...engine import RollscopeError
from .. import warmup
from .machine import VERSION, describe_machine
from .pools import HEARTBEAT_S, Arrivals, LocalPool, Lost, Pool, retrying_alone

S = TypeVar("S")
R = TypeVar("R")

CONNECT_TIMEOUT_S = 10
TASKS_PER_THREAD = 4  # submitted at a time, which bounds the memory here and in the scheduler
RECOUNT_EVERY = 50  # results or heartbeats between looks at the number of workers

_compiling = threading.Lock()


@contextlib.contextmanager
def open_pool(jobs: int | None, scheduler: str | None) -> Iterator[Pool]:
    """The cluster at `scheduler`, or else this machine. Only a cluster needs Dask."""
    if scheduler is None:
        yield LocalPool(jobs)
    else:
        with contextlib.closing(DaskPool(scheduler)) as pool:
            yield pool


class DaskPool:
    """Tasks on a running scheduler. Its workers need Rollscope, and none of this machine's files."""

    def __init__(self, address: str) -> None:
        if not address.strip():
            raise RollscopeError("--scheduler needs an address, such as tcp://127.0.0.1:8786.")
        try:
            import distributed
        except ImportError:
            raise RollscopeError(
                '--scheduler needs Dask. In the Rollscope checkout, run: pip install ".[cluster]"'
            ) from None
        try:
            self._client: Any = distributed.Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise RollscopeError(f"No Dask scheduler answers at {address}. {error}") from None
        self._address = address
        self._is_cut_off = False

    def close(self) -> None:
        logging.getLogger("distributed.client").disabled = self._is_cut_off  # it logs its reconnecting as a traceback
        self._client.close()

    def describe(self) -> dict[str, Any]:
        try:
            machines = self._client.run(describe_machine, on_error="ignore")
        except OSError as error:
            raise self._cut_off(error) from None
        return {"kind": "dask", "dask": version("distributed"), "workers": list(machines.values())}

    def map(self, work: Callable[[S, int], R], shared: S, items: Iterable[int]) -> Arrivals[R]:
        return retrying_alone(functools.partial(self._attempt, work, shared), items)

    def _attempt(self, work: Callable[[S, int], R], shared: S, items: Iterable[int]) -> Arrivals[R]:
        from distributed import KilledWorker

        client, name, running = self._client, f"rollscope-{uuid.uuid4().hex}", {}
        # A task, unlike scattered data, is made again when the worker that holds its result dies.
        payload = client.submit(_keep, _Sealed(shared, VERSION), key=f"{name}-shared")

        def submit(item: int) -> Any:
            return client.submit(_work, work, payload, item, key=(name, item), priority=-item)

        try:
            for ended in _as_they_end(submit, iter(items), running, self._windows()):
                if ended is None:
                    yield None
                    continue
                item, future = ended
                try:
                    result = future.result()
                except KilledWorker as error:
                    if error.task != future.key:
                        raise RollscopeError(f"The workers die on loading the work. {error}") from None
                    result = Lost("It took down every worker that tried it.")
                future.release()
                yield item, result
        except Exception as error:
            if isinstance(error, CancelledError | OSError) or client.status != "running":
                raise self._cut_off(error) from None
            raise
        finally:
            with contextlib.suppress(Exception):  # the scheduler may be gone
                client.cancel([payload, *filter(None, running.values())])

    def _windows(self) -> Iterator[int]:
        while True:
            yield from [TASKS_PER_THREAD * max(1, sum(self._client.nthreads().values()))] * RECOUNT_EVERY

    def _cut_off(self, error: BaseException) -> RollscopeError:
        self._is_cut_off = True
        return RollscopeError(f"The work at {self._address} was cut off. The same command resumes it. ({error})")


def _as_they_end(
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


class _Sealed:
    """Keeps Dask from searching a value for tasks, or taking it apart."""

    def __init__(self, value: Any, sender_version: str) -> None:
        self.value = value
        self.sender_version = sender_version


def _keep(sealed: _Sealed) -> _Sealed:
    return sealed


def _work(work: Callable[[Any, int], R], sealed: _Sealed, item: int) -> R:
    if sealed.sender_version != VERSION:
        raise RollscopeError(f"A worker has Rollscope {VERSION}, and this machine has {sealed.sender_version}.")
    with _compiling:  # before any thread's clock starts, since compiling holds the GIL
        _compile_once()
    return work(sealed.value, item)


@functools.cache
def _compile_once() -> None:
    for _ in warmup.compile_missing():
        pass
