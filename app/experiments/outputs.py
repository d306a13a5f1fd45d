"""Files that are made from stored results, and so can wait while another program has them open.

Windows refuses to replace an open file. Its writing is then put off, and whoever shows the run calls `retry` and shows
`notice`.
"""

import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from ...engine.files import FileInUse
from ...engine.tables import csv_text
from ...learners.run_files import write_file

RETRY_EVERY_S = 2.0
RETRY_SHARE = 0.05  # of a run's time, at most, goes on retrying

_waiting: dict[Path, Callable[[], None]] = {}
_writing = threading.RLock()  # so that a retry never follows a newer write of the same file


def write(path: Path, writer: Callable[[], None]) -> None:
    """Call `writer`, which replaces `path`. If the file is in use, keep `writer` for `retry`."""
    with _writing:
        try:
            writer()
        except FileInUse:
            put_off(path, writer)
        except OSError:
            _waiting.pop(path.absolute(), None)
            raise
        else:
            _waiting.pop(path.absolute(), None)


def write_bytes(path: Path, content: bytes) -> None:
    write(path, lambda: write_file(path, content))


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="replace"))


def write_csv(path: Path, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    write_text(path, csv_text(header, rows))


def put_off(path: Path, writer: Callable[[], None]) -> None:
    _waiting[path.absolute()] = writer


def is_waiting(path: Path) -> bool:
    return bool(_waiting) and path.absolute() in _waiting


def waiting(folder: Path) -> list[Path]:
    """The files in `folder` and below it that are still to be written."""
    return [path for path in list(_waiting) if path.is_relative_to(folder.absolute())]


def retry(*folders: Path) -> None:
    """This takes over a second for each file that is still in use."""
    with _writing:
        for path in {path: None for folder in folders for path in waiting(folder)}:
            write(path, _waiting[path])


class Retries:
    """For a loop that has other work to do."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._due = folder, 0.0

    def attempt(self) -> None:
        """Retry, if it is time to."""
        if _waiting and (began := time.perf_counter()) >= self._due:
            retry(self._folder)
            now = time.perf_counter()
            self._due = now + max(RETRY_EVERY_S, (now - began) / RETRY_SHARE)


def notice(folder: Path) -> str:
    """Which files to close. It is empty if none is waiting."""
    if not (paths := waiting(folder)):
        return ""
    verb, pronoun = ("is", "it") if len(paths) == 1 else ("are", "them")
    return (
        f"{', '.join(map(str, paths))} {verb} open in another program, or read-only, and {verb} not up to date. "
        f"Close {pronoun} there. No result is lost."
    )
