"""Where VGDL games and their levels lie."""

import difflib
import glob
import itertools
import numbers
import os
import re
from pathlib import Path

from ... import assets
from ..errors import RollscopeError
from ..loading import VGDL_FILES, Location
from .syntax import first_word

MAX_FILE_BYTES = 1_000_000

FIRST_WORDS = ("BasicGame", "GameSpace")
_GVGAI_LEVEL_NAME = re.compile(r".*_lvl(0|[1-9][0-9]{0,8})\.txt")
_LEVEL_ENDING = re.compile(r"[-_. ]?(?:lvl|level)[-_ ]?(?P<number>[0-9]{1,9})\.txt", re.IGNORECASE)
_LEVEL_NAME = re.compile(f"(?P<game>.+?){_LEVEL_ENDING.pattern}", re.IGNORECASE)
_MOST_NAMED = 5  # likely level files in a message
_MOST_READ = 200  # in the search for them


def game_file(game: Location) -> Path:
    """The VGDL file of a bundled name or of a path."""
    return assets.GAMES / f"{game}.txt" if game in VGDL_FILES else Path(game)


def level_files(game_file: Path) -> dict[int, Path]:
    """The levels beside a game, in order of number: `<name>_lvl0.txt`, `<name>_level_0.txt` and the like.

    Of two files with one number, the one with GVGAI's name counts, or else the first by name.
    """
    found: dict[int, Path] = {}
    for number, path in _numbered_files(game_file):
        found.setdefault(number, path)
    return found


def level_numbers(game_file: Path) -> list[int]:
    return list(level_files(game_file))


def passed_over_levels(game_file: Path) -> list[tuple[Path, Path]]:
    """Each level file whose number means another file, with that file."""
    chosen = level_files(game_file)
    return [(path, chosen[number]) for number, path in _numbered_files(game_file) if path != chosen[number]]


def place_for_level(game_file: Path, number: int) -> Path:
    """Where to save a level: in the file that it has, or else under a name like those of the game's other levels."""
    files = level_files(game_file)
    if number in files:
        return files[number]
    if files and (match := _ending(game_file, last := files[max(files)])):
        digits = len(match["number"]) if match["number"].startswith("0") else 1
        return last.with_name(f"{last.name[: match.start('number')]}{number:0{digits}}{last.suffix}")
    return _gvgai_level(game_file, number)


def game_of_level(path: Path) -> Path | None:
    """The game beside a file that is named as one of its levels."""
    match = _LEVEL_NAME.fullmatch(path.name)
    game = match and path.with_name(f"{match['game']}.txt")
    return game if game and game.is_file() and (has_gvgai_level_name(path) or not _is_game(path)) else None


def has_gvgai_level_name(path: Path) -> bool:
    return bool(_GVGAI_LEVEL_NAME.fullmatch(path.name))


def level_file(game_file: Path, level: int | str | os.PathLike[str]) -> tuple[Path, str]:
    """The file of a level that is given as a number or a path, and what to call it."""
    if isinstance(level, os.PathLike) or (isinstance(level, str) and not re.fullmatch(r"-?[0-9]{1,9}", level)):
        path = Path(level)
        is_beside = _ending(game_file, path) and os.path.realpath(path.parent) == os.path.realpath(game_file.parent)
        numbers_by_name = {file.name: number for number, file in level_files(game_file).items()} if is_beside else {}
        return path, str(numbers_by_name.get(path.name, path.name))
    if isinstance(level, bool) or not isinstance(level, str | numbers.Integral):
        raise RollscopeError(f"A level is a number or the path of a file, not {level!r}.")
    number = int(level)
    if (path := _gvgai_level(game_file, number)).exists():
        return path, str(number)
    files = level_files(game_file)
    if number not in files:
        remedy = f"Its levels are {', '.join(map(str, files))}." if files else advice_on_levels(game_file, number)
        raise RollscopeError(f"{game_file.stem} has no level {level}. {remedy}")
    return files[number], str(number)


def advice_on_levels(game_file: Path, number: int = 0) -> str:
    """What to do about a game that has no level beside it."""
    advice = f"Put {_gvgai_level(game_file, number).name} beside it, or name a level file."
    likely = [path.relative_to(game_file.parent).as_posix() for path in _likely_levels(game_file)]
    return f"{advice} Likely level files: {', '.join(likely)}." if likely else advice


def find_games(folder: Path) -> list[Path]:
    """The VGDL game files in a folder and up to three levels below it, by name."""
    candidates = (path for depth in range(4) for path in folder.glob("*/" * depth + "*.txt"))
    games = (path for path in candidates if not has_gvgai_level_name(path) and _is_game(path))
    return sorted(games, key=lambda path: (path.stem.lower(), path))


def _gvgai_level(game_file: Path, number: int) -> Path:
    return game_file.with_name(f"{game_file.stem}_lvl{number}.txt")


def _ending(game_file: Path, path: Path) -> re.Match[str] | None:
    """What follows the game's name in the name of one of its levels."""
    return _LEVEL_ENDING.fullmatch(path.name, len(game_file.stem)) if path.name.startswith(game_file.stem) else None


def _numbered_files(game_file: Path) -> list[tuple[int, Path]]:
    """By number, and then by preference."""
    found = []
    for path in game_file.parent.glob(f"{glob.escape(game_file.stem)}?*"):
        if match := _ending(game_file, path):
            number = int(match["number"])
            is_other = path != _gvgai_level(game_file, number)
            if not (is_other and _is_game(path)):
                found.append((number, is_other, path))
    return [(number, path) for number, _, path in sorted(found)]


def _likely_levels(game_file: Path) -> list[Path]:
    """Files beside a game or a folder below it that hold a grid, or are named for it. The closest names come first."""
    stem = game_file.stem.lower()

    def likeness(path: Path) -> float:
        return 1.0 if stem in path.stem.lower() else difflib.SequenceMatcher(None, stem, path.stem.lower()).ratio()

    def is_likely(path: Path) -> bool:
        text = _beginning(path)
        is_named = stem in path.stem.lower() or re.search("lvl|level", path.stem, re.IGNORECASE)
        lines = text.strip("\n").split("\n")[:3]
        is_grid = len(lines) > 1 and len(set(map(len, lines))) == 1
        return bool(text.strip() and (is_named or is_grid)) and not _is_game(path) and path != game_file

    files = (path for pattern in ("*", "*/*") for path in game_file.parent.glob(pattern))
    candidates = [path for path in files if path.suffix.lower() in (".txt", ".lvl", ".map")]
    candidates.sort(key=lambda path: (-likeness(path), len(path.parts), path))
    others = (path for path in candidates[:_MOST_READ] if not game_of_level(path) or stem in path.stem.lower())
    return list(itertools.islice(filter(is_likely, others), _MOST_NAMED))


def _is_game(path: Path) -> bool:
    return first_word(_beginning(path)) in FIRST_WORDS


def _beginning(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(65_536)
    except OSError:
        return ""
