"""A folder of demonstrations: listing, choosing and deleting them, and collecting them for a learner."""

import contextlib
import shutil
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

from ...engine import Game, RollscopeError
from ...engine.files import FileInUse, data_folder, move_over, replacing
from ...engine.stored import naming
from .demonstration import Demonstration, Stretch
from .repeats import counted_parts, counted_ticks
from .storage import SUFFIX, read_demonstration

BIN = "deleted"
BIN_DAYS = 30


def demonstrations_folder() -> Path:
    return data_folder() / "demonstrations"


@dataclass(frozen=True)
class LibraryEntry:
    """One file. It has either a demonstration or a problem."""

    path: Path
    included: bool
    demonstration: Demonstration | None
    problem: str | None = None


class Library:
    """An empty `<name>.excluded` beside a file keeps it from learners. Deleted files wait in a bin for 30 days."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self._read: dict[tuple[Path, int, int], LibraryEntry] = {}  # by the file's path, time and size

    def entries(self) -> list[LibraryEntry]:
        """Oldest first, with unreadable files before them. Only files that have changed are read again."""
        read = {}
        for path in self.folder.glob(f"[!.]*{SUFFIX}"):
            with contextlib.suppress(OSError):  # it has just been deleted
                status = path.stat()
                stamp = path, status.st_mtime_ns, status.st_size
                read[stamp] = self._read.get(stamp) or _read_entry(path)
        self._read = read
        entries = [replace(entry, included=not _marker(entry.path).exists()) for entry in read.values()]
        return sorted(entries, key=lambda e: (e.demonstration.created.timestamp() if e.demonstration else 0, e.path))

    def include(self, path: Path, included: bool) -> None:
        with naming(path):
            if included:
                _marker(path).unlink(missing_ok=True)
            else:
                _marker(path).touch()

    def add(self, source: Path) -> Path:
        """Copy a file from elsewhere, once it has been checked by playing it."""
        found = read_demonstration(source)
        with naming(source):
            found.stretches()
            if any(entry.demonstration == found for entry in Library(self.folder).entries()):
                raise RollscopeError("this demonstration is already here.")
        path = self.folder / f"{source.stem.lstrip('.')[:100]}{SUFFIX}"
        with naming(path):
            if path.exists():
                path = path.with_stem(f"{path.stem}-{uuid.uuid4().hex[:8]}")
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(path) as temporary:
                shutil.copyfile(source, temporary)
        return path

    def delete(self, path: Path) -> Path:
        """Move a file to the bin, and return what `restore` needs."""
        binned = self.folder / BIN / uuid.uuid4().hex[:12] / path.name
        with naming(path):
            self._empty_old_bins()
            binned.parent.mkdir(parents=True)
            _move(path, binned)
        return binned

    def restore(self, binned: Path) -> Path:
        path = self.folder / binned.name
        with naming(path):
            if path.exists():
                raise RollscopeError(f"another file has taken this name. The deleted one is {binned}.")
            _move(binned, path)
            binned.parent.rmdir()
        return path

    def _empty_old_bins(self) -> None:
        for binned in list((self.folder / BIN).glob(f"{'[0-9a-f]' * 12}/*{SUFFIX}")):
            if time.time() - binned.parent.stat().st_mtime > BIN_DAYS * 86_400:
                shutil.rmtree(binned.parent, ignore_errors=True)  # a file that is open waits for the next time


@dataclass(frozen=True)
class Collection:
    """What a learner can take from some files. Each message names a file that was left out."""

    location: Path
    demonstrations: tuple[Demonstration, ...]
    stretches: tuple[Stretch, ...]
    foreign: tuple[str, ...]  # for another game
    damaged: tuple[str, ...]
    repeated_ticks: int = 0  # left out, since another file has the same play

    def required(self) -> Self:
        """The same, unless a file is damaged or there is nothing to learn from."""
        if self.damaged:
            raise RollscopeError("\n".join(self.damaged))
        if not self.stretches:
            nothing = f"{self.location}: there is no included demonstration of this game here."
            raise RollscopeError("\n".join([nothing, *self.foreign[:10]]))
        return self


def included_entries(location: Path) -> list[LibraryEntry]:
    """A file, or the included ones in a folder."""
    with naming(location):
        entries = [_read_entry(location)] if location.is_file() else Library(location).entries()
    return [entry for entry in entries if entry.included]


def collect(location: Path | str, game: Game) -> Collection:
    """The demonstration in a file, or the included ones in a folder, checked by playing them. Repeats count once."""
    return collect_entries(included_entries(Path(location)), game, Path(location))


def collect_entries(entries: Iterable[LibraryEntry], game: Game, location: Path) -> Collection:
    usable: list[_Checked] = []
    foreign, damaged, levels = [], [], {game.source: game}
    for entry in entries:
        found = entry.demonstration
        if found is None:
            damaged.append(entry.problem)
        elif (player := game.other_side_with(found.identity)) is not None:
            foreign.append(f"{entry.path}: this is a demonstration of player {player}'s side of {game.name}.")
        elif found.identity != game.identity:
            other = "other rules of this game" if found.source.name == game.name else found.source.name
            foreign.append(f"{entry.path}: this is a demonstration of {other}, not of {game.name} as it is here.")
        else:
            try:
                like = levels[found.source] = found.load_game(levels.get(found.source))
                usable.append(_Checked(found, like.level_identity, found.stretches(like)))
            except RollscopeError as error:
                damaged.append(f"{entry.path}: this demonstration is damaged. {error}")
    demonstrations, stretches, repeated = _without_repeats(usable)
    return Collection(location, demonstrations, stretches, tuple(foreign), tuple(damaged), repeated)


class _Checked(NamedTuple):
    demonstration: Demonstration
    level_identity: str
    stretches: list[Stretch]


def _without_repeats(usable: list[_Checked]) -> tuple[tuple[Demonstration, ...], tuple[Stretch, ...], int]:
    """The demonstrations that add some play, that play, and how many ticks were repeats."""
    counted = counted_ticks([each.demonstration for each in usable], [each.level_identity for each in usable])
    demonstrations, stretches, repeated = [], [], 0
    for each, ticks in zip(usable, counted, strict=True):
        demonstrations += [each.demonstration] if ticks.any() else []
        stretches += [part for stretch in each.stretches for part in counted_parts(stretch, ticks)]
        repeated += sum(len(stretch.actions) for stretch in each.stretches) - int(ticks.sum())
    return tuple(demonstrations), tuple(stretches), repeated


def _read_entry(path: Path) -> LibraryEntry:
    """An included entry, whether or not the file has a marker."""
    try:
        return LibraryEntry(path, True, read_demonstration(path))
    except RollscopeError as error:
        return LibraryEntry(path, True, None, str(error))


def _marker(path: Path) -> Path:
    return path.with_suffix(".excluded")


def _move(source: Path, target: Path) -> None:
    try:
        move_over(source, target)
    except FileInUse:
        raise RollscopeError("it is open in another program, or cannot be moved. Close it there.") from None
    if _marker(source).exists():
        move_over(_marker(source), _marker(target))
