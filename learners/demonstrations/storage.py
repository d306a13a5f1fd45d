"""The file of a demonstration: a line of JSON for its header, and then one for each passage as it is played.

Each line carries the CRC-32 of its own content and of all before it. A last line that a crash left unfinished is
ignored, so any beginning of a file is a demonstration that was cut short.
"""

import dataclasses
import json
import os
import uuid
import zlib
from datetime import datetime
from pathlib import Path
from typing import Any

from ...engine import Game, GameSource, RollscopeError
from ...engine.files import read_text, replacing
from ...engine.state import STATUSES
from .demonstration import ACTION_OF_LETTER, Demonstration, Passage

SUFFIX = ".rolldemo"
FORMAT, VERSION = "rollscope-demonstration", 2
MAX_FILE_BYTES = 32_000_000


class Writer:
    """Creates a demonstration's file, and adds to its end. It holds nothing open, so the file can always be moved."""

    def __init__(self, folder: Path, game: Game, seed: int, passages: list[Passage]) -> None:
        created = datetime.now().astimezone()
        label = "".join(letter if letter.isalnum() else "-" for letter in game.name[:40])
        self.name = f"{label}-{created:%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:8]}"
        self.path = folder / f"{self.name}{SUFFIX}"
        self._crc = 0
        header = {
            "format": FORMAT,
            "version": VERSION,
            "name": self.name,
            "created": created.isoformat(),
            "game": dataclasses.asdict(game.source),
            "identity": game.identity,
            "seed": seed,
            "system_maths": game.system_maths,
        }
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as temporary:
            temporary.write_bytes(self._lines([header, *(passage._asdict() for passage in passages)]))

    def append(self, passages: list[Passage], sync: bool = False) -> None:
        """`sync` waits for the disk, which only a power cut needs."""
        with self.path.open("rb+") as file:
            file.seek(0, os.SEEK_END)
            file.write(self._lines([passage._asdict() for passage in passages]))
            if sync:
                file.flush()
                os.fsync(file.fileno())

    def _lines(self, records: list[dict[str, Any]]) -> bytes:
        lines = []
        for record in records:
            self._crc = _checksum(record, self._crc)
            lines.append(json.dumps({**record, "crc": self._crc}) + "\n")
        return "".join(lines).encode()


def read_demonstration(path: Path | str) -> Demonstration:
    """The demonstration in a file, which is checked but not yet played."""
    path = Path(path)
    *lines, last = read_text(path, MAX_FILE_BYTES).split("\n")
    if _parse(last) is not None:
        lines.append(last)
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    header = _parse(numbered[0][1]) if numbered else None
    if header is None or header.get("format") != FORMAT:
        raise RollscopeError(f"{path}: this is not a demonstration, or its first line is damaged.")
    if header.get("version") not in (1, VERSION):
        raise RollscopeError(f"{path}: this demonstration has a format that needs a later version of Rollscope.")
    demonstration, passages, crc = None, [], 0
    for number, line in numbered:
        try:
            record = _parse(line) or {}
            if record.pop("crc") != (crc := _checksum(record, crc)):
                raise ValueError
            if demonstration is None:
                demonstration = _header(record)
            else:
                passages.append(_passage(record))
        except (KeyError, TypeError, ValueError, RecursionError):
            raise RollscopeError(f"{path}:{number}: this demonstration is damaged.") from None
    assert demonstration is not None
    return dataclasses.replace(demonstration, passages=tuple(passages))


def _checksum(record: dict[str, Any], before: int) -> int:
    return zlib.crc32(json.dumps(record, sort_keys=True).encode(), before)


def _parse(line: str) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _header(record: dict[str, Any]) -> Demonstration:
    source, name, identity, seed = GameSource(**record["game"]), record["name"], record["identity"], record["seed"]
    _expect((name, identity, seed, *dataclasses.astuple(source)), (str, str, int, str, str, str, str, str, bool))
    created = datetime.fromisoformat(record["created"])
    if created.tzinfo is None or not 1971 <= created.year <= 2999:
        raise ValueError
    system_maths = record["version"] == 1 or record["system_maths"]
    _expect((system_maths,), (bool,))
    return Demonstration(name, created, source, identity, seed, (), system_maths)


def _passage(record: dict[str, Any]) -> Passage:
    passage = Passage(**record)
    _expect(passage, (str, bool, str, int, str))
    is_playable = passage.moves and ACTION_OF_LETTER.keys() >= set(passage.moves)
    if not is_playable or passage.status not in STATUSES or abs(passage.score) >= 2**63:
        raise ValueError
    return passage


def _expect(values: tuple[Any, ...], kinds: tuple[type, ...]) -> None:
    if tuple(map(type, values)) != kinds:
        raise TypeError
