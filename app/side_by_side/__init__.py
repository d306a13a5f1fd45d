"""Several controllers playing the same level and seed in step, without Qt."""

from .lane import Player
from .match import FEWEST_PLAYERS, MOST_PLAYERS, Match, Standings

__all__ = ["FEWEST_PLAYERS", "MOST_PLAYERS", "Match", "Player", "Standings"]
