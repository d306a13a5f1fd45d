"""Train DQN or FVI. The best weights by evaluation go to DIR/weights.safetensors.

Ctrl-C saves, and --resume goes on from there.
"""

import argparse
import contextlib
import itertools
import math
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from ...engine import Game, RollscopeError, load_game
from ...engine.state import as_seed
from ...learners.dqn import DqnTrainer
from ...learners.registry import LEARNERS, TrainerClass
from ...learners.reports import Evaluation
from ...learners.run_files import WEIGHTS, newest
from ...learners.trainer import Trainer
from . import train_levels, train_seeds
from .names import GAME_HELP, list_names
from .train_settings import EXAMPLE_GAME, ListSettings, list_settings, parse_changes

DEFAULT_MINUTES = 5.0  # for a learner that does not end by itself
_OPTIONS: dict[str, Callable[[TrainerClass], bool]] = {  # and the learners that each suits
    "steps": lambda learner: not learner.ends_by_itself,
    "demos": lambda learner: learner.takes_demonstrations,
    **dict.fromkeys(train_levels.OPTIONS, lambda learner: learner.takes_levels),
    "preset": lambda learner: len(learner.presets) > 1,
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    required = [
        add("learner", choices=tuple(LEARNERS), help="dqn learns any game, and fvi only Rapid Roll"),
        add("game", metavar="GAME", help=GAME_HELP),
        add(
            "--out", type=Path, required=True, metavar="DIR", help="the run's folder; an earlier run is never replaced"
        ),
    ]
    train_levels.configure(parser)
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
    list_names(parser)


def run(arguments: argparse.Namespace) -> int:
    for name in ("minutes", "steps"):
        if getattr(arguments, name) is not None and not 0 < getattr(arguments, name) < math.inf:
            raise RollscopeError(f"--{name} must be more than 0, not {getattr(arguments, name)}.")
    changes = parse_changes(arguments.set)
    if arguments.list_settings:
        game = train_levels.given_levels(arguments)[0] if arguments.game else load_game(EXAMPLE_GAME)
        return list_settings(arguments, game, changes)
    if train_seeds.is_wanted(arguments):
        return train_seeds.run(arguments, changes)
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
    if trainer.game.player is None:
        print(f"To test it: {_eval_command(arguments, trainer, weights)}", flush=True)
    else:  # a round robin needs both sides
        print(f"To watch it: {_play_command(arguments, trainer, weights)}", flush=True)
    untrained = trainer.warning and f"{trainer.warning} Train for longer with --resume."
    for warning in filter(None, (trainer.saved.notice, untrained)):
        print(f"Warning: {warning}", file=sys.stderr)
    return 130 if stop.is_set() else 0 if weights.name == WEIGHTS else 1


def _open(learner: TrainerClass, arguments: argparse.Namespace, changes: dict[str, str]) -> Trainer[Any]:
    """The new or resumed run, with its demonstrations."""
    _check_options(learner, arguments)
    if arguments.resume:
        game, options = train_levels.resumed_run(arguments, learner.read(arguments.out))
    else:
        game, options = train_levels.new_run(arguments)
    settings = learner.preset(game, arguments.preset or "default", **changes)
    stretches = _demonstrations(arguments.demos, game)
    if arguments.resume:
        trainer = learner.resume(arguments.out, game, **options)
        _reconfigure(trainer, arguments, vars(settings) if arguments.preset else changes)
    else:
        trainer = learner(game, settings, arguments.seed or 0, arguments.out, **options)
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
            raise RollscopeError(f"--{option.replace('_', '-')} is for {names} only.")


def _reconfigure(trainer: Trainer[Any], arguments: argparse.Namespace, changes: dict[str, Any]) -> None:
    """The command that began a run may be given again with --resume. It may change only live settings."""
    try:
        if arguments.seed is not None and as_seed(arguments.seed) != trainer.seed:
            raise RollscopeError(f"The run in {arguments.out} has seed {trainer.seed}, not {arguments.seed}.")
        trainer.configure(**changes)
    except RollscopeError:
        trainer.close()
        raise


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


def _in_words(evaluation: Evaluation) -> str:
    wins = [f"{evaluation.wins} of {evaluation.games}"]
    if evaluation.varied_games:
        wins.append(f"{evaluation.varied_wins} of {evaluation.varied_games} on fresh variations")
    if evaluation.test_games:
        wins.append(f"{evaluation.test_wins} of {evaluation.test_games} on test levels")
    if len(wins) > 1:
        wins[0] += " on training levels"
    return (
        f"{evaluation.steps:,} steps, {evaluation.seconds:,.1f} s: "
        f"mean score {evaluation.score:,.1f}, won {', '.join(wins)}"
    )


def _eval_command(arguments: argparse.Namespace, trainer: Trainer[Any], weights: Path) -> str:
    """On the run's test levels if it has any, or else on those that it trained on."""
    levels = (trainer.levels.test or trainer.levels.training) if isinstance(trainer, DqnTrainer) else [trainer.game]
    typed = [arguments.level or "0", *(arguments.levels or ()), *(arguments.test_levels or ())]
    paths = {Path(word).name: word for word in typed}  # a level file goes by its name
    words = ["rollscope", "eval", "--games", arguments.game]
    words += ["--levels", *(paths.get(level.level, level.level) for level in levels)]
    words += ["--controllers", f"{trainer.name}:weights={weights}"]
    words += ["--out", str(arguments.out / f"eval-{trainer.progress.steps}")]
    return _joined(words)


def _play_command(arguments: argparse.Namespace, trainer: Trainer[Any], weights: Path) -> str:
    option = "--second-controller" if trainer.game.player else "--controller"
    return _joined(["rollscope", "play", arguments.game, option, trainer.name, "--weights", str(weights)])


def _joined(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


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
