"""A game being played, without Qt: commands go in, and immutable snapshots come out."""

from .observers import Break, Observer, Played
from .search_steps import SearchStep, Stage
from .session import Session
from .snapshot import Phase, Snapshot
from .thinking import Opinion
from .thinking_along import Thinker

__all__ = ["Break", "Observer", "Opinion", "Phase", "Played", "SearchStep", "Session", "Snapshot", "Stage", "Thinker"]
