"""The games in a folder, each with a thumbnail or the reason why it cannot be played."""

import itertools
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..engine import RollscopeError, list_levels, load_game
from ..engine.drawing import Renderer
from ..engine.vgdl.files import find_games


@dataclass(frozen=True, eq=False)
class Entry:
    path: Path
    folder: str  # within the catalogue's
    levels: Sequence[int] = ()
    thumbnail: np.ndarray | None = None
    problem: str = ""
    rules: str = ""  # in lower case, for searching

    @property
    def name(self) -> str:
        return self.path.stem


class Catalogue:
    """`fill` runs on any thread. Others may read `entries`, which are listed at once and then replaced one by one."""

    def __init__(self, folder: Path, thumbnail_px: tuple[int, int]) -> None:
        self.folder = folder
        self.entries: list[Entry] = []
        self.loaded = 0
        self.wanted: Sequence[Path] = ()  # these are loaded first
        self._thumbnail_px = thumbnail_px
        self._stopping = threading.Event()

    def fill(self) -> None:
        if not self.folder.is_dir():
            raise RollscopeError(f"{self.folder}: there is no such folder.")
        paths = find_games(self.folder)
        self.entries = [Entry(path, "/".join(path.parent.relative_to(self.folder).parts)) for path in paths]
        waiting = {path: index for index, path in enumerate(paths)}
        while waiting and not self._stopping.is_set():
            index = waiting.pop(next(path for path in itertools.chain(self.wanted, waiting) if path in waiting))
            self.entries[index] = self._load(self.entries[index])
            self.loaded += 1

    def stop(self) -> None:
        self._stopping.set()

    def search(self, query: str) -> list[Entry]:
        """The games that have every word: first those with them in their name or folder, then in their rules."""
        words = query.lower().split()

        def rank(entry: Entry) -> int:
            title = f"{entry.name} {entry.folder}".lower()
            texts = (entry.name.lower(), title, f"{title} {entry.rules}")
            return next((rank for rank, text in enumerate(texts) if all(word in text for word in words)), -1)

        return sorted((entry for entry in self.entries if rank(entry) >= 0), key=rank)

    def _load(self, entry: Entry) -> Entry:
        levels = list_levels(entry.path)
        try:
            game = load_game(entry.path, min(levels, default=0))
        except RollscopeError as error:
            return Entry(entry.path, entry.folder, levels, problem=str(error).replace(str(entry.path), entry.path.name))
        width, height = self._thumbnail_px
        thumbnail = Renderer(game, max(1, min(width // game.width, height // game.height))).draw(game.start())
        return Entry(entry.path, entry.folder, levels, thumbnail, rules=game.source.rules.lower())
