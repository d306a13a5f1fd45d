"""What `replay` and `review` both open: recordings, demonstrations, GVGAI's action files and experiments' episodes."""

import argparse
import sys
from pathlib import Path

from ...engine import RollscopeError, load_game
from ...engine.external import allow_module, module_to_allow
from ...engine.recording import (
    SUFFIX,
    ActionFile,
    Recording,
    check_replays,
    is_action_file,
    load_recording,
    read_action_file,
)
from ...learners import demonstrations


def add_options(parser: argparse.ArgumentParser) -> None:
    kinds = f"a {SUFFIX} recording, a demonstration, a GVGAI action file, or an experiment's folder"
    parser.add_argument("file", type=Path, metavar="FILE", help=kinds)
    parser.add_argument("--episode", type=int, metavar="N", help="for an experiment: its number in episodes.csv")
    parser.add_argument("--game", help="for an action file: the path of its VGDL game, or a bundled name")
    parser.add_argument("--level", metavar="N", help="for an action file: its level's number or file (default: 0)")
    parser.add_argument("--branch", type=int, metavar="N", help="the branch to use (default: the last one in use)")


def open_file(arguments: argparse.Namespace) -> Recording | ActionFile:
    path = arguments.file
    if path.is_dir():
        return _episode(arguments)
    if arguments.episode is not None:
        raise RollscopeError(f"--episode is for an experiment's folder, and {path} is not a folder.")
    if is_action_file(path):
        if not arguments.game:
            raise RollscopeError(
                f"{path} is a GVGAI action file, which does not name its game. "
                "Add --game PATH/TO/GAME.txt and --level N."
            )
        return read_action_file(path, load_game(arguments.game, arguments.level or 0))
    is_demonstration = path.suffix.lower() == demonstrations.SUFFIX
    recording = demonstrations.read_demonstration(path).recording() if is_demonstration else load_recording(path)
    _refuse_game_options(arguments)
    return recording


def _episode(arguments: argparse.Namespace) -> Recording:
    from ..experiments import ExperimentResults

    path = arguments.file
    if arguments.episode is None and (shown := min(path.glob(f"*{demonstrations.SUFFIX}"), default=None)):
        raise RollscopeError(f"{path} is a folder of demonstrations. Name one of them, such as {shown}.")
    results = ExperimentResults.read(path)
    _refuse_game_options(arguments)
    if arguments.episode is None:
        raise RollscopeError(f"{path} is an experiment. Add --episode N, with a number from its episodes.csv.")
    return results.recording(arguments.episode)


def why_unverified(recording: Recording) -> str | None:
    """A Gymnasium environment has not yet played the file's moves. At a terminal, this may ask to import its module."""
    game = recording.game
    if game.why_no_rewinding:
        return f"{game.name} does not repeat itself from a seed."
    module = module_to_allow(game.name)
    question = f"Import the module '{module}', which runs its code, to play this again? [y/N] "
    if module and sys.stdin and sys.stdin.isatty() and input(question).strip().lower() in ("y", "yes"):
        allow_module(module)
    try:
        check_replays(recording.snapshot())
    except RollscopeError as error:
        return str(error)
    return None


def _refuse_game_options(arguments: argparse.Namespace) -> None:
    if arguments.game or arguments.level:
        raise RollscopeError(f"{arguments.file} holds its own game and level. --game and --level are for action files.")


def title(recording: Recording) -> str:
    return f"{recording.game.name}, level {recording.game.level}, seed {recording.seed}"
