"""Playing what an experiment still lacks."""

import contextlib
from collections.abc import Generator

from . import outputs
from .episodes import Outcome, run_episode
from .pace import StageProgress, TimeEstimator
from .pools import Lost, Pool
from .results import ExperimentResults


def run(results: ExperimentResults, pool: Pool) -> Generator[StageProgress, None, None]:
    """Store each episode as it ends. This yields several times a second; close it to stop."""
    experiment = results.experiment
    if not results.is_complete:
        experiment.try_controllers()
        estimator = TimeEstimator("Playing", results.played, experiment.size)
        retries = outputs.Retries(results.folder)
        with (
            results.adding(pool.describe()) as add,
            contextlib.closing(pool.map(run_episode, experiment, results.missing())) as arrivals,
        ):
            for arrival in arrivals:
                if arrival is not None:
                    number, result = arrival
                    add(Outcome(number, error=result.reason) if isinstance(result, Lost) else result)
                retries.attempt()
                yield estimator.at(results.played)
    results.write_episodes()
