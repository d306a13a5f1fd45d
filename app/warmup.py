"""The one-time compile. Compiling holds the GIL, so a window has a child process do it and shows its progress."""

import importlib
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from ..controllers.registry import BUILT_IN, controller_class
from ..engine import BUNDLED_GAMES, RollscopeError
from ..engine.kernels import Entry
from ..engine.loading import game_class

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


class ChildCompile:
    """Compiles in a child process. Iterating yields the share that is done; `cancel` is safe from any thread."""

    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", f"{_PACKAGE}.app", "compile", "--shares"]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self._cancelled = False

    def __iter__(self) -> Iterator[float]:
        assert self._process.stdout is not None
        output = []
        with self._process:
            for line in self._process.stdout:
                if line.startswith("share "):
                    yield float(line.split()[1])
                else:
                    output.append(line)
        if self._process.returncode and not self._cancelled:
            raise RollscopeError("Compiling failed:\n" + "".join(output[-20:]))

    def cancel(self) -> None:
        self._cancelled = True
        self._process.kill()
