"""Record the scripted player or the planner as demonstrations, labelled as its own. People record in the window."""

import argparse
import contextlib
from pathlib import Path

from ...controllers import make_controller
from ...controllers.registry import missing_capability
from ...engine import RollscopeError, load_game
from ...engine.seeds import nth_seed
from ...learners.demonstrations import PROGRAMS, Library, counted_moves, demonstrations_folder, record_game
from .compile import compile_with_progress


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", help="a bundled name, or the path of a VGDL file")
    parser.add_argument("--level", default="0", help="its number, or the path of a level file (default: 0)")
    parser.add_argument("--controller", choices=PROGRAMS, help="default: scripted for Rapid Roll, or else planner")
    parser.add_argument("--games", type=int, default=1, help="how many to play (default: 1)")
    parser.add_argument("--seed", type=int, default=0, help="chooses the series of games (default: 0)")
    parser.add_argument("--max-ticks", type=int, help="cut each game short after this many ticks")
    parser.add_argument("--out", type=Path, help="the folder to add them to (default: the Demonstrations tab's)")


def run(arguments: argparse.Namespace) -> int:
    if arguments.games < 1:
        raise RollscopeError(f"--games must be at least 1, not {arguments.games}.")
    game = load_game(arguments.game, arguments.level)
    player = arguments.controller or ("planner" if missing_capability("scripted", game) else "scripted")
    folder = arguments.out or demonstrations_folder()
    compile_with_progress()
    before = [entry.demonstration for entry in Library(folder).entries() if entry.included and entry.demonstration]
    for number in range(arguments.games):
        seed = nth_seed(number, "demonstrations", arguments.seed)
        try:
            with contextlib.closing(make_controller(player, game, seed)) as controller:
                made = record_game(game, seed, controller.decide, player, folder, arguments.max_ticks)
        except KeyboardInterrupt:
            print(f"\nStopped in the game of seed {seed}. All that was played is saved in {folder}")
            raise
        print(f"{made.name}: seed {seed}, {made.ticks:,} ticks, score {made.score:,}, {made.outcome}", flush=True)
        rivals = [each for each in before if each.seed == seed]
        if repeated := made.ticks + counted_moves(rivals).total() - counted_moves([*rivals, made]).total():
            print(f"  {repeated:,} of its ticks were recorded before, and count once. Another --seed gives new games.")
    print(f"Saved in {folder}")
    return 0
