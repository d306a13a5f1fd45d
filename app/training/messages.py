"""What the window's process and a training process say to each other.

These are pickled, but only ever onto the pipes between the two. No file holds them.
"""

from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from ...engine import GameSource
from ...engine.opponents import Opponent


class RunPhase(StrEnum):
    STARTING = "starting"
    RUNNING = "running"
    PAUSED = "paused"
    ENDED = "ended"


class Pace(NamedTuple):
    steps_per_second: float | None = None  # None is as fast as it can go
    last_step: int | None = None  # at which it waits


class OpponentChoice(NamedTuple):
    """Who plays the other side of a two-player game, where that is not random play."""

    name: str  # a controller's, or the path of an agent that the user has just chosen
    settings: dict[str, Any]


class Begin(NamedTuple):
    """The first command. After it come `RunPhase`s and the commands below, and their end stops the run."""

    learner: str
    origin: GameSource | Path  # the game of a new run, or the folder of one to resume
    settings: Any
    seed: int
    stored_demonstrations: bool
    pace: Pace
    levels: tuple[GameSource, ...]  # of a new run, as are the test levels
    test_levels: tuple[GameSource, ...]
    teacher: str | None  # a controller's name, or the path of an agent that the user has just chosen
    opponent: OpponentChoice | None


class Save:
    pass


class Configure(NamedTuple):
    changes: dict[str, Any]


class Demonstrate(NamedTuple):
    name: str
    source: GameSource
    state: bytes
    actions: list[str]
    opponent: Opponent | None = None  # the other player's recorded moves


SnapshotChanges = dict[str, Any]
"""From the training process: the fields of the worker's snapshot that have changed, as plain data."""
