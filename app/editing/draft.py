"""A game that is being edited: its rules and levels, and the files that they belong in."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path

from ... import assets
from ...engine import Game, GameSource, RollscopeError
from ...engine.files import read_text, replacing
from ...engine.vgdl import VgdlGame
from ...engine.vgdl.files import (
    MAX_FILE_BYTES,
    game_of_level,
    has_gvgai_level_name,
    level_file,
    level_files,
    place_for_level,
)

NEW_RULES = """\
# Collect every coin, and keep away from the ghost.
BasicGame square_size=40
    SpriteSet
        floor > Immovable hidden=True
        wall > Immovable
        coin > Immovable color=GOLD
        ghost > RandomNPC cooldown=4 cons=8
        avatar > MovingAvatar

    LevelMapping
        . > floor
        c > floor coin
        g > floor ghost
        A > floor avatar

    InteractionSet
        avatar wall > stepBack
        ghost wall > stepBack
        coin avatar > killSprite scoreChange=1
        avatar ghost > killSprite scoreChange=-1

    TerminationSet
        SpriteCounter stype=avatar win=False
        SpriteCounter stype=coin win=True
"""
NEW_LEVEL = """\
wwwwwwwwwwwww
w.....w...c.w
w.A.........w
w...c...ww..w
w..ww...c...w
w.........g.w
w.c...w.....w
wwwwwwwwwwwww
"""


@dataclass
class Sheet:
    """One file's text."""

    text: str
    saved: str | None  # as it was opened or last saved; None if it is new
    path: Path | None = None

    @classmethod
    def read(cls, path: Path, is_copy: bool) -> Sheet:
        text = read_text(path, MAX_FILE_BYTES)
        return cls(text, text, None if is_copy else path.absolute())

    @property
    def is_edited(self) -> bool:
        return self.text != self.saved

    def differs_on_disk(self) -> bool:
        """Whether its file holds something that the editor has not seen."""
        if self.path is None or not self.path.exists():
            return False
        try:
            return for_gvgai(read_text(self.path, MAX_FILE_BYTES)) != for_gvgai(self.saved or "")
        except RollscopeError:
            return True


@dataclass
class Draft:
    name: str
    rules: Sheet
    levels: dict[str, Sheet]  # by number, or by the name of the file
    level: str  # the one being edited
    images: bytes = b""  # the user's own, if the game came from a recording

    @classmethod
    def new(cls) -> Draft:
        return cls("my-game", Sheet(NEW_RULES, NEW_RULES), {"0": Sheet(NEW_LEVEL, NEW_LEVEL)}, "0")

    @classmethod
    def open(cls, path: Path, level: int | str | Path | None = None) -> Draft:
        """A game file with all its levels, whatever errors they have. A bundled game becomes a copy with no file."""
        if game := game_of_level(path):
            return cls.open(game, path)
        is_copy = _is_bundled(path)
        rules = Sheet.read(path, is_copy)
        levels = {str(number): Sheet.read(file, is_copy) for number, file in level_files(path).items()}
        label = next(iter(levels), "0")
        if level is not None:
            file, label = level_file(path, level)
            levels.setdefault(label, Sheet.read(file, _is_bundled(file)))
        return cls(path.stem, rules, levels or {"0": Sheet("", "")}, label)

    @classmethod
    def of(cls, game: Game) -> Draft:
        """The files of a game that is being played or, if they no longer hold it, a copy of its text."""
        source = game.source
        if not isinstance(game, VgdlGame):
            raise RollscopeError(f"{game.name} is not written in VGDL, so it cannot be edited.")
        path = assets.GAMES / f"{source.name}.txt" if source.bundled else game.path
        if path is not None and path.is_file():
            draft = cls.open(path, game.level_path if game.level_path and game.level_path.is_file() else None)
            if draft.rules.text == source.rules:
                draft.levels.setdefault(source.level, Sheet(source.layout, source.layout))
                draft.level = source.level
                return draft
        rules, layout = Sheet(source.rules, source.rules), Sheet(source.layout, source.layout)
        return cls(source.name, rules, {"0": layout}, "0", game.images)

    @property
    def path(self) -> Path | None:
        return self.rules.path

    @property
    def layout(self) -> Sheet:
        return self.levels[self.level]

    @property
    def is_edited(self) -> bool:
        return any(sheet.is_edited for sheet in (self.rules, *self.levels.values()))

    def source(self) -> GameSource:
        return GameSource("vgdl", self.name, self.level, self.rules.text, self.layout.text)

    def add_level(self, text: str) -> None:
        """Add a level under the first free number, and make it the current one."""
        self.level = _free_number(self.levels)
        self.levels[self.level] = Sheet(text, None)

    def overwritten(self, path: Path) -> list[Path]:
        """The files whose unseen contents would be lost by saving as `path`."""
        return [
            file
            for sheet, file in self._to_write(path)
            if (sheet.differs_on_disk() if file == sheet.path else file.exists())
        ]

    def save(self, path: Path) -> None:
        """Write what has changed, with the rules as `path` and each level in its own file or a new one beside it."""
        if _is_bundled(path):
            raise RollscopeError("The bundled games cannot be changed. Save your copy in another folder.")
        if has_gvgai_level_name(path) or (path.absolute() != self.path and game_of_level(path)):
            raise RollscopeError(
                f"{path.name} is the name of a level. Give the game a name without '_lvl' or '_level'."
            )
        writes = self._to_write(path)
        for sheet, file in writes:
            if len(sheet.text.encode(errors="replace")) >= MAX_FILE_BYTES:
                raise RollscopeError(f"{file.name} would be larger than the limit of {MAX_FILE_BYTES:,} bytes.")
        for sheet, file in writes:
            _write(file, sheet.text)
        for sheet, file in writes:
            sheet.saved, sheet.path = sheet.text, file
        self.name = path.stem

    def _to_write(self, path: Path) -> list[tuple[Sheet, Path]]:
        path = path.absolute()
        files = [(self.rules, path)]
        numbers = set(self.levels)
        for label, sheet in self.levels.items():
            if path == self.path and sheet.path is not None:
                files.append((sheet, sheet.path))
                continue
            number = label if label.isdecimal() else _free_number(numbers)
            numbers.add(number)
            files.append((sheet, place_for_level(path, int(number))))
        return [(sheet, file) for sheet, file in files if sheet.is_edited or file != sheet.path or not file.exists()]


def for_gvgai(text: str) -> str:
    """The text with exactly one line ending at its end, since GVGAI takes an empty line for a row of a level."""
    return text.rstrip("\n") + "\n"


def _free_number(taken: set[str] | dict[str, Sheet]) -> str:
    return next(label for label in map(str, range(len(taken) + 1)) if label not in taken)


def _is_bundled(path: Path) -> bool:
    return path.resolve().is_relative_to(assets.FOLDER.resolve())


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path.resolve()) as temporary:
            temporary.write_bytes(for_gvgai(text).encode(errors="replace"))
            if path.exists():
                shutil.copymode(path, temporary)
    except OSError as error:
        raise RollscopeError(f"{path} could not be saved: {error.strerror}. Try Save as.") from None
