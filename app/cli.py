"""The `rollscope` command."""

import argparse
import importlib
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version

COMMANDS = {
    "play": "open the workbench on a game (the default)",
    "check": "list a VGDL game's problems",
    "replay": "open, verify or export a recording",
    "review": "grade each move of a recorded game",
    "train": "train DQN or FVI without a window",
    "record": "record scripted or planner play as demonstrations",
    "export": "write demonstrations as NumPy arrays or a Minari data set",
    "eval": "compare controllers over many games",
    "exercise": "start or check an exercise for a class",
    "reproduce": "make a paper's tables and figures",
    "compile": "compile the kernels now instead of at first use",
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # users' names may not fit the terminal's encoding
    try:
        return _run(list(sys.argv[1:] if argv is None else argv) or ["play"])
    except KeyboardInterrupt:
        return 130


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="rollscope", description="A workbench for game AI.")
    parser.add_argument("--version", action="version", version=f"rollscope {version('rollscope')}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary)
        if name == words[0]:
            command = importlib.import_module(f".commands.{name}", __package__)
            subparser.description = command.__doc__
            subparser.set_defaults(run=command.run)
            command.configure(subparser)
    arguments = parser.parse_args(words)
    from ..engine.errors import RollscopeError  # this loads numba, which --help and --version need not wait for

    try:
        return arguments.run(arguments)
    except (RollscopeError, OSError) as error:
        print(f"rollscope: {error}", file=sys.stderr)
        return 1
