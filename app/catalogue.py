"""The games in a folder or in the registry, each with a thumbnail or the reason why it cannot be played."""

import itertools
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..engine import RollscopeError, list_levels, load_game
from ..engine.drawing import Renderer
from ..engine.loading import available_games
from ..engine.vgdl.files import find_games


@dataclass(frozen=True, eq=False)
class CatalogueEntry:
    location: str | Path  # what `load_game` takes
    folder: str  # within the catalogue's
    levels: Sequence[int] = ()
    thumbnail: np.ndarray | None = None
    problem: str = ""
    rules: str = ""  # in lower case, for searching
    players: int = 1

    @property
    def name(self) -> str:
        return Path(self.location).stem


class Catalogue:
    """`fill` runs on any thread. Others may read `entries`, which are listed at once and then replaced one by one."""

    def __init__(self, folder: Path | None, thumbnail_px: tuple[int, int]) -> None:
        self.folder = folder
        self.entries: list[CatalogueEntry] = []
        self.loaded = 0
        self.wanted: Sequence[str | Path] = ()  # these are loaded first
        self._thumbnail_px = thumbnail_px
        self._stopping = threading.Event()

    def fill(self) -> None:
        self.entries = self._list()
        waiting = {entry.location: index for index, entry in enumerate(self.entries)}
        while waiting and not self._stopping.is_set():
            index = waiting.pop(next(each for each in itertools.chain(self.wanted, waiting) if each in waiting))
            self.entries[index] = self._load(self.entries[index])
            self.loaded += 1

    def stop(self) -> None:
        self._stopping.set()

    def search(self, query: str) -> list[CatalogueEntry]:
        """The games that have every word: first those with them in their name or folder, then in their rules."""
        words = query.lower().split()

        def rank(entry: CatalogueEntry) -> int:
            title = f"{entry.name} {entry.folder}".lower()
            texts = (entry.name.lower(), title, f"{title} {entry.rules}")
            return next((rank for rank, text in enumerate(texts) if all(word in text for word in words)), -1)

        return sorted((entry for entry in self.entries if rank(entry) >= 0), key=rank)

    def _list(self) -> list[CatalogueEntry]:
        if (folder := self.folder) is None:
            return [CatalogueEntry(name, "") for name in available_games()]
        if not folder.is_dir():
            raise RollscopeError(f"{folder}: there is no such folder.")
        return [CatalogueEntry(path, "/".join(path.parent.relative_to(folder).parts)) for path in find_games(folder)]

    def _load(self, entry: CatalogueEntry) -> CatalogueEntry:
        try:
            levels = list_levels(entry.location)
            game = load_game(entry.location, min(levels, default=0))
        except RollscopeError as error:
            return replace(entry, problem=str(error).replace(str(entry.location), Path(entry.location).name))
        width, height = self._thumbnail_px
        thumbnail = Renderer(game, max(1, min(width // game.width, height // game.height))).draw(game.start())
        return replace(entry, levels=levels, thumbnail=thumbnail, rules=game.source.rules.lower(), players=game.players)
