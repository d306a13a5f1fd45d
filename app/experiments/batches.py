"""Numbered tasks that each give named arrays, kept in a folder so that a stopped batch resumes."""

import contextlib
import io
import json
import zipfile
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, TypeVar

import numpy as np

from ...engine import RollscopeError
from . import outputs
from .folders import FORMAT, locked, read_record, refusal, refuse_to_replace, write_record
from .machine import VERSION, describe_run
from .pace import StageProgress, TimeEstimator
from .pools import Lost, Pool

T = TypeVar("T")
Arrays = dict[str, np.ndarray]

RECORD = "batch.json"


class _BatchRecord(TypedDict):
    description: dict[str, Any]
    sittings: list[Any]


class Batch:
    def __init__(self, folder: Path, description: Mapping[str, Any], size: int) -> None:
        """`description` is whatever decides the results. A folder that has another is refused.

        An earlier version's results are read, and never added to.
        """
        self.folder, self.size = folder, size
        self._unwritten: dict[int, Arrays] = {}
        self._description = json.loads(json.dumps({**description, "tasks": size, "rollscope": VERSION}))
        self.earlier_version = _earlier_version(self._record())

    def run(
        self, work: Callable[[Sequence[T], int], Arrays], tasks: Sequence[T], pool: Pool, stage: str
    ) -> Generator[StageProgress, None, None]:
        with locked(self.folder):
            missing = [number for number in range(self.size) if not self._path(number).exists()]
            if not missing:
                return
            done, record = self.size - len(missing), self._record()
            if version := _earlier_version(record):
                raise refusal(self.folder, f"Rollscope {version} began it, and this is {VERSION}")
            record["sittings"].append(describe_run(done, pool.describe()))
            write_record(self.folder / RECORD, record)
            estimator = TimeEstimator(stage, done, self.size)
            with contextlib.closing(pool.map(work, tasks, missing)) as arrivals:
                for arrival in arrivals:
                    if arrival is not None:
                        self._store(*arrival)
                        done += 1
                    yield estimator.at(done)

    def result(self, number: int) -> Arrays | None:
        """None for a task that has not finished."""
        try:
            with np.load(self._path(number), allow_pickle=False) as stored:
                return dict(stored)
        except FileNotFoundError:
            return self._unwritten.get(number)
        except (ValueError, EOFError, zipfile.BadZipFile):
            raise RollscopeError(f"{self._path(number)} is damaged. Delete it, and it will be made again.") from None

    def _store(self, number: int, result: Arrays | Lost) -> None:
        if isinstance(result, Lost):
            raise RollscopeError(f"Task {number} of {self.folder} could not be run. {result.reason}")
        packed, path = io.BytesIO(), self._path(number)
        np.savez_compressed(packed, **result)  # type: ignore[arg-type]
        outputs.write_bytes(path, packed.getvalue())
        if outputs.is_waiting(path):  # a virus scanner is reading it
            self._unwritten[number] = result

    def _record(self) -> dict[str, Any]:
        path = self.folder / RECORD
        if not path.exists():
            refuse_to_replace(self.folder, "*.npz")
            return {"description": self._description, "sittings": []}
        record = read_record(path)
        with FORMAT.reading(path):
            FORMAT.load(record, _BatchRecord)
        is_earlier = _earlier_version(record) is not None
        for name, value in self._description.items():
            stored = record["description"].get(name, value if is_earlier else None)
            if name != "rollscope" and not (_agree(stored, value) if is_earlier else stored == value):
                is_brief = isinstance(stored, int | float | str)
                raise refusal(self.folder, f"it has {name} = {stored}" if is_brief else f"its {name} are not the same")
        return record

    def _path(self, number: int) -> Path:
        return self.folder / f"{number}.npz"


def _earlier_version(record: Mapping[str, Any]) -> str | None:
    version = str(record["description"].get("rollscope"))
    return None if (version, record.get("format", FORMAT.version)) == (VERSION, FORMAT.version) else version


def _agree(stored: Any, wanted: Any) -> bool:
    """In all that both have, since versions differ in their settings and in what they record."""
    if isinstance(stored, dict) and isinstance(wanted, dict):
        return all(_agree(stored[name], wanted[name]) for name in stored.keys() & wanted.keys())
    return stored == wanted
