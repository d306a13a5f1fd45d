"""Stepping through the search of the position that is shown."""

import time
from dataclasses import dataclass
from enum import IntEnum

from ...controllers.base import MAX_ITERATIONS
from ...engine import State
from ...engine.iteration import Iteration
from .controller_threads import ControllerThread, Task

_PATIENCE_S = 0.5  # after which a far jump gives way to a newer request


class Stage(IntEnum):
    """The phases of an iteration."""

    SELECTION = 0
    EXPANSION = 1
    ROLLOUT = 2
    BACKUP = 3


@dataclass(frozen=True, eq=False)
class SearchStep:
    """An iteration, up to and including `stage`. With no iteration and no refusal, the first is still awaited."""

    iteration: Iteration | None = None
    stage: Stage = Stage.SELECTION
    refusal: str = ""


def _has_no_tree(iteration: Iteration | None) -> bool:
    """The iterations of such a search have no stages."""
    return iteration is not None and not iteration.playout.selections


class SearchSteps:
    """Follows the latest request. Until its iteration has been traced, the one before stays in `shown`."""

    def __init__(self) -> None:
        self.shown: SearchStep | None = None  # None unless stepping
        self._stages = 0  # wanted, counted from the start of the search
        self._task: Task | None = None

    def move_by(self, iterations: int, stages: int) -> None:
        """Whole iterations land on a backup. One that is under way counts as the first, in either direction."""
        if self.shown and _has_no_tree(self.shown.iteration):
            iterations, stages = iterations + stages, 0
        if iterations:
            whole = self._stages // len(Stage) if iterations > 0 else self._number()
            self._stages = (whole + iterations) * len(Stage)
        self._want(self._stages + stages)

    def move_to(self, number: int, stage: Stage) -> None:
        self._want((number - 1) * len(Stage) + stage + 1)

    def busy_since(self) -> float | None:
        return self._task.began if self._task else None

    def stop(self) -> None:
        self.ask_again()
        self.shown, self._stages = None, 0

    def restart(self) -> None:
        """Another position is shown."""
        self.ask_again()
        self._stages = min(self._stages, 1)

    def ask_again(self) -> None:
        """The controller or its settings have changed."""
        if self._task:
            self._task.cancel()
        self.shown, self._task = self.shown and SearchStep(), None

    def advance(self, thread: ControllerThread, state: State) -> None:
        if self.shown is None or self.shown.refusal or (self._task and not self._task.done):
            return
        task, self._task = self._task, None
        iteration = task.result if task else self.shown.iteration
        if _has_no_tree(iteration):
            self._stages = self._number() * len(Stage)
        number, stage = self._number(), Stage((self._stages - 1) % len(Stage))
        if task and task.problem:
            self.shown = SearchStep(refusal=task.problem.text)
        elif iteration is None or iteration.number != number:
            if task:  # overtaken, but a key that is held should still show progress
                self.shown = SearchStep(iteration, Stage.BACKUP)
            state = state.copy()
            self._task = thread.submit(lambda controller: controller.trace_iteration(state, number))
        elif task or stage is not self.shown.stage:
            self.shown = SearchStep(iteration, stage)

    def _number(self) -> int:
        return -(-self._stages // len(Stage))

    def _want(self, stages: int) -> None:
        self._stages = min(max(stages, 1), MAX_ITERATIONS * len(Stage))
        if self._task and time.perf_counter() - self._task.began > _PATIENCE_S:
            self._task.cancel()
            self._task = None
        if self.shown is None or self.shown.refusal:
            self.shown = SearchStep()
