"""Unsaved work, kept on disk so that it survives a crash."""

import contextlib
import json
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...engine import RollscopeError
from ...engine.files import data_folder, read_text, replacing
from .draft import Draft, Sheet

FORMAT_VERSION = 1
_LIMIT_BYTES = 200_000_000


class Recovery:
    """One editor's backup file. It is locked while that editor lives, so another window leaves it alone."""

    def __init__(self) -> None:
        self._folder = _folder()
        self._file = self._folder / f"{uuid.uuid4().hex}.json"
        self._lock: FileLock | None = None

    def adopt(self) -> Draft | None:
        """Take over the newest backup that a dead editor left, if there is one. A damaged one is set aside."""
        for file, lock in _orphans():
            try:
                draft = read_backup(file)
            except RollscopeError as error:
                aside = file.replace(file.with_suffix(".unread"))
                lock.release()
                raise RollscopeError(f"{error} It is kept as {aside.name}.") from None
            self._file, self._lock = file, lock
            return draft
        return None

    def keep(self, draft: Draft) -> None:
        """Back the draft up if it has unsaved changes, and otherwise drop the backup."""
        if not draft.is_edited:
            self.discard()
            return
        levels = {label: _plain(sheet) for label, sheet in draft.levels.items()}
        record = {"format": FORMAT_VERSION, "name": draft.name, "level": draft.level}
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            if self._lock is None:
                self._lock = _lock_of(self._file)
                self._lock.acquire()
            with replacing(self._file) as temporary:
                temporary.write_text(json.dumps(record | {"rules": _plain(draft.rules), "levels": levels}, indent=1))
        except OSError as error:
            raise RollscopeError(f"Unsaved work cannot be backed up in {self._folder}: {error.strerror}.") from None

    def discard(self) -> None:
        if self._lock is not None:
            self._file.unlink(missing_ok=True)
            self.release()
            with contextlib.suppress(OSError):
                self._file.with_suffix(".lock").unlink()

    def release(self) -> None:
        """Leave the backup, if there is one, for the next editor."""
        if self._lock is not None:
            self._lock.release()
            self._lock = None


def has_unsaved_work() -> bool:
    """Whether a dead editor left a backup."""
    for _, lock in _orphans():
        lock.release()
        return True
    return False


def read_backup(file: Path) -> Draft:
    text = read_text(file, _LIMIT_BYTES)
    try:
        record = json.loads(text)
        version = record["format"]
        if version == FORMAT_VERSION:
            levels = {label: _sheet(**sheet) for label, sheet in record["levels"].items()}
            if record["level"] in levels:
                return Draft(str(record["name"]), _sheet(**record["rules"]), levels, record["level"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise RollscopeError(f"{file}: this backup of unsaved work is damaged, or from a newer version of Rollscope.")


def _folder() -> Path:
    return data_folder() / "drafts"


def _orphans() -> Iterator[tuple[Path, FileLock]]:
    """The backups that no editor holds, newest first, each with its lock taken."""
    for file in sorted(_folder().glob("*.json"), key=_age):
        lock = _lock_of(file)
        try:
            lock.acquire(blocking=False)
        except (Timeout, OSError):
            continue
        yield file, lock


def _age(file: Path) -> float:
    try:
        return -file.stat().st_mtime
    except OSError:  # its editor has just saved
        return 0.0


def _lock_of(file: Path) -> FileLock:
    return FileLock(file.with_suffix(".lock"))


def _plain(sheet: Sheet) -> dict[str, Any]:
    return {"text": sheet.text, "saved": sheet.saved, "path": sheet.path and str(sheet.path)}


def _sheet(text: object, saved: object, path: str | None) -> Sheet:
    if not isinstance(text, str) or not isinstance(saved, str | None):
        raise TypeError
    return Sheet(text, saved, None if path is None else Path(path))
