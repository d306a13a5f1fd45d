"""Any controller as the teacher of a DQN run."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from ..engine import Decision, Game, RollscopeError, State
from ..engine.settings import changed
from ..learners.dqn import Policy, Teacher
from ..learners.dqn.checkpoint import RunSummary
from .mcts.guided import MctsNet, NetSettings
from .registry import (
    BUILT_IN,
    HUMAN,
    Name,
    controller_class,
    listing,
    make_controller,
    stored_settings,
    with_small_budget,
)

TEACHER_ITERATIONS = 60  # of a search that is given no budget; many quick lessons teach more than a few careful ones


def make_teacher(name: Name | type, game: Game, **settings: Any) -> Teacher:
    """It is tried on `game` at once. As with `make_controller`, the path of a `.py` file runs that file's code.

    `mcts-net` with no weights is guided by the network that it teaches. That is expert iteration (Anthony, Tian and
    Barber, 2017).
    """
    if name == HUMAN:
        raise RollscopeError("A person teaches in the Train tab, or through demonstrations.")
    settings = with_small_budget(name, settings, TEACHER_ITERATIONS)

    guided_by_pupil = None
    if controller_class(name) is MctsNet and not settings.get("weights"):
        guided_by_pupil = changed(NetSettings(), settings)

    @contextlib.contextmanager
    def open_on(level: Game, seed: int, pupil: Policy | None) -> Iterator[Callable[[State], Decision]]:
        if guided_by_pupil:
            controller = MctsNet(level, seed, guided_by_pupil, pupil)
        else:
            controller = make_controller(name, level, seed, **settings)
        with contextlib.closing(controller):
            yield controller.decide

    if not guided_by_pupil:
        with open_on(game, 0, None) as decide:
            decide(game.start())
    if name not in BUILT_IN:
        return Teacher(listing(name).label, open_on)
    return Teacher(str(name), open_on, stored_settings(name, settings))


def remake_teacher(run: RunSummary, game: Game) -> Teacher | None:
    """A stored run's teacher, if it is built in. Any other must be given again, since opening a run runs no code."""
    if run.teacher is None or run.teacher not in BUILT_IN or run.teacher_settings is None:
        return None
    return make_teacher(run.teacher, game, **run.teacher_settings)
