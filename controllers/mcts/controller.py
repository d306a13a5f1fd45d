"""Plain MCTS. The other search controllers extend it, and differ in what guides and judges its rollouts."""

import math
import time
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np

from ...engine import MODEL, Action, Decision, Game, RollscopeError, State
from ...learners.bias import Evaluator, RolloutPolicy
from ..base import Controller
from .settings import SearchSettings
from .workers import Parts, Worker

MAX_ITERATIONS = 2**31 - 1  # a node counts its visits in 32 bits
NO_DEADLINE_NS = 2**63 - 1
WRAP_UP_NS = 100_000  # of a time budget, kept for each thread's summary and for making the decision


class Mcts(Controller[SearchSettings]):
    """Open-loop UCT with uniformly random rollouts, judged by the score."""

    Settings = SearchSettings
    needs = (MODEL,)

    def __init__(self, game: Game, seed: int, settings: SearchSettings) -> None:
        super().__init__(game, seed, settings)
        self.actions = game.actions or (Action.NIL,)  # what the parts choose from
        self._interrupted = np.zeros(1, np.bool_)
        self._workers: list[Worker] = []  # the first runs on the caller's thread, and keeps what is learned
        self._helpers: ThreadPoolExecutor | None = None
        self._apply_settings()

    def new_parts(self) -> Parts:
        """The parts of one thread's search. A new search controller overrides this."""
        return RolloutPolicy(), Evaluator()

    def decide(self, state: State) -> Decision:
        return self._search(state, 1.0)

    def analyse(self, state: State, effort: float = 1.0) -> Decision:
        if not 0 < effort < math.inf:
            raise RollscopeError(f"The effort must be a positive number, not {effort}.")
        learned = [array.copy() for array in self._workers[0].learned]
        try:
            return self._search(state, effort)
        finally:
            self._workers[0].restore(learned)

    def configure(self, **changes: Any) -> None:
        super().configure(**changes)
        self._apply_settings()

    def interrupt(self) -> None:
        self._interrupted[0] = True

    def close(self) -> None:
        if self._helpers:
            self._helpers.shutdown()
            self._helpers = None

    def _apply_settings(self) -> None:
        if len(self._workers) != self.settings.threads:
            self.close()
            del self._workers[self.settings.threads :]
            for stream in range(len(self._workers), self.settings.threads):
                worker = Worker(self.game, self.actions, self.new_parts(), self.seed, stream, self._interrupted)
                self._workers.append(worker)
        for worker in self._workers:
            worker.configure(self.settings)

    def _search(self, state: State, effort: float) -> Decision:
        self._interrupted[0] = False
        began_ns = time.perf_counter_ns()
        iterations, deadline_ns = self._limits(began_ns, effort)
        if len(self._workers) == 1 or iterations == 1 or state.status != "running":
            done, ticks = self._workers[0].think(state, iterations, deadline_ns, self.explain)
        else:
            done, ticks = self._think_together(state, iterations, deadline_ns)
        return self._workers[0].decision(done, ticks, (time.perf_counter_ns() - began_ns) / 1e6)

    def _limits(self, began_ns: int, effort: float) -> tuple[int, int]:
        """The most iterations, and the deadline."""
        if self.settings.iterations is not None:
            return max(1, round(min(self.settings.iterations * effort, MAX_ITERATIONS))), NO_DEADLINE_NS
        budget_ns = self.settings.budget_ms * effort * 1e6
        budget_ns -= min(WRAP_UP_NS * len(self._workers), budget_ns / 4)
        return MAX_ITERATIONS, min(began_ns + int(min(budget_ns, NO_DEADLINE_NS)), NO_DEADLINE_NS)

    def _think_together(self, state: State, iterations: int, deadline_ns: int) -> tuple[int, int]:
        """Root parallelism: each thread grows its own tree, so the result does not depend on how they are scheduled."""
        first, *helpers = self._workers[:iterations]
        threads, explain = 1 + len(helpers), self.explain
        shares = [(iterations + place) // threads for place in reversed(range(threads))]
        self._helpers = self._helpers or ThreadPoolExecutor(len(self._workers) - 1, "search")
        running = []
        try:
            for helper, share in zip(helpers, shares[1:], strict=True):
                helper.restore(first.learned)
                running.append(self._helpers.submit(helper.think, state, share, deadline_ns, explain))
            counts = [first.think(state, shares[0], deadline_ns, explain)]
            counts += [future.result() for future in running]
        except BaseException:  # Ctrl-C too: no thread may still be searching when the next move begins
            self.interrupt()
            wait(running)
            raise
        for helper in helpers:
            first.merge(helper)
        return sum(done for done, _ in counts), sum(ticks for _, ticks in counts)
