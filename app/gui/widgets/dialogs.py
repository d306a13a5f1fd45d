"""Asking for files. Each kind of file remembers its own folder."""

import contextlib
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

_folders: dict[str, Path] = {}


def ask_open(parent: QWidget, title: str, kinds: str, folder: Path | None = None) -> Path | None:
    """`kinds` is a Qt filter, such as "Python files (*.py)"."""
    name, _ = QFileDialog.getOpenFileName(parent, title, _first_folder(kinds, folder), kinds)
    if name:
        _folders[kinds] = Path(name).parent
    return Path(name) if name else None


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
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
    _folders[kinds] = path.parent
    return path


def _first_folder(kinds: str, folder: Path | None) -> str:
    """A suggested folder is made if it is new, so that the dialog can show it."""
    if folder is not None:
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
    return str(_folders.get(kinds) or folder or Path.cwd())
