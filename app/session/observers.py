"""Following a session move by move, as a recorder of demonstrations does."""

from dataclasses import dataclass
from enum import Enum, auto

from ...controllers import HUMAN
from ...engine import State
from ...engine.recording import Recording


@dataclass(frozen=True)
class Played:
    recording: Recording  # its current branch ends with this move; read it only during the call
    before: State
    action: str | tuple[str, ...]  # with two players, this and `controller` are pairs
    after: State
    controller: str | tuple[str, ...]

    @property
    def by_person(self) -> bool:
        return HUMAN in (self.controller if isinstance(self.controller, tuple) else (self.controller,))

    @property
    def person_after(self) -> State:
        """`after`, as the side has it that a person played, or else the first."""
        is_pair = isinstance(self.controller, tuple)
        return self.after.side(int(self.controller[0] != HUMAN and self.by_person)) if is_pair else self.after


class Break(Enum):
    """Why the next move may not follow from the last."""

    NEW_GAME = auto()  # a load, a restart or an opened recording
    REWIND = auto()  # a seek, a replay or another branch
    SWITCH = auto()
    PAUSE = auto()
    CLOSE = auto()  # the session has closed


class Observer:
    """Called on the session's thread, which waits for it. An exception pauses the game and is shown."""

    def played(self, move: Played) -> None:
        """A move has been added to the recording. Pauses, countdowns and replays add none."""

    def interrupted(self, reason: Break) -> None:
        """Play has been broken off."""
