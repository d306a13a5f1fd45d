"""Each controller of a game has a thread of its own, so that a slow one never holds up a command or its successor."""

import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...controllers import Controller
from ...engine import Game
from ...engine.settings import changed, describe
from ..problems import Problem
from .remembered import after_edits, for_any_game, still_valid

Factory = Callable[..., Controller[Any]]
"""Called as `make_controller` is: (name, game, seed, **settings)."""


@dataclass(eq=False)
class Task:
    work: Callable[[Controller[Any]], Any]
    began: float = field(default_factory=time.perf_counter)
    hurried: bool = False  # to be interrupted
    cancelled: bool = False  # and not to be started
    done: bool = False
    result: Any = None
    problem: Problem | None = None

    def cancel(self) -> None:
        self.cancelled = self.hurried = True


class ControllerThread(threading.Thread):
    """Makes a controller, and then gives it tasks in order. `wake` is called after each."""

    def __init__(self, make: Callable[[], Controller[Any]], wake: Callable[[], None]) -> None:
        super().__init__(target=self._serve, args=(make,), name="controller", daemon=True)
        self.controller: Controller[Any] | None = None
        self.refusal: Problem | None = None  # why it could not be made
        self.began = time.perf_counter()
        self._wake = wake
        self._tasks: queue.SimpleQueue[Task | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._running: Task | None = None
        self._closed = False
        self.start()

    def submit(self, work: Callable[[Controller[Any]], Any]) -> Task:
        task = Task(work)
        self._tasks.put(task)
        return task

    def interrupt_if_unwanted(self) -> bool:
        """Interrupt a hurried task, or any once closed. An early interrupt is lost, so repeat while this is True."""
        with self._lock:
            if self.controller is None or self._running is None or not (self._running.hurried or self._closed):
                return self._closed
            self.controller.interrupt()
            return True

    def close(self) -> None:
        self._closed = True
        self._tasks.put(None)

    def _serve(self, make: Callable[[], Controller[Any]]) -> None:
        try:
            self.controller = make()
        except Exception as error:
            self.refusal = Problem.of(error)
        self._wake()
        while (task := self._tasks.get()) is not None:
            if not (task.cancelled or self._closed):
                self._perform(task)
        if self.controller is not None:
            self.controller.close()

    def _perform(self, task: Task) -> None:
        with self._lock:
            self._running = task
        if task.hurried:
            self._wake()
        try:
            if self.controller is None:
                task.problem = self.refusal
            else:
                task.result = task.work(self.controller)
        except Exception as error:
            task.problem = Problem.of(error)
        with self._lock:
            self._running = None
        task.done = True
        self._wake()


class ControllerPool:
    """This game's controllers, made when first needed. Settings outlast a game; what was learned does not."""

    def __init__(self, factory: Factory, start: Callable[[Callable[[], Controller[Any]]], ControllerThread]) -> None:
        self.changes: dict[str, dict[str, Any]] = {}  # from each controller's default settings
        self.remembered: dict[str, dict[str, Any]] = {}  # the changes of an earlier run, not yet checked
        self._factory, self._start = factory, start
        self._threads: dict[str, ControllerThread] = {}
        self._configuring: list[Task] = []
        self._game: Game | None = None
        self._seed = 0

    def begin(self, game: Game, seed: int) -> None:
        self.close_all()
        if self._game is not None and game.identity != self._game.identity:
            self.changes = {name: for_any_game(changes) for name, changes in self.changes.items()}
        self._game, self._seed = game, seed

    def thread(self, name: str) -> ControllerThread:
        if name not in self._threads:
            factory, game, seed, changes = self._factory, self._game, self._seed, dict(self.changes.get(name, {}))
            remembered = self.remembered.get(name, {})  # checked on the new thread, since that imports its module
            self._threads[name] = self._start(
                lambda: factory(name, game, seed, **still_valid(name, remembered) | after_edits(name, changes))
            )
        return self._threads[name]

    def find(self, name: str) -> ControllerThread | None:
        return self._threads.get(name)

    def made(self, name: str) -> Controller[Any] | None:
        return self._threads[name].controller if name in self._threads else None

    def configure(self, name: str, changes: dict[str, Any]) -> bool:
        """Remember these settings, and say if the controller can take them without being made again."""
        controller = self.made(name)
        if controller is not None:
            changed(controller.settings, changes)
        self.changes.setdefault(name, {}).update(changes)
        if controller is None or any(not each.live and each.name in changes for each in describe(controller.settings)):
            return False
        self._configuring.append(self._threads[name].submit(lambda made: made.configure(**changes)))
        return True

    def forget_settings(self, name: str) -> None:
        self.changes.pop(name, None)
        self.remembered.pop(name, None)

    def setting_problem(self) -> Problem | None:
        """Why a controller has not taken a setting, once."""
        finished = [task for task in self._configuring if task.done]
        self._configuring = [task for task in self._configuring if task not in finished]
        return next((task.problem for task in finished if task.problem), None)

    def close_all(self) -> None:
        for name in list(self._threads):
            self.close(name)

    def close(self, name: str) -> None:
        if thread := self._threads.pop(name, None):
            thread.close()
