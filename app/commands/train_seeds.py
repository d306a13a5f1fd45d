"""`rollscope train dqn --seeds N`: the same run on several seeds at once, on this machine or a cluster."""

import argparse
import sys
from collections.abc import Mapping

from ...engine import RollscopeError
from ...learners.registry import LEARNERS
from .pool_options import add_pool_options
from .side_options import RANDOM
from .train_levels import given_levels

TEST_GAMES = 100


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seeds", type=int, metavar="N", help="dqn: train N runs of --steps each, into DIR/seed-S")
    add_pool_options(parser)


def is_wanted(arguments: argparse.Namespace) -> bool:
    return any(value is not None for value in (arguments.seeds, arguments.jobs, arguments.scheduler))


def run(arguments: argparse.Namespace, changes: Mapping[str, str]) -> int:
    from ...learners.demonstrations import collect
    from ..experiments import terminal
    from ..experiments.batches import RECORD
    from ..experiments.documents import TextTable, with_error
    from ..experiments.figures import draw_curves, drawing
    from ..experiments.folders import refuse_to_replace
    from ..experiments.statistics import mean_and_error
    from ..experiments.teachers import TeacherPlan
    from ..experiments.training import Recipe, Training, curve_settings
    from .compile import compile_with_progress

    folder, steps, first = arguments.out, arguments.steps, arguments.seed or 0
    learner = LEARNERS[arguments.learner]
    if learner.ends_by_itself or steps is None or arguments.minutes is not None:
        raise RollscopeError("--seeds, --jobs and --scheduler train dqn, for a number of --steps and not of --minutes.")
    if arguments.opponent not in (None, RANDOM):
        raise RollscopeError("--seeds, --jobs and --scheduler train only against random play. Run each --seed in turn.")
    game, split = given_levels(arguments)
    teacher = None if arguments.teacher is None else TeacherPlan.parse(arguments.teacher)
    if not (folder / "training" / RECORD).exists():
        refuse_to_replace(folder, learner.run_file, "seed-*", "learning-curve.*")
    settings = learner.preset(game, arguments.preset or "default", **{**curve_settings(steps), **changes})
    if notice := learner.advice(settings):
        print(notice, file=sys.stderr)
    compile_with_progress()
    shown = () if arguments.demos is None else collect(arguments.demos, game).required().demonstrations
    seeds = range(first, first + (1 if arguments.seeds is None else arguments.seeds))
    recipe = Recipe(game, settings, shown, learner.name, split, teacher)
    recipe.check()
    training = Training(folder / "training", {learner.name: recipe}, seeds, steps, TEST_GAMES)
    with terminal.open_pool(arguments) as pool:
        terminal.follow(training.run(pool), folder)

    curves = training.curves(learner.name)
    assert curves is not None
    training.write_weights(learner.name, folder)
    training.write_curves(folder / "learning-curve.csv")
    with drawing(folder / "learning-curve.png", 6, 3.6) as figure:
        axes = figure.add_subplot(title=f"The mean of {len(seeds)} runs, with its 95% interval")
        draw_curves(axes, curves.steps, curves.scores, "", 0)
    wins = {"Wins on training levels" if curves.other_wins else "Wins": curves.test_wins}
    wins |= {f"On {place}": each for place, each in curves.other_wins.items()}
    rows = [
        (str(seed), with_error(*mean_and_error(scores)), *(f"{each.sum()} of {len(each)}" for each in won))
        for seed, scores, *won in zip(curves.seeds, curves.test_scores, *wins.values(), strict=True)
    ]
    note = "On seeds that no run has met. Scores have one standard error."
    table = TextTable("Each run's best checkpoint", ("Seed", "Score", *wins), rows, 1, note)
    terminal.show(f"Saved {folder / 'seed-S' / 'weights.safetensors'} for each seed S.{training.provenance}", [table])
    terminal.finish_writing(folder)
    return 0
