"""What decides how a user's agent plays: its code, the modules that this imports, and the data that they name."""

import glob
import importlib.machinery
import importlib.util
import os
import re
import site
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...engine import RollscopeError
from .references import References, read_references

MAX_FILES = 10_000
MAX_CODE_BYTES = 10_000_000  # a larger module is taken as data
RESULTS_MARKS = ("experiment.json", "reproduction.json", "batch.json")

_MODULE_SUFFIXES = (".py", *importlib.machinery.EXTENSION_SUFFIXES)
_SUFFIX = re.compile(r"\.\w+$")
_OUR_PACKAGE = __name__.partition(".")[0]


def files_of_agent(file: Path) -> dict[Path, References | None]:
    """The absolute `file` and all that it depends on. Data has no references."""
    search = _Search(file.parent, "*")
    search.add([file], is_agent=True)
    return search.finish()


def files_of_module(name: str) -> dict[Path, References | None]:
    """The same for an installed module. Other installed packages are left out."""
    if (folder := import_folder(name)) is None:
        return {}
    is_shared = any(folder == Path(each) for each in (*site.getsitepackages(), site.getusersitepackages()))
    search = _Search(folder, name.partition(".")[0] if is_shared else "*")
    search.add(_module_files(folder, name))
    return search.finish()


def import_folder(name: str) -> Path | None:
    """The folder from which a module's top package would be imported. Nothing is imported."""
    try:
        spec = importlib.util.find_spec(name.partition(".")[0])
    except (ImportError, ValueError):
        return None
    places = [*(spec.submodule_search_locations or ()), spec.origin] if spec else []
    return Path(places[0]).absolute().parent if places and places[0] else None


class _Search:
    def __init__(self, folder: Path, package: str) -> None:
        """Imports are followed into `package`, or into any if it is "*"."""
        self._folder, self._package = folder, package
        self._found: dict[Path, References | None] = {}
        self._unread: list[tuple[Path, References]] = []
        self._imports: set[str] = set()
        self._patterns: set[str] = set()
        self._written: set[str] = set()
        self._lists_folders = False
        self._import_folders = {folder}
        self._bases = {folder, Path.cwd()}  # what a relative path may start from
        self._named: set[Path] = set()  # folders that the code names, and so may list or add to sys.path

    def add(self, paths: Iterable[Path], is_agent: bool = False) -> None:
        for path in paths:
            if path in self._found:
                continue
            if len(self._found) >= MAX_FILES:
                raise RollscopeError(f"The agent in {self._folder} names more than the limit of {MAX_FILES:,} files.")
            self._found[path] = None
            if (is_agent or path.suffix == ".py") and path.stat().st_size <= MAX_CODE_BYTES:
                references = self._found[path] = read_references(path.read_bytes(), is_agent)
                self._unread.append((path, references))

    def finish(self) -> dict[Path, References | None]:
        while self._unread:
            while self._unread:
                self._note(*self._unread.pop())
            self._find_folders()
            if any(each and each.uses_sys_path for each in self._found.values()):
                self._import_folders |= {self._folder.parent, Path.cwd(), *self._named}
            for folder in list(self._import_folders):
                for name in self._imports:
                    self.add(_module_files(folder, name))
            self.add(self._data())
        return self._found

    def _note(self, path: Path, references: References) -> None:
        self._bases.add(path.parent)
        self._patterns.update(_file_patterns(references.patterns, path))
        self._written.update(_file_patterns(references.written, path))
        self._lists_folders |= references.lists_folders
        for dots, name in references.imports:
            top = name.partition(".")[0]
            if 0 < dots <= len(path.parents):
                self.add(_module_files(path.parents[dots - 1], name))
            elif not dots and top != _OUR_PACKAGE and self._package in ("*", top):
                self._imports.add(name)

    def _find_folders(self) -> None:
        """Also those within them, as in `here / "data" / "tables"`."""
        names, bases = [pattern for pattern in self._patterns if "*" not in pattern], self._bases
        while bases:
            bases = {path for path in _matches(bases, names) if _is_own_folder(path)} - self._named
            self._named |= bases

    def _data(self) -> Iterator[Path]:
        """An empty file holds no data, and is often a flag or a lock file that comes and goes."""
        bases = self._bases | self._named
        written = set(_matches(bases, self._written))
        paths = set(_matches(bases, self._patterns))
        for folder in self._named - written - set(self._folder.parents) if self._lists_folders else ():
            paths.update(_matches([folder], ["**/*"]))
        for path in sorted(paths - written):
            if path.name in RESULTS_MARKS or not (path.parent in bases or _is_own_folder(path.parent)):
                continue
            if os.path.isfile(path) and path.stat().st_size and os.access(path, os.R_OK):  # noqa: PTH113 - never raises
                yield path


def _file_patterns(patterns: Iterable[str], module: Path) -> Iterator[str]:
    """A text with a computed part is a file's name only if it ends in a suffix. A bare suffix may be the module's."""
    for pattern in patterns:
        if "*" not in pattern or _SUFFIX.search(pattern):
            yield pattern
        if _SUFFIX.match(pattern):
            yield glob.escape(module.stem) + pattern


def _module_files(folder: Path, name: str) -> Iterator[Path]:
    """Every file that importing a dotted name from `folder` runs. A part with * stands for several."""
    parts = name.split(".")
    if not all(part.replace("*", "_").isidentifier() for part in parts):
        return
    for depth in range(1, len(parts) + 1):
        stem = "/".join(parts[:depth])
        patterns = [f"{stem}/__init__.py", *(stem + suffix for suffix in _MODULE_SUFFIXES)]
        yield from (path for path in _matches([folder], patterns) if path.is_file())


def _matches(folders: Iterable[Path], patterns: Iterable[str]) -> Iterator[Path]:
    for folder in folders:
        for pattern in patterns:
            if not pattern.startswith(("//", "\\\\")):  # Windows would ask the network
                for name in glob.iglob(pattern, root_dir=folder, recursive=True):  # noqa: PTH207 - a pattern may be absolute
                    yield Path(os.path.normpath(folder / name))


def _is_own_folder(path: Path) -> bool:
    """Not Rollscope's results, Python's cache, or a link that leads in a circle."""
    if not os.path.isdir(path) or (path.is_symlink() and path.resolve() in path.parents):  # noqa: PTH112 - never raises
        return False
    return path.name != "__pycache__" and not any(os.path.exists(path / mark) for mark in RESULTS_MARKS)  # noqa: PTH110 - never raises
