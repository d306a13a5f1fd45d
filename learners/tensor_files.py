"""Named arrays with JSON facts, in a safetensors file that says what it is and shows any damage."""

import json
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from ..engine import Game, RollscopeError
from ..engine.files import require_file
from ..engine.stored import FileFormat, Record, require
from .run_files import write_file

_KEY = "rollscope"


class MadeFor(NamedTuple):
    """The rules that something was trained on. It fits every level of them."""

    name: str
    identity: str

    @classmethod
    def of(cls, game: Game) -> "MadeFor":
        return cls(game.name, game.identity)

    def require(self, game: Game, subject: str) -> None:
        if self.identity != game.identity:
            if (player := game.other_side_with(self.identity)) is not None:
                raise RollscopeError(f"{subject} was made for player {player} of {game.name}, and fits only that side.")
            made_for = "other rules of " * (self.name == game.name) + self.name
            raise RollscopeError(f"{subject} was made for {made_for}, and does not fit {game.name}.")


def tensor_format(name: str, version: int, migrations: Mapping[int, Callable[[Record], object]] = {}) -> FileFormat:
    """`name`, such as "DQN weights", is also the kind that is written in the file."""
    return FileFormat(name, version, name, migrations, kind_key="kind")


def pack_tensors(kind: FileFormat, game: Game, arrays: Mapping[str, np.ndarray], facts: Mapping[str, Any]) -> bytes:
    """A file's content."""
    header = kind.headed({"game": game.name, "identity": game.identity, **facts})
    whole = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return safetensors.numpy.save(whole, {_KEY: json.dumps({**header, "checksum": _checksum(header, whole)})})


def write_tensors(
    path: Path, kind: FileFormat, game: Game, arrays: Mapping[str, np.ndarray], facts: Mapping[str, Any]
) -> None:
    write_file(path, pack_tensors(kind, game, arrays, facts))


def read_facts(path: Path, kind: FileFormat, game: Game | None = None) -> Record:
    """A file's facts as they were written, which is quick. Only `read_tensors` verifies the checksum."""
    require_file(path)
    with kind.reading(path):
        kind.version_of(facts := _facts(path))
        if game is not None:
            MadeFor(facts["game"], facts["identity"]).require(game, "this file")
        return facts


def kind_of(path: Path) -> str:
    """What a file says that it holds, such as "DQN weights"."""
    with tensor_format("weights", 1).reading(path):
        return str(_facts(path)["kind"])


def read_tensors(path: Path, kind: FileFormat, game: Game | None = None) -> tuple[dict[str, np.ndarray], Record]:
    """A file's arrays and facts. One of another kind, a later version or other rules than `game`'s is refused."""
    facts = read_facts(path, kind, game)
    with kind.reading(path):
        arrays = safetensors.numpy.load_file(path)
        require(facts.pop("checksum") == _checksum(facts, arrays), "the checksum differs")
        return arrays, facts


def _facts(path: Path) -> Record:
    with safetensors.safe_open(path, "numpy") as file:
        return json.loads((file.metadata() or {})[_KEY])


def _checksum(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> int:
    checksum = zlib.crc32(json.dumps(header).encode())
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(array.data, zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), checksum))
    return checksum
