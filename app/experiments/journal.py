"""Appending lines to a file so that neither a kill nor a full disk loses one."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from ...engine import RollscopeError

SYNC_EVERY_S = 2.0
RESERVE_BYTES = 262_144  # more than the longest line


class Journal:
    """A file beside it holds some space back, for the line that finds the disk full."""

    def __init__(self, path: Path, size: int) -> None:
        """Whatever follows the first `size` bytes is a line that was cut short."""
        self._path, self._reserve = path, path.with_name(".reserve")
        with stopping_at(path):
            self._file = path.open("ab", buffering=0)
            self._file.truncate(size)
        self._size, self._synced = size, time.perf_counter()
        self._failure: OSError | None = None
        with contextlib.suppress(OSError):
            self._reserve.write_bytes(os.urandom(RESERVE_BYTES))  # zeros take no space on a disk that compresses

    def append(self, line: bytes) -> None:
        """The line is stored if this returns. Call `check` afterwards."""
        with stopping_at(self._path):
            try:
                self._write(line)
            except OSError as error:
                self._failure = error
                self._release_reserve()
                self._file.truncate(self._size)
                self._write(line)
        self._size += len(line)

    def check(self) -> None:
        """Raise if the last line needed the reserve, since the next could be lost."""
        with stopping_at(self._path):
            if self._failure:
                raise self._failure
            if time.perf_counter() - self._synced > SYNC_EVERY_S:
                os.fsync(self._file.fileno())
                self._synced = time.perf_counter()

    def close(self) -> None:
        self._release_reserve()
        with stopping_at(self._path), self._file:
            os.fsync(self._file.fileno())

    def _write(self, data: bytes) -> None:
        while data:
            data = data[self._file.write(data) :]

    def _release_reserve(self) -> None:
        with contextlib.suppress(OSError):
            self._reserve.unlink()


@contextlib.contextmanager
def stopping_at(path: Path) -> Iterator[None]:
    """Name the file in an error from writing it, which the system does not."""
    try:
        yield
    except OSError as error:
        advice = " If another program has it open, close it there." if isinstance(error, PermissionError) else ""
        raise RollscopeError(
            f"{path} could not be written: {error.strerror or error}.{advice} "
            "The episodes so far are kept, and running the experiment again resumes it."
        ) from None
