"""List a VGDL game's errors and warnings, with their lines. The exit status is 1 if there is an error."""

import argparse
from collections.abc import Iterable

from ...engine import RollscopeError, list_levels, load_game
from ...engine.loading import RAPID_ROLL_GAMES, game_file
from ...engine.vgdl import Problem, VgdlError, check_rules


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help="a VGDL file, or the name of a bundled game")
    parser.add_argument("--level", nargs="+", metavar="N", help="level numbers or files (default: all beside the game)")


def run(arguments: argparse.Namespace) -> int:
    if arguments.game in RAPID_ROLL_GAMES:
        raise RollscopeError(f"{arguments.game} is built in, and has no VGDL file to check.")
    path = game_file(arguments.game)
    levels = arguments.level or list_levels(path)
    findings: dict[str, str] = {}  # the severity of each message; most of a game's recur with every level

    def note(problems: Iterable[Problem]) -> None:
        findings.update((str(problem), problem.severity) for problem in problems)

    if not levels:
        note(check_rules(path))
    for level in levels:
        try:
            note(load_game(path, level).warnings)
        except VgdlError as error:
            note(error.problems)
        except RollscopeError as error:
            findings[str(error)] = "error"
    errors = list(findings.values()).count("error")
    for message in findings:
        print(message)
    found = f"{_count(errors, 'error')} and {_count(len(findings) - errors, 'warning')}"
    print(f"{found} in the game and {_count(len(levels), 'level')}.")
    return 1 if errors else 0


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
