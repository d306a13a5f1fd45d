"""A run's corrections, as they are kept in its folder."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...engine import GameSource
from ...engine.state import Status
from ...engine.stored import Count, FileFormat, Int64, naming
from ...learners.run_files import write_file

FILE = "corrections.json"
FORMAT = FileFormat("a run's corrections", 1, kind="rollscope corrections")
_LIMIT_BYTES = 64_000_000


@dataclass(frozen=True)
class StoredCorrection:
    source: GameSource
    seed: int
    actions: tuple[str, ...]  # from the game's start to the person's last move
    tick: Count  # at which the person took over
    before: tuple[Status, Count, bool, Int64] | None  # the fields of an `Attempt`


@dataclass(frozen=True)
class _StoredCorrections:
    corrections: tuple[StoredCorrection, ...]  # newest first


def read_corrections(folder: Path) -> tuple[StoredCorrection, ...]:
    path = folder / FILE
    return FORMAT.read(path, _StoredCorrections, _LIMIT_BYTES).corrections if path.exists() else ()


def write_corrections(folder: Path, corrections: Sequence[StoredCorrection]) -> None:
    with naming(path := folder / FILE):
        write_file(path, json.dumps(FORMAT.headed(_StoredCorrections(tuple(corrections)))).encode())
