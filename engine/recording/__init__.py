"""A game's history: a seed, the moves, who chose each and why. Frames are derived from it."""

from .branch import Branch, Mark, Span, WeightHistory
from .timeline import History, Recording

__all__ = ["Branch", "History", "Mark", "Recording", "Span", "WeightHistory"]
