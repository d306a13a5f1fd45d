"""Named arrays with JSON facts, in a safetensors file that says what it is and shows any damage."""

import contextlib
import json
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from ..engine import Game, RollscopeError
from .run_files import write_file

_KEY = "rollscope"
_DAMAGE = (safetensors.SafetensorError, zlib.error, ValueError, LookupError, TypeError, AttributeError, OverflowError)


class MadeFor(NamedTuple):
    """The rules that something was trained on. It fits every level of them."""

    name: str
    identity: str

    @classmethod
    def of(cls, game: Game) -> "MadeFor":
        return cls(game.name, game.identity)

    def require(self, game: Game, subject: str) -> None:
        if self.identity != game.identity:
            made_for = "other rules of " * (self.name == game.name) + self.name
            raise RollscopeError(f"{subject} was made for {made_for}, and does not fit {game.name}.")


def pack_tensors(
    kind: str, version: int, game: Game, arrays: Mapping[str, np.ndarray], facts: Mapping[str, Any]
) -> bytes:
    """A file's content. `kind` names the file in messages, such as "DQN weights"."""
    header = {"kind": kind, "version": version, "game": game.name, "identity": game.identity, **facts}
    whole = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return safetensors.numpy.save(whole, {_KEY: json.dumps({**header, "checksum": _checksum(header, whole)})})


def write_tensors(
    path: Path, kind: str, version: int, game: Game, arrays: Mapping[str, np.ndarray], facts: Mapping[str, Any]
) -> None:
    write_file(path, pack_tensors(kind, version, game, arrays, facts))


def read_facts(path: Path, kind: str, version: int, game: Game | None = None) -> dict[str, Any]:
    """A file's facts alone, which is quick. Only `read_tensors` verifies the checksum."""
    if not path.is_file():
        raise RollscopeError(f"{path}: {'this is not a file' if path.exists() else 'there is no such file'}.")
    with blaming(path, kind), safetensors.safe_open(path, "numpy") as file:
        facts = json.loads((file.metadata() or {})[_KEY])
        if facts["kind"] != kind:
            raise RollscopeError(f"this file holds {facts['kind']}, not {kind}.")
        if facts["version"] > version:
            raise RollscopeError(f"this file is in format {facts['version']}, which needs a newer Rollscope.")
        if game is not None:
            MadeFor(facts["game"], facts["identity"]).require(game, "this file")
        return facts


def kind_of(path: Path) -> str:
    """What a file says that it holds, such as "DQN weights"."""
    with blaming(path, "weights"), safetensors.safe_open(path, "numpy") as file:
        return str(json.loads((file.metadata() or {})[_KEY])["kind"])


def read_tensors(
    path: Path, kind: str, version: int, game: Game | None = None
) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """A file's arrays and facts. One of another kind, a later version or other rules than `game`'s is refused."""
    facts = read_facts(path, kind, version, game)
    with blaming(path, kind):
        arrays = safetensors.numpy.load_file(path)
        if facts.pop("checksum") != _checksum(facts, arrays):
            raise ValueError("the checksum differs")
        return arrays, facts


@contextlib.contextmanager
def blaming(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever goes wrong while a file's content is used into an error that names the file."""
    try:
        yield
    except RollscopeError as error:
        raise RollscopeError(f"{path}: {error}") from None
    except OSError as error:
        raise RollscopeError(f"{path}: {error.strerror or error}.") from None
    except _DAMAGE as error:
        raise RollscopeError(f"{path}: this file is damaged, or does not hold {kind} ({error}).") from None


def _checksum(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> int:
    checksum = zlib.crc32(json.dumps(header).encode())
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(array.data, zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), checksum))
    return checksum
