"""The file of a demonstration: a line of JSON for its header, and then one for each passage as it is played.

Each line carries the CRC-32 of its own content and of all before it. A last line that a crash left unfinished is
ignored, so any beginning of a file is a demonstration that was cut short.
"""

import contextlib
import dataclasses
import json
import os
import uuid
import zlib
from datetime import datetime
from pathlib import Path

import msgspec

from ...engine import Game, RollscopeError
from ...engine.files import read_text, replacing
from ...engine.stored import DAMAGE, FileFormat, Record, plain, require
from .demonstration import Demonstration, Passage

SUFFIX = ".rolldemo"
FORMAT = FileFormat("a demonstration", 3, "rollscope-demonstration", {1: lambda old: old.update(system_maths=True)})
MAX_FILE_BYTES = 1_000_000_000  # an environment's holds its pictures


class Writer:
    """Creates a demonstration's file, and adds to its end. It holds nothing open, so the file can always be moved."""

    def __init__(self, folder: Path, game: Game, seed: int, passages: list[Passage], first_seen: bytes = b"") -> None:
        created = datetime.now().astimezone()
        label = "".join(letter if letter.isalnum() else "-" for letter in game.name[:40])
        self.name = f"{label}-{created:%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:8]}"
        self.path = folder / f"{self.name}{SUFFIX}"
        self._crc = 0
        header = {"name": self.name, "created": created.isoformat(), "game": game.source, "identity": game.identity}
        header |= {"seed": seed, "system_maths": game.system_maths, "first_seen": first_seen}
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as temporary:
            temporary.write_bytes(self._lines([FORMAT.headed(header), *plain(passages)]))

    def append(self, passages: list[Passage], sync: bool = False) -> None:
        """`sync` waits for the disk, which only a power cut needs."""
        with self.path.open("rb+") as file:
            file.seek(0, os.SEEK_END)
            file.write(self._lines(plain(passages)))
            if sync:
                file.flush()
                os.fsync(file.fileno())

    def _lines(self, records: list[Record]) -> bytes:
        lines = []
        for record in records:
            self._crc = _checksum(record, self._crc)
            lines.append(json.dumps({**record, "crc": self._crc}) + "\n")
        return "".join(lines).encode()


def read_demonstration(path: Path | str) -> Demonstration:
    """The demonstration in a file, which is checked but not yet played."""
    path = Path(path)
    *lines, last = read_text(path, MAX_FILE_BYTES).split("\n")
    with contextlib.suppress(*DAMAGE):
        if isinstance(json.loads(last), dict):
            lines.append(last)
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    with FORMAT.reading(path):
        require(numbered, "its first line is unfinished")
        version = FORMAT.version_of(json.loads(numbered[0][1]))
    demonstration, passages, crc = None, [], 0
    for number, line in numbered:
        try:
            record = json.loads(line)
            require(record.pop("crc") == (crc := _checksum(record, crc)), "the line's checksum differs")
            if demonstration is None:
                demonstration = _header(record)
            else:
                passages.append(_passage(record, version))
        except DAMAGE as error:
            raise RollscopeError(f"{path}:{number}: {FORMAT.damaged(error)}") from None
    assert demonstration is not None
    return dataclasses.replace(demonstration, passages=tuple(passages))


def _checksum(record: Record, before: int) -> int:
    return zlib.crc32(json.dumps(record, sort_keys=True).encode(), before)


def _header(record: Record) -> Demonstration:
    created = datetime.fromisoformat(record["created"])
    require(created.tzinfo and 1971 <= created.year <= 2999, "its date is out of range")
    return FORMAT.load(record | {"created": created, "source": record["game"], "passages": ()}, Demonstration)


def _passage(record: Record, version: int) -> Passage:
    require(record["moves"], "a line has no moves")
    require(len(record.get("replies", "")) in (0, len(record["moves"])), "a line's replies do not fit its moves")
    if version == 1:
        record["moves"] = record["moves"].replace("X", "S")  # its letter for USE
    return msgspec.convert(record, Passage)
