"""The files that `replay` and `review` both open: recordings, demonstrations and GVGAI's action files."""

import argparse
import sys
from pathlib import Path

from ...engine import RollscopeError, load_game
from ...engine.external import allow_module, module_to_allow
from ...engine.recording import ActionFile, Recording, check_replays, is_action_file, load_recording, read_action_file
from ...learners import demonstrations


def add_options(parser: argparse.ArgumentParser, file_help: str) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=file_help)
    parser.add_argument("--game", help="for an action file: the path of its VGDL game, or a bundled name")
    parser.add_argument("--level", help="for an action file: its level's number or file (default: 0)")
    parser.add_argument("--branch", type=int, metavar="N", help="the branch to use (default: the last one in use)")


def open_file(arguments: argparse.Namespace) -> Recording | ActionFile:
    path = arguments.file
    if is_action_file(path):
        if not arguments.game:
            raise RollscopeError(
                f"{path} is a GVGAI action file, which does not name its game. "
                "Add --game PATH/TO/GAME.txt and --level N."
            )
        return read_action_file(path, load_game(arguments.game, arguments.level or 0))
    is_demonstration = path.suffix.lower() == demonstrations.SUFFIX
    recording = demonstrations.read_demonstration(path).recording() if is_demonstration else load_recording(path)
    refuse_game_options(arguments)
    return recording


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


def refuse_game_options(arguments: argparse.Namespace) -> None:
    if arguments.game or arguments.level:
        raise RollscopeError(f"{arguments.file} holds its own game and level. --game and --level are for action files.")


def title(recording: Recording) -> str:
    return f"{recording.game.name}, level {recording.game.level}, seed {recording.seed}"
