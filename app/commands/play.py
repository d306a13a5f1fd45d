"""Open the workbench with a controller playing a game."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...controllers import RUNS_CODE, missing_capability
from ...controllers.registry import controller_class, is_agent_file
from ...engine import Game, RollscopeError, load_game
from ...engine.loading import available_games
from ...engine.settings import changed, describe
from ..gui.launch import open_workbench
from ..opening import OPENING
from ..session.side import DEFAULT_CONTROLLER, default_controller

if TYPE_CHECKING:
    from ..gui.shell import Workbench


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "game", nargs="?", default=OPENING.game, help="a game's name, a VGDL file, a folder of them, or gym:ID"
    )
    parser.add_argument("--level", default="0", help="a number, or a level file (default: 0)")
    parser.add_argument(
        "--controller",
        help=f"a name, or a .py file, which is run (default: {DEFAULT_CONTROLLER}, or you if it cannot play)",
    )
    parser.add_argument(
        "--second-controller",
        metavar="CONTROLLER",
        help=f"in a two-player game, who is player 1; --controller is player 0 (default: {DEFAULT_CONTROLLER})",
    )
    parser.add_argument("--seed", type=int, default=0, help="for the game and its controllers (default: 0)")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--budget-ms", type=float, metavar="MS", help="time to think for each move")
    budget.add_argument("--iterations", type=int, metavar="N", help="iterations for each move, so that a seed repeats")
    parser.add_argument("--weights", metavar="FILE", help="trained weights for dqn or fvi")
    parser.add_argument("--paused", action="store_true", help="wait at the first tick")


def run(arguments: argparse.Namespace) -> int:
    """A bad argument is reported in the terminal, before any window opens."""
    is_folder = os.path.isdir(arguments.game) and arguments.game not in available_games()  # noqa: PTH112 - it never raises
    game = load_game(OPENING.game) if is_folder else load_game(arguments.game, arguments.level)
    controllers = _controllers(arguments, game, is_folder)
    settings = _settings(arguments, controllers)

    def opening(workbench: "Workbench") -> None:
        for player, controller in enumerate(controllers):
            workbench.session.configure(controller, player, **settings[player])
            workbench.session.switch(controller, player)
        workbench.session.load(game, seed=arguments.seed, play=not (arguments.paused or is_folder))
        if any(map(is_agent_file, controllers)):
            workbench.report(RUNS_CODE, "info")
        if is_folder:
            workbench.opener.open_gallery(Path(arguments.game), then_play=not arguments.paused)

    return open_workbench(opening)


def _controllers(arguments: argparse.Namespace, game: Game, is_folder: bool) -> list[str]:
    """One for each player. For a folder, the game is yet to be chosen."""
    if arguments.second_controller and not (game.is_joint or is_folder):
        raise RollscopeError(f"--second-controller is for two-player games, and {game.name} has one player.")
    names = [
        arguments.controller,
        *[arguments.second_controller] * (game.is_joint or bool(arguments.second_controller)),
    ]
    controllers = [name or default_controller(game) for name in names]
    for controller in controllers:
        if (reason := missing_capability(controller, game)) and not is_folder:
            raise RollscopeError(reason)
    return [str(Path(name).absolute()) if is_agent_file(name) else name for name in controllers]


def _settings(arguments: argparse.Namespace, controllers: list[str]) -> list[dict[str, Any]]:
    """Each option goes to the controllers that have such a setting. It is an error if none has."""
    options = {name: getattr(arguments, name) for name in ("budget_ms", "iterations", "weights")}
    options = {name: value for name, value in options.items() if value is not None}
    defaults = [controller_class(controller).Settings() for controller in controllers]
    known = [{each.name for each in describe(settings)} for settings in defaults]
    chosen = []
    for settings, names in zip(defaults, known, strict=True):
        own = {name: value for name, value in options.items() if name in names or name not in set().union(*known)}
        if "budget_ms" in own and "iterations" in names:
            own["iterations"] = None  # or a remembered number of them would take its place
        changed(settings, own)
        chosen.append(own)
    return chosen
