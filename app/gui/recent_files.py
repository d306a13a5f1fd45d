"""The game files, folders of games and experiments that were opened last."""

import os
from enum import Enum
from pathlib import Path

from .preferences import Preferences

MOST_REMEMBERED = 8  # of each kind


class FileKind(Enum):
    """Each value is a heading in the menu."""

    GAME = "Games"
    FOLDER = "Folders of games"
    EXPERIMENT = "Experiments"  # a folder of results, or a TOML file


class RecentFiles:
    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences

    def paths(self, kind: FileKind) -> list[Path]:
        """Newest first. One that is missing is left out but not forgotten, since its drive may come back."""
        return [Path(name) for name in self._names(kind) if os.path.exists(name)]  # noqa: PTH110 - it never raises

    def note(self, kind: FileKind, path: Path) -> None:
        before = self._names(kind)
        names = list(dict.fromkeys([os.path.abspath(path), *before]))[:MOST_REMEMBERED]  # noqa: PTH100 - it drops ".."
        if names != before:
            self._store(kind, names)

    def forget_all(self) -> None:
        for kind in FileKind:
            self._store(kind, [])

    def _names(self, kind: FileKind) -> list[str]:
        return [name for name in self._preferences.get(_preference(kind), []) if isinstance(name, str)]

    def _store(self, kind: FileKind, names: list[str]) -> None:
        self._preferences.set(_preference(kind), names)
        self._preferences.save()


def _preference(kind: FileKind) -> str:
    return f"recent {kind.name.lower()}s"
