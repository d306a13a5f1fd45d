"""The thread that drives the state machine."""

import functools
import queue
import threading
import time
from collections.abc import Callable
from typing import Concatenate, ParamSpec

from ...controllers import make_controller
from ...controllers.human import Keys
from ..problems import Problem
from .allocator import return_large_blocks
from .machine import Machine
from .pace import NEVER
from .seats import Factory
from .snapshot import Phase, Snapshot

P = ParamSpec("P")
_NUDGE_S = 0.01
_PARTING_S = 2.0  # for controllers to stop; one that is still loading a library is then left to end by itself


def _command(
    method: Callable[Concatenate[Machine, P], None], needs_game: bool = True
) -> Callable[Concatenate["Session", P], None]:
    @functools.wraps(method)
    def send(session: "Session", /, *arguments: P.args, **keywords: P.kwargs) -> None:
        def perform(machine: Machine) -> None:
            if machine.phase is not Phase.EMPTY or not needs_game:
                method(machine, *arguments, **keywords)

        session._inbox.put(perform)

    return send


class Session:
    """Commands may be sent from any thread. They return at once, are done in order, and report in `snapshot.problem`.

    `factory` makes controllers, and is called as `make_controller` is.
    """

    load = _command(Machine.load, needs_game=False)
    open = _command(Machine.open, needs_game=False)
    switch = _command(Machine.switch, needs_game=False)
    configure = _command(Machine.configure, needs_game=False)
    recall_settings = _command(Machine.recall_settings, needs_game=False)
    reset_settings = _command(Machine.reset_settings, needs_game=False)
    reload = _command(Machine.reload, needs_game=False)
    set_speed = _command(Machine.set_speed, needs_game=False)
    set_explain = _command(Machine.set_explain, needs_game=False)
    observe = _command(Machine.observe, needs_game=False)
    forget = _command(Machine.forget, needs_game=False)
    close = _command(Machine.close, needs_game=False)
    play = _command(Machine.play)
    replay = _command(Machine.replay)
    pause = _command(Machine.pause)
    pause_human = _command(Machine.pause_human)
    toggle = _command(Machine.toggle)
    step = _command(Machine.step)
    restart = _command(Machine.restart)
    reopen = _command(Machine.reopen)
    seek = _command(Machine.seek)
    seek_by = _command(Machine.seek_by)
    seek_mark = _command(Machine.seek_mark)
    switch_branch = _command(Machine.switch_branch)
    think_longer = _command(Machine.think_longer)
    hurry = _command(Machine.hurry)
    ask_opinions = _command(Machine.ask_opinions)

    def __init__(self, factory: Factory = make_controller) -> None:
        return_large_blocks()
        self._inbox: queue.SimpleQueue[Callable[[Machine], None] | None] = queue.SimpleQueue()
        wake = functools.partial(self._inbox.put, None)
        self.keys = Keys(wake)
        self._machine = Machine(factory, self.keys, wake)
        self._published = threading.Condition()
        self.snapshot = self._machine.snapshot()
        self._thread = threading.Thread(target=self._run, name="session", daemon=True)
        self._thread.start()

    @property
    def is_closed(self) -> bool:
        return not self._thread.is_alive()

    def wait_until(self, condition: Callable[[Snapshot], object], timeout_s: float = 60.0) -> Snapshot:
        """For scripts: the first snapshot to be seen that follows every command sent so far and meets `condition`."""
        stale: list[Snapshot] = []
        self._inbox.put(lambda machine: stale.append(self.snapshot))

        def met() -> bool:
            fresh = self.snapshot.phase is Phase.CLOSED or (stale and self.snapshot is not stale[0])
            return bool(fresh and condition(self.snapshot))

        with self._published:
            if not self._published.wait_for(met, timeout_s):
                raise TimeoutError(f"The session is {self.snapshot.phase.name}: {self.snapshot.problem}")
            return self.snapshot

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
        self._thread.join()

    def _run(self) -> None:
        machine, wait_s = self._machine, NEVER
        while self._obey(wait_s):
            try:
                wait_s = machine.advance()
                self._publish(machine.snapshot())
            except Exception as error:
                machine.fail(Problem.of(error))
                self._publish(machine.snapshot())
                wait_s = NEVER
            if machine.bench.nudge():
                wait_s = min(wait_s, _NUDGE_S)
        self._publish(machine.snapshot())
        deadline = time.perf_counter() + _PARTING_S
        while machine.bench.nudge() and time.perf_counter() < deadline:
            time.sleep(_NUDGE_S)

    def _obey(self, wait_s: float) -> bool:
        """Wait for a command, do all that have come, and say if the session is still open."""
        try:
            command = self._inbox.get(timeout=None if wait_s == NEVER else max(wait_s, 0.0))
            while True:
                if command is not None:
                    try:
                        command(self._machine)
                    except Exception as error:
                        self._machine.report(Problem.of(error))
                if self._machine.phase is Phase.CLOSED:
                    return False
                command = self._inbox.get_nowait()
        except queue.Empty:
            return True

    def _publish(self, snapshot: Snapshot) -> None:
        with self._published:
            self.snapshot = snapshot
            self._published.notify_all()
