"""Fitted value iteration for Rapid Roll, as in the poster (Stanford CS229). See docs/rapid-roll.md."""

from .features import FEATURES
from .policy import Greedy, play_games
from .runs import FviSettings, Run, read_run
from .trainer import FviTrainer
from .weights import Weights

__all__ = ["FEATURES", "FviSettings", "FviTrainer", "Greedy", "Run", "Weights", "play_games", "read_run"]
