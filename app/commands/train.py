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
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from ...engine import Game, RollscopeError, load_game, load_source
from ...engine.files import read_text
from ...engine.loading import RAPID_ROLL_GAMES
from ...engine.settings import changed
from ...engine.vgdl.files import MAX_FILE_BYTES, game_file
from ...learners import dqn
from ...learners.dqn.checkpoint import WEIGHTS
from ...learners.run_files import newest
from . import train_seeds
from .train_settings import EXAMPLE_GAME, ListSettings, list_settings

if TYPE_CHECKING:
    from ...learners import fvi

DEFAULT_MINUTES = 5.0


class Update(NamedTuple):
    """A report of either learner, as the terminal shows it."""

    share: float  # that is done
    text: str
    report: "dqn.Report | fvi.Report"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    required = [
        add("learner", choices=("dqn", "fvi")),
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
    add("--preset", choices=dqn.PRESETS, help="dqn: the settings to start from")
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
        trainer, updates = (_start_dqn if arguments.learner == "dqn" else _start_fvi)(arguments, changes)
        shown, best, notice = None, None, None
        with _stop_signal() as stop, trainer:
            for share, text, report in updates:
                progress.update(task, completed=share, description=text)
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
    for warning in filter(None, (trainer.saved.notice, _untrained(trainer))):
        print(f"Warning: {warning}", file=sys.stderr)
    return 130 if stop.is_set() else 0 if weights.name == WEIGHTS else 1


def _untrained(trainer: "dqn.Trainer | fvi.FviTrainer") -> str | None:
    """Why the weights that were saved have learned nothing from play, if so."""
    if not isinstance(trainer, dqn.Trainer) or trainer.kept_steps > (first := trainer.settings.observe_steps):
        return None
    if trainer.steps > first:
        reason = "No later ones did as well in an evaluation."
    else:
        reason = f"Learning from play begins after {first:,} steps, and the run has {trainer.steps:,}."
    return f"these weights are untrained, apart from any pre-training. {reason} Train for longer with --resume."


def _start_dqn(arguments: argparse.Namespace, changes: dict[str, str]) -> tuple[dqn.Trainer, Iterator[Update]]:
    game = _resumed_game(arguments) if arguments.resume else _game(arguments)
    settings = None if arguments.resume else dqn.preset_settings(game, arguments.preset or "default", **changes)
    stretches = _demonstrations(arguments.demos, game)
    if settings is None:
        trainer = dqn.Trainer.resume(arguments.out, game)
        _continue(trainer, trainer.seed, game, arguments, changes)
    else:
        trainer = dqn.Trainer(game, settings, arguments.seed or 0, arguments.out)
    print(f"This run needs up to {dqn.memory_needed(game, trainer.settings) / 1e9:.1f} GB of memory.", flush=True)
    if notice := dqn.gpu_notice(trainer.settings.device):
        print(notice, flush=True)
    for stretch in stretches:
        trainer.demonstrate(*stretch)
    minutes = arguments.minutes or (None if arguments.steps else DEFAULT_MINUTES)
    return trainer, _dqn_updates(trainer, arguments.steps, minutes)


def _dqn_updates(trainer: dqn.Trainer, steps: int | None, minutes: float | None) -> Iterator[Update]:
    began = trainer.seconds
    for report in itertools.chain(trainer.run(steps, minutes), trainer.conclude()):
        now = report.sample
        share = max(now.steps / (steps or math.inf), (now.seconds - began) / 60 / (minutes or math.inf))
        text = f"{report.phase}, {now.steps:,} steps, {now.steps_per_second:,.0f} a second, ε {now.epsilon:.2f}"
        yield Update(share, text, report)


def _start_fvi(arguments: argparse.Namespace, changes: dict[str, str]) -> tuple["fvi.FviTrainer", Iterator[Update]]:
    from ...learners.fvi import FviSettings, FviTrainer

    for name in ("steps", "demos", "preset"):
        if getattr(arguments, name) is not None:
            raise RollscopeError(f"--{name} is for dqn only.")
    game = _game(arguments)
    if arguments.resume:
        trainer = FviTrainer.resume(arguments.out)
        _continue(trainer, trainer.summary.seed, game, arguments, changes)
    else:
        trainer = FviTrainer(game, changed(FviSettings(), changes), arguments.seed or 0, arguments.out)
    reports = trainer.run(arguments.minutes)
    return trainer, (Update(r.share, f"iteration {r.iteration}, Bellman error {r.error:.3f}", r) for r in reports)


def _continue(
    trainer: "dqn.Trainer | fvi.FviTrainer",
    seed: int,
    game: Game,
    arguments: argparse.Namespace,
    changes: dict[str, str],
) -> None:
    """The command that began a run may be given again with --resume. It may change only live settings."""
    try:
        if trainer.game.identity != game.identity:
            raise RollscopeError(f"The run in {arguments.out} is of {trainer.game.name}, not of {game.name}.")
        if arguments.seed not in (None, seed):
            raise RollscopeError(f"The run in {arguments.out} has seed {seed}, not {arguments.seed}.")
        if arguments.preset:
            changes = vars(dqn.preset_settings(trainer.game, arguments.preset, **changes))
        trainer.configure(**{name: value for name, value in changes.items() if _differs(trainer.settings, name, value)})
    except RollscopeError:
        trainer.close()
        raise


def _differs(settings: object, name: str, value: object) -> bool:
    return changed(settings, {name: value}) != settings


def _game(arguments: argparse.Namespace) -> Game:
    level = arguments.level or "0"
    return load_game(arguments.game, int(level) if level.isdecimal() else level)


def _resumed_game(arguments: argparse.Namespace) -> Game:
    """The game as its files now are. Without --level, it is on the run's level."""
    own = dqn.read_run(arguments.out).source
    if arguments.level or own.kind != "vgdl" or arguments.game in RAPID_ROLL_GAMES:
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


def _in_words(evaluation: "dqn.Evaluation | fvi.Evaluation") -> str:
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
