"""`--player` and `--opponent`: one side of a two-player game, for the commands that train and record."""

import argparse

from ...controllers.opponents import make_opponent
from ...engine import Game, RollscopeError
from ...engine.opponents import Opponent
from ..controller_choices import parse_choice

RANDOM = "random"


def add_side_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--player", type=int, metavar="N", help="in a two-player game: the side, 0 (the default) or 1")
    parser.add_argument(
        "--opponent",
        metavar="CONTROLLER",
        help="in a two-player game: who plays the other side: a name or a .py file (which is run), with any settings, "
        f"as in mcts:iterations=50 (default: {RANDOM})",
    )


def given_side(arguments: argparse.Namespace, game: Game) -> Game:
    return game.side(arguments.player or 0)


def given_opponent(arguments: argparse.Namespace, side: Game, seed: int) -> Opponent | None:
    """None is random play, which a side has by itself."""
    if arguments.opponent is not None and side.players == 1:
        raise RollscopeError(f"--opponent is for two-player games, and {side.name} has one player.")
    if arguments.opponent in (None, RANDOM):
        return None
    choice = parse_choice(arguments.opponent)
    return make_opponent(choice.name, side, seed, **choice.only_settings())
