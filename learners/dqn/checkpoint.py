"""A run's folder: its checkpoint, the frames of its replay memory, and its best weights.

Frames never change once they are drawn, so each save writes only the new ones, in files that `checkpoint.safetensors`
lists. That file is replaced last, in one step, and only then are frames that it no longer lists deleted. So a kill at
any moment leaves a whole checkpoint.
"""

import contextlib
import os
import uuid
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np

from ...engine import Game, GameSource
from ...engine.settings import changed
from ...engine.stored import Record, plain
from ..reports import Evaluation
from ..run_files import CHECKPOINT, newest, store
from ..tensor_files import pack_tensors, read_facts, read_tensors, tensor_format, write_tensors
from .curves import Sample
from .layout import Layout
from .memory import Memory
from .selection import best_of
from .settings import DqnSettings

FRAMES = "frames"
_PIECE_BYTES = 16_000_000

Memories = Mapping[str, Memory]


def _add_best(facts: Record) -> None:
    facts["best"] = plain(best_of(msgspec.convert(facts["evaluations"], tuple[Evaluation, ...])))


CHECKPOINT_FORMAT = tensor_format("a DQN checkpoint", 3, {1: _add_best})
FRAMES_FORMAT = tensor_format("DQN frames", 1)


@dataclass(frozen=True)
class RunSummary:
    game: str
    seed: int
    settings: DqnSettings
    history: tuple[Sample, ...]
    evaluations: tuple[Evaluation, ...]
    best: Evaluation | None
    source: GameSource
    levels: tuple[GameSource, ...] = ()  # that it trains on, with their variations; none means `source` alone
    test_levels: tuple[GameSource, ...] = ()
    teacher: str | None = None
    demonstration_steps: int = 0
    teacher_settings: dict[str, Any] | None = None  # if the teacher is a built-in controller
    final: Evaluation | None = None  # made as the run stopped, and not a point of its curve
    opponent: str | None = None  # in a two-player game; None is random play
    opponent_settings: dict[str, Any] | None = None  # if that is a built-in controller

    @classmethod
    def from_facts(cls, facts: Mapping[str, Any]) -> Self:
        settings = changed(DqnSettings(ink_planes=False), facts["settings"])  # as it was before it was a setting
        return CHECKPOINT_FORMAT.load({**facts, "settings": settings, "final": facts.get("last_word")}, cls)


def read_run(folder: str | os.PathLike[str]) -> RunSummary:
    """The settings and curves of a stored run, without its networks or memory."""
    path = newest(Path(folder) / CHECKPOINT)
    facts = read_facts(path, CHECKPOINT_FORMAT)
    with CHECKPOINT_FORMAT.reading(path):
        return RunSummary.from_facts(facts)


class Piece(NamedTuple):
    """A file with the frames of slots [start, end) of one memory."""

    name: str  # letters and digits, so that no checkpoint can point outside its folder
    start: int
    end: int

    def slots(self, memory: Memory) -> np.ndarray:
        return np.arange(self.start, self.end) % len(memory.frames)


class RunFolder:
    """Writes and reads a checkpoint, and knows which frames are on the disk already."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._pieces: dict[str, list[Piece]] = {}

    def unsaved_bytes(self, memories: Memories) -> int:
        return sum((m.written - self._first_unsaved(key, m)) * m.frames[0].size for key, m in memories.items())

    def save(self, game: Game, arrays: Mapping[str, np.ndarray], facts: Mapping[str, Any], memories: Memories) -> None:
        (self.path / FRAMES).mkdir(parents=True, exist_ok=True)
        steps = {f"steps/{key}": memory.steps[: len(memory)].view(np.uint8) for key, memory in memories.items()}
        try:
            pieces = {key: self._write_frames(game, key, memory) for key, memory in memories.items()}
            content = pack_tensors(CHECKPOINT_FORMAT, game, {**arrays, **steps}, {**facts, "frames": pieces})
            store(self.path / CHECKPOINT, content)
        except OSError:
            self._delete_unlisted()  # or they would take the room that the weights need
            raise
        self._pieces = pieces
        self._delete_unlisted()

    def restore(
        self, game: Game, arrays: Mapping[str, np.ndarray], facts: Mapping[str, Any], memories: Memories, layout: Layout
    ) -> None:
        """Fill the memories from a checkpoint and the frames that it lists."""
        for key, memory in memories.items():
            with CHECKPOINT_FORMAT.reading(newest(self.path / CHECKPOINT)):
                self._pieces[key] = pieces = [Piece(*piece) for piece in facts["frames"].get(key, ())]
                if not all(piece.name.isalnum() and 0 <= piece.start < piece.end < 2**62 for piece in pieces):
                    raise ValueError("its list of frames is wrong")
                steps = arrays.get(f"steps/{key}", np.zeros(0, np.uint8)).view(memory.steps.dtype)
                memory.restore(pieces[-1].end if pieces else 0, steps, len(layout.actions))
            for piece in pieces:
                self._read_frames(game, piece, memory, layout.inks)

    def _delete_unlisted(self) -> None:
        listed = {self._file(piece) for some in self._pieces.values() for piece in some}
        ours = (f"{FRAMES}/*.replay.safetensors", f"{FRAMES}/.*.tmp.safetensors", ".*.tmp.safetensors")
        for file in {file for pattern in ours for file in self.path.glob(pattern)} - listed:
            with contextlib.suppress(OSError):  # it is open in another program, so it waits for the next save
                file.unlink()

    def _file(self, piece: Piece) -> Path:
        return self.path / FRAMES / f"{piece.name}.replay.safetensors"

    def _first_unsaved(self, key: str, memory: Memory) -> int:
        return max([memory.written - len(memory), *(piece.end for piece in self._pieces.get(key, []))])

    def _write_frames(self, game: Game, key: str, memory: Memory) -> list[Piece]:
        pieces = [piece for piece in self._pieces.get(key, []) if piece.end > memory.written - len(memory)]
        count = _PIECE_BYTES // memory.frames[0].size
        for start in range(self._first_unsaved(key, memory), memory.written, count):
            piece = Piece(uuid.uuid4().hex[:16], start, min(start + count, memory.written))
            packed = np.frombuffer(zlib.compress(memory.frames[piece.slots(memory)].data, level=1), np.uint8)
            write_tensors(self._file(piece), FRAMES_FORMAT, game, {"frames": packed}, {})
            pieces.append(piece)
        return pieces

    def _read_frames(self, game: Game, piece: Piece, memory: Memory, inks: int) -> None:
        arrays, _ = read_tensors(self._file(piece), FRAMES_FORMAT, game)
        with FRAMES_FORMAT.reading(self._file(piece)):
            unpacked = zlib.decompressobj().decompress(arrays["frames"].data, _PIECE_BYTES)
            frames = np.frombuffer(unpacked, np.uint8).reshape(piece.end - piece.start, *memory.frames.shape[1:])
            if frames.max() >= inks:
                raise ValueError("it has an ink that the game lacks")
            memory.frames[piece.slots(memory)] = frames
