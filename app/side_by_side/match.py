"""The clock that keeps the lanes in step."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...controllers import make_controller
from ...controllers.human import Keys
from ...engine import Game, RollscopeError
from ..experiments.pools import usable_cores
from ..session import Phase, Snapshot
from ..session.pace import catch_up_s
from ..session.recent import RecentGames
from ..session.seats import Factory, Seat
from .lane import Lane, Player

FEWEST_PLAYERS, MOST_PLAYERS = 2, 4
_POLL_S = 0.02  # for held keys, and for controllers that have been told to stop
_PARTING_S = 2.0


@dataclass(frozen=True, eq=False)
class Standings:
    """A match at one moment. Each lane shows `tick`, or its own last tick if its game is over."""

    phase: Phase = Phase.EMPTY
    tick: int = 0
    reached: int = 0  # the furthest tick that has been shown
    is_over: bool = False  # whether no lane goes beyond `tick`
    lanes: tuple[Snapshot, ...] = ()


class Match:
    """Commands may be sent from any thread, and return at once. Read `standings`, which is replaced at each change.

    No more controllers think at a time than there are cores, so a time budget is worth the same to each.
    A person's games are kept in `recent`.
    """

    def __init__(self, factory: Factory = make_controller, recent: RecentGames | None = None) -> None:
        self.standings = Standings()
        self.keys = Keys(self._wake)
        self._factory, self._recent, self._cores = factory, recent, usable_cores()
        self._changed = threading.Condition()
        self._lanes: list[Lane] = []
        self._leaving: list[Seat] = []
        self._phase = Phase.EMPTY
        self._tick = self._reached = 0
        self._speed, self._explain = 1.0, False
        self._due = 0.0  # when the next tick is, or the countdown ends
        self._counted_down = False
        self._thread = threading.Thread(target=self._run, name="match", daemon=True)
        self._thread.start()

    def start(self, game: Game, seed: int, players: Sequence[Player], play: bool = True) -> None:
        """Begin at tick 0 with fresh controllers, which all get the same seed."""
        if not FEWEST_PLAYERS <= len(players) <= MOST_PLAYERS:
            raise RollscopeError(f"A match has {FEWEST_PLAYERS} to {MOST_PLAYERS} players, not {len(players)}.")
        if sum(player.controller == "human" for player in players) > 1:
            raise RollscopeError("There is one keyboard, so only one of the players can be Human.")
        with self._changed:
            if self._phase is not Phase.CLOSED:
                self._replace_lanes([Lane(player, game, seed, self._factory, self._wake) for player in players])
                self._tick = self._reached = 0
                self._phase = Phase.PAUSED
                self._enter(Phase.PLAYING if play else Phase.PAUSED)

    def toggle(self) -> None:
        """Pause or play. At the end, play the match back from its start."""
        with self._changed:
            if not self._phase.is_moving and self._is_over():
                self._tick = 0
            self._enter(Phase.PAUSED if self._phase.is_moving else Phase.PLAYING)

    def pause(self) -> None:
        self._enter(Phase.PAUSED)

    def step(self) -> None:
        """Pause, or if already paused go on by one tick."""
        with self._changed:
            self._enter(Phase.PAUSED if self._phase.is_moving else Phase.STEPPING)

    def seek(self, tick: int) -> None:
        """Pause at a tick that has been reached. Playing on from there shows the same moves again."""
        with self._changed:
            self._tick = min(max(tick, 0), self._reached)
            self._enter(Phase.PAUSED)

    def set_speed(self, speed: float) -> None:
        """A multiple of the game's own pace. The slowest thinker holds everyone back."""
        with self._changed:
            self._speed = speed
            if self._phase is Phase.PLAYING:
                self._due = min(self._due, time.perf_counter() + self._period())
            self._changed.notify_all()

    def set_explain(self, explain: bool) -> None:
        self._explain = explain

    def close(self) -> None:
        with self._changed:
            self._replace_lanes([])
            self._phase = Phase.CLOSED
            self._changed.notify_all()

    @property
    def is_closed(self) -> bool:
        return not self._thread.is_alive()

    def wait_until(self, condition: Callable[[Standings], object], timeout_s: float = 60.0) -> Standings:
        """For scripts: the first standings to be seen that meet `condition`."""
        with self._changed:
            if not self._changed.wait_for(lambda: condition(self.standings), timeout_s):
                raise TimeoutError(f"The match is {self._phase.name} at tick {self._tick}.")
            return self.standings

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _enter(self, phase: Phase) -> None:
        with self._changed:
            if self._lanes:
                self._phase, self._due, self._counted_down = phase, time.perf_counter(), False
                self._publish()

    def _replace_lanes(self, lanes: list[Lane]) -> None:
        for lane in self._lanes:
            lane.seat.close()
            self._leaving.append(lane.seat)
        if self._recent and any(lane.human for lane in self._lanes):
            self._recent.flush()
        self._lanes = lanes
        self.keys.clear()

    def _run(self) -> None:
        with self._changed:
            while self._phase is not Phase.CLOSED:
                wait_s = self._advance() if self._lanes else math.inf
                wait_s = min(wait_s, _POLL_S) if self._hurry_leavers() else wait_s
                self._changed.wait(None if wait_s == math.inf else max(wait_s, 0.0))
            deadline = time.perf_counter() + _PARTING_S
            while self._hurry_leavers() and time.perf_counter() < deadline:
                self._changed.wait(_POLL_S)

    def _hurry_leavers(self) -> bool:
        self._leaving = [seat for seat in self._leaving if seat.thread.is_alive()]
        for seat in self._leaving:
            seat.nudge()
        return bool(self._leaving)

    def _advance(self) -> float:
        """Do what is due, and return the seconds until more will be, unless a controller or a key wakes it first."""
        for lane in self._lanes:
            lane.collect()
        wait_s = math.inf if self._phase is Phase.PAUSED else self._run_clock()
        free_cores = self._cores - sum(lane.task is not None for lane in self._lanes)
        for lane in sorted(self._lanes, key=lambda lane: lane.ticks):
            if free_cores > 0 and lane.task is None and lane.seat.controller and lane.is_behind(self._tick):
                lane.think(self._explain)
                free_cores -= 1
        self._publish()
        return wait_s

    def _run_clock(self) -> float:
        now = time.perf_counter()
        if self._is_over():
            self._phase = Phase.PAUSED
            return math.inf
        if any(lane.is_behind(self._tick) for lane in self._lanes):
            return math.inf
        if now < self._due:
            return (self._due - now) % 1
        if not self._take_keys(now):
            return _POLL_S if self.keys.any_held or self._phase is Phase.COUNTDOWN else math.inf
        self._tick += 1
        has_failed = self._tick > self._reached and self._tick in (lane.ticks for lane in self._lanes if lane.problem)
        self._reached = max(self._reached, self._tick)
        self._due = max(self._due, now - catch_up_s(self._period())) + self._period()
        if self._phase is Phase.STEPPING or has_failed or self._is_over():
            self._phase = Phase.PAUSED
        return self._due - now

    def _take_keys(self, now: float) -> bool:
        """Make a person's move if this tick needs one, and say whether the tick can be played."""
        lane = next((lane for lane in self._lanes if lane.human and not lane.is_out and lane.ticks == self._tick), None)
        if lane is None or (human := lane.human) is None:
            return True
        human.keys = self.keys
        if self._phase is Phase.PLAYING and not (self._counted_down or human.waits):
            self._phase, self._due, self._counted_down = Phase.COUNTDOWN, now + human.settings.countdown_s, True
            return False
        if self._phase is Phase.COUNTDOWN:
            self._phase = Phase.PLAYING
            self.keys.forget_taps()
        state, _ = lane.at(self._tick)
        if decision := human.decide(state) if self._phase is Phase.STEPPING else human.poll(state):
            lane.play(decision)
            if self._recent:
                self._recent.moved(lane.recording, by_person=True)
        return decision is not None

    def _is_over(self) -> bool:
        return all(lane.is_out and lane.ticks <= self._tick for lane in self._lanes)

    def _period(self) -> float:
        return 1 / (self._lanes[0].recording.game.ticks_per_second * self._speed)

    def _publish(self) -> None:
        lanes = tuple(map(self._snapshot, self._lanes))
        self.standings = Standings(self._phase, self._tick, self._reached, self._is_over(), lanes)
        self._changed.notify_all()

    def _snapshot(self, lane: Lane) -> Snapshot:
        state, decision = lane.at(self._tick)
        is_starting = lane.seat.controller is None and lane.problem is None
        counts = lane.human is not None and self._phase is Phase.COUNTDOWN
        return Snapshot(
            phase=Phase.PLAYING if self._phase is Phase.COUNTDOWN and not counts else self._phase,
            controller=lane.name,
            settings=lane.seat.controller and lane.seat.controller.settings,
            history=lane.recording.snapshot(),
            state=state,
            decision=decision,
            decided_by=lane.name,
            thinking_since=lane.seat.began if is_starting else lane.task and lane.task.began,
            countdown=max(1, math.ceil(self._due - time.perf_counter())) if counts else 0,
            waits_for_key=lane.human is not None and lane.human.waits,
            speed=self._speed,
            problem=lane.problem if self._tick >= lane.ticks else None,
        )
