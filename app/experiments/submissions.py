"""Which files of a folder are agents. They are only read: none of their code is run."""

import ast
import contextlib
import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...controllers.registry import is_agent_file
from ...engine import RollscopeError
from .dependencies import MAX_CODE_BYTES, RESULTS_MARKS, files_of_agent

MAX_FILES = 20_000
_NOT_WORK = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}
_NOT_WORK_MARKS = ("pyvenv.cfg", "conda-meta", *RESULTS_MARKS)  # an environment, or results
_TOOLING = {"__init__.py", "conftest.py", "setup.py"}
_OUR_CONTROLLERS = f"{__name__.partition('.')[0]}.controllers"


@dataclass(frozen=True)
class Submissions:
    agents: dict[str, Path]  # by their paths within the folder, in order
    left_out: list[str]  # files and folders at its top that give no agent, and that no agent uses


def find_submissions(folder: Path) -> Submissions:
    """Each Python file at the top is a submission, and so is each subfolder, unless another uses it as a helper.

    A subfolder enters its agents and any file that is not valid Python. With none of these it enters one file anyway,
    so that its owner is told what is wrong.
    """
    root = Path(os.path.abspath(folder.expanduser()))  # noqa: PTH100 - it keeps the name of a link
    files = sorted(_files_in(root), key=lambda path: (str(path).casefold(), path))
    code = [path for path in files if is_agent_file(path)]
    modules = {part for path in code for part in path.relative_to(root).with_suffix("").parts}
    trees = {path: _parsed(path) for path in code}
    agents = {path for path, tree in trees.items() if tree and _has_agent(tree, modules)}
    used = {other for path in agents for other in _used_by(path, root) if other != path}
    groups: dict[str, list[Path]] = {}
    for path in files:
        groups.setdefault(path.relative_to(root).parts[0], []).append(path)
    entered, left_out = [], []
    for name, group in groups.items():
        own = [path for path in group if path in agents or (path in trees and path.name not in _TOOLING)]
        chosen = [path for path in own if path in agents or trees[path] is None]
        chosen = [path for path in chosen if path not in used or path.parent == root] or chosen[:1]
        if not chosen and used.isdisjoint(group):
            chosen = sorted(own, key=lambda path: "agent" not in path.stem.lower())[:1]
            left_out += [] if chosen else [_readable(name)]
        entered += chosen
    if not entered:
        raise RollscopeError(f"{folder} holds no agent: there is no .py file in it or below it.")
    return Submissions({_readable(path.relative_to(root).as_posix()): path for path in entered}, left_out)


def _files_in(root: Path) -> Iterator[Path]:
    """A link to a folder is followed only at the top, so that none can lead in a circle."""
    count = 0
    tops = [path for path in root.iterdir() if _is_work(path)]
    yield from (path for path in tops if not path.is_dir())
    for top in filter(Path.is_dir, tops):
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = [name for name in subfolders if _is_work(Path(folder, name))]
            if (count := count + len(names) + 1) > MAX_FILES:
                raise RollscopeError(f"{root} holds more than the limit of {MAX_FILES:,} files.")
            yield from filter(_is_work, (Path(folder, name) for name in names))


def _is_work(path: Path) -> bool:
    is_litter = path.name.startswith(".") or path.name in _NOT_WORK
    return not is_litter and not any(os.path.exists(path / mark) for mark in _NOT_WORK_MARKS)  # noqa: PTH110 - never raises


def _parsed(path: Path) -> ast.Module | None:
    with contextlib.suppress(OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        if path.is_file() and path.stat().st_size <= MAX_CODE_BYTES:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(path.read_bytes())
    return None


def _has_agent(tree: ast.Module, modules: set[str]) -> bool:
    """A class that has `decide`, or extends a controller or a class from one of these modules; or the name Agent."""
    imported = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                source = getattr(node, "module", None) or alias.name
                if source.startswith(_OUR_CONTROLLERS) or source.partition(".")[0] in modules:
                    imported.add(alias.asname or alias.name.partition(".")[0])
        elif isinstance(node, ast.Name) and node.id == "Agent" and isinstance(node.ctx, ast.Store):
            return True
    return any(
        any(isinstance(member, ast.FunctionDef) and member.name == "decide" for member in node.body)
        or any(isinstance(name, ast.Name) and name.id in imported for base in node.bases for name in ast.walk(base))
        for node in ast.walk(tree)
        if isinstance(node, ast.ClassDef)
    )


def _used_by(agent: Path, root: Path) -> list[Path]:
    """An agent in a subfolder cannot make a helper of another subfolder's work, whatever it names."""
    top = root / agent.relative_to(root).parts[0]
    try:
        found = files_of_agent(agent)
        return [path for path in found if top == agent or path.parent == root or path.is_relative_to(top)]
    except (RollscopeError, OSError):  # which is reported as that agent's error
        return []


def _readable(name: str) -> str:
    """Bytes that are not UTF-8, and control characters, are spelled out, so that two names never look alike."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name)
