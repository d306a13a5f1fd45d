"""Where VGDL games and their levels lie."""

import numbers
import os
import re
from pathlib import Path

from ..errors import RollscopeError

MAX_FILE_BYTES = 1_000_000

_LEVEL_NAME = re.compile(r"(.*)_lvl(0|[1-9][0-9]{0,8})\.txt")


def level_numbers(game_file: Path) -> list[int]:
    """The numbers of the `<name>_lvl<N>.txt` files beside a game."""
    matches = (_LEVEL_NAME.fullmatch(path.name) for path in game_file.parent.glob("*_lvl*.txt"))
    return sorted(int(match[2]) for match in matches if match and match[1] == game_file.stem)


def level_file(game_file: Path, level: int | str | os.PathLike[str]) -> tuple[Path, str]:
    """The file of a level that is given as a number or a path, and what to call it."""
    if isinstance(level, os.PathLike) or (isinstance(level, str) and not re.fullmatch(r"-?[0-9]{1,9}", level)):
        path = Path(level)
        match = _LEVEL_NAME.fullmatch(path.name)
        is_numbered = match and match[1] == game_file.stem and path.parent.resolve() == game_file.parent.resolve()
        return path, match[2] if match and is_numbered else path.name
    if isinstance(level, bool) or not isinstance(level, str | numbers.Integral):
        raise RollscopeError(f"A level is a number or the path of a file, not {level!r}.")
    path = game_file.with_name(f"{game_file.stem}_lvl{level}.txt")
    if not path.exists():
        known = ", ".join(map(str, level_numbers(game_file)))
        remedy = f"Its levels are {known}." if known else f"Put {path.name} beside it, or name a level file."
        raise RollscopeError(f"{game_file.stem} has no level {level}. {remedy}")
    return path, str(level)


def find_games(folder: Path) -> list[Path]:
    """The VGDL game files in a folder and up to three levels below it, by name."""
    candidates = (path for depth in range(4) for path in folder.glob("*/" * depth + "*.txt"))
    games = (path for path in candidates if not _LEVEL_NAME.fullmatch(path.name) and _is_game(path))
    return sorted(games, key=lambda path: (path.stem.lower(), path))


def _is_game(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = (line.partition("#")[0].split() for line in file.read(65_536).splitlines())
            return next((words[0] for words in lines if words), "") == "BasicGame"
    except OSError:
        return False
