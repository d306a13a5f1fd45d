"""Asking for files. Each kind of file remembers its own folder, from one run to the next."""

import contextlib
import os
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from ..preferences import Preferences

_FOLDER = "folder of "  # and a kind of file, in the preferences
_preferences: Preferences | None = None


def remember_folders_in(preferences: Preferences) -> None:
    global _preferences
    _preferences = preferences


def ask_open(parent: QWidget, title: str, kinds: str, folder: Path | None = None) -> Path | None:
    """`kinds` is a Qt filter, such as "Python files (*.py)"."""
    name, _ = QFileDialog.getOpenFileName(parent, title, _first_folder(kinds, folder), kinds)
    if name:
        _remember(kinds, Path(name).parent)
    return Path(name) if name else None


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, _first_folder(title, None))
    if name:
        _remember(title, Path(name).parent)
    return Path(name) if name else None


def ask_save(parent: QWidget, title: str, suggestion: str, kinds: str, folder: Path | None = None) -> Path | None:
    """A name typed without a suffix gets that of `suggestion`, before the dialog asks about overwriting."""
    dialog = QFileDialog(parent, title, _first_folder(kinds, folder), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(suggestion).suffix)
    dialog.selectFile("".join(letter if letter.isalnum() or letter in "._" else "-" for letter in suggestion))
    dialog.deleteLater()
    if not dialog.exec():
        return None
    path = Path(dialog.selectedFiles()[0])
    _remember(kinds, path.parent)
    return path


def _first_folder(kinds: str, folder: Path | None) -> str:
    """A suggested folder is made if it is new, so that the dialog can show it."""
    if folder is not None:
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
    last = _preferences.get(_FOLDER + kinds, "") if _preferences else ""
    return last if os.path.isdir(last) else str(folder or Path.cwd())  # noqa: PTH112 - it never raises


def _remember(kinds: str, folder: Path) -> None:
    if _preferences:
        _preferences.set(_FOLDER + kinds, str(folder))
