"""Fitted value iteration for Rapid Roll, as in the poster (Stanford CS229). See docs/rapid-roll.md."""

from .features import FEATURES
from .policy import Greedy, play_games
from .runs import FviSettings, Run, read_run
from .trainer import FviTrainer
from .weights import Weights
