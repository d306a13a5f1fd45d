"""List a VGDL game's errors and warnings, with their lines. The exit status is 1 if there is an error."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from ...engine import RollscopeError, list_levels, load_game
from ...engine.files import read_text
from ...engine.loading import game_class
from ...engine.vgdl import VgdlError, VgdlGame, VgdlProblem, read_vgdl
from ...engine.vgdl.files import MAX_FILE_BYTES, advice_on_levels, game_file, passed_over_levels
from ..first_tick import instant_ending
from ..problems import counted


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help="a VGDL file, or the name of a bundled game")
    parser.add_argument("--level", nargs="+", metavar="N", help="level numbers or files (default: all beside the game)")


def run(arguments: argparse.Namespace) -> int:
    if not issubclass(game_class(arguments.game), VgdlGame):
        raise RollscopeError(f"{arguments.game} is not written in VGDL, so it has no file to check.")
    path = game_file(arguments.game)
    levels = arguments.level or list_levels(path)
    findings: dict[str, str] = {}  # the severity of each message; most of a game's recur with every level

    def note(problems: Iterable[VgdlProblem]) -> None:
        findings.update((str(problem), problem.severity) for problem in problems)

    if not levels:
        note(_without_a_level(path))
    if not arguments.level:
        note(_passed_over(*files) for files in passed_over_levels(path))
    for level in levels:
        try:
            game = load_game(path, level)
            note(game.warnings)
            if ending := instant_ending(game):
                note([VgdlProblem("warning", str(path), ending.line, ending.message)])
        except VgdlError as error:
            note(error.problems)
        except RollscopeError as error:
            findings[str(error)] = "error"
    errors = list(findings.values()).count("error")
    for message in findings:
        print(message)
    found = f"{counted(errors, 'error')} and {counted(len(findings) - errors, 'warning')}"
    print(f"{found} in the game and {counted(len(levels), 'level')}.")
    return 1 if errors else 0


def _without_a_level(path: Path) -> list[VgdlProblem]:
    reading = read_vgdl(read_text(path, MAX_FILE_BYTES), game_file=str(path))
    if reading.description is None:
        return reading.problems
    message = f"No level was found, so the game cannot be played yet or checked in full. {advice_on_levels(path)}"
    return [*reading.problems, VgdlProblem("warning", str(path), 1, message)]


def _passed_over(file: Path, chosen: Path) -> VgdlProblem:
    return VgdlProblem(
        "warning", str(file), 1, f"This level's number means {chosen.name}. Give it a number of its own."
    )
