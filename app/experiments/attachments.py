"""Files that travel with the work, so that workers need no shared disk."""

import contextlib
import hashlib
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...engine import RollscopeError

MAX_ATTACHMENT_BYTES = 256_000_000


@dataclass(frozen=True)
class Attachment:
    name: str
    origin: str  # its absolute path on the machine that read it
    content: bytes = field(repr=False)

    @classmethod
    def read(cls, path: Path) -> "Attachment":
        if not path.is_file():
            raise RollscopeError(f"{path}: there is no such file.")
        if path.stat().st_size > MAX_ATTACHMENT_BYTES:
            raise RollscopeError(f"{path}: the file is larger than the limit of {MAX_ATTACHMENT_BYTES:,} bytes.")
        return cls(path.name, str(path.absolute()), path.read_bytes())

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @contextlib.contextmanager
    def on_disk(self) -> Iterator[Path]:
        """The original where it is here and unchanged, so that an agent finds the files beside it. Else a copy."""
        if self._is_at_origin():
            yield Path(self.origin)
            return
        with tempfile.TemporaryDirectory(prefix="rollscope-", ignore_cleanup_errors=True) as folder:
            copy = Path(folder, self.name)
            copy.write_bytes(self.content)
            yield copy

    def _is_at_origin(self) -> bool:
        try:
            return Path(self.origin).read_bytes() == self.content
        except OSError:
            return False
