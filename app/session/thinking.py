"""What controllers think of a position before any move is made in it."""

from dataclasses import dataclass
from typing import Any

from ...controllers import Controller
from ...engine import Decision, State
from ..problems import Problem
from .controller_threads import ControllerPool, ControllerThread, Task

Position = tuple[int, int]
"""A branch's number and a tick."""


@dataclass(frozen=True)
class Opinion:
    """One controller's view of the state that is shown. With no decision and no refusal, it is still thinking."""

    controller: str
    decision: Decision | None = None
    refusal: str = ""


def ask(thread: ControllerThread, state: State, explain: bool, effort: float | None = None) -> Task:
    """Have a controller decide or, given an effort, analyse."""
    state = state.copy()

    def think(controller: Controller[Any]) -> Decision:
        controller.explain = explain
        return controller.decide(state) if effort is None else controller.analyse(state, effort)

    return thread.submit(think)


@dataclass
class _PendingMove:
    task: Task
    effort: float = 1.0
    follows: tuple[str, ...] = ()  # the actions that lead to its state, if it was asked for ahead


class PendingMoves:
    """The controller's move in the position that is shown, and its move after that.

    A move is played only once the next is known. So every frame appears with its own search, and a pause or a switch
    takes effect on the very frame that is seen. Pausing and looking back throw nothing away, so a seed plays alike.
    Beside a person nothing is known ahead, since the person's move comes last.
    """

    def __init__(self) -> None:
        self._position: Position | None = None
        self._pending: list[_PendingMove] = []

    def drop(self, keep: int = 0) -> None:
        for move in self._pending[keep:]:
            move.task.cancel()
        del self._pending[keep:]

    def decision(self, position: Position) -> Decision | None:
        return self._pending[0].task.result if self._covers(position) else None

    def effort(self, position: Position) -> float:
        return self._pending[0].effort if self._covers(position) else 1.0

    def problem(self, position: Position) -> Problem | None:
        return self._pending[0].task.problem if self._covers(position) else None

    def busy_since(self, position: Position) -> float | None:
        waiting = [move.task.began for move in self._pending if not move.task.done]
        return waiting[0] if waiting and self._covers(position) else None

    def consider(self, thread: ControllerThread, position: Position, state: State, explain: bool) -> None:
        """Start on the move in `state`, unless that has been done."""
        if not self._covers(position):
            self._restart(position, _PendingMove(ask(thread, state, explain)))

    def reconsider(
        self, thread: ControllerThread, position: Position, state: State, explain: bool, effort: float
    ) -> None:
        self._restart(position, _PendingMove(ask(thread, state, explain, effort), effort))

    def hurry(self) -> None:
        """End a longer think with the best move so far."""
        for move in self._pending:
            move.task.hurried |= move.effort > 1

    def has_next(self, actions: tuple[str, ...]) -> bool:
        """Whether the move is known that would follow a tick of these actions, one for each player."""
        return len(self._pending) > 1 and self._pending[1].follows == actions and self._pending[1].task.done

    def knows_next(self, thread: ControllerThread, after: State, actions: tuple[str, ...], explain: bool) -> bool:
        """The same, but it starts on that move. `after` is the state that the actions lead to."""
        if len(self._pending) == 1 or self._pending[1].follows != actions:
            self.drop(keep=1)
            self._pending.append(_PendingMove(ask(thread, after, explain), follows=actions))
        return self.has_next(actions)

    def move_to(self, position: Position, actions: tuple[str, ...]) -> None:
        """These actions have been played, and have led to `position`."""
        self._position = position
        del self._pending[:1]
        if self._pending and self._pending[0].follows != actions:
            self.drop()

    def _covers(self, position: Position) -> bool:
        return bool(self._pending) and position == self._position

    def _restart(self, position: Position, move: _PendingMove) -> None:
        self.drop()
        self._position, self._pending = position, [move]


class SecondOpinions:
    """Asks controllers about one state in turn, so that each has a core to itself."""

    def __init__(self, pool: ControllerPool) -> None:
        self.opinions: tuple[Opinion, ...] = ()
        self._pool = pool
        self._state: State | None = None
        self._task: Task | None = None

    def begin(self, names: tuple[str, ...], state: State) -> None:
        self.drop()
        self.opinions, self._state = tuple(Opinion(name) for name in names), state

    def drop(self) -> None:
        if self._task:
            self._task.cancel()
        self.opinions, self._state, self._task = (), None, None

    def ask_again(self, name: str) -> None:
        """Its controller has been replaced."""
        if self._state is not None and any(opinion.controller == name for opinion in self.opinions):
            self.begin(tuple(opinion.controller for opinion in self.opinions), self._state)

    def advance(self) -> None:
        for index, opinion in enumerate(self.opinions):
            if opinion.decision or opinion.refusal or self._state is None:
                continue
            self._task = self._task or ask(self._pool.thread(opinion.controller), self._state, True, 1.0)
            if not self._task.done:
                return
            answer = Opinion(opinion.controller, self._task.result, str(self._task.problem or ""))
            self.opinions, self._task = (*self.opinions[:index], answer, *self.opinions[index + 1 :]), None
