"""Open, verify or export a recording, a demonstration, a GVGAI action file or an episode of an experiment.

The moves are played again and the result is printed. The workbench then opens on it, if there is a display and neither
--verify nor --export is given.
"""

import argparse
import os
import sys
from pathlib import Path

from ...engine import RollscopeError
from ...engine import recording as records
from ...engine.recording import SUFFIX, Branch, Recording, is_action_file
from ...engine.recording.storage import describe
from . import played_games
from .compile import compile_with_progress, show_progress

EXPORTS = (".gif", ".mp4", ".png", ".csv", ".txt", SUFFIX)


def configure(parser: argparse.ArgumentParser) -> None:
    played_games.add_options(parser)
    parser.add_argument("--verify", action="store_true", help="exit with 1 unless the result is the one in the file")
    parser.add_argument(
        "--export",
        type=Path,
        metavar="OUT",
        help=f"write a video (.gif, .mp4), a frame (.png), the moves (.csv), an action file (.txt) or a {SUFFIX} file",
    )
    parser.add_argument("--overwrite", action="store_true", help="let --export replace a file that exists")
    parser.add_argument("--start", type=int, metavar="TICK", help="a video's first tick (default: 0)")
    parser.add_argument(
        "--end", type=int, metavar="TICK", help="a video's last tick, or the frame's (default: the end)"
    )


def run(arguments: argparse.Namespace) -> int:
    _check_export(arguments)
    compile_with_progress(only_imported=True)  # the window compiles the rest, if it opens
    recording, message, as_claimed = _open(arguments)
    if arguments.branch is not None:
        recording.switch(arguments.branch)
    if arguments.export:
        _export(recording, arguments)
        print(f"Wrote {arguments.export}")
    elif not arguments.verify:
        return _show(recording, message)
    return int(arguments.verify and not as_claimed)


def _check_export(arguments: argparse.Namespace) -> None:
    out = arguments.export
    suffix = out.suffix.lower() if out else None
    if out and suffix not in EXPORTS:
        raise RollscopeError(f"{out}: the name to export to must end in one of {', '.join(EXPORTS)}.")
    if arguments.start is not None and suffix not in (".gif", ".mp4"):
        raise RollscopeError("--start is for exporting a .gif or an .mp4.")
    if arguments.end is not None and suffix not in (".gif", ".mp4", ".png"):
        raise RollscopeError("--end is for exporting a .gif, an .mp4 or a .png.")
    if out and not out.parent.is_dir():
        raise RollscopeError(f"{out}: there is no folder {out.parent}.")
    if arguments.overwrite and not out:
        raise RollscopeError("--overwrite is for --export.")
    if out and os.path.lexists(out):
        _check_replaceable(out, arguments)


def _check_replaceable(out: Path, arguments: argparse.Namespace) -> None:
    if out.is_dir():
        raise RollscopeError(f"{out} is a folder. Choose another name.")
    if out.exists() and arguments.file.exists() and out.samefile(arguments.file):
        raise RollscopeError(f"{out} is the file that is being replayed. Choose another name.")
    if out.suffix.lower() == ".txt" and not is_action_file(out):  # games and levels end in .txt too
        raise RollscopeError(f"{out} exists and is not an action file. Choose another name.")
    if not arguments.overwrite:
        raise RollscopeError(f"{out} already exists. Choose another name, or add --overwrite to replace it.")


def _open(arguments: argparse.Namespace) -> tuple[Recording, str | None, bool]:
    """Replay the file and print its result. Also return any message, and whether the result is the file's own."""
    opened = played_games.open_file(arguments)
    if isinstance(opened, Recording):
        print(played_games.title(opened))
        for branch in opened.branches:
            print(f"{_origin(branch)}: {describe(branch)}")
        if doubt := played_games.why_unverified(opened):
            print(f"Not verified, but the file holds what was seen. {doubt}")
        else:
            print("Verified: it replays exactly as it was played.")
        return opened, None, not doubt
    print(played_games.title(opened.recording))
    print(f"Result: {opened.result}")
    print(opened.message or "Verified: this is the result in the file's header.")
    return opened.recording, opened.message, opened.result == opened.claimed


def _origin(branch: Branch) -> str:
    start = "" if branch.parent is None else f" from tick {branch.fork_tick}"
    names = ([span.controller for span in side.spans if span.end > side.fork_tick] for side in branch.sides)
    players = " against ".join(", ".join(dict.fromkeys(each)) for each in names if each)
    return f"{branch.name}{start} ({players or 'no moves'})"


def _show(recording: Recording, message: str | None) -> int:
    from ..gui import launch

    if reason := launch.why_no_window():
        print(f"The workbench was not opened. {reason}", file=sys.stderr)
        return 0
    sys.stdout.flush()
    return launch.open_workbench(lambda workbench: workbench.open_recording(recording, message))


def _export(recording: Recording, arguments: argparse.Namespace) -> None:
    from ...engine.recording import export

    out, branch = arguments.export, recording.branch
    end = branch.ticks if arguments.end is None else arguments.end
    match out.suffix.lower():
        case ".png":
            export.export_frame(branch, out, end)
        case ".csv":
            export.export_moves(branch, out)
        case ".txt":
            records.write_action_file(branch, out)
        case ".gif" | ".mp4":
            show_progress("Exporting", export.export_video(branch, out, arguments.start or 0, end), transient=True)
        case _:
            records.save_recording(recording.snapshot(), out)
