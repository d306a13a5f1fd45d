"""Numbered tasks that each give named arrays, kept in a folder so that a stopped batch resumes."""

import contextlib
import json
import zipfile
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ...engine import RollscopeError
from ...engine.files import replacing
from .folders import damaged, locked, read_record, refusal, refuse_to_replace, write_record
from .machine import VERSION, describe_sitting
from .pace import Pace, Progress
from .pools import Lost, Pool

T = TypeVar("T")
Arrays = dict[str, np.ndarray]

RECORD = "batch.json"


class Batch:
    def __init__(self, folder: Path, description: Mapping[str, Any], size: int) -> None:
        """`description` is whatever decides the results. A folder that has another is refused."""
        self.folder, self.size = folder, size
        self._description = json.loads(json.dumps({**description, "tasks": size, "rollscope": VERSION}))
        self._record()

    def run(
        self, work: Callable[[Sequence[T], int], Arrays], tasks: Sequence[T], pool: Pool, stage: str
    ) -> Generator[Progress, None, None]:
        with locked(self.folder):
            missing = [number for number in range(self.size) if not self._path(number).exists()]
            if not missing:
                return
            done, record = self.size - len(missing), self._record()
            record["sittings"].append(describe_sitting(done, pool.describe()))
            write_record(self.folder / RECORD, record)
            pace = Pace(stage, done, self.size)
            with contextlib.closing(pool.map(work, tasks, missing)) as arrivals:
                for arrival in arrivals:
                    if arrival is not None:
                        self._store(*arrival)
                        done += 1
                    yield pace.at(done)

    def result(self, number: int) -> Arrays | None:
        """None for a task that has not finished."""
        try:
            with np.load(self._path(number), allow_pickle=False) as stored:
                return dict(stored)
        except FileNotFoundError:
            return None
        except (ValueError, EOFError, zipfile.BadZipFile):
            raise RollscopeError(f"{self._path(number)} is damaged. Delete it, and it will be made again.") from None

    def _store(self, number: int, result: Arrays | Lost) -> None:
        if isinstance(result, Lost):
            raise RollscopeError(f"Task {number} of {self.folder} could not be run. {result.reason}")
        with replacing(self._path(number)) as temporary:
            np.savez_compressed(temporary, **result)  # type: ignore[arg-type]

    def _record(self) -> dict[str, Any]:
        path = self.folder / RECORD
        if not path.exists():
            refuse_to_replace(self.folder, "*.npz")
            return {"description": self._description, "sittings": []}
        record = read_record(path)
        if not isinstance(record.get("description"), dict) or not isinstance(record.get("sittings"), list):
            raise damaged(path)
        for name, value in self._description.items():
            if (stored := record["description"].get(name)) != value:
                is_brief = isinstance(stored, int | float | str)
                raise refusal(self.folder, f"it has {name} = {stored}" if is_brief else f"its {name} are not the same")
        return record

    def _path(self, number: int) -> Path:
        return self.folder / f"{number}.npz"
