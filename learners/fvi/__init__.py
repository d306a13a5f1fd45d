"""Fitted value iteration for Rapid Roll, as in the poster (Stanford CS229). See docs/rapid-roll.md."""

from .features import FEATURES
from .policy import Greedy, Results, play_games
from .runs import Evaluation, FviSettings, Report, Run, is_run, read_run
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
    "is_run",
    "play_games",
    "read_run",
]
