"""Play games × levels × controllers × repeats on the same seeds, and compare the controllers.

The same command resumes a run that was stopped. With more repeats, controllers or games, it plays only the new ones.
"""

import argparse
import dataclasses
from pathlib import Path

from ...engine import RollscopeError
from ...engine.recording import SUFFIX, save_recording
from ..experiments import ExperimentResults, Request, parse_choice, prepare, read_request, terminal
from ..experiments import run as run_episodes
from ..experiments.folders import refuse_to_replace
from ..experiments.report import describe_submissions, make_report, write_report
from ..experiments.request import BUDGETS
from ..experiments.student_pages import LEADERBOARD_PAGE
from .compile import compile_with_progress
from .names import GAME_HELP, list_names
from .pool_options import add_pool_options


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", type=Path, metavar="FILE.toml", help="an experiment file; options override what it says")
    add("--games", nargs="+", action="extend", metavar="G", help=f"each is {GAME_HELP}")
    add("--gvgai", metavar="DIR", help="look the games' names up in this GVGAI folder")
    add(
        "--controllers",
        nargs="+",
        action="extend",
        metavar="C",
        help="names, .py files or folders of them (which are run), with any settings: mcts:depth=5,10 plays both",
    )
    add(
        "--levels", nargs="+", action="extend", metavar="N", help="numbers, 0-2, 3,4, level files or 'all' (default: 0)"
    )
    add("--repeats", type=int, metavar="N", help="games on each level for each controller (default: 10)")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--budget-ms", type=float, metavar="MS", help="time for each move (default: 40)")
    budget.add_argument("--iterations", type=int, metavar="N", help="iterations for each move; results then repeat")
    budget.add_argument("--sim-ticks", type=int, metavar="N", help="forward-model calls for each move; likewise")
    add("--disqualify", action="store_true", default=None, help="end a game at its first overrun, as GVGAI does")
    add("--seed", type=int, metavar="S", help="the seed from which the episodes' seeds are made (default: 0)")
    add_pool_options(parser)
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--redo",
        nargs="*",
        metavar="C",
        help="discard DIR's episodes of these controllers, or of all that have changed or gone, and play them again",
    )
    instead.add_argument("--show", action="store_true", help="only print the tables of what DIR holds so far")
    instead.add_argument("--recording", type=int, metavar="EPISODE", help="only save an episode in DIR as a recording")
    list_names(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.show:
        report = make_report(ExperimentResults.read(arguments.out))
        terminal.show(report.lead, report.printed_tables)
        return 0
    if arguments.recording is not None:
        return _save_recording(arguments.out, arguments.recording)
    request = _request(arguments)
    compile_with_progress()
    experiment = prepare(request)
    if experiment.is_class:
        terminal.tell(describe_submissions(experiment))
    if arguments.jobs is None:
        arguments.jobs = experiment.most_jobs()
    elif (most := experiment.most_jobs()) and arguments.jobs > most:
        terminal.tell(f"There are cores for {most} of these {arguments.jobs} jobs, so time will buy fewer iterations.")
    with (
        terminal.open_pool(arguments) as pool,
        ExperimentResults.claim(arguments.out, experiment, request, arguments.redo) as results,
    ):
        if 0 < results.played < experiment.size:
            terminal.tell(f"Resuming after {results.played:,} of {experiment.size:,} episodes.")
        terminal.follow(run_episodes(results, pool), arguments.out)
        report = write_report(results)
    terminal.show(report.lead, report.printed_tables)
    if not experiment.is_class and (crashes := results.describe_crashes()):
        terminal.tell(crashes)
    terminal.finish_writing(arguments.out)
    terminal.tell(f"The report is {arguments.out / 'report.md'}")
    if experiment.is_class:
        terminal.tell(f"The leaderboard, with a link to each student's page, is {arguments.out / LEADERBOARD_PAGE}")
    return 0


def _request(arguments: argparse.Namespace) -> Request:
    request = read_request(arguments.file) if arguments.file else Request()
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    conditions = {name: given[name] for name in dataclasses.asdict(request.conditions) if name in given}
    if conditions.keys() & BUDGETS:
        conditions = dict.fromkeys(BUDGETS) | conditions
    request = Request(
        tuple(given.get("games", request.games)),
        tuple(map(parse_choice, given["controllers"])) if "controllers" in given else request.controllers,
        tuple(given.get("levels", request.levels)),
        given.get("gvgai", request.gvgai),
        dataclasses.replace(request.conditions, **conditions),
    )
    if not request.games or not request.controllers:
        raise RollscopeError("Name the games and the controllers: with --games and --controllers, or in a TOML file.")
    return request


def _save_recording(folder: Path, episode: int) -> int:
    compile_with_progress()
    path = folder / f"episode-{episode}{SUFFIX}"
    refuse_to_replace(folder, path.name)
    save_recording(ExperimentResults.read(folder).recording(episode).snapshot(), path)
    print(path)
    return 0
