"""The files that a controller plays from, as they were when the experiment was prepared.

They travel with the work, so that workers need no shared disk and an edit during a run changes nothing.
"""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...engine import RollscopeError
from .dependencies import files_of_agent, files_of_module, import_folder
from .references import References

MAX_ATTACHMENT_BYTES = 256_000_000


@dataclass(frozen=True)
class File:
    digest: str  # of its bytes
    identity: str  # the same, except that Python code keeps it through a change of comments or spacing
    content: bytes | None = field(repr=False)  # None if it does not travel
    is_movable: bool  # whether a copy is sure to be used in its place; an agent may open data by any path


@dataclass(frozen=True)
class Attachment:
    """A weights file, or an agent with the files that it depends on."""

    folder: str  # absolute, on the machine that read it; another system could not unpickle a Path
    name: str  # of the main file; empty for an installed agent
    files: Mapping[str, File]  # by their paths from `folder`
    module: str | None = None  # of an installed agent, which each machine has in a place of its own

    @classmethod
    def of_file(cls, path: Path, is_agent: bool = False) -> "Attachment":
        if not path.is_file():
            raise RollscopeError(f"{path}: there is no such file.")
        if path.stat().st_size > MAX_ATTACHMENT_BYTES:
            raise RollscopeError(f"{path}: the file is larger than the limit of {MAX_ATTACHMENT_BYTES:,} bytes.")
        path = Path(os.path.abspath(path))  # noqa: PTH100 - it keeps the name of a link
        found = files_of_agent(path) if is_agent else {path: None}
        return cls(str(path.parent), path.name, _read(path.parent, found, path))

    @classmethod
    def of_module(cls, module: str) -> "Attachment":
        folder = import_folder(module) or Path.cwd()
        return cls(str(folder), "", _read(folder, files_of_module(module), None), module)

    @property
    def digest(self) -> str:
        return self.files[self.name].digest

    def stamps(self) -> list[tuple[int, int] | None]:
        """Each original's time of change and size, which show an edit even if it was taken back."""
        return [_stamp(path) for path in self._originals().values()]

    def is_copy(self, path: str) -> bool:
        return Path(path) != Path(self.folder, self.name)

    @contextlib.contextmanager
    def on_disk(self, copied: bool = False) -> Iterator[Path]:
        """The original where all is here and unchanged, so that an agent finds any file beside it. Else a copy."""
        changed = {name: p for name, p in self._originals().items() if _digest(p) != self.files[name].digest}
        if self.module is None and not changed and not copied:
            yield Path(self.folder, self.name)
            return
        for name, path in changed.items():
            if not self.files[name].is_movable and (self.files[name].content is None or path.exists()):
                raise RollscopeError(
                    f"{path} was changed during the run, or a worker lacks it, so the run stopped. "
                    "Put it back as it was to resume."
                )
        with tempfile.TemporaryDirectory(prefix="rollscope-", ignore_cleanup_errors=True) as folder:
            for name, file in self.files.items():
                if file.content is not None:
                    _write(Path(folder, name), file.content)
            yield Path(folder, self.name)

    def _originals(self) -> dict[str, Path]:
        folder = (self.module and import_folder(self.module)) or self.folder
        return {name: Path(folder, name) for name in self.files}


def _read(folder: Path, found: Mapping[Path, References | None], main: Path | None) -> dict[str, File]:
    """The files within `folder` travel with `main`, up to MAX_ATTACHMENT_BYTES."""
    files, room = {}, MAX_ATTACHMENT_BYTES if main else -1
    imports_move = not any(each and each.uses_sys_path for each in found.values())
    for path, references in found.items():
        content = path.read_bytes() if path.is_relative_to(folder) and path.stat().st_size <= room else None
        room -= len(content or b"")
        digest = (_digest(path) or "") if content is None else hashlib.sha256(content).hexdigest()
        name = Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path
        is_movable = content is not None and (path == main or (imports_move and references is not None))
        files[name.as_posix()] = File(digest, references.digest if references else digest, content, is_movable)
    return files


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise RollscopeError(f"{path} could not be written: {error.strerror}.") from None


def _digest(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
