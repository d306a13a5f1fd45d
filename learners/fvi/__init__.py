"""Fitted value iteration for Rapid Roll, as in the poster (Stanford CS229). See docs/rapid-roll.md."""

from ..dqn.reports import Evaluation
from .features import FEATURES
from .policy import Greedy, Results, play_games
from .runs import FviSettings, Report, Run, read_run
from .trainer import FviTrainer
from .weights import Weights

__all__ = [
    "FEATURES",
    "Evaluation",
    "FviSettings",
    "FviTrainer",
    "Greedy",
    "Report",
    "Results",
    "Run",
    "Weights",
    "play_games",
    "read_run",
]
