"""Open the workbench with a controller playing a game."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from ...controllers import RUNS_CODE, missing_capability
from ...controllers.registry import controller_class, is_agent_file
from ...engine import RollscopeError, load_game
from ...engine.loading import available_games
from ...engine.settings import changed, describe
from ..gui.launch import open_workbench
from ..opening import OPENING
from ..session.single_game import DEFAULT_CONTROLLER, default_controller

if TYPE_CHECKING:
    from ..gui.shell import Workbench


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", nargs="?", default=OPENING.game, help="a game's name, a VGDL file or a folder of them")
    parser.add_argument("--level", default="0", help="a number, or a level file (default: 0)")
    parser.add_argument(
        "--controller",
        help=f"a name, or a .py file, which is run (default: {DEFAULT_CONTROLLER}, or you if it cannot play)",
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
    game.require_one_player("The Play tab")
    controller = arguments.controller or default_controller(game)
    settings = {name: getattr(arguments, name) for name in ("budget_ms", "iterations", "weights")}
    settings = {name: value for name, value in settings.items() if value is not None}
    if "budget_ms" in settings and any(
        each.name == "iterations" for each in describe(controller_class(controller).Settings)
    ):
        settings["iterations"] = None  # or a remembered number of them would take its place
    if (reason := missing_capability(controller, game)) and not is_folder:
        raise RollscopeError(reason)
    if settings or is_agent_file(controller):
        changed(controller_class(controller).Settings(), settings)
    if is_agent_file(controller):
        controller = str(Path(controller).absolute())

    def opening(workbench: "Workbench") -> None:
        workbench.session.configure(controller, **settings)
        workbench.session.load(
            game, seed=arguments.seed, controller=controller, play=not (arguments.paused or is_folder)
        )
        if is_agent_file(controller):
            workbench.report(RUNS_CODE, "info")
        if is_folder:
            workbench.opener.open_gallery(Path(arguments.game), then_play=not arguments.paused)

    return open_workbench(opening)
