"""Finding a game by name or path. Each kind of game is imported only when one is loaded."""

import os
from collections.abc import Sequence
from pathlib import Path

from .. import assets
from .errors import RollscopeError, unknown
from .game import Game, GameSource

VGDL_GAMES = (
    "aliens",
    "boulderdash",
    "butterflies",
    "chase",
    "frogs",
    "missilecommand",
    "portals",
    "sokoban",
    "survivezombies",
    "zelda",
)
RAPID_ROLL_GAMES = ("rapid-roll-easy", "rapid-roll-hard")
BUNDLED_GAMES = VGDL_GAMES + RAPID_ROLL_GAMES

Location = str | os.PathLike[str]


def load_game(game: Location, level: int | Location = 0) -> Game:
    """A bundled game by its name, or a VGDL game by its path.

    `level` is a number, which means `<name>_lvl<N>.txt` or `<name>_level_<N>.txt` or the like beside the game,
    or the path of a level file.
    """
    if game in RAPID_ROLL_GAMES:
        if str(level) != "0":
            raise RollscopeError(f"{game} has only level 0. Its layout comes from the seed.")
        return _rapid_roll(str(game))
    from .vgdl import read_game

    return read_game(game_file(game), level, bundled=game in VGDL_GAMES)


def load_source(source: GameSource, *, images: bytes = b"", system_maths: bool = False) -> Game:
    """The game that `source` describes, without reading any file. The options are `Game`'s fields of those names."""
    if source.kind == "vgdl":
        from .vgdl import VgdlGame

        return VgdlGame(source, images=images, system_maths=system_maths)
    if source.kind != "rapid-roll" or source.name not in RAPID_ROLL_GAMES:
        raise RollscopeError(f"This version of Rollscope does not know the game '{source.name}' ({source.kind}).")
    game = _rapid_roll(source.name)
    if source.rules != game.source.rules:
        raise RollscopeError(f"This needs rules version {source.rules} of {source.name}, not {game.source.rules}.")
    return game


def game_file(game: Location) -> Path:
    """The VGDL file of a bundled name or of a path."""
    if game in VGDL_GAMES:
        return assets.GAMES / f"{game}.txt"
    if not isinstance(game, str | os.PathLike):
        raise RollscopeError(f"A game is a bundled name or the path of a VGDL file, not {game!r}.")
    path = Path(game)
    if not os.path.exists(path) and not path.suffix and len(path.parts) <= 1:  # noqa: PTH110 - it never raises
        raise unknown("game", str(game), BUNDLED_GAMES)
    return path


def list_levels(game: Location) -> Sequence[int]:
    """The level numbers that `load_game` accepts for this game."""
    from .vgdl.files import level_numbers

    return (0,) if game in RAPID_ROLL_GAMES else level_numbers(game_file(game))


def _rapid_roll(name: str) -> Game:
    from .rapid_roll import RapidRoll

    return RapidRoll(name)
