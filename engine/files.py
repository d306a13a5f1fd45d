"""Where the user's data lives, and how files are read and replaced."""

import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_data_path

from .errors import RollscopeError


def data_folder() -> Path:
    """The home of recordings, demonstrations, training runs and settings. ROLLSCOPE_DATA moves it."""
    return Path(os.environ.get("ROLLSCOPE_DATA") or user_data_path("rollscope"))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name to write to. It becomes `path` only once it is whole and on the disk."""
    temporary = path.with_name(f".{uuid.uuid4().hex[:12]}.tmp{path.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        if str(error.filename) != str(temporary):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def read_text(path: Path, limit_bytes: int) -> str:
    """A user's UTF-8 text file, without its byte order mark and with every line ending as LF."""
    try:
        if not path.is_file():
            raise RollscopeError(f"{path}: {'this is not a file' if path.exists() else 'there is no such file'}.")
        if path.stat().st_size > limit_bytes:
            raise RollscopeError(f"{path}: the file is larger than the limit of {limit_bytes:,} bytes.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RollscopeError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    except OSError as error:
        raise RollscopeError(f"{path}: {error.strerror}.") from None
