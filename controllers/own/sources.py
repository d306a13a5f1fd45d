"""Finding and parsing an agent's source, and that of its own modules, without running any."""

import ast
import importlib.machinery
import importlib.util
import traceback
from pathlib import Path
from typing import NamedTuple

from ...engine import RollscopeError
from ...engine.files import read_text
from .errors import AgentError

MAX_FILE_BYTES = 10_000_000
MAX_MODULES = 200  # that are read for one agent
FILE_MODULE = "rollscope_agent"  # not the file's own name, which may be `random` or `queue`; see `importable/`


class ModuleSource(NamedTuple):
    name: str
    package: str
    tree: ast.Module

    def imported_by(self, node: ast.ImportFrom) -> str:
        """The absolute name of the module that this statement imports from."""
        parents = self.package.split(".")
        return ".".join(filter(None, [*(parents[: len(parents) - node.level + 1] if node.level else ()), node.module]))


class AgentSources:
    """An agent's own modules are the files beside its file, or else those of its installed package."""

    def __init__(self, file: Path | None, entry_point: str | None) -> None:
        self.file, self.entry_point = file, entry_point
        self.code = _read_code(file) if file else ""
        self._modules: dict[str, ModuleSource | None] = {}
        self.main = entry_point.partition(":")[0] if entry_point else FILE_MODULE
        if file:
            self._modules[FILE_MODULE] = ModuleSource(FILE_MODULE, "", ast.parse(self.code))

    def find(self, name: str) -> ModuleSource | None:
        """None if it is not one of the agent's own, or cannot be read."""
        if name not in self._modules and len(self._modules) < MAX_MODULES:
            try:
                self._modules[name] = self._read(name)
            except (ValueError, SyntaxError, ImportError, RecursionError, MemoryError):
                self._modules[name] = None
        return self._modules.get(name)

    def _read(self, name: str) -> ModuleSource | None:
        top, *inner = name.split(".")
        if self.file:
            spec = importlib.machinery.PathFinder.find_spec(top, [str(self.file.parent)])
        else:
            spec = importlib.util.find_spec(top) if top == self.main.partition(".")[0] else None
        for part in inner:
            spec = spec and importlib.machinery.PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
        if not (spec and spec.origin and spec.origin.endswith(".py")):
            return None
        package = name if spec.submodule_search_locations else name.rpartition(".")[0]
        return ModuleSource(name, package, ast.parse(read_text(Path(spec.origin), MAX_FILE_BYTES)))


def _read_code(file: Path) -> str:
    """An agent's text, if it is Python."""
    try:
        code = read_text(file, MAX_FILE_BYTES)
        compile(code, file, "exec", dont_inherit=True)
    except RollscopeError as error:
        raise AgentError(str(error)) from None
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        details = "".join(traceback.format_exception_only(error))
        raise AgentError(f"{file.name} is not valid Python: {error}.", details) from None
    return code
