"""The one way to head, version and validate a stored file.

Text is parsed by `json` and only then checked by msgspec, whose own parser refuses two things that stored files hold:
NaN, such as a loss before the first update, and lone surrogates, such as a file name that is not UTF-8.
"""

import contextlib
import json
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from safetensors import SafetensorError

from .errors import RollscopeError
from .files import read_text

T = TypeVar("T")
Record = dict[str, Any]
Int64 = Annotated[int, msgspec.Meta(gt=-(2**63), le=2**63 - 1)]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]

_BAD_BYTES = (msgspec.DecodeError, SafetensorError, zlib.error, RecursionError)
DAMAGE = (*_BAD_BYTES, ValueError, LookupError, TypeError, AttributeError, OverflowError)
"""What decoding a damaged file, or using its content, can raise."""


@dataclass(frozen=True)
class FileFormat:
    """A kind of file. Its heading is two fields of a JSON object, which give the kind and the version.

    A *schema* is any type that msgspec can check, such as a dataclass. It describes the newest version.
    """

    name: str  # completes "This file holds ..."
    version: int  # the newest, which is the one that is written
    kind: str | None = None  # None for a file that is known by its name and place alone
    migrations: Mapping[int, Callable[[Record], object]] = field(default_factory=dict)  # each edits n into n + 1
    kind_key: str = "format"
    version_key: str = "version"

    def headed(self, content: Any) -> Record:
        """The heading and then the fields of `content`, ready for `json.dumps`."""
        heading = {self.kind_key: self.kind} if self.kind else {}
        return heading | {self.version_key: self.version} | plain(content)

    def version_of(self, record: Any) -> int:
        """Refuse a file of another kind, or of a later version."""
        fields = record if isinstance(record, dict) else {}
        kind, version = fields.get(self.kind_key), fields.get(self.version_key)
        if self.kind and kind != self.kind and isinstance(kind, str) and kind.isprintable():
            raise RollscopeError(f"this file holds {kind[:100]}, not {self.name}.")
        if (self.kind and kind != self.kind) or type(version) is not int or version < 1:
            raise self.damaged("it does not say what it is")
        if version > self.version:
            raise RollscopeError(f"this file is in format {version}, which needs a newer version of Rollscope.")
        return version

    def load(self, record: Any, schema: type[T]) -> T:
        """Parsed JSON as `schema`, once it is migrated in place. Call it inside `reading`."""
        for version in range(self.version_of(record), self.version):
            if version in self.migrations:
                self.migrations[version](record)
        return msgspec.convert(record, schema, dec_hook=lambda _, text: Path(text))  # the one type that it lacks

    def read(self, path: Path, schema: type[T], limit_bytes: int) -> T:
        """The content of a file that is all JSON."""
        text = read_text(path, limit_bytes)
        with self.reading(path):
            return self.load(json.loads(text), schema)

    @contextlib.contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """Turn whatever goes wrong while a file's content is decoded or used into an error that names the file."""
        with naming(path):
            try:
                yield
            except RollscopeError:
                raise
            except DAMAGE as error:
                raise self.damaged(error) from None

    def damaged(self, reason: object) -> RollscopeError:
        """The error for `naming` to put the file's name before."""
        return RollscopeError(f"this file is damaged, or does not hold {self.name} ({str(reason)[:300]}).")


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put a file's name before the text of a `RollscopeError` or an `OSError`."""
    try:
        yield
    except RollscopeError as error:
        raise RollscopeError(f"{path}: {error}") from None
    except OSError as error:
        raise RollscopeError(f"{path}: {error.strerror or error}.") from None


def plain(content: Any) -> Any:
    """Dataclasses and structs as dictionaries, paths as text, and NumPy's numbers as Python's."""
    return msgspec.to_builtins(content, enc_hook=lambda value: str(value) if isinstance(value, Path) else value.item())


def require(condition: object, problem: str) -> None:
    """A check that a schema cannot express. `problem` says how the file is damaged."""
    if not condition:
        raise ValueError(problem)
