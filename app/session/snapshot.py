"""What a session looks like at one moment. Any thread may read it."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from ...controllers import HUMAN
from ...engine import Decision, Game, State
from ...engine.recording import History
from ..problems import Problem
from .search_steps import SearchStep
from .thinking import Opinion
from .thinking_along import Thinker


class Phase(Enum):
    EMPTY = auto()  # no game yet
    PAUSED = auto()  # or finished
    COUNTDOWN = auto()  # before a person's first move
    PLAYING = auto()
    STEPPING = auto()  # playing until the steps that were asked for are done
    REPLAYING = auto()  # moving along the recording, which does not change
    CLOSED = auto()

    @property
    def is_moving(self) -> bool:
        return self in (Phase.COUNTDOWN, Phase.PLAYING, Phase.REPLAYING)


@dataclass(frozen=True, eq=False)
class Snapshot:
    phase: Phase = Phase.EMPTY
    controller: str = ""  # who would make the next move
    settings: Any = None  # its settings, once it has been made
    history: History | None = None
    state: State | None = None  # a copy that the session never touches
    decision: Decision | None = None  # made on `state`: the next move, or the one that was recorded there
    decided_by: str = ""
    effort: float = 1.0  # how many times its usual budget that decision had
    thinking_since: float | None = None  # by `time.perf_counter`, while the controller is starting or thinking
    opinions: tuple[Opinion, ...] = ()
    search_step: SearchStep | None = None  # while the search of `state` is being stepped through
    thinkers: tuple[Thinker, ...] = ()  # who think along
    countdown: int = 0  # whole seconds left
    waits_for_key: bool = False
    watching: bool = False  # whether `toggle` would replay the recording instead of playing on
    speed: float = 1.0
    problem: Problem | None = None  # the newest; each is a new object

    @property
    def tick(self) -> int:
        return self.state.tick if self.state else 0

    @property
    def game(self) -> Game | None:
        return self.state and self.state.game

    @property
    def is_human(self) -> bool:
        """Whether the next move would be a person's."""
        return self.controller == HUMAN

    @property
    def person_plays(self) -> bool:
        """Whether a person has the game, and is not just watching its recording."""
        return self.is_human and not self.watching

    @property
    def in_past(self) -> bool:
        """Whether a move made now would start a branch."""
        return self.history is not None and self.tick < self.history.branch.ticks
