"""What a session looks like at one moment. Any thread may read it."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

from ...controllers import HUMAN
from ...engine import Decision, Game, State
from ...engine.recording import Branch, History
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


class SideSummary(NamedTuple):
    """What a `Snapshot` has under the same names, for one of two players."""

    controller: str
    settings: Any
    decision: Decision | None
    decided_by: str
    thinking_since: float | None


@dataclass(frozen=True, eq=False)
class Snapshot:
    """With two players, `state` and `history` are of the whole game, and what concerns a controller is `player`'s."""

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
    player: int = 0  # the chosen side
    sides: tuple[SideSummary, ...] = ()  # in a two-player game only

    @property
    def tick(self) -> int:
        return self.state.tick if self.state else 0

    @property
    def game(self) -> Game | None:
        return self.state and self.state.game

    @cached_property
    def own_state(self) -> State | None:
        """`state` as the chosen side has it, which is what its decision was made on."""
        return self.state.side(self.player) if self.state and self.sides else self.state

    @property
    def own_game(self) -> Game | None:
        return self.game.side(self.player) if self.game and self.sides else self.game

    @cached_property
    def branch(self) -> Branch | None:
        """The current branch, with the chosen side's moves and scores."""
        return self.history and self.history.branch.sides[self.player]

    @property
    def controllers(self) -> tuple[str, ...]:
        return tuple(side.controller for side in self.sides) or (self.controller,)

    @property
    def people(self) -> tuple[int, ...]:
        """The players who are people, and not just watching a recording."""
        return () if self.watching else tuple(n for n, name in enumerate(self.controllers) if name == HUMAN)

    @property
    def is_human(self) -> bool:
        """Whether a person would make the next move, or one of its pair."""
        return HUMAN in self.controllers

    @property
    def person_plays(self) -> bool:
        """Whether a person has the game, and is not just watching its recording."""
        return bool(self.people)

    @property
    def viewer(self) -> int | None:
        """The player whose picture alone may be shown: a person who is in a game with an agent, until it ends."""
        shown = self.history.branch if self.watching and self.history else self.state  # a replay must not give it away
        is_running = shown is not None and shown.status == "running"
        has_one_person = self.sides and self.controllers.count(HUMAN) == 1
        return self.controllers.index(HUMAN) if has_one_person and is_running else None

    @cached_property
    def is_search_secret(self) -> bool:
        """Whether drawing the chosen side's search over the game could show the viewer what is hidden from them."""
        viewer, game = self.viewer, self.game
        if viewer in (None, self.player) or game is None:
            return False
        seen, others = game.side(1 - self.player).types, game.side(self.player).types
        return any(
            (own.drawn, own.hidden) != (other.drawn, other.hidden) for own, other in zip(seen, others, strict=True)
        )

    @property
    def in_past(self) -> bool:
        """Whether a move made now would start a branch."""
        return self.history is not None and self.tick < self.history.branch.ticks
