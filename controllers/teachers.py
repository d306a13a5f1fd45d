"""Any controller as the teacher of a DQN run."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from ..engine import Decision, Game, RollscopeError, State
from ..learners.dqn import Teacher
from .base import Budget
from .registry import HUMAN, Name, controller_class, listing, make_controller

TEACHER_ITERATIONS = 60  # of a search that is given no budget; many quick lessons teach more than a few careful ones


def make_teacher(name: Name, game: Game, **settings: Any) -> Teacher:
    """It is tried on `game` at once. As with `make_controller`, the path of a `.py` file runs that file's code."""
    if name == HUMAN:
        raise RollscopeError("A person teaches in the Train tab, or through demonstrations.")
    if issubclass(controller_class(name).Settings, Budget) and not settings.keys() & {"iterations", "budget_ms"}:
        settings["iterations"] = TEACHER_ITERATIONS

    @contextlib.contextmanager
    def open_on(level: Game, seed: int) -> Iterator[Callable[[State], Decision]]:
        with contextlib.closing(make_controller(name, level, seed, **settings)) as controller:
            yield controller.decide

    with open_on(game, 0) as decide:
        decide(game.start())
    return Teacher(listing(name).label if str(name).endswith(".py") else str(name), open_on)
