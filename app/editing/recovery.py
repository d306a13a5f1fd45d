"""Unsaved work, kept on disk so that it survives a crash."""

import contextlib
import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ...engine import RollscopeError
from ...engine.files import data_folder
from ...engine.stored import FileFormat, require
from ...learners.run_files import write_file
from .draft import Draft, Sheet

FORMAT = FileFormat("a backup of unsaved work", 1, version_key="format")
_LIMIT_BYTES = 200_000_000


@dataclass(frozen=True)
class _Backup:
    name: str
    level: str
    rules: Sheet
    levels: dict[str, Sheet]

    def __post_init__(self) -> None:
        require(self.level in self.levels, "the level that was open is missing")


class Recovery:
    """One editor's backup file. It is locked while that editor lives, so another window leaves it alone."""

    def __init__(self) -> None:
        self._file = _folder() / f"{uuid.uuid4().hex}.json"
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
        backup = _Backup(draft.name, draft.level, draft.rules, draft.levels)
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            if self._lock is None:
                self._lock = _lock_of(self._file)
                self._lock.acquire()
            write_file(self._file, json.dumps(FORMAT.headed(backup), indent=1).encode())
        except OSError as error:
            raise RollscopeError(f"Unsaved work cannot be backed up in {_folder()}: {error.strerror}.") from None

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
    return Draft(**vars(FORMAT.read(file, _Backup, _LIMIT_BYTES)))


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
