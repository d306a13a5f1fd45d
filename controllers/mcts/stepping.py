"""A search that is run a few iterations at a time, and can go back."""

import operator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...engine import RollscopeError, State
from ...engine.iteration import Iteration
from ...engine.kernels import array_of
from ..base import MAX_ITERATIONS, UNLIMITED, Limits
from .kept_states import KeptStates
from .playout_log import PlayoutLog, read_playout
from .tree import ROOT
from .workers import Worker

CHECKPOINT_EVERY = 1000  # iterations, so that most steps back repeat fewer than this


class SearchStart(NamedTuple):
    """All that a search's course depends on, apart from the settings."""

    position: bytes
    learned: list[np.ndarray]


def position_of(state: State) -> bytes:
    """The state without its random generator, which a search never sees."""
    return state.fork(0).data


class _Checkpoint(NamedTuple):
    iterations: int
    memory: list[np.ndarray]


class Stepper:
    """Takes over a worker that nobody else uses, and has it repeat the search from `start`."""

    def __init__(self, worker: Worker, state: State, start: SearchStart) -> None:
        self.start = start
        self._worker, self._state, self._done = worker, state.copy(), 0
        worker.search.log = PlayoutLog(worker.search.depth, len(worker.actions))
        worker.search.kept = KeptStates(has_room=False)  # the log needs every tick, and checkpoints stay small
        worker.restore(start.learned)
        self._run(0)
        worker.search.resumes = True
        self._first = self._latest = self._checkpoint()

    def trace(self, number: int) -> Iteration:
        if not 1 <= operator.index(number) <= MAX_ITERATIONS:
            raise RollscopeError(f"Iterations are numbered 1 to {MAX_ITERATIONS:,}, so there is no number {number}.")
        worker, search = self._worker, self._worker.search
        self._go_to(number - 1)
        before = worker.decision(self._done, search.ticks, 0.0)
        path, endings = array_of(search.path), array_of(search.tree.nodes)["endings"]
        endings_before, path[:] = int(endings[ROOT]), ROOT
        search.log.set(is_open=True, length=0)
        try:
            self._run(1)
        finally:
            search.log.is_open = False
        playout = read_playout(search.log, search.tree, path, worker.actions, int(endings[ROOT]) - endings_before)
        playout = replace(playout, replies=worker.other.replies(self._state, playout.seed, playout.moves))
        return Iteration(playout, before, worker.decision(self._done, search.ticks, 0.0))

    def _go_to(self, iterations: int) -> None:
        if iterations < self._done:
            self._restore(self._latest if self._latest.iterations <= iterations else self._first)
        if self._done < (mark := iterations - iterations % CHECKPOINT_EVERY):
            self._run(mark - self._done)
            self._latest = self._checkpoint()
        if self._done < iterations:
            self._run(iterations - self._done)

    def _run(self, iterations: int) -> None:
        goal, self._done = self._done + iterations, UNLIMITED  # if this fails, the next step goes to a checkpoint
        self._worker.think(self._state, Limits(iterations, UNLIMITED, UNLIMITED), explain=True)
        if self._worker.search.timer.expired:
            raise RollscopeError("The search was interrupted.")
        self._done = goal

    def _memory(self) -> list[np.ndarray]:
        """All that the search changes. The flag that interrupts it belongs to its controller."""
        search = self._worker.search
        return [array for array in search.variables() if array is not search.timer.interrupted]

    def _checkpoint(self) -> _Checkpoint:
        tree = self._worker.search.tree
        used = (each[: tree.size] if each is tree.nodes or each is tree.priors else each for each in self._memory())
        return _Checkpoint(self._done, [array.copy() for array in used])

    def _restore(self, checkpoint: _Checkpoint) -> None:
        for array, saved in zip(self._memory(), checkpoint.memory, strict=True):
            array[: len(saved)] = saved
        self._done = checkpoint.iterations
