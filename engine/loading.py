"""The registry of games. A game's class is imported only when it is loaded."""

import os
from collections.abc import Sequence
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from .errors import RollscopeError, unknown
from .game import Game, GameSource

ENTRY_POINTS = "rollscope.games"
GYM_PREFIX = "gym:"  # and a Gymnasium id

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
BUNDLED_GAMES = VGDL_GAMES + RAPID_ROLL_GAMES  # for one player
TWO_PLAYER_GAMES = ("snowfight", "carrotdash", "gatekeepers")
VGDL_FILES = VGDL_GAMES + TWO_PLAYER_GAMES  # all that are in assets/games

_FROM_FILES = f"{__package__}.vgdl:VgdlGame"  # plays any game that is given as a path
_FROM_GYMNASIUM = f"{__package__}.external:EnvironmentGame"
_BUILT_IN = {
    **dict.fromkeys(VGDL_GAMES, _FROM_FILES),
    **dict.fromkeys(RAPID_ROLL_GAMES, f"{__package__}.rapid_roll:RapidRoll"),
    **dict.fromkeys(TWO_PLAYER_GAMES, _FROM_FILES),
}

Location = str | os.PathLike[str]


def available_games() -> dict[str, str]:
    """Each game's name and "module:Class": the bundled ones, then those that installed packages register."""
    installed = sorted((point.name, point.value) for point in entry_points(group=ENTRY_POINTS))
    return _BUILT_IN | {name: location for name, location in installed if name not in _BUILT_IN}


def game_class(game: Location) -> type[Game]:
    """The class that plays a registered name or a path."""
    if not isinstance(game, str | os.PathLike):
        raise RollscopeError(f"A game is a bundled name or the path of a VGDL file, not {game!r}.")
    if is_environment_name(game):
        return _imported(_FROM_GYMNASIUM)
    if not is_game_name(game):
        return _imported(_FROM_FILES)
    games = _BUILT_IN if game in _BUILT_IN else available_games()
    if game not in games and not os.path.exists(game):  # noqa: PTH110 - it never raises
        raise unknown("game", str(game), games)
    return _imported(games.get(str(game), _FROM_FILES))


def is_game_name(game: Location) -> bool:
    return is_environment_name(game) or (isinstance(game, str) and not set(game) & set("./\\"))


def is_environment_name(game: Location) -> bool:
    return isinstance(game, str) and game.startswith(GYM_PREFIX)


def load_game(game: Location, level: int | Location = 0) -> Game:
    """A registered game by its name, a VGDL game by its path, or a Gymnasium environment as "gym:ID".

    `level` is a number. For a VGDL game that means `<name>_lvl<N>.txt` or `<name>_level_<N>.txt` or the like beside
    the game, and it may also be the path of a level file.
    """
    return game_class(game).load(game, level)


def list_levels(game: Location) -> Sequence[int]:
    """The level numbers that `load_game` accepts for this game."""
    return game_class(game).levels(game)


def load_source(source: GameSource, **options: Any) -> Game:
    """The game that `source` describes, without reading any file. A VGDL game takes `images` and `system_maths`."""
    whole, player = source.split_side()
    if player is not None:
        return load_source(whole, **options).side(player)
    kind = _imported(_FROM_GYMNASIUM if is_environment_name(source.name) else _FROM_FILES)
    if source.kind != kind.kind and (location := _BUILT_IN.get(source.name) or available_games().get(source.name)):
        kind = _imported(location)
    if source.kind != kind.kind:
        raise RollscopeError(f"This Rollscope does not know the game '{source.name}' ({source.kind}). Is it installed?")
    return kind.from_source(source, **options)


def _imported(location: str) -> type[Game]:
    try:
        return EntryPoint("", location, ENTRY_POINTS).load()
    except Exception as error:
        raise RollscopeError(f"The game {location} could not be imported. {type(error).__name__}: {error}") from error
