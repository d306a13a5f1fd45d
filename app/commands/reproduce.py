"""Make a paper's tables and figures with the published figures beside ours, or our own table of generalisation.

The same command resumes a run that was stopped.
"""

import argparse
import functools
from pathlib import Path

from ...engine import RollscopeError
from ...engine.loading import RAPID_ROLL_GAMES, VGDL_GAMES
from ..experiments import terminal
from ..experiments.folders import locked, read_record, refusal, refuse_to_replace, write_record
from ..experiments.reproductions.subject import Subject
from ..experiments.request import Conditions
from .compile import compile_with_progress
from .pool_options import add_pool_options

RECORD = "reproduction.json"
ARMS = ("alone", "teacher")
SUBJECTS = {  # each one's summary, and its sizes in full and with --quick
    "rollout-bias": (
        "Table I and Figure 1 of Chu, Harada and Thawonmas, and Perez's ablation",
        {"iterations": (100, 30), "repeats": (20, 1)},
    ),
    "features": (
        "the rollout-bias paper's question again: the ES against Q-learning, for each set of features",
        {"iterations": (100, 30), "repeats": (20, 1)},
    ),
    "rapid-roll": (
        "Table 1 and the learning curve of the Rapid Roll poster",
        {"repeats": (100, 10), "seeds": (5, 2), "steps": (200_000, 100_000)},
    ),
    "demonstrations": (
        "the poster's Figure 2: no demonstrations, plain injection and DQfD",
        {"seeds": (20, 5), "steps": (50_000, 30_000)},
    ),
    "generalisation": (
        "the table of DQN's wins on levels that it has never seen, alone and with the planner as its teacher",
        {"repeats": (20, 5), "minutes": (5.0, 0.1)},
    ),
}
SIZES = {
    "iterations": "iterations for each move",
    "repeats": "games on each level for each player",
    "seeds": "training runs of each kind",
    "steps": "steps in a training run",
    "minutes": "minutes of one core's time for each game and arm",
}


def configure(parser: argparse.ArgumentParser) -> None:
    subparsers = parser.add_subparsers(title="subjects", dest="subject", required=True)
    for name, (summary, sizes) in SUBJECTS.items():
        subparser = subparsers.add_parser(name, help=summary, description=f"Make {summary}.")
        add = subparser.add_argument
        add("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
        add("--quick", action="store_true", help="a small form that takes under five minutes")
        for size, (full, quick) in sizes.items():
            add(f"--{size}", type=type(full), metavar="N", help=f"{SIZES[size]} (default: {full:,}; quick: {quick:,})")
        if name in ("rollout-bias", "features", "generalisation"):
            add("--gvgai", metavar="DIR", help="play the official games in this GVGAI folder, not the bundled ones")
        if name == "generalisation":
            _add_generalisation_options(subparser)
        elif name == "rollout-bias":
            add("--no-ablation", dest="ablation", action="store_false", help="play only the five MCTS controllers")
        elif name != "features":
            add("--demos", type=Path, metavar="DIR", help="your recorded play (default: your demonstrations folder)")
        if name == "demonstrations":
            add("--game", choices=RAPID_ROLL_GAMES, default="rapid-roll-hard", help="(default: %(default)s)")
        add("--seed", type=int, default=0, metavar="S", help="the first seed (default: 0)")
        add_pool_options(subparser)
        add("--show", action="store_true", help="play nothing: make the report from what DIR holds so far")


def _add_generalisation_options(parser: argparse.ArgumentParser) -> None:
    add = functools.partial(parser.add_argument, nargs="+")
    add("--games", default=VGDL_GAMES, metavar="G", help="names, or paths of VGDL files (default: the ten)")
    add("--levels", default=["0-2"], metavar="N", help="the levels to train on (default: 0-2)")
    add("--test-levels", default=["3-4"], metavar="N", help="the unseen levels (default: 3-4)")
    add("--arms", choices=ARMS, default=ARMS, help="which to train now; the report has all in DIR (default: both)")
    add("--set", action="extend", default=[], metavar="NAME=VALUE", help="change DQN's settings")


def run(arguments: argparse.Namespace) -> int:
    folder = arguments.out
    for size, defaults in SUBJECTS[arguments.subject][1].items():
        if getattr(arguments, size) is None:
            setattr(arguments, size, defaults[arguments.quick])
    _check_folder(folder, arguments.subject, must_exist=arguments.show)
    compile_with_progress()
    subject = _subject(arguments)
    if not arguments.show:
        with terminal.open_pool(arguments) as pool, locked(folder):
            write_record(folder / RECORD, {"subject": arguments.subject})
            terminal.follow(subject.run(pool), folder)
    findings = subject.findings()
    findings.write(folder)
    terminal.show(findings.lead, findings.tables.values())
    terminal.finish_writing(folder)
    terminal.tell(f"The report, with its figures, is {folder / 'report.md'}")
    return 0


def _check_folder(folder: Path, subject: str, must_exist: bool) -> None:
    if (folder / RECORD).exists():
        if (stored := read_record(folder / RECORD).get("subject")) != subject:
            raise refusal(folder, f"it reproduces {stored}")
    elif must_exist:
        raise RollscopeError(f"{folder} holds no reproduction: it has no {RECORD}.")
    else:
        figures = (
            "*.png",
            *(f"{stem}.{kind}" for stem in ("figure-[12]", "learning-curve") for kind in ("svg", "pdf")),
        )
        refuse_to_replace(folder, "report.md", "tables.tex", "*.csv", *figures, "weights/*/*/*.safetensors")


def _subject(arguments: argparse.Namespace) -> Subject:
    folder, seed = arguments.out, arguments.seed
    if arguments.subject == "rollout-bias":
        from ..experiments.reproductions.rollout_bias import RolloutBias

        conditions = Conditions(arguments.repeats, None, arguments.iterations, seed)
        return RolloutBias(folder, arguments.gvgai, conditions, arguments.ablation)
    if arguments.subject == "features":
        from ..experiments.reproductions.features import FeatureSets

        return FeatureSets(folder, arguments.gvgai, Conditions(arguments.repeats, None, arguments.iterations, seed))
    if arguments.subject == "generalisation":
        return _generalisation(arguments)

    from ...learners.demonstrations import demonstrations_folder
    from ..experiments.reproductions.demonstrations import Demonstrations
    from ..experiments.reproductions.rapid_roll import RapidRollPoster

    if arguments.demos is not None and not arguments.demos.exists():
        raise RollscopeError(f"{arguments.demos}: there is no such folder.")
    recordings, seeds = arguments.demos or demonstrations_folder(), range(seed, seed + arguments.seeds)
    if arguments.subject == "demonstrations":
        return Demonstrations(folder, recordings, arguments.game, seeds, arguments.steps)
    return RapidRollPoster(folder, recordings, Conditions(arguments.repeats, None, 1, seed), seeds, arguments.steps)


def _generalisation(arguments: argparse.Namespace) -> Subject:
    from ..experiments.reproductions.generalisation import Generalisation, GeneralisationPlan
    from .train_settings import parse_changes

    plan = GeneralisationPlan(
        games=tuple(arguments.games),
        gvgai=arguments.gvgai,
        levels=tuple(arguments.levels),
        test_levels=tuple(arguments.test_levels),
        repeats=arguments.repeats,
        seed=arguments.seed,
        arms=() if arguments.show else tuple(arguments.arms),
        minutes=arguments.minutes,
        changes=parse_changes(arguments.set),
    )
    return Generalisation(arguments.out, plan)
