"""Grade each move of a recording, a demonstration, a GVGAI action file or an episode of an experiment.

How the game was lost is printed first, then a line for each move, and then every finding with how sure it is.
"""

import argparse
import sys
import textwrap

from ...engine.recording import ActionFile, Recording
from ...engine.recording.storage import describe
from ...engine.tables import csv_text
from ..review import MoveFinding, Review, Reviewer
from . import played_games
from .compile import compile_with_progress

_ROW = "{:>6}  {:<7} {:<7} {:<12} {:>6} {:>5} {:>8}"
_WIDTH = 100


def configure(parser: argparse.ArgumentParser) -> None:
    played_games.add_options(parser)
    parser.add_argument("--player", type=int, default=0, metavar="N", help="in a two-player game: 0 (the default) or 1")
    parser.add_argument(
        "--effort", type=float, default=1.0, metavar="X", help="multiplies the searches' work (default: 1)"
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--brief", action="store_true", help="leave out the line for each move")
    output.add_argument("--csv", action="store_true", help="print only the moves, as CSV")


def run(arguments: argparse.Namespace) -> int:
    compile_with_progress(only_imported=True)
    recording = _open(arguments)
    branch = recording.branch if arguments.branch is None else recording.switch(arguments.branch)
    reviewer = Reviewer(branch, arguments.effort, arguments.player)
    if arguments.csv:
        sys.stdout.write(csv_text(*reviewer.finish().table()).replace("\r\n", "\n"))
        return 0
    side = f", player {arguments.player}" * branch.game.is_joint
    print(f"{played_games.title(recording)}\n{branch.name}{side}: {describe(reviewer.review.branch)}", flush=True)
    shown = 0
    for review in reviewer:
        if not arguments.brief and len(review.moves) > shown:
            _print_moves(review, shown)
            shown = len(review.moves)
    _print_findings(reviewer.review.findings)
    print("", *reviewer.review.notes, f"{reviewer.review.tally()}.", sep="\n")
    return 0


def _open(arguments: argparse.Namespace) -> Recording:
    opened = played_games.open_file(arguments)
    if not isinstance(opened, ActionFile):
        return opened
    if opened.message:
        print(opened.message, file=sys.stderr)
    return opened.recording


def _print_moves(review: Review, start: int) -> None:
    if start == 0:
        _print_findings(list(review.turning_points))
        print("\n" + _ROW.format("tick", "played", "best", "grade", "danger", "risk", "value"))
    for tick, move in enumerate(review.moves[start:], start):
        figures = f"{move.danger:.0%}", f"{move.risk:.0%}", f"{move.value:.1f}"
        print(_ROW.format(tick, move.played, move.best, move.grade, *figures))
    sys.stdout.flush()


def _print_findings(findings: list[MoveFinding]) -> None:
    for finding in findings:
        print()
        for indent, line in enumerate((finding.heading, *finding.details)):
            print(textwrap.fill(line, _WIDTH, initial_indent="  " * bool(indent), subsequent_indent="  "))
