"""The thread that runs a `Playback`: commands go in through a queue, and snapshots are published."""

import functools
import queue
import threading
import time
from collections.abc import Callable
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from ...controllers.human import Keys
from ..problems import Problem
from .allocator import return_large_blocks
from .controller_threads import Factory
from .playback import Playback
from .snapshot import Phase
from .tick_timer import NEVER

P = ParamSpec("P")
S = TypeVar("S")
_INTERRUPT_EVERY_S = 0.01
_SHUT_DOWN_S = 2.0  # for controllers to stop; one that is still loading a library is then left to end by itself


def command(
    method: Callable[Concatenate[Any, P], None], needs_game: bool = True
) -> Callable[Concatenate["SessionThread[Any]", P], None]:
    """A method of a session that queues a call of this method of its playback."""

    @functools.wraps(method)
    def send(session: "SessionThread[Any]", /, *arguments: P.args, **keywords: P.kwargs) -> None:
        def perform() -> None:
            if session._playback.phase is not Phase.EMPTY or not needs_game:
                method(session._playback, *arguments, **keywords)

        session._inbox.put(perform)

    return send


class SessionThread(Generic[S]):
    """Commands may be sent from any thread. They return at once, are done in order, and report in `snapshot.problem`.

    `factory` makes controllers, and is called as `make_controller` is.
    """

    set_speed = command(Playback.set_speed, needs_game=False)
    set_explain = command(Playback.set_explain, needs_game=False)
    observe = command(Playback.observe, needs_game=False)
    close = command(Playback.close, needs_game=False)
    pause = command(Playback.pause)

    def __init__(self, playback: type[Playback[S]], factory: Factory) -> None:
        return_large_blocks()
        self._inbox: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        wake = functools.partial(self._inbox.put, lambda: None)
        self.keys, self.second_keys = Keys(wake), Keys(wake)  # the second are player 1's, when two people play
        self._playback = playback(factory, (self.keys, self.second_keys), wake)
        self._published = threading.Condition()
        self._is_final = False  # whether the last snapshot has been published
        self.snapshot = self._playback.snapshot()
        self._thread = threading.Thread(target=self._run, name="session", daemon=True)
        self._thread.start()

    @property
    def is_closed(self) -> bool:
        return not self._thread.is_alive()

    def wait_until(self, condition: Callable[[S], object], timeout_s: float = 60.0) -> S:
        """For scripts: the first snapshot to be seen that follows every command sent so far and meets `condition`."""
        stale: list[S] = []
        self._inbox.put(lambda: stale.append(self.snapshot))

        def met() -> bool:
            fresh = self._is_final or (stale and self.snapshot is not stale[0])
            return bool(fresh and condition(self.snapshot))

        with self._published:
            if not self._published.wait_for(met, timeout_s):
                raise TimeoutError(f"The session is {self._playback.phase.name}: {self._playback.problem}")
            return self.snapshot

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
        self._thread.join()

    def _run(self) -> None:
        playback, wait_s = self._playback, NEVER
        while self._do_commands(wait_s):
            try:
                wait_s = playback.advance()
                self._publish()
            except Exception as error:
                playback.fail(Problem.of(error))
                self._publish()
                wait_s = NEVER
            if playback.interrupt_unwanted():
                wait_s = min(wait_s, _INTERRUPT_EVERY_S)
        self._publish()
        deadline = time.perf_counter() + _SHUT_DOWN_S
        while playback.interrupt_unwanted() and time.perf_counter() < deadline:
            time.sleep(_INTERRUPT_EVERY_S)

    def _do_commands(self, wait_s: float) -> bool:
        """Wait for a command, do all that have come, and say if the session is still open."""
        try:
            perform = self._inbox.get(timeout=None if wait_s == NEVER else max(wait_s, 0.0))
            while True:
                try:
                    perform()
                except Exception as error:
                    self._playback.report(Problem.of(error))
                if self._playback.phase is Phase.CLOSED:
                    return False
                perform = self._inbox.get_nowait()
        except queue.Empty:
            return True

    def _publish(self) -> None:
        snapshot = self._playback.snapshot()
        with self._published:
            self.snapshot, self._is_final = snapshot, self._playback.phase is Phase.CLOSED
            self._published.notify_all()
