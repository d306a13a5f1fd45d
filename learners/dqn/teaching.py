"""A teacher: another controller, which takes over from episodes that the learner has failed.

It is asked from the learner's own states, as in DAgger (Ross, Gordon and Bagnell, 2011). Its moves have a replay memory
of their own, in which the newest overwrite the oldest.
"""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

import numpy as np

from ...engine import MODEL, Action, Decision, Game, RollscopeError, State
from ...engine.frames import GOING_ON, Camera, GameBatch
from ...engine.seeds import nth_seed
from .curriculum import Curriculum, Opening
from .layout import Layout
from .memory import Memory
from .policy import Policy
from .settings import DqnSettings

LONGEST_REWIND = 30  # steps before the end of a lost episode


class Teacher(NamedTuple):
    name: str  # the label of its moves
    # From a level, a seed and the learner's policy to what decides there, for as long as the context lasts.
    open: Callable[[Game, int, Policy], AbstractContextManager[Callable[[State], Decision]]]
    settings: Mapping[str, Any] | None = None  # of a built-in controller; with its name, they make it again


class TeacherError(RollscopeError):
    """The teacher failed. Its lesson has changed nothing, so the run is whole."""


@contextmanager
def _asking(teacher: Teacher, level: Game, seed: int, pupil: Policy) -> Iterator[Callable[[State], Decision]]:
    try:
        with teacher.open(level, seed, pupil) as decide:
            yield decide
    except Exception as error:
        reason = str(error) if isinstance(error, RollscopeError) else f"{type(error).__name__}: {error}"
        raise TeacherError(f"The teacher {teacher.name} failed on level {level.level}. {reason}") from error


class Teaching:
    def __init__(self, curriculum: Curriculum, layout: Layout, settings: DqnSettings) -> None:
        game = curriculum.designed[0].game
        self.memory = Memory(settings, 1, settings.teacher_memory + settings.stack + 2)
        self._curriculum, self._actions, self._repeat = curriculum, layout.actions, settings.repeat
        self._codes = np.array([game.codes[action] for action in layout.actions], np.uint8)
        if MODEL in game.capabilities:  # or it has no teacher
            self._game = GameBatch(Camera(game, settings.frame_view()), 1, settings.repeat, settings.reward_limit)

    def teach(
        self, teacher: Teacher, pupil: Policy, failure: Opening, seed: int, most_steps: int
    ) -> Generator[int, None, None]:
        """Give one lesson, yielding the number of moves made so far. Nothing changes until the last is yielded."""
        course, rng = failure.course, np.random.default_rng(seed)
        is_unsolved = not (course.is_variation or (course.standing.route and course.standing.route.won))
        rewound = max(0, len(failure.choices) - int(rng.integers(3, LONGEST_REWIND)))
        began = 0 if is_unsolved else int(rng.choice([0, rewound, int(rng.integers(rewound + 1))]))
        self._game.put(0, course.game.start(failure.seed), self._codes[np.frombuffer(failure.choices[:began], np.int8)])
        state, choices = self._game.state(0), []
        is_still = _is_still(state)
        with _asking(teacher, course.game, seed, pupil) as decide:
            while state.status == "running" and (is_unsolved or len(choices) < most_steps):
                action = course.game.action_named(decide(state.fork(nth_seed(len(choices), "lesson", seed))).action)
                choices.append(self._actions.index(action if action in self._actions else Action.NIL))
                for _ in range(self._repeat):
                    state.step(action)
                yield len(choices)
        course.standing.lessons += 1
        if state.status != "loss":
            self._keep(failure, began, choices, is_still)

    def _keep(self, failure: Opening, began: int, choices: list[int], is_still: bool) -> None:
        """Play the lesson again into the memory. In a still world, moves that change nothing are left out."""
        game, kept, last_reward = self._game, [], 0
        result, before, first_frame = game.results[0], game.state(0), game.frames.copy()
        for choice in choices:
            game.step(self._codes[choice : choice + 1])
            after = game.state(0)
            if (
                is_still
                and after.status == "running"
                and after.fingerprint() == before.fingerprint()
                and _is_still(after)
            ):
                game.put(0, before)
                continue
            if not kept:  # not sooner, since a memory of frames with no move could not be drawn from
                self.memory.see(first_frame, fresh=True)
            self.memory.record(choice, False, result["reward"], result["outcome"])
            self.memory.see(game.frames, fresh=False)
            kept.append(choice)
            before, last_reward = after, began + len(kept) if result["reward"] > 0 else last_reward
            if result["outcome"] != GOING_ON:
                break
        whole, won = failure.choices[:began] + bytes(kept), before.status == "win"
        self._curriculum.offer_route(failure.course, failure.seed, whole, won, before.score, 0, last_reward)


def _is_still(state: State) -> bool:
    """Whether nothing can be seen to happen while the player waits."""
    later = state.copy()
    for _ in range(12):
        later.step(Action.NIL)
    return later.fingerprint() == state.fingerprint()
