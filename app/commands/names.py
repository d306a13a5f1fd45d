"""The names that a command's help lists, so that a terminal is enough to find them."""

import argparse

from ...controllers.registry import BUILT_IN
from ...engine.loading import BUNDLED_GAMES, TWO_PLAYER_GAMES

GAME_HELP = "a game's name, a VGDL file, or gym:ID"


def list_names(parser: argparse.ArgumentParser) -> None:
    games = f"Games: {', '.join(BUNDLED_GAMES)}; and for two players {', '.join(TWO_PLAYER_GAMES)}."
    parser.epilog = f"{games}\n\nControllers: {', '.join(BUILT_IN)}."
