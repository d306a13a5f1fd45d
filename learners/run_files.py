"""Saving a run's files, so that neither a full disk nor a file that is open elsewhere loses its work.

Windows refuses to replace a file that another program has open. The new content of `weights.safetensors` then goes to
a spare, `weights.1.safetensors`. The spare with the highest number is always the newest copy.
"""

import contextlib
import errno
import glob
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from ..engine import RollscopeError
from ..engine.files import FileInUse, move_over, replacing

WEIGHTS, CHECKPOINT = "weights.safetensors", "checkpoint.safetensors"


@dataclass(frozen=True)
class Saved:
    """What came of one save."""

    notice: str | None = None  # for the user, unless every file is in its place
    is_whole: bool = True  # everything is on the disk, if only in spares

    def require_whole(self) -> None:
        if not self.is_whole:
            raise RollscopeError(self.notice)


def lock_folder(folder: Path) -> BaseFileLock:
    """Create `folder` and keep other runs out of it. The system frees the lock if this process is killed."""
    lock = FileLock(folder / ".lock", timeout=0, thread_local=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise RollscopeError(f"{folder} is in use by another run.") from None
    except OSError as error:
        raise RollscopeError(f"{folder}: a run cannot be kept here ({error.strerror}).") from None
    return lock


def newest(path: Path) -> Path:
    """The file that holds what was last stored for `path`."""
    spares = _spares(path)
    return spares[max(spares)] if spares else path


def write_file(path: Path, content: bytes) -> None:
    """Replace `path` in one step."""
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def store(path: Path, content: bytes) -> None:
    """Replace `path` in one step, or leave `content` in a spare while it is in use."""
    older = _spares(path)
    if not older:
        try:
            write_file(path, content)
        except FileInUse:
            write_file(_spare(path, 1), content)
        return
    write_file(spare := _spare(path, max(older) + 1), content)
    with contextlib.suppress(PermissionError):
        for each in older.values():
            each.unlink()
        move_over(spare, path)


def save_run(weights: Path, content: bytes, run: Path, store_run: Callable[[], None], is_last: bool) -> Saved:
    """Store the weights first, since they are small and matter most, and then the file that the run resumes from."""
    weights_failure = _failure(weights, lambda: _store_weights(weights, content, is_last))
    run_failure = _failure(run, store_run)
    lines = [weights_failure or _in_use(weights), run_failure or _in_use(run)]
    if run_failure and not weights_failure:
        lines.append(f"The best weights are saved in {newest(weights)}.")
    return Saved(" ".join(filter(None, lines)) or None, not (weights_failure or run_failure))


def _store_weights(path: Path, content: bytes, is_last: bool) -> None:
    try:
        store(path, content)
    except OSError as error:
        if not (is_last and error.errno == errno.ENOSPC and newest(path).is_file()):
            raise
        _overwrite(newest(path), content)


def _overwrite(path: Path, content: bytes) -> None:
    """For a disk with no room for both copies. The file grows first, so that lack of room leaves its content alone."""
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(content[size:])
        with path.open("rb+") as file:
            file.write(content)
        size = len(content)
    finally:
        with path.open("rb+") as file:
            file.truncate(size)


def _failure(path: Path, write: Callable[[], None]) -> str | None:
    try:
        write()
    except OSError as error:
        return f"{path} could not be saved: {error.strerror}." if error.strerror else str(error)
    return None


def _in_use(path: Path) -> str | None:
    if (spare := newest(path)) == path:
        return None
    return (
        f"{path} is read-only or open in another program, so its newest version is in {spare.name}. "
        "Close it there, and the run's next save will replace it."
    )


def _spare(path: Path, number: int) -> Path:
    return path.with_suffix(f".{number}{path.suffix}")


def _spares(path: Path) -> dict[int, Path]:
    found = path.parent.glob(f"{glob.escape(path.stem)}.*{path.suffix}")
    return {int(number): each for each in found if (number := each.stem[len(path.stem) + 1 :]).isdecimal()}
