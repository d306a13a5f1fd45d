"""Controllers that search, and learn from, the positions of a game that somebody else plays."""

from dataclasses import dataclass

from ...engine import Decision, State
from ...engine.recording import WeightHistory
from ...engine.recording.table_log import TableLog
from .controller_threads import ControllerPool, Task
from .thinking import ask


@dataclass(frozen=True, eq=False)
class Thinker:
    """One controller's thoughts on a game."""

    controller: str
    decision: Decision | None  # its latest up to the tick that is shown, with only the move and the weights
    tick: int  # of that decision
    refusal: str
    ticks: int  # it has thought about no tick from this one on
    weights: TableLog

    def weight_history(self, controller: str, feature: str) -> WeightHistory:
        return self.weights.history(controller, feature, self.ticks)


class ThinkingAlong:
    """All think about one position at a time. Those that pass meanwhile, as a person plays on, are skipped by all."""

    def __init__(self, pool: ControllerPool) -> None:
        self._pool = pool
        self._names: tuple[str, ...] = ()
        self._tasks: dict[str, Task] = {}
        self.restart(())

    def restart(self, names: tuple[str, ...] | None = None) -> None:
        """Forget their thoughts so far. The controllers keep what they have learned."""
        self.drop()
        self._names = self._names if names is None else names
        self._refusals: dict[str, str] = {}
        self._decisions: dict[str, dict[int, Decision]] = {name: {} for name in self._names}  # in the order of ticks
        self._weights = TableLog()

    def drop(self) -> None:
        """Play has left the position that is being thought about."""
        for task in self._tasks.values():
            task.cancel()
        self._state: State | None = None
        self._tasks, self._awaited = {}, list[str]()

    def ask_again(self, name: str) -> None:
        """Its controller has been replaced."""
        self._tasks.pop(name, None)
        self._refusals.pop(name, None)

    def has_thought_about(self, state: State) -> bool:
        return not self._names or (self._state is not None and self._state.tick == state.tick and not self._awaited)

    def advance(self, state: State, player: str, move: Decision | None) -> None:
        """`move` is the player's in `state`, once it is known. A player who is among them is not asked twice."""
        self._collect(state, player, move)
        is_new = self._state is None or self._state.tick != state.tick
        if self._names and is_new and not self._awaited and state.status == "running":
            self._begin(state)
            self._collect(state, player, move)

    def thinkers(self, tick: int) -> tuple[Thinker, ...]:
        thinkers = []
        for name, decisions in self._decisions.items():
            latest = next((each for each in reversed(decisions) if each <= tick), -1)
            end, refusal = next(reversed(decisions), -1) + 1, self._refusals.get(name, "")
            thinkers.append(Thinker(name, decisions.get(latest), latest, refusal, end, self._weights))
        return tuple(thinkers)

    def _begin(self, state: State) -> None:
        self._state = state.copy()
        self._awaited = [name for name in self._names if name not in self._refusals]
        if any(next(reversed(decisions), -1) >= state.tick for decisions in self._decisions.values()):  # a new branch
            self._weights = self._weights.fork(state.tick)
            for name, decisions in self._decisions.items():
                self._decisions[name] = {tick: each for tick, each in decisions.items() if tick < state.tick}

    def _collect(self, state: State, player: str, move: Decision | None) -> None:
        if self._state is None:
            return
        for name in tuple(self._awaited):
            if name in self._tasks:
                self._take_answer(name, self._state.tick)
            elif name != player or state.tick != self._state.tick:
                self._tasks[name] = ask(self._pool.thread(name), self._state, explain=False)
            elif move is not None:
                self._keep(name, state.tick, move)

    def _take_answer(self, name: str, tick: int) -> None:
        if not self._tasks[name].done:
            return
        task = self._tasks.pop(name)
        if task.problem:
            self._refusals[name] = task.problem.text
            self._awaited.remove(name)
        else:
            self._keep(name, tick, task.result)

    def _keep(self, name: str, tick: int, decision: Decision) -> None:
        self._awaited.remove(name)
        weights = decision.weights
        self._decisions[name][tick] = Decision(decision.action, weights=weights, weights_note=decision.weights_note)
        if weights is not None:
            self._weights.append(tick, name, weights)
