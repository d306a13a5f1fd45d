"""What the window remembers between runs, as JSON. Losing it costs no work, so a bad file is ignored."""

import contextlib
import json
from typing import Any, TypeVar

from ...engine.files import data_folder, read_text
from ...engine.stored import DAMAGE, FileFormat
from ...learners.run_files import write_file

T = TypeVar("T")
FORMAT = FileFormat("the window's settings", 2, version_key="format")  # version 1 has no controllers' settings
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
        values = self._read() | FORMAT.headed(self._changed)
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_file(self._path, json.dumps(values, indent=1).encode())

    def _read(self) -> dict[str, Any]:
        """A file of any version is read, since `get` checks each value. So saving keeps a later version's values."""
        with contextlib.suppress(*DAMAGE):
            if isinstance(values := json.loads(read_text(self._path, _LIMIT_BYTES)), dict):
                return values
        return {}
