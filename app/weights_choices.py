"""The DQN weights that can play a game: those of the user's own runs, and the shipped ones."""

import contextlib
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ..controllers.dqn import shipped_weights
from ..engine import Game, GameSource, RollscopeError
from ..learners.dqn import read_run
from ..learners.dqn.checkpoint import RunSummary
from ..learners.dqn.policy import WEIGHTS_FORMAT, require_network
from ..learners.run_files import WEIGHTS, newest
from ..learners.tensor_files import read_facts
from .training.runs import runs_folder

MOST_RUNS = 12  # so that the menu fits a small screen
_MOST_LEVELS = 5  # that are named one by one


class RunWeights(NamedTuple):
    path: Path
    saved: datetime
    description: str  # the run's name, its levels and its win rate


class WeightsChoices(NamedTuple):
    runs: list[RunWeights]  # newest first
    has_shipped: bool


def weights_choices(game: Game) -> WeightsChoices:
    """It reads files, so it is no work for the window's thread. A run that could not play `game` is left out."""
    runs = []
    for folder in runs_folder().glob("*"):
        with contextlib.suppress(RollscopeError, OSError):
            runs.append(_weights_of(folder, game))
    runs.sort(key=lambda run: run.saved, reverse=True)
    try:
        shipped_weights(game)
    except RollscopeError:
        return WeightsChoices(runs[:MOST_RUNS], has_shipped=False)
    return WeightsChoices(runs[:MOST_RUNS], has_shipped=True)


def _weights_of(folder: Path, game: Game) -> RunWeights:
    path = newest(folder / WEIGHTS)
    facts = read_facts(path, WEIGHTS_FORMAT, game)
    with WEIGHTS_FORMAT.reading(path):
        require_network(facts, None)
        steps = facts["training"].get("steps")
    run = read_run(folder)
    description = " · ".join((folder.name[:40], _levels(run.levels or [run.source]), _win_rate(run, steps)))
    return RunWeights(path, datetime.fromtimestamp(path.stat().st_mtime), description)


def _levels(sources: Sequence[GameSource]) -> str:
    if len(sources) > _MOST_LEVELS:
        return f"{len(sources):,} levels"
    return f"level{'s' * (len(sources) > 1)} {', '.join(source.level[:20] for source in sources)}"


def _win_rate(run: RunSummary, steps: int | None) -> str:
    """Of the weights of this step, which are seldom the run's latest."""
    evaluation = next((each for each in (run.final, run.best) if each and each.steps == steps), None)
    if evaluation is None:
        return "not evaluated yet"
    text = f"wins {evaluation.wins / evaluation.games:.0%}"
    if evaluation.test_games:
        text += f", and {evaluation.test_wins / evaluation.test_games:.0%} on test levels"
    return text
