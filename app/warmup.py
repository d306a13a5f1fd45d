"""The one-time compile. Compiling holds the GIL, so a window has a child process do it and shows its progress."""

import importlib
from collections.abc import Iterator
from typing import Any

from ..controllers.child_process import ChildProcess, Parent
from ..controllers.registry import BUILT_IN, controller_class
from ..engine import BUNDLED_GAMES, RollscopeError
from ..engine.kernels import Entry
from ..engine.loading import game_class

_EXIT_WITHIN_S = 10.0
_PACKAGE = __name__.partition(".")[0]


def entries() -> list[Entry[..., Any]]:
    """Every entry of the built-in games, controllers and learners. Importing a module registers those in it."""
    for game in BUNDLED_GAMES:
        game_class(game)
    for controller in BUILT_IN:
        controller_class(controller)
    importlib.import_module("..learners.dqn.compiled", __package__)
    return [entry for entry in Entry.registered if entry.name.startswith(f"{_PACKAGE}.")]


def missing() -> list[Entry[..., Any]]:
    return [entry for entry in entries() if not entry.is_cached()]


def compile_missing() -> Iterator[float]:
    """Compile in this process, yielding the share that is done."""
    waiting = missing()
    for done, entry in enumerate(waiting):
        yield done / len(waiting)
        entry.load()
    yield 1.0


def report_compiling(parent: Parent) -> None:
    for share in compile_missing():
        parent.send(str(share).encode())


class ChildCompile:
    """Compiles in a child process. Iterating yields the share that is done; `cancel` is safe from any thread."""

    def __init__(self) -> None:
        self._child = ChildProcess(f"{__name__}:report_compiling")
        self._cancelled = False

    def __iter__(self) -> Iterator[float]:
        try:
            yield from map(float, iter(self._child.receive, None))
        finally:
            ending = self._child.wait(_EXIT_WITHIN_S)
        if ending.code and not self._cancelled:
            raise RollscopeError(f"Compiling failed ({ending.cause}).\n{ending.report[-2000:]}")

    def cancel(self) -> None:
        self._cancelled = True
        self._child.kill()
