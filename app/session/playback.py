"""What all interactive play shares: the phase, the pace, a person's countdown and keys, observers and shutting down."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from ...controllers import Controller
from ...controllers.human import Human, Keys
from ...engine import Action, Decision, State
from ..problems import Problem
from .controller_threads import ControllerThread, Factory
from .observers import Break, Observer
from .snapshot import Phase
from .tick_timer import NEVER, TickTimer

S = TypeVar("S", covariant=True)
_HELD_KEY_POLL_S = 0.02  # a press wakes the session, but a key that is held has to be looked at again


class Playback(ABC, Generic[S]):
    """A session's state machine, whose snapshots are of type S. Only the session's thread calls it, and it never waits.

    A subclass says what a tick is: each player's move in one game, or a move in each game of a match.
    """

    def __init__(self, factory: Factory, keys: Sequence[Keys], wake: Callable[[], None]) -> None:
        self.phase = Phase.EMPTY
        self._factory, self._keys, self._wake = factory, keys, wake
        self._timer = TickTimer()
        self._observers: list[Observer] = []
        self._threads: list[ControllerThread] = []
        self._countdown_ends: float | None = None
        self._explain = False
        self.problem: Problem | None = None

    @abstractmethod
    def advance(self) -> float:
        """Do what is due, and return the seconds until more will be, unless a controller or a key wakes it first."""

    @abstractmethod
    def snapshot(self) -> S: ...

    def set_speed(self, speed: float) -> None:
        """A multiple of the game's own pace. A controller that thinks for longer than a tick holds the game back."""
        self._timer.set_speed(speed)

    def set_explain(self, explain: bool) -> None:
        """Whether decisions carry trails, paths and saliency."""
        self._explain = explain

    def observe(self, observer: Observer) -> None:
        self._observers.append(observer)

    def pause(self) -> None:
        was_playing = self.phase in (Phase.PLAYING, Phase.STEPPING, Phase.COUNTDOWN)
        self.phase = Phase.PAUSED
        if was_playing:
            self._notify_break(Break.PAUSE)

    def close(self) -> None:
        self.phase = Phase.CLOSED
        self._close_controllers()
        self._notify_break(Break.CLOSE)

    def report(self, problem: Problem) -> None:
        """Show a problem that changed nothing, such as a game that did not load."""
        self.problem = problem

    def fail(self, problem: Problem) -> None:
        """Stop for a fault. Nothing is tried again until a command asks for it."""
        self.problem = problem
        if self.phase not in (Phase.EMPTY, Phase.CLOSED):
            self.pause()

    def interrupt_unwanted(self) -> bool:
        """Interrupt the controllers whose work is no longer wanted, and say if this needs doing again."""
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        return sum(thread.interrupt_if_unwanted() for thread in self._threads) > 0

    def _start_controller(self, make: Callable[[], Controller[Any]]) -> ControllerThread:
        self._threads.append(ControllerThread(make, self._wake))
        return self._threads[-1]

    def _close_controllers(self) -> None:
        for thread in self._threads:
            thread.close()

    def _notify(self, call: Callable[[Observer], None]) -> None:
        """An observer that raises does not keep the rest from being called."""
        for observer in self._observers:
            try:
                call(observer)
            except Exception as error:
                self.fail(Problem.of(error))

    def _notify_break(self, reason: Break) -> None:
        self._notify(lambda observer: observer.interrupted(reason))

    def _start_playing(self, *, countdown: bool) -> None:
        self.phase, self._countdown_ends = Phase.COUNTDOWN if countdown else Phase.PLAYING, None
        self._timer.start()

    def _tick_wait_s(self) -> float:
        """The seconds until the next tick may be played. A single step is not paced."""
        return 0.0 if self.phase is Phase.STEPPING else max(0.0, self._timer.wait_s())

    def _advance_people(
        self, people: Sequence[tuple[Human, State]], play: Callable[..., None], are_others_ready: bool = True
    ) -> float:
        """Count down, wait for the tick or for a key, and then `play` a move of each. Returns as `advance` does.

        In a game that waits, anybody's key plays a tick, in which the others stand still.
        """
        waits = all(human.waits for human, _ in people)
        for human, state in people:
            human.keys.bound = state.game.key_map.keys if state.game.key_map else frozenset()
        if self.phase is Phase.COUNTDOWN:
            if not waits and (wait_s := self._count_down(max(human.settings.countdown_s for human, _ in people))):
                return wait_s
            self._start_playing(countdown=False)
        if self.phase is Phase.PAUSED or not are_others_ready:
            return NEVER
        if not waits and (wait_s := self._tick_wait_s()):
            return wait_s
        moves = [human.decide(state) if self.phase is Phase.STEPPING else human.poll(state) for human, state in people]
        if not any(moves):
            return _HELD_KEY_POLL_S if any(human.keys.any_held for human, _ in people) else NEVER
        play(*(move or Decision(Action.NIL) for move in moves))
        return 0.0

    def _forget_taps(self) -> None:
        for keys in self._keys:
            keys.forget_taps()

    def _count_down(self, countdown_s: float) -> float:
        """The seconds until the count next changes, or 0 once it is over. Taps made during it are no moves."""
        if not countdown_s:
            return 0.0
        self._countdown_ends = self._countdown_ends or time.perf_counter() + countdown_s
        if (left_s := self._countdown_ends - time.perf_counter()) > 0:
            return left_s % 1 + 0.001
        self._forget_taps()
        return 0.0

    def _countdown_left_s(self) -> int:
        if self.phase is not Phase.COUNTDOWN or self._countdown_ends is None:
            return 0
        return max(1, math.ceil(self._countdown_ends - time.perf_counter()))
