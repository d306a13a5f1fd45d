"""Record any controller's play as demonstrations, labelled as its own. People record in the window."""

import argparse
import contextlib
from pathlib import Path
from typing import Any

from ...controllers import HUMAN, make_controller
from ...controllers.registry import BUILT_IN, is_agent_file, missing_capability
from ...engine import RollscopeError, load_game
from ...engine.seeds import nth_seed
from ...learners.demonstrations import PROGRAMS, Library, counted_moves, demonstrations_folder, record_game
from ..controller_choices import WEIGHTS, ControllerChoice, parse_choice
from .compile import compile_with_progress
from .names import GAME_HELP, list_names
from .side_options import add_side_options, given_opponent, given_side


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=GAME_HELP)
    parser.add_argument("--level", default="0", metavar="N", help="a number, or a level file (default: 0)")
    parser.add_argument(
        "--controller",
        metavar="C",
        help="a name or a .py file (which is run), with any settings, as in mcts:iterations=200 "
        "(default: scripted for Rapid Roll, or else planner, or else random)",
    )
    add_side_options(parser)
    parser.add_argument("--games", type=int, default=1, metavar="N", help="how many to play (default: 1)")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="chooses the series of games (default: 0)")
    parser.add_argument("--max-ticks", type=int, metavar="N", help="cut each game short after this many ticks")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="the folder to add them to (default: the Demonstrations tab's)"
    )
    parser.add_argument(
        "--include",
        action=argparse.BooleanOptionalAction,
        help="whether runs learn from them (default: with --out, and for scripted and planner)",
    )
    list_names(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.games < 1:
        raise RollscopeError(f"--games must be at least 1, not {arguments.games}.")
    game = given_side(arguments, load_game(arguments.game, arguments.level))
    default = next((name for name in PROGRAMS if not missing_capability(name, game)), "random")
    name, settings, label = _player(arguments.controller or default)
    folder = arguments.out or demonstrations_folder()
    included = (arguments.out is not None or name in PROGRAMS) if arguments.include is None else arguments.include
    compile_with_progress()
    game = game.against(given_opponent(arguments, game, arguments.seed))
    before = [entry.demonstration for entry in Library(folder).entries() if entry.included and entry.demonstration]
    for number in range(arguments.games):
        seed = nth_seed(number, "demonstrations", arguments.seed)
        try:
            with contextlib.closing(make_controller(name, game, seed, **settings)) as controller:
                made = record_game(game, seed, controller.decide, label, folder, arguments.max_ticks, included)
        except KeyboardInterrupt:
            print(f"\nStopped in the game of seed {seed}. All that was played is saved in {folder}")
            raise
        print(f"{made.name}: seed {seed}, {made.ticks:,} ticks, score {made.score:,}, {made.outcome}", flush=True)
        rivals = [each for each in before if each.seed == seed]
        if repeated := made.ticks + counted_moves(rivals).total() - counted_moves([*rivals, made]).total():
            print(f"  {repeated:,} of its ticks were recorded before, and count once. Another --seed gives new games.")
    print(f"Saved in {folder}")
    if not included:
        print(f"No run learns from this play of {label} until you include it, in the Demonstrations tab.")
    return 0


def _player(text: str) -> tuple[str, dict[str, Any], str]:
    """A controller's name, settings and label. The label has no folders in it, since demonstrations are shared."""
    choice = parse_choice(text)
    settings = choice.only_settings()
    if choice.name == HUMAN:
        raise RollscopeError("A person records in the window: in the Train tab, or in the Play tab with Record on.")
    if choice.label in BUILT_IN and choice.label != choice.name:
        raise RollscopeError(f"The label '{choice.label}' is another player's. Choose one of its own.")
    shown = {key: (Path(value).name if key == WEIGHTS else value,) for key, value in settings.items()}
    short_name = Path(choice.name).name if is_agent_file(choice.name) else choice.name
    return choice.name, settings, choice.label or str(ControllerChoice(short_name, shown))
