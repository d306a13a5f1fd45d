"""From the text of a level to the sprites that it places."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .description import Description
from .files import MAX_FILE_BYTES
from .placing import Placement
from .problems import ProblemLog, quoted, suggestion
from .rules.codes import MAX_SPRITES
from .syntax import split_lines

MAX_SIDE = 1_000
MAX_CELLS = 250_000
USUAL_SCREEN = 800  # pixels along the longer side


@dataclass(frozen=True, eq=False)
class VgdlLevel:
    width: int
    height: int
    block: int
    placements: np.ndarray  # `Placement` records, in order of creation
    census: dict[str, int]  # how many there are of each type, in order of first appearance
    overflowed: bool
    avatars: list[int]  # the placement of each player's avatar, as far as there are any

    def identity(self, rules_identity: str) -> str:
        """A hash of the rules and of what is placed where, whichever characters the level is written in."""
        header = f"{rules_identity} {self.width} {self.height} {self.block} ".encode()
        return hashlib.sha256(header + self.placements.view(np.int32).astype("<i4").tobytes()).hexdigest()[:16]


def read_level(text: str, game: Description, report: ProblemLog, game_report: ProblemLog) -> VgdlLevel | None:
    """Mappings are checked here, since an undeclared type in one is an error only if the level uses it."""
    rows = level_rows(text, report)
    used = Counter("".join(rows or ()))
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
    placements, census, overflowed = _place(rows, game, report)
    return VgdlLevel(width, height, block, placements, census, overflowed, _players_avatars(game, placements))


def _players_avatars(game: Description, placements: np.ndarray) -> list[int]:
    """The first that are made. As in GVGAI, player 0 has the type that is drawn first or, of one type, the younger."""
    types = placements["type"]
    kept = np.flatnonzero(game.is_avatar[types])[: game.players].tolist()
    if len(kept) < 2:
        return kept
    names, order = list(game.types), [*game.draw_order, *game.types]
    return sorted(kept, key=lambda index: (order.index(names[types[index]]), -index))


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


def level_rows(text: str, report: ProblemLog) -> list[str] | None:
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


def _place(rows: list[str], game: Description, report: ProblemLog) -> tuple[np.ndarray, dict[str, int], bool]:
    numbers = {name: number for number, name in enumerate(game.types)}
    mapping = {character: rule.types for character, rule in game.mapping.items()}
    settled: dict[str, list[int]] = {}  # what a character places, once no singleton can be among that
    present: dict[str, None] = {}
    placements: list[int] = []  # three numbers each
    for row, characters in enumerate(rows):
        for column, character in enumerate(characters):
            made = settled.get(character)
            if made is None:
                made = []
                for name in mapping.get(character, ()):
                    if present.keys().isdisjoint(singleton_rivals(game, name)):
                        present[name] = None
                        made.append(numbers[name])
                settled[character] = [numbers[n] for n in mapping.get(character, ()) if not singleton_rivals(game, n)]
            for number in made:
                placements += number, column, row
            if len(placements) > 3 * (MAX_SPRITES + 1):
                report.warn(
                    row + 1, f"The limit of {MAX_SPRITES:,} sprites is reached here, so the rest are not created."
                )
                return *_counted(placements[: 3 * (MAX_SPRITES + 1)], present, numbers), True
    return *_counted(placements, present, numbers), False


def _counted(flat: list[int], names: Iterable[str], numbers: dict[str, int]) -> tuple[np.ndarray, dict[str, int]]:
    placements = np.array(flat, np.int32).view(Placement.dtype)
    counts = np.bincount(placements["type"], minlength=len(numbers)).tolist()
    return placements, {name: counts[numbers[name]] for name in names if counts[numbers[name]]}


def singleton_rivals(game: Description, name: str) -> set[str]:
    """The exact types whose sprites forbid creating one of this type."""
    marked = [game.types[other] for other in (*game.types[name].ancestors, name) if game.types[other].singleton]
    return {member for kind in marked for member in kind.family}
