"""One player's own game in a match."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...controllers.human import Human
from ...engine import Decision, Game, State
from ...engine.recording import Recording
from ..problems import Problem
from ..session.controller_threads import ControllerThread, Task
from ..session.thinking import ask

LEAD_TICKS = 2  # an agent has made the move of the frame that is shown, and of the next, before that one appears


@dataclass(frozen=True)
class MatchPlayer:
    controller: str  # its name, or the path of an agent's file
    changes: Mapping[str, Any] = field(default_factory=dict)  # from its default settings


class Lane:
    def __init__(self, name: str, game: Game, seed: int, thread: ControllerThread) -> None:
        self.name, self.thread = name, thread
        self.recording = Recording(game, seed)
        self.task: Task | None = None
        self.problem: Problem | None = None  # why it plays no further
        self._shown: tuple[State, Decision | None] = (self.recording.branch.state_at(0), None)

    @property
    def ticks(self) -> int:
        return self.recording.branch.ticks

    @property
    def is_out(self) -> bool:
        return self.problem is not None or self.recording.branch.status != "running"

    @property
    def human(self) -> Human | None:
        return self.thread.controller if isinstance(self.thread.controller, Human) else None

    def is_behind(self, tick: int) -> bool:
        """Whether the frame after `tick` must wait for this lane's thread."""
        return not self.is_out and self.human is None and self.ticks < tick + LEAD_TICKS

    def think(self, explain: bool) -> None:
        self.task = ask(self.thread, self.recording.branch.state_at(self.ticks), explain)

    def collect(self) -> None:
        """Make the move that has been decided, if there is one."""
        self.problem = self.problem or self.thread.refusal
        if self.task and self.task.done:
            task, self.task = self.task, None
            self.problem = task.problem
            if not self.problem:
                self.play(task.result)

    def play(self, decision: Decision) -> None:
        try:
            self.recording.play(self.ticks, decision, self.name)
        except Exception as error:
            self.problem = Problem.of(error)

    def at(self, tick: int) -> tuple[State, Decision | None]:
        """The state at `tick`, or the last, and its decision. They stay the same objects until the tick changes."""
        branch, tick = self.recording.branch, min(tick, self.ticks)
        state, decision = self._shown
        if state.tick != tick:
            state, decision = branch.state_at(tick), None
        self._shown = (state, decision or branch.decision_at(min(tick, self.ticks - 1) if self.is_out else tick))
        return self._shown
