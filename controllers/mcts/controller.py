"""Plain MCTS. The other search controllers extend it, and differ in what guides and judges its rollouts."""

import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np

from ...engine import MODEL, Action, Decision, Game, RollscopeError, State
from ...engine.iteration import Iteration
from ...learners.bias import Evaluator, RolloutPolicy
from ..base import Controller, Limits
from .settings import SearchSettings
from .stepping import SearchStart, Stepper, position_of
from .workers import Parts, Worker

WRAP_UP_NS = 100_000  # of a time budget, kept for each thread's summary and for making the decision
KEPT_STARTS = 4  # the window thinks a move ahead of the one that it shows


class Mcts(Controller[SearchSettings]):
    """Open-loop UCT with uniformly random rollouts, judged by the score."""

    Settings = SearchSettings
    needs = (MODEL,)

    def __init__(self, game: Game, seed: int, settings: SearchSettings, actions: Sequence[str] = ()) -> None:
        super().__init__(game, seed, settings)
        self.actions = tuple(actions) or game.actions or (Action.NIL,)  # what the parts choose from
        self._interrupted = np.zeros(1, np.bool_)
        self._workers: list[Worker] = []  # the first runs on the caller's thread, and keeps what is learned
        self._helpers: ThreadPoolExecutor | None = None
        self._starts: deque[SearchStart] = deque(maxlen=KEPT_STARTS)  # of the latest moves that were explained
        self._stepper: Stepper | None = None
        self._apply_settings()

    def new_parts(self) -> Parts:
        """The parts of one thread's search. A new search controller overrides this."""
        return RolloutPolicy(), Evaluator()

    def decide(self, state: State) -> Decision:
        self._stepper = None
        if self.explain:
            self._starts.appendleft(self._start_at(state))
        else:
            self._starts.clear()
        return self._search(state, 1.0)

    def analyse(self, state: State, effort: float = 1.0) -> Decision:
        learned = self._workers[0].copy_learned()
        try:
            return self._search(state, effort)
        finally:
            self._workers[0].restore(learned)

    def trace_iteration(self, state: State, number: int) -> Iteration:
        """This repeats the search of a move that was just decided on `state` with `explain`, or else `analyse`'s."""
        if state.status != "running":
            raise RollscopeError("The game is over, so there is no search to step through.")
        self._interrupted[0] = False
        position = position_of(state)
        if self._stepper is None or self._stepper.start.position != position:
            start = next((start for start in self._starts if start.position == position), None)
            worker = self._new_worker(0)
            worker.configure(self.settings)
            self._stepper = Stepper(worker, state, start or self._start_at(state))
        return self._stepper.trace(number)

    def configure(self, **changes: Any) -> None:
        super().configure(**changes)
        self._apply_settings()

    def interrupt(self) -> None:
        self._interrupted[0] = True

    def close(self) -> None:
        if self._helpers:
            self._helpers.shutdown()
            self._helpers = None

    def _new_worker(self, stream: int) -> Worker:
        return Worker(self.game, self.actions, self.new_parts(), self.seed, stream, self._interrupted)

    def _start_at(self, state: State) -> SearchStart:
        return SearchStart(position_of(state), self._workers[0].copy_learned())

    def _apply_settings(self) -> None:
        self._starts.clear()
        self._stepper = None
        if len(self._workers) != self.settings.threads:
            self.close()
            del self._workers[self.settings.threads :]
            for stream in range(len(self._workers), self.settings.threads):
                self._workers.append(self._new_worker(stream))
        for worker in self._workers:
            worker.configure(self.settings)

    def _search(self, state: State, effort: float) -> Decision:
        self._interrupted[0] = False
        began_ns = time.perf_counter_ns()
        threads = len(self._workers) if state.status == "running" else 1
        shares = self.settings.limits(began_ns, effort, WRAP_UP_NS * threads).split(threads)
        if len(shares) == 1:
            done, ticks = self._workers[0].think(state, shares[0], self.explain)
        else:
            done, ticks = self._think_together(state, shares)
        return self._workers[0].decision(done, ticks, (time.perf_counter_ns() - began_ns) / 1e6)

    def _think_together(self, state: State, shares: list[Limits]) -> tuple[int, int]:
        """Root parallelism: each thread grows its own tree, so the result does not depend on how they are scheduled."""
        first, *helpers = self._workers[: len(shares)]
        explain = self.explain
        self._helpers = self._helpers or ThreadPoolExecutor(len(self._workers) - 1, "search")
        running = []
        try:
            for helper, share in zip(helpers, shares[1:], strict=True):
                helper.restore(first.learned)
                running.append(self._helpers.submit(helper.think, state, share, explain))
            counts = [first.think(state, shares[0], explain)]
            counts += [future.result() for future in running]
        except BaseException:  # Ctrl-C too: no thread may still be searching when the next move begins
            self.interrupt()
            wait(running)
            raise
        for helper in helpers:
            first.merge(helper)
        return sum(done for done, _ in counts), sum(ticks for _, ticks in counts)
