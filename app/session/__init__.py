"""A game being played, without Qt: commands go in, and immutable snapshots come out."""

from .observers import Break, Observer, Played
from .session import Session
from .snapshot import Opinion, Phase, Snapshot

__all__ = ["Break", "Observer", "Opinion", "Phase", "Played", "Session", "Snapshot"]
