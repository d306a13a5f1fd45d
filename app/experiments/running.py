"""Playing what an experiment still lacks."""

import contextlib
from collections.abc import Generator

import numpy as np

from ...engine import RollscopeError
from . import outputs
from .episodes import Outcome, paired, run_episode
from .folders import refusal
from .machine import VERSION
from .pace import StageProgress, TimeEstimator
from .pools import Lost, Pool
from .results import LOSS, WIN, ExperimentResults


def run(results: ExperimentResults, pool: Pool) -> Generator[StageProgress, None, None]:
    """Store each episode as it ends. This yields several times a second; close it to stop."""
    experiment = results.experiment
    if not results.is_complete:
        experiment.try_controllers()
        if results.versions[-1] != VERSION:
            yield from _check_plays_alike(results, pool)
        estimator = TimeEstimator("Playing", results.played, experiment.size)
        retries = outputs.Retries(results.folder)
        with (
            results.adding(pool.describe()) as add,
            contextlib.closing(pool.map(run_episode, experiment, results.missing())) as arrivals,
        ):
            for arrival in arrivals:
                if arrival is not None:
                    number, result = arrival
                    if isinstance(result, Lost):
                        result = paired([Outcome(n, error=result.reason) for n in experiment.schedule.match(number)])
                    add(result)
                retries.attempt()
                yield estimator.at(results.played)
    results.store_plan()
    results.write_episodes()


def _check_plays_alike(results: ExperimentResults, pool: Pool) -> Generator[StageProgress, None, None]:
    """Before adding to another version's results: one stored episode of each controller on each game must repeat.

    A built-in controller that does not go by the clock must choose the same moves. For the rest, the stored moves must
    lead to the stored result.
    """
    experiment, version = results.experiment, results.versions[-1]

    def differs(number: int) -> RollscopeError:
        level, entrant, _, _ = experiment.episode(number)
        return refusal(results.folder, f"{entrant.label} played {level.game} otherwise in Rollscope {version}")

    numbers = np.arange(experiment.size).reshape(experiment.shape)
    finished = np.isin(results.cube["status"], (WIN, LOSS))
    repeatable = []
    for column in range(len(experiment.entrants)):
        for levels in experiment.games.values():
            for number in numbers[:, levels, column][finished[:, levels, column]][:1].tolist():
                try:
                    results.recording(number)
                except RollscopeError:
                    raise differs(number) from None
                match = experiment.schedule.match(number)
                playing = [experiment.episode(each).entrant for each in match]
                if all(each.is_built_in and not each.thinks_by_the_clock for each in playing):
                    repeatable.append(match[0])
    done = 0
    with contextlib.closing(pool.map(run_episode, experiment, repeatable)) as arrivals:
        for arrival in arrivals:
            if arrival is not None:
                number, again = arrival
                if isinstance(again, Lost) or again.actions != results.outcome(number).actions:
                    raise differs(number)
                done += 1
            yield StageProgress(f"Checking against Rollscope {version}", done, len(repeatable))
