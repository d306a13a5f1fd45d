"""Train DQN or FVI. The best weights by evaluation go to DIR/weights.safetensors.

Ctrl-C saves, and --resume goes on from there.
"""

import argparse
import contextlib
import dataclasses
import itertools
import math
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from ...engine import Game, GameSource, RollscopeError, load_game, load_source
from ...engine.files import read_text
from ...engine.loading import game_class
from ...engine.state import as_seed
from ...engine.vgdl.files import MAX_FILE_BYTES, game_file
from ...learners.registry import LEARNERS, TrainerClass
from ...learners.reports import Evaluation
from ...learners.run_files import WEIGHTS, newest
from ...learners.trainer import Trainer
from . import train_seeds
from .train_settings import EXAMPLE_GAME, ListSettings, list_settings

DEFAULT_MINUTES = 5.0  # for a learner that does not end by itself
_OPTIONS: dict[str, Callable[[TrainerClass], bool]] = {  # and the learners that each suits
    "steps": lambda learner: not learner.ends_by_itself,
    "demos": lambda learner: learner.takes_demonstrations,
    "preset": lambda learner: len(learner.presets) > 1,
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    required = [
        add("learner", choices=tuple(LEARNERS)),
        add("game", metavar="GAME", help="a bundled name, or the path of a VGDL file"),
        add(
            "--out", type=Path, required=True, metavar="DIR", help="the run's folder; an earlier run is never replaced"
        ),
    ]
    add("--level", metavar="N", help="its number, or the path of a level file (default: 0)")
    add("--minutes", type=float, metavar="M", help=f"how long to train (dqn's default: {DEFAULT_MINUTES:g})")
    add("--steps", type=int, metavar="N", help="dqn: train until the run has this many steps; results then repeat")
    add("--seed", type=int, metavar="S", help="default: 0")
    add("--resume", action="store_true", help="go on with the run in DIR")
    add("--demos", type=Path, metavar="DIR", help="dqn: also learn from the demonstrations in this folder")
    presets = dict.fromkeys(preset for learner in LEARNERS.values() for preset in learner.presets)
    add("--preset", choices=tuple(presets), help="dqn: the settings to start from")
    add("--set", nargs="+", action="extend", default=[], metavar="NAME=VALUE", help="change settings")
    add(
        "--list-settings", action=ListSettings, nargs=0, const=required, help="show the settings it would use, and exit"
    )
    train_seeds.configure(parser)


def run(arguments: argparse.Namespace) -> int:
    for name in ("minutes", "steps"):
        if getattr(arguments, name) is not None and not 0 < getattr(arguments, name) < math.inf:
            raise RollscopeError(f"--{name} must be more than 0, not {getattr(arguments, name)}.")
    changes = dict(map(_parse_change, arguments.set))
    if arguments.list_settings:
        return list_settings(arguments, _game(arguments) if arguments.game else load_game(EXAMPLE_GAME), changes)
    if train_seeds.is_wanted(arguments):
        return train_seeds.run(arguments, _game(arguments), changes)
    columns = (BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty(), disable=not console.is_terminal
    ) as progress:
        task = progress.add_task("Starting. The first start also compiles.", total=1.0)
        trainer = _open(LEARNERS[arguments.learner], arguments, changes)
        minutes = arguments.minutes or (None if arguments.steps or trainer.ends_by_itself else DEFAULT_MINUTES)
        shown, best, notice = None, None, None
        with _stop_signal() as stop, trainer:
            for report in itertools.chain(trainer.run(arguments.steps, minutes), trainer.conclude()):
                progress.update(task, completed=report.share, description=report.status)
                if report.notice not in (None, notice):
                    print(report.notice, flush=True)
                notice = report.notice
                if report.evaluations and report.evaluations[-1] != shown:
                    shown, best = report.evaluations[-1], report.best
                    print(_in_words(shown), flush=True)
                if stop.is_set():
                    break
            progress.update(task, description="Saving.")
    if best is not None and shown is not None and shown.steps:
        print(f"Best, at {_in_words(best)}")
    weights = newest(arguments.out / WEIGHTS)
    print(f"Saved {weights}. Add --resume to go on.", flush=True)
    untrained = trainer.warning and f"{trainer.warning} Train for longer with --resume."
    for warning in filter(None, (trainer.saved.notice, untrained)):
        print(f"Warning: {warning}", file=sys.stderr)
    return 130 if stop.is_set() else 0 if weights.name == WEIGHTS else 1


def _open(learner: TrainerClass, arguments: argparse.Namespace, changes: dict[str, str]) -> Trainer[Any]:
    """The new or resumed run, with its demonstrations."""
    _check_options(learner, arguments)
    game = _resumed_game(learner.read(arguments.out).source, arguments) if arguments.resume else _game(arguments)
    settings = learner.preset(game, arguments.preset or "default", **changes)
    stretches = _demonstrations(arguments.demos, game)
    if arguments.resume:
        trainer = _resume(learner, game, arguments, vars(settings) if arguments.preset else changes)
    else:
        trainer = learner(game, settings, arguments.seed or 0, arguments.out)
    print(f"This run needs up to {learner.memory_needed(game, trainer.settings) / 1e9:.1f} GB of memory.", flush=True)
    if advice := learner.advice(trainer.settings):
        print(advice, flush=True)
    for stretch in stretches:
        trainer.demonstrate(*stretch)
    return trainer


def _check_options(learner: TrainerClass, arguments: argparse.Namespace) -> None:
    for option, suits in _OPTIONS.items():
        if getattr(arguments, option) is not None and not suits(learner):
            names = " and ".join(name for name, other in LEARNERS.items() if suits(other))
            raise RollscopeError(f"--{option} is for {names} only.")


def _resume(learner: TrainerClass, game: Game, arguments: argparse.Namespace, changes: dict[str, Any]) -> Trainer[Any]:
    """The command that began a run may be given again with --resume. It may change only live settings."""
    trainer = learner.resume(arguments.out, game)
    try:
        if arguments.seed is not None and as_seed(arguments.seed) != trainer.seed:
            raise RollscopeError(f"The run in {arguments.out} has seed {trainer.seed}, not {arguments.seed}.")
        trainer.configure(**changes)
    except RollscopeError:
        trainer.close()
        raise
    return trainer


def _game(arguments: argparse.Namespace) -> Game:
    level = arguments.level or "0"
    return load_game(arguments.game, int(level) if level.isdecimal() else level)


def _resumed_game(own: GameSource, arguments: argparse.Namespace) -> Game:
    """The game as its files now are. Without --level, it is on the run's level."""
    if arguments.level or own.kind != game_class(arguments.game).kind:
        return _game(arguments)
    if own.level.isdecimal():
        return load_game(arguments.game, int(own.level))
    for folder in (game_file(arguments.game).parent, Path()):
        if (path := folder / Path(own.level).name).is_file():
            return load_game(arguments.game, path)
    print(f"The run goes on with its own copy of the level {own.level}. Give --level to check that against the file.")
    return load_source(dataclasses.replace(own, rules=read_text(game_file(arguments.game), MAX_FILE_BYTES)))


def _demonstrations(folder: Path | None, game: Game) -> tuple[Any, ...]:
    if folder is None:
        return ()
    from ...learners.demonstrations import collect

    found = collect(folder, game).required()
    ticks = sum(len(stretch.actions) for stretch in found.stretches)
    print(*found.foreign, f"Demonstrations: {len(found.demonstrations):,}, with {ticks:,} ticks.", sep="\n")
    if found.repeated_ticks:
        print(f"Another {found.repeated_ticks:,} ticks repeat these, and are left out.")
    return found.stretches


def _parse_change(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or name in ("game", "preset"):
        raise RollscopeError(f"--set takes a setting as NAME=VALUE, not '{text}'. See --list-settings.")
    return name.strip(), value.strip()


def _in_words(evaluation: Evaluation) -> str:
    return (
        f"{evaluation.steps:,} steps, {evaluation.seconds:,.1f} s: "
        f"mean score {evaluation.score:,.1f}, won {evaluation.wins} of {evaluation.games}"
    )


@contextlib.contextmanager
def _stop_signal() -> Iterator[threading.Event]:
    """Ctrl-C only sets the event, so that it lands neither in an update nor in the save that follows."""
    stop = threading.Event()
    known = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, name)]
    numbers = known if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
