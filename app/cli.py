"""The `rollscope` command."""

import argparse
import gc
import importlib
import io
import shutil
import sys
import textwrap
from collections.abc import Sequence
from importlib.metadata import version
from types import ModuleType

COMMANDS = {  # each one's summary, and the arguments of an example
    "play": ("open the workbench on a game (the default)", "zelda --level 2 --controller planner"),
    "check": ("list a VGDL game's problems", "mygame.txt"),
    "replay": ("open, verify or export a recording", "game.rollscope --export game.gif"),
    "review": ("grade each move of a recorded game", "game.rollscope --brief"),
    "train": ("train DQN or FVI without a window", "dqn zelda --levels 0-2 --test-levels 3-4 --minutes 1 --out run"),
    "record": ("record an agent's play as demonstrations", "zelda --controller planner --games 5 --out demos"),
    "export": ("write demonstrations as NumPy arrays or a Minari data set", "demos --to demos.npz"),
    "eval": (
        "compare controllers, or rank a class",
        "--games zelda --controllers mcts rhea --sim-ticks 900 --out trial",
    ),
    "exercise": ("start or check an exercise for a class", "start uct"),
    "reproduce": ("make a paper's tables and figures", "rollout-bias --quick --out paper"),
    "compile": ("compile the kernels now instead of at first use", ""),
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # users' names may not fit the terminal's encoding
    try:
        return _run(list(sys.argv[1:] if argv is None else argv) or ["play"])
    except KeyboardInterrupt:
        return 130


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="rollscope",
        description="A workbench for game AI. With no command it opens the window, whose Help menu has the manual.",
        epilog="Each command has its own --help, with an example.",
    )
    parser.add_argument("--version", action="version", version=f"rollscope {version('rollscope')}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (summary, example) in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter)
        if name == words[0]:
            command = _imported(f"{__package__}.commands.{name}")
            subparser.description = _wrapped(command.__doc__ or "")
            subparser.set_defaults(run=command.run)
            command.configure(subparser)
            shown = example and f"Example: rollscope {name} {example}"
            subparser.epilog = "\n\n".join(filter(None, [_wrapped(subparser.epilog or ""), shown]))
    arguments = parser.parse_args(words)
    from ..engine.errors import RollscopeError  # this loads numba, which --help and --version need not wait for

    try:
        return arguments.run(arguments)
    except (RollscopeError, OSError) as error:
        print(f"rollscope: {error}", file=sys.stderr)
        return 1


def _imported(module: str) -> ModuleType:
    """What imports make is never garbage, and the collector would spend a seventh of the start on walking it."""
    if module in sys.modules or not gc.isenabled():
        return importlib.import_module(module)
    gc.disable()
    try:
        return importlib.import_module(module)
    finally:
        gc.freeze()
        gc.enable()


def _wrapped(text: str) -> str:
    """argparse would join the paragraphs, and break names at their hyphens."""
    width = max(shutil.get_terminal_size().columns - 2, 20)
    return "\n\n".join(textwrap.fill(paragraph, width, break_on_hyphens=False) for paragraph in text.split("\n\n"))
