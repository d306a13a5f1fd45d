"""Write demonstrations as observations, actions, rewards, terminations and truncations, for other learners."""

import argparse
import re
from pathlib import Path

from ...engine import RollscopeError
from ...engine.frames import View
from ...engine.gym.observer import OBSERVATIONS
from ...learners.demonstrations.episodes import collect_one_game, episode_source
from ...learners.demonstrations.exporting import write_minari, write_npz
from .compile import compile_with_progress


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("demos", nargs="+", type=Path, metavar="DEMOS", help="files, or folders of included ones")
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("--to", type=Path, metavar="FILE.npz", help="write NumPy arrays")
    target.add_argument("--minari", metavar="ID", help="add a Minari data set, such as zelda/planner-v0")
    parser.add_argument("--game", metavar="NAME", help="which game's, if they are of several")
    parser.add_argument("--observation", choices=OBSERVATIONS, help="(default: pixels, or a gym: game's own)")
    parser.add_argument("--view", metavar="COLUMNSxROWS", help="its size, such as 15x15 (default: the environment's)")
    parser.add_argument("--follow", action="store_true", help="centre the view on the avatar")
    parser.add_argument("--full-action-space", action="store_true", help="number the actions alike in every game")


def run(arguments: argparse.Namespace) -> int:
    if arguments.to and arguments.to.suffix.lower() != ".npz":
        raise RollscopeError(f"{arguments.to}: the file's name must end in .npz.")
    view = _view(arguments.view, arguments.follow)
    compile_with_progress(only_imported=True)
    found = collect_one_game(arguments.demos, arguments.game)
    source = episode_source(found, arguments.observation, view, arguments.full_action_space)
    for message in found.foreign:
        print(message)
    if found.repeated_ticks:
        print(f"{found.repeated_ticks:,} ticks repeat others, and are left out.")
    if saved := arguments.to:
        write_npz(source, saved)
    else:
        saved = write_minari(source, arguments.minari)
    print(f"Episodes: {len(source):,}, with {source.steps:,} steps by {', '.join(source.players)}. Saved in {saved}")
    return 0


def _view(size: str | None, follow: bool) -> View | None:
    if size is None and follow:
        raise RollscopeError("--follow needs the view's size, such as --view 15x15.")
    if size is None:
        return None
    if not (match := re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", size)):
        raise RollscopeError(f"--view takes columns and rows, such as 15x15, not '{size}'.")
    return View(int(match[1]), int(match[2]), follow)
