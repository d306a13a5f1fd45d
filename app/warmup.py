"""The one-time compile. Compiling holds the GIL, so a window has a child process do it and shows its progress."""

import contextlib
import hashlib
import importlib
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..controllers.registry import BUILT_IN, controller_class
from ..engine import BUNDLED_GAMES, RollscopeError
from ..engine.child_process import ChildProcess, Parent
from ..engine.files import replacing
from ..engine.kernels import Entry, cache
from ..engine.loading import game_class

_EXIT_WITHIN_S = 10.0
_PACKAGE = __name__.partition(".")[0]
_ROOT = Path(__file__).parents[1]
_LAYERS = ("engine", "learners", "controllers", "app")
_SLOWEST = f"{_PACKAGE}.engine.vgdl.rules."  # a third of the work, nearly all in one entry, so it begins first
_WORTH_SHARING = 20  # entries


def entries() -> list[Entry[..., Any]]:
    """Every entry of the built-in games, controllers, learners and environments, and of the review."""
    for controller in BUILT_IN:
        controller_class(controller)
    for module in ("..learners.dqn.compiled", "..engine.drawing.recoding", "..engine.gym.observer", ".review"):
        importlib.import_module(module, __package__)
    return _imported_entries()


def _imported_entries() -> list[Entry[..., Any]]:
    """Those of the games, and of whatever else has been imported. Importing a module registers those in it."""
    for game in BUNDLED_GAMES:
        game_class(game)
    return [entry for entry in Entry.registered if entry.name.startswith(f"{_PACKAGE}.")]


def missing() -> list[Entry[..., Any]]:
    """Finding out imports every controller and learner, so a list of the files is kept for the next start."""
    listing = _listing_path()
    with contextlib.suppress(OSError, ValueError):
        if set(listing.read_text(encoding="utf-8").split()) <= {file.name for file in cache.folder().iterdir()}:
            return []
    every = entries()
    with contextlib.suppress(OSError), replacing(listing) as temporary:
        listing.parent.mkdir(parents=True, exist_ok=True)
        temporary.write_text("\n".join(cache.path_for(entry).name for entry in every), encoding="utf-8")
    return [entry for entry in every if not entry.is_cached()]


def _listing_path() -> Path:
    """It changes with the compiler and with any of our source. A stale list would only put off compiling an entry."""
    sources = sorted(
        (str(file), file.lstat().st_mtime_ns) for layer in _LAYERS for file in (_ROOT / layer).rglob("*.py")
    )
    key = hashlib.sha256(repr((cache.compiler_settings(), sources)).encode()).hexdigest()[:20]
    return cache.folder() / f"entries-{key}.txt"


def missing_of_imported() -> list[Entry[..., Any]]:
    return [entry for entry in _imported_entries() if not entry.is_cached()]


def compile_missing(waiting: list[Entry[..., Any]] | None = None) -> Iterator[float]:
    """Compile these, or all that are missing, yielding the share that is done. Processes that do so share the work."""
    waiting = missing() if waiting is None else waiting
    for entry in waiting:
        if not entry.is_cached() and not cache.is_being_compiled(entry):
            yield sum(each.is_cached() for each in waiting) / len(waiting)
            entry.load()
    for entry in waiting:
        if not entry.is_cached():
            entry.load()  # waits for the process that has it
    yield 1.0


def compile_on_spare_cores(waiting: list[Entry[..., Any]]) -> Iterator[float]:
    """As `compile_missing`, with child processes that each begin at another place in the list.

    Neighbours in the list call the same kernels, which a process compiles only once.
    """
    from .experiments.pools import usable_cores

    waiting = sorted(waiting, key=lambda entry: (not entry.name.startswith(_SLOWEST), entry.name))
    names = [entry.name for entry in waiting]
    orders = [names[::-1], names[len(names) // 4 :]][: usable_cores() - 1] if len(names) >= _WORTH_SHARING else []
    with contextlib.ExitStack() as children:
        for order in orders:
            child = ChildProcess(f"{__name__}:compile_named")
            children.callback(child.wait, 0)
            child.send(order)
        yield from compile_missing(waiting)


def compile_named(parent: Parent) -> None:
    """A failure here needs no report, since the parent then compiles that entry itself."""
    names, by_name = next(parent.messages()), {entry.name: entry for entry in entries()}
    for _ in compile_missing([by_name[name] for name in names]):
        pass


def report_compiling(parent: Parent) -> None:
    for share in compile_on_spare_cores(missing()):
        parent.send(str(share).encode())


class ChildCompile:
    """Iterating compiles what is missing in a child process, and yields the share that is done."""

    def __init__(self) -> None:
        self.is_cancelled = False
        self._child: ChildProcess | None = None

    def __iter__(self) -> Iterator[float]:
        if not missing() or self.is_cancelled:
            return
        child = self._child = ChildProcess(f"{__name__}:report_compiling")
        if self.is_cancelled:  # while it was starting
            child.kill()
        try:
            yield from map(float, itertools.chain([0], iter(child.receive, None)))
        finally:
            ending = child.wait(_EXIT_WITHIN_S)
        if ending.code and not self.is_cancelled:
            raise RollscopeError(f"Compiling failed ({ending.cause}).\n{ending.report[-2000:]}")

    def cancel(self) -> None:
        """Any thread may call this."""
        self.is_cancelled = True
        if self._child:
            self._child.kill()
