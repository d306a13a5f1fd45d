"""Following a session move by move, as a recorder of demonstrations does."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from ...engine import State
from ...engine.recording import Recording
from ..problems import Problem


@dataclass(frozen=True)
class Played:
    recording: Recording  # its current branch ends with this move; read it only during the call
    before: State
    action: str
    after: State
    controller: str


class Break(Enum):
    """Why the next move may not follow from the last."""

    NEW_GAME = auto()  # a load, a restart or an opened recording
    REWIND = auto()  # a seek, a replay or another branch
    SWITCH = auto()
    PAUSE = auto()
    CLOSE = auto()  # the session has closed, or this observer was removed


class Observer:
    """Called on the session's thread, which waits for it. An exception pauses the game and is shown."""

    def played(self, move: Played) -> None:
        """A move has been added to the recording. Pauses, countdowns and replays add none."""

    def interrupted(self, reason: Break) -> None:
        """Play has been broken off."""


class Audience:
    """A session's observers. One that raises does not keep the rest from hearing."""

    def __init__(self, failed: Callable[[Problem], None]) -> None:
        self.observers: list[Observer] = []
        self._failed = failed

    def played(self, move: Played) -> None:
        self._tell(lambda observer: observer.played(move))

    def interrupted(self, reason: Break) -> None:
        self._tell(lambda observer: observer.interrupted(reason))

    def _tell(self, call: Callable[[Observer], None]) -> None:
        for observer in self.observers:
            try:
                call(observer)
            except Exception as error:
                self._failed(Problem.of(error))
