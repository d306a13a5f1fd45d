"""What the window remembers between runs, as JSON. Losing it costs no work, so a bad file is ignored."""

import contextlib
import json
from typing import Any, TypeVar

from ...engine import RollscopeError
from ...engine.files import data_folder, read_text, replacing

T = TypeVar("T")
FORMAT_VERSION = 2  # version 1 is the same, without controllers' settings
_LIMIT_BYTES = 1_000_000


class Preferences:
    def __init__(self) -> None:
        self._path = data_folder() / "window.json"
        self._values = self._read()
        self._changed: dict[str, Any] = {}

    def get(self, name: str, default: T) -> T:
        """The stored value, if it has the type of `default`."""
        value = self._values.get(name, default)
        return value if type(value) is type(default) else default

    def group(self, prefix: str) -> dict[str, dict[str, Any]]:
        """The objects whose names start with `prefix`, by the rest of their names."""
        return {name.removeprefix(prefix): self.get(name, {}) for name in self._values if name.startswith(prefix)}

    def set(self, name: str, value: Any) -> None:
        self._values[name] = self._changed[name] = value

    def save(self) -> None:
        """Write only what was set here, so that what another window has saved meanwhile stays."""
        values = self._read() | self._changed | {"format": FORMAT_VERSION}
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._path) as temporary:
                temporary.write_text(json.dumps(values, indent=1), encoding="utf-8")

    def _read(self) -> dict[str, Any]:
        with contextlib.suppress(RollscopeError, ValueError, RecursionError):
            if isinstance(values := json.loads(read_text(self._path, _LIMIT_BYTES)), dict):
                return values
        return {}
