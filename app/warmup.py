"""The one-time compile. Compiling holds the GIL, so a window has a child process do it and shows its progress."""

import importlib
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..engine import RollscopeError
from ..engine.kernels import Entry

_ROOT = Path(__file__).parent.parent
_PACKAGE = __name__.partition(".")[0]


def entries() -> list[Entry[..., Any]]:
    """Every entry in the project, the engine's first. A module with entries must not import torch or Qt."""
    found = []
    for folder in ("engine", "controllers", "learners"):
        for file in sorted((_ROOT / folder).rglob("*.py")):
            if "\n@entry\n" in file.read_text(encoding="utf-8"):
                name = ".".join((_PACKAGE, *file.relative_to(_ROOT).with_suffix("").parts))
                members = vars(importlib.import_module(name)).values()
                found += [item for item in members if isinstance(item, Entry) and item.function.__module__ == name]
    return found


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
