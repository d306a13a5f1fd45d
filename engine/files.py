"""Where the user's data lives, and how files are read and replaced."""

import contextlib
import os
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_data_path

from .errors import RollscopeError

_PAUSES_S = (0.01, 0.03, 0.1, 0.2, 0.4, 0.8, 0.0)  # long enough for a virus scanner to read a file


class FileInUse(PermissionError):
    """Another program keeps a file from being replaced. Long jobs say so and go on."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.strerror = "It is read-only or open in another program. Close it there"

    def __str__(self) -> str:
        return f"{self.args[0]} could not be replaced. {self.strerror}."


def data_folder() -> Path:
    """The home of recordings, demonstrations, training runs and settings. ROLLSCOPE_DATA moves it."""
    return Path(os.environ.get("ROLLSCOPE_DATA") or user_data_path("rollscope"))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name to write to. It becomes `path` only once it is whole and on the disk.

    Every failure names `path`, and leaves it as it was.
    """
    temporary = path.with_name(f".{uuid.uuid4().hex[:12]}.tmp{path.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        move_over(temporary, path)
    except OSError as error:
        if error.errno is None or str(error.filename or temporary) != str(temporary):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


@contextlib.contextmanager
def saving(path: Path) -> Iterator[Path]:
    """`replacing`, for a file that the user asked for: whatever stops it is explained as a `RollscopeError`."""
    try:
        with replacing(path) as temporary:
            temporary.touch()  # so that a missing or read-only folder is reported before any work
            yield temporary
    except (OSError, RollscopeError) as error:
        reason = f"{error.strerror}." if isinstance(error, OSError) else error
        raise RollscopeError(f"{path} was not saved: {reason}") from None


def move_over(source: Path, target: Path) -> None:
    """Rename `source` to `target`. Windows refuses while a program has either open, so wait a little for that."""
    for pause_s in _PAUSES_S:
        try:
            source.replace(target)
            return
        except PermissionError:
            if target.is_dir():
                raise
            time.sleep(pause_s)
    raise FileInUse(target)


def require_file(path: Path) -> None:
    """Refuse a missing file, a folder, or a pipe that would never end."""
    try:
        if not path.is_file():
            raise RollscopeError(f"{path}: {'this is not a file' if path.exists() else 'there is no such file'}.")
    except OSError as error:
        raise RollscopeError(f"{path}: {error.strerror}.") from None


def read_text(path: Path, limit_bytes: int) -> str:
    """A user's UTF-8 text file, without its byte order mark and with every line ending as LF."""
    require_file(path)
    try:
        if path.stat().st_size > limit_bytes:
            raise RollscopeError(f"{path}: the file is larger than the limit of {limit_bytes:,} bytes.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RollscopeError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    except OSError as error:
        raise RollscopeError(f"{path}: {error.strerror}.") from None
