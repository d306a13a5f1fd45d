"""Open the workbench with a controller playing a game."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...controllers import RUNS_CODE, missing_capability
from ...controllers.base import Budget
from ...controllers.registry import controller_class, is_agent_file
from ...engine import Game, RollscopeError, load_game
from ...engine.loading import available_games
from ...engine.settings import changed, describe
from ..controller_choices import WEIGHTS, ControllerChoice, parse_choice
from ..gui.launch import open_workbench
from ..opening import OPENING
from ..session.side import DEFAULT_CONTROLLER, default_controller
from .names import list_names

if TYPE_CHECKING:
    from ..gui.shell import Workbench

BUDGETS = {each.name for each in describe(Budget)}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "game",
        nargs="?",
        metavar="GAME",
        default=OPENING.game,
        help="a game's name, a VGDL file, a folder of them, or gym:ID",
    )
    parser.add_argument("--level", default="0", metavar="N", help="a number, or a level file (default: 0)")
    parser.add_argument(
        "--controller",
        metavar="C",
        help="a name or a .py file (which is run), with any settings, as in mcts:depth=20 "
        f"(default: {DEFAULT_CONTROLLER}, or you if it cannot play)",
    )
    parser.add_argument(
        "--second-controller",
        metavar="C",
        help=f"in a two-player game, who is player 1; --controller is player 0 (default: {DEFAULT_CONTROLLER})",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="of the game and the controllers (default: 0)")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--budget-ms", type=float, metavar="MS", help="time to think for each move")
    budget.add_argument("--iterations", type=int, metavar="N", help="iterations for each move, so that a seed repeats")
    budget.add_argument("--sim-ticks", type=int, metavar="N", help="forward-model calls for each move; likewise")
    parser.add_argument("--weights", metavar="FILE", help="trained weights for dqn, mcts-net or fvi")
    parser.add_argument("--paused", action="store_true", help="wait at the first tick")
    list_names(parser)


def run(arguments: argparse.Namespace) -> int:
    """A bad argument is reported in the terminal, before any window opens. With none, the window opens first."""
    plain = argparse.ArgumentParser()
    configure(plain)
    if vars(plain.parse_args([])).items() <= vars(arguments).items():
        return open_workbench(lambda workbench: _opening(arguments)(workbench))
    return open_workbench(_opening(arguments))


def _opening(arguments: argparse.Namespace) -> Callable[["Workbench"], None]:
    """Load the game and check the controllers, and give what starts them in the window."""
    is_folder = os.path.isdir(arguments.game) and arguments.game not in available_games()  # noqa: PTH112 - it never raises
    game = load_game(OPENING.game) if is_folder else load_game(arguments.game, arguments.level)
    choices = _choices(arguments, game, is_folder)
    settings = _settings(arguments, choices)
    controllers = [str(Path(each.name).absolute()) if is_agent_file(each.name) else each.name for each in choices]

    def opening(workbench: "Workbench") -> None:
        for player, controller in enumerate(controllers):
            workbench.session.configure(controller, player, **settings[player])
            workbench.session.switch(controller, player)
        workbench.session.load(game, seed=arguments.seed, play=not (arguments.paused or is_folder))
        if any(map(is_agent_file, controllers)):
            workbench.report(RUNS_CODE, "info")
        if is_folder:
            workbench.opener.open_gallery(Path(arguments.game), then_play=not arguments.paused)

    return opening


def _choices(arguments: argparse.Namespace, game: Game, is_folder: bool) -> list[ControllerChoice]:
    """One for each player. For a folder, the game is yet to be chosen."""
    if arguments.second_controller and not (game.is_joint or is_folder):
        raise RollscopeError(f"--second-controller is for two-player games, and {game.name} has one player.")
    names = [
        arguments.controller,
        *[arguments.second_controller] * (game.is_joint or bool(arguments.second_controller)),
    ]
    choices = [parse_choice(name or default_controller(game)) for name in names]
    for choice in choices:
        if (reason := missing_capability(choice.name, game)) and not is_folder:
            raise RollscopeError(reason)
    return choices


def _settings(arguments: argparse.Namespace, choices: list[ControllerChoice]) -> list[dict[str, Any]]:
    """Each option goes to the controllers that have such a setting. It is an error if none has.

    As in an experiment, a controller's own settings come first, and its own budget replaces the option's.
    """
    options = {name: value for name in (*BUDGETS, WEIGHTS) if (value := getattr(arguments, name)) is not None}
    defaults = [controller_class(choice.name).Settings() for choice in choices]
    known = [{each.name for each in describe(settings)} for settings in defaults]
    chosen = []
    for choice, settings, names in zip(choices, defaults, known, strict=True):
        typed = choice.only_settings()
        own = {name: value for name, value in options.items() if name in names or name not in set().union(*known)}
        if typed.keys() & BUDGETS:
            own = {name: value for name, value in own.items() if name not in BUDGETS}
        own |= typed
        if own.keys() & BUDGETS:  # or a remembered count would limit the search too
            own = dict.fromkeys(names & {"iterations", "sim_ticks"}) | own
        checked = changed(settings, own)
        chosen.append({name: getattr(checked, name) for name in own})
    return chosen
