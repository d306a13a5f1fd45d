"""What the window remembers between runs, as JSON. Losing it costs only the layout, so a bad file is ignored."""

import contextlib
import json
from typing import Any, TypeVar

from ...engine import RollscopeError
from ...engine.files import data_folder, read_text, replacing

T = TypeVar("T")
FORMAT_VERSION = 1
_LIMIT_BYTES = 1_000_000


class Preferences:
    def __init__(self) -> None:
        self._path = data_folder() / "window.json"
        self._values: dict[str, Any] = {}
        with contextlib.suppress(RollscopeError, ValueError, TypeError, RecursionError):
            self._values = dict(json.loads(read_text(self._path, _LIMIT_BYTES)))

    def get(self, name: str, default: T) -> T:
        """The stored value, if it has the type of `default`."""
        value = self._values.get(name, default)
        return value if type(value) is type(default) else default

    def set(self, name: str, value: Any) -> None:
        self._values[name] = value

    def save(self) -> None:
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._path) as temporary:
                temporary.write_text(json.dumps(self._values | {"format": FORMAT_VERSION}, indent=1), encoding="utf-8")
