"""From the text of a level to the sprites that it places."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from .description import Description
from .files import MAX_FILE_BYTES
from .problems import ProblemLog, quoted, suggestion
from .rules.codes import MAX_SPRITES
from .syntax import split_lines

MAX_SIDE = 1_000
MAX_CELLS = 250_000
USUAL_SCREEN = 800  # pixels along the longer side


class Placement(NamedTuple):
    type: str
    column: int
    row: int


@dataclass(frozen=True)
class VgdlLevel:
    width: int
    height: int
    block: int
    placements: list[Placement]  # in order of creation
    overflowed: bool

    def identity(self, rules_identity: str) -> str:
        """A hash of the rules and of what is placed where, whichever characters the level is written in."""
        parts = (rules_identity, self.width, self.height, self.block, list(map(tuple, self.placements)))
        return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def read_level(text: str, game: Description, report: ProblemLog, game_report: ProblemLog) -> VgdlLevel | None:
    """Mappings are checked here, since an undeclared type in one is an error only if the level uses it."""
    rows = _rows(text, report)
    used = Counter[str]()
    for row in rows or ():
        used.update(row)
    sound = check_mapping(game, set(used), game_report)
    if rows is None:
        return None
    for character, count in used.items():
        if character != " " and character not in game.mapping and not report.is_full("warning"):
            line = next(number for number, row in enumerate(rows, start=1) if character in row)
            fix = "Replace tabs by cells." if character == "\t" else "Add it to the LevelMapping, or use a space."
            cells = "cell stays" if count == 1 else f"{count:,} cells stay"
            report.warn(line, f"The character {quoted(character)} is not mapped, so its {cells} empty. {fix}")
    if not sound:
        return None
    width, height = len(rows[0]), len(rows)
    block = game.values["square_size"] or max(2, USUAL_SCREEN // max(width, height))
    return VgdlLevel(width, height, block, *_place(rows, game, report))


def check_mapping(game: Description, used: set[str], report: ProblemLog) -> bool:
    """Whether every mapping that is `used` names declared types."""
    sound = True
    for character, rule in game.mapping.items():
        for name in dict.fromkeys(rule.types):
            if name in game.types:
                continue
            if character in used:
                report.unknown(rule.line, "type", name, game.types, "Declare it in the SpriteSet.")
                sound = False
            elif not report.is_full("warning"):
                fix = suggestion(name, game.types) or "Declare it or remove the mapping."
                report.warn(rule.line, f"{quoted(character)} maps to the undeclared type {quoted(name)}. {fix}")
    return sound


def _rows(text: str, report: ProblemLog) -> list[str] | None:
    if len(text) > MAX_FILE_BYTES:
        report.error(1, f"The level is larger than the limit of {MAX_FILE_BYTES:,} characters.")
        return None
    rows = split_lines(text)
    while rows and not rows[-1]:
        rows.pop()
    if not rows or not rows[0]:
        report.error(1, "The first line is empty, and it sets the level's width. Start with the top row.")
        return None
    width, height = len(rows[0]), len(rows)
    if max(width, height) > MAX_SIDE or width * height > MAX_CELLS:
        report.error(
            1, f"The level is {width:,} by {height:,}. The limit is {MAX_SIDE:,} a side and {MAX_CELLS:,} cells."
        )
        return None
    _warn_of_blanks(rows, report)
    for number, row in enumerate(rows, start=1):
        if row[width:].strip():
            report.warn(number, f"This row is longer than the first, so it is cut to {width} cells. Make them equal.")
    return [row[:width] for row in rows]


def _warn_of_blanks(rows: list[str], report: ProblemLog) -> None:
    spare_columns = len(rows[0]) - max(len(row.rstrip()) for row in rows)
    if spare_columns > 0:
        report.warn(
            1, f"Trailing spaces are cells, and make the level {spare_columns} wider. Remove them if that is not meant."
        )
    filled = max((number for number, row in enumerate(rows, start=1) if row.strip()), default=0)
    if filled < len(rows):
        report.warn(
            len(rows),
            f"Trailing lines of spaces are rows, and make the level {len(rows) - filled} taller. "
            "Remove them if that is not meant.",
        )


def _place(rows: list[str], game: Description, report: ProblemLog) -> tuple[list[Placement], bool]:
    rivals = {name: singleton_rivals(game, name) for name in game.types}
    mapping = {character: rule.types for character, rule in game.mapping.items()}
    placements: list[Placement] = []
    present: set[str] = set()
    for row, characters in enumerate(rows):
        for column, character in enumerate(characters):
            made = []
            for name in mapping.get(character, ()):
                if len(placements) > MAX_SPRITES:
                    report.warn(
                        row + 1,
                        f"The limit of {MAX_SPRITES:,} sprites is reached here, so the rest are not created.",
                    )
                    return placements, True
                if present.isdisjoint(rivals[name]):
                    present.add(name)
                    placements.append(Placement(name, column, row))
                    made.append(name)
            if character in mapping:  # a singleton that was refused will be refused again
                mapping[character] = tuple(made)
    return placements, False


def singleton_rivals(game: Description, name: str) -> set[str]:
    """The exact types whose sprites forbid creating one of this type."""
    marked = [game.types[other] for other in (*game.types[name].ancestors, name) if game.types[other].singleton]
    return {member for kind in marked for member in kind.family}
