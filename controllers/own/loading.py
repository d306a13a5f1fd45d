"""From an agent's file to its class. Only the child process runs a file."""

import linecache
import sys
import types
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .answers import AgentMistake
from .sources import FILE_MODULE


def run_file(file: Path, code: str) -> dict[str, Any]:
    module = sys.modules[FILE_MODULE] = types.ModuleType(FILE_MODULE)
    module.__file__ = str(file)
    _add_to_path(file.parent)
    sys.argv = [str(file)]
    linecache.cache[str(file)] = (len(code), None, code.splitlines(True), str(file))  # tracebacks survive later edits
    exec(compile(code, file, "exec", dont_inherit=True), vars(module))
    return vars(module)


def _add_to_path(folder: Path) -> None:
    """First, as for any script, unless a file there such as random.py would hide a library from the agent's workers."""
    hides_library = any(file.stem in sys.modules for file in folder.glob("*.py") if not file.stem.startswith("__"))
    sys.path.insert(len(sys.path) if hides_library else 0, str(folder))


def find_class(members: Mapping[str, Any]) -> type:
    """The file's one agent that no other extends, or else the one that it calls Agent."""
    found = {kind for kind in members.values() if is_agent(kind) and kind.__module__ == FILE_MODULE}
    leaves = [kind for kind in found if not any(kind in other.__mro__[1:] for other in found)]
    chosen = members.get("Agent")
    if is_agent(chosen) and (len(leaves) != 1 or members["Agent"].__name__ != "Agent"):
        return members["Agent"]
    if len(leaves) == 1:
        return leaves[0]
    if not leaves:
        raise AgentMistake("has no class with a method decide(self, state).")
    names = sorted(kind.__name__ for kind in leaves)
    raise AgentMistake(
        f"has several agents: {', '.join(names)}. Choose one with a last line such as Agent = {names[0]}"
    )


def is_agent(kind: Any) -> bool:
    return isinstance(kind, type) and callable(getattr(kind, "decide", None))
