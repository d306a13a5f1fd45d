"""What every resumable output folder has: a lock, and a record that says whose it is."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...engine import RollscopeError
from ...engine.stored import FileFormat
from ...learners.run_files import lock_folder, write_file
from . import outputs

FORMAT = FileFormat("an experiment's record", 2, version_key="format")  # of a batch and of a reproduction
MAX_RECORD_BYTES = 256_000_000


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Create `folder` and keep other runs out of it. The system frees the lock if this process is killed."""
    _refuse_a_file(folder)
    lock = lock_folder(folder)
    try:
        yield
    finally:
        lock.release()


def write_record(path: Path, record: dict[str, Any], kind: FileFormat = FORMAT, can_wait: bool = True) -> None:
    """A new record must be there before any result. One that only notes a further run can wait."""
    write = outputs.write_bytes if can_wait and path.exists() else write_file
    write(path, json.dumps(kind.headed(record), indent=1).encode() + b"\n")


def read_record(path: Path, kind: FileFormat = FORMAT) -> dict[str, Any]:
    return kind.read(path, dict[str, Any], MAX_RECORD_BYTES)


def damaged(path: Path) -> RollscopeError:
    return RollscopeError(f"{path} is damaged, or is not Rollscope's.")


def refuse_to_replace(folder: Path, *patterns: str) -> None:
    """Before a new run: files that it would write may be the user's own."""
    _refuse_a_file(folder)
    for pattern in patterns:
        for path in folder.glob(pattern):
            raise RollscopeError(f"{path} is there already, and could be replaced. Move it, or choose another folder.")


def refusal(folder: Path, difference: str) -> RollscopeError:
    return RollscopeError(f"{folder} holds a different experiment: {difference}. Choose another folder.")


def _refuse_a_file(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise RollscopeError(f"{folder} is a file, and results need a folder.")
