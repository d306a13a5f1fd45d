"""The controller that plays by a `CompiledSearch`."""

import math
import operator
import time
from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from ...engine import MODEL, Action, Decision, Game, RollscopeError, State
from ...engine.decision import ActionValues, Trails
from ...engine.iteration import Iteration, Playout
from ...engine.kernels import array_of
from ...engine.kernels.faults import place_of
from ...engine.kernels.rng import Rng, as_int64
from ...engine.settings import describe
from ...engine.state import OUTCOMES
from ...learners.bias import Simulation
from ..base import MAX_ITERATIONS, UNLIMITED, Budget, Controller, Limits
from ..mcts.controller import KEPT_STARTS, WRAP_UP_NS
from ..mcts.stepping import SearchStart, position_of
from ..other_player import OtherPlayerModel
from .search import CompiledSearch, SearchProgress, begin_search, conclude_search, run_iterations

B = TypeVar("B", bound=Budget)


class SearchRunner:
    """The Python side of one `CompiledSearch`."""

    def __init__(self, search: CompiledSearch, controller: "SearchController[Any]", interrupted: np.ndarray) -> None:
        if not isinstance(search, CompiledSearch) or "iterate" not in vars(search):
            raise RollscopeError("new_search must return a CompiledSearch that has a compiled method 'iterate'.")
        self.search, self._game, self._actions = search, controller.game, controller.actions
        self._codes = np.array([self._game.codes[action] for action in self._actions], np.uint8)
        self.done = 0  # iterations of the current move
        self.progress = SearchProgress(self._game, interrupted)
        rng = Rng(state=as_int64(controller.seed))
        search.simulation = Simulation(model=self._game.new_model(), codes=self._codes, rng=rng)
        search.set(actions=len(self._codes), values=np.zeros(len(self._codes)), progress=self.progress)
        self._other = OtherPlayerModel(self._game, search.simulation.model)
        self.configure(controller.settings)
        for entry in (begin_search, run_iterations, conclude_search):
            entry.load()

    def configure(self, settings: Budget) -> None:
        self.search.configure(settings)
        self._other.configure(settings)

    def _learned(self) -> list[np.ndarray]:
        return [*self.search.variables(), *self._other.learned]

    def copy_learned(self) -> list[np.ndarray]:
        return [array.copy() for array in self._learned()]

    def restore(self, learned: list[np.ndarray]) -> None:
        for own, other in zip(self._learned(), learned, strict=True):
            own[...] = other

    @contextmanager
    def forgetting(self) -> Iterator[None]:
        learned = self.copy_learned()
        try:
            yield
        finally:
            self.restore(learned)

    def begin(self, state: State, limits: Limits, explain: bool) -> None:
        state.load_into(self.search.simulation.model)  # which refuses a state of another level
        self._other.observe()
        self.progress.set(root=np.frombuffer(state.data, np.uint8), explains=explain)
        self.done = 0
        begin_search.native(self.search.address, limits.ticks, limits.deadline_ns)

    def run(self, iterations: int) -> None:
        self.done += run_iterations.native(self.search.address, iterations)

    def decision(self, began_ns: int | None = None) -> Decision:
        search, progress = self.search, self.progress
        action = self._chosen()
        visits, own_values = array_of(progress.reports)[self._codes], array_of(search.values)
        reported = np.where(visits > 0, array_of(progress.best_reports)[self._codes], np.nan)
        values = np.where(np.isnan(own_values), reported, own_values)
        trails = path = None
        if progress.explains:
            tracker = progress.tracker
            trails = Trails(array_of(tracker.visits).copy(), array_of(tracker.deaths).copy())
            path = array_of(tracker.path)[: tracker.path_length].copy()
        return Decision(
            action,
            self.done,
            progress.ticks,
            progress.deepest,
            values=ActionValues(self._actions, values, visits if visits.any() else None),
            weights=search.table(),
            line=self._names(array_of(progress.line)[: progress.line_length]),
            path=path,
            trails=trails,
            gauges=search.gauges() if progress.explains else {},
            weights_note=search.note() or "",
            elapsed_ms=0.0 if began_ns is None else (time.perf_counter_ns() - began_ns) / 1e6,
        )

    def _chosen(self) -> str:
        number, last = conclude_search.native(self.search.address), len(self._actions) - 1
        if not 0 <= number <= last:
            problem = f"'choose' gave {number}, which is an action that the game does not have. It has 0 to {last}"
            raise IndexError(f"{problem} {place_of(vars(self.search)['choose'].function)}")
        return self._actions[number]

    def preview(self) -> Decision:
        """The decision if the search ended here, which leaves it able to go on as if it had not been asked."""
        line, length = array_of(self.progress.line).copy(), self.progress.line_length
        with self.forgetting():
            decision = self.decision()
        array_of(self.progress.line)[:], self.progress.line_length = line, length
        return decision

    def playout(self, root: State) -> Playout:
        """The moves that the last iteration ended with."""
        progress, end = self.progress, self._game.current_state(self.search.simulation.model)
        reward = float(end.score - root.score) if math.isnan(progress.reported) else progress.reported
        moves = self._names(array_of(progress.moves)[: progress.depth])
        extremes = min(progress.lowest, reward), max(progress.highest, reward)
        replies = self._other.replies(root, progress.seed, moves)
        return Playout(0.0, (), moves, progress.seed, reward, OUTCOMES[end.status], reward, extremes, replies)

    def _names(self, codes: np.ndarray) -> tuple[str, ...]:
        return tuple(self._game.all_actions[code] for code in codes.tolist())


class SearchController(Controller[B]):
    """A subclass overrides `new_search`. Its settings are copied into the search's constant fields of their names."""

    Settings = Budget
    needs = (MODEL,)

    def __init__(self, game: Game, seed: int, settings: B) -> None:
        super().__init__(game, seed, settings)
        self.actions = game.actions or (Action.NIL,)
        self._interrupted = np.zeros(1, np.bool_)
        self._runner = self._new_runner()
        self._starts: deque[SearchStart] = deque(maxlen=KEPT_STARTS)  # of the latest moves that were explained
        self._stepped: tuple[SearchStart, SearchRunner] | None = None

    @abstractmethod
    def new_search(self) -> CompiledSearch:
        """A search that has learned nothing. It is called again when a setting that is not live changes."""

    def decide(self, state: State) -> Decision:
        self._stepped = None
        if self.explain:
            self._starts.appendleft(SearchStart(position_of(state), self._runner.copy_learned()))
        else:
            self._starts.clear()
        return self._search(state, 1.0)

    def analyse(self, state: State, effort: float = 1.0) -> Decision:
        with self._runner.forgetting():
            return self._search(state, effort)

    def trace_iteration(self, state: State, number: int) -> Iteration:
        """This repeats the search of a move that was just decided on `state` with `explain`, or else `analyse`'s."""
        if state.status != "running":
            raise RollscopeError("The game is over, so there is no search to step through.")
        if not 1 <= operator.index(number) <= MAX_ITERATIONS:
            raise RollscopeError(f"Iterations are numbered 1 to {MAX_ITERATIONS:,}, so there is no number {number}.")
        self._interrupted[0] = False
        start, runner = self._stepping_at(state)
        self._stepped = None  # until this step has succeeded
        if not 0 < runner.done < number:
            runner.restore(start.learned)
            runner.begin(state, Limits(number, UNLIMITED, UNLIMITED), explain=True)
        runner.run(number - 1 - runner.done)
        before = runner.preview()
        runner.run(1)
        if runner.progress.timer.expired:
            raise RollscopeError("The search was interrupted.")
        if runner.done < number:
            raise RollscopeError(f"The search stops by itself after {runner.done:,} iterations.")
        self._stepped = start, runner
        return Iteration(runner.playout(state), before, runner.preview())

    def configure(self, **changes: Any) -> None:
        before = self.settings
        super().configure(**changes)
        fixed = (each.name for each in describe(before) if not each.live)
        if any(getattr(before, name) != getattr(self.settings, name) for name in fixed):
            self._runner = self._new_runner()
        self._runner.configure(self.settings)
        self._starts.clear()
        self._stepped = None

    def interrupt(self) -> None:
        self._interrupted[0] = True

    def _new_runner(self) -> SearchRunner:
        return SearchRunner(self.new_search(), self, self._interrupted)

    def _stepping_at(self, state: State) -> tuple[SearchStart, SearchRunner]:
        position = position_of(state)
        if self._stepped and self._stepped[0].position == position:
            return self._stepped
        start = next((start for start in self._starts if start.position == position), None)
        return start or SearchStart(position, self._runner.copy_learned()), self._new_runner()

    def _search(self, state: State, effort: float) -> Decision:
        self._interrupted[0] = False
        began_ns = time.perf_counter_ns()
        limits = self.settings.limits(began_ns, effort, WRAP_UP_NS)
        if state.status != "running":
            return Decision(Action.NIL, line=(Action.NIL,))
        self._runner.begin(state, limits, self.explain)
        self._runner.run(limits.iterations)
        return self._runner.decision(began_ns)
