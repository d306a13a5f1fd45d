"""Every game as a Gymnasium environment. See docs/gymnasium.md.

Importing `rollscope.engine` registers them, before or after gymnasium is imported, and never imports gymnasium itself.
"""

import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ..loading import BUNDLED_GAMES

ENTRY_POINT = f"{__name__}.environment:GameEnv"


def _register(gymnasium: ModuleType) -> None:
    for name in BUNDLED_GAMES:
        gymnasium.register(f"rollscope/{name}-v0", ENTRY_POINT, kwargs={"game": name})
    gymnasium.register("rollscope/vgdl-v0", ENTRY_POINT)


class _AfterImport:
    """An import hook that finds gymnasium as usual, and registers the games once it has loaded.

    Gymnasium 1.0 dropped its entry-point plug-ins, and importing it up front would slow every start.
    """

    def __init__(self) -> None:
        self._searching = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "gymnasium" or self._searching:
            return None
        self._searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._searching = False
        if spec is not None:
            load = spec.loader.exec_module

            def load_and_register(module: ModuleType) -> None:
                load(module)
                if module.__name__ == name:
                    _register(module)

            spec.loader.exec_module = load_and_register
        return spec


if "gymnasium" in sys.modules:
    _register(sys.modules["gymnasium"])
else:
    sys.meta_path.insert(0, _AfterImport())
