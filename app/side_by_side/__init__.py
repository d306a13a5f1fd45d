"""Several controllers playing the same level and seed in step, without Qt."""

from .lane import MatchPlayer
from .match import FEWEST_PLAYERS, MOST_PLAYERS, Match, MatchSnapshot

__all__ = ["FEWEST_PLAYERS", "MOST_PLAYERS", "Match", "MatchPlayer", "MatchSnapshot"]
