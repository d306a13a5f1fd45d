"""A session that keeps several games in step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ...controllers import HUMAN, make_controller
from ...controllers.human import Keys
from ...engine import Decision, Game, RollscopeError
from ..experiments.pools import usable_cores
from ..problems import Problem
from ..session import Break, Phase, Played, Snapshot
from ..session.controller_threads import Factory
from ..session.playback import Playback
from ..session.session_thread import SessionThread, command
from ..session.tick_timer import NEVER
from .lane import Lane, MatchPlayer

FEWEST_PLAYERS, MOST_PLAYERS = 2, 4


@dataclass(frozen=True, eq=False)
class MatchSnapshot:
    """A match at one moment. Each lane shows `tick`, or its own last tick if its game is over."""

    phase: Phase = Phase.EMPTY
    tick: int = 0
    reached: int = 0  # the furthest tick that has been shown
    is_over: bool = False  # whether no lane goes beyond `tick`
    lanes: tuple[Snapshot, ...] = ()
    problem: Problem | None = None  # the newest that is no single lane's


class Lockstep(Playback[MatchSnapshot]):
    """No more controllers think at a time than there are cores, so a time budget is worth the same to each."""

    def __init__(self, factory: Factory, keys: Sequence[Keys], wake: Callable[[], None]) -> None:
        super().__init__(factory, keys, wake)
        self._cores = usable_cores()
        self._lanes: list[Lane] = []
        self._tick = self._reached = 0
        self._counted_down = False  # since play was last resumed

    def start(self, game: Game, seed: int, players: Sequence[MatchPlayer], play: bool) -> None:
        self._close_controllers()
        self._lanes = []
        for player in players:
            thread = self._start_controller(partial(self._factory, player.controller, game, seed, **player.changes))
            self._lanes.append(Lane(player.controller, game, seed, thread))
        self.phase, self._tick, self._reached = Phase.PAUSED, 0, 0
        self._timer.ticks_per_second = game.ticks_per_second
        self._notify_break(Break.NEW_GAME)
        if play:
            self.toggle()

    def toggle(self) -> None:
        """Pause or play. At the end, play the match back from its start."""
        if self.phase.is_moving:
            self.pause()
        else:
            self._tick, self._counted_down = 0 if self._is_over() else self._tick, False
            self._start_playing(countdown=False)

    def step(self) -> None:
        """Pause, or if already paused go on by one tick."""
        if self.phase.is_moving:
            self.pause()
        else:
            self.phase = Phase.STEPPING

    def seek(self, tick: int) -> None:
        """Pause at a tick that has been reached. Playing on from there shows the same moves again."""
        self.pause()
        self._tick = min(max(tick, 0), self._reached)

    def seek_by(self, ticks: int) -> None:
        self.seek(self._tick + ticks)

    def advance(self) -> float:
        for lane in self._lanes:
            lane.collect()
        wait_s = NEVER if self.phase in (Phase.EMPTY, Phase.PAUSED) else self._advance_tick()
        free_cores = self._cores - sum(lane.task is not None for lane in self._lanes)
        for lane in sorted(self._lanes, key=lambda lane: lane.ticks):
            if free_cores > 0 and lane.task is None and lane.thread.controller and lane.is_behind(self._tick):
                lane.think(self._explain)
                free_cores -= 1
        return wait_s

    def snapshot(self) -> MatchSnapshot:
        lanes = tuple(map(self._lane_snapshot, self._lanes))
        return MatchSnapshot(self.phase, self._tick, self._reached, self._is_over(), lanes, self.problem)

    def _advance_tick(self) -> float:
        if self._is_over():
            self.pause()
            return NEVER
        if any(lane.is_behind(self._tick) for lane in self._lanes):
            return NEVER
        for lane in self._lanes:
            if lane.human and not lane.is_out and lane.ticks == self._tick:
                if self.phase is Phase.PLAYING and not self._counted_down:
                    self._start_playing(countdown=True)
                    self._counted_down = True
                lane.human.keys = self._keys[0]
                return self._advance_people([(lane.human, lane.at(self._tick)[0])], partial(self._play_human, lane))
        if not (wait_s := self._tick_wait_s()):
            self._show_next_tick()
        return wait_s

    def _play_human(self, lane: Lane, decision: Decision) -> None:
        """Observers are told only of a person's moves, since the agents' are made ahead of the tick that is shown."""
        before, _ = lane.at(self._tick)
        lane.play(decision)
        self._show_next_tick()
        move = Played(lane.recording, before, decision.action, lane.at(self._tick)[0], lane.name)
        self._notify(lambda observer: observer.played(move))

    def _show_next_tick(self) -> None:
        self._tick += 1
        has_failed = self._tick > self._reached and self._tick in (lane.ticks for lane in self._lanes if lane.problem)
        self._reached = max(self._reached, self._tick)
        self._timer.tick()
        if self.phase is Phase.STEPPING or has_failed or self._is_over():
            self.pause()

    def _is_over(self) -> bool:
        return all(lane.is_out and lane.ticks <= self._tick for lane in self._lanes)

    def _lane_snapshot(self, lane: Lane) -> Snapshot:
        state, decision = lane.at(self._tick)
        is_starting = lane.thread.controller is None and lane.problem is None
        return Snapshot(
            phase=Phase.PLAYING if self.phase is Phase.COUNTDOWN and not lane.human else self.phase,
            controller=lane.name,
            settings=lane.thread.controller and lane.thread.controller.settings,
            history=lane.recording.snapshot(),
            state=state,
            decision=decision,
            decided_by=lane.name,
            thinking_since=lane.thread.began if is_starting else lane.task and lane.task.began,
            countdown=self._countdown_left_s() if lane.human else 0,
            waits_for_key=lane.human is not None and lane.human.waits,
            speed=self._timer.speed,
            problem=lane.problem if self._tick >= lane.ticks else None,
        )


class Match(SessionThread[MatchSnapshot]):
    toggle = command(Lockstep.toggle)
    step = command(Lockstep.step)
    seek = command(Lockstep.seek)
    seek_by = command(Lockstep.seek_by)
    _start = command(Lockstep.start, needs_game=False)

    def __init__(self, factory: Factory = make_controller) -> None:
        super().__init__(Lockstep, factory)

    def start(self, game: Game, seed: int, players: Sequence[MatchPlayer], play: bool = True) -> None:
        """Begin at tick 0 with fresh controllers, which all get the same seed."""
        game.require_one_player("Side by side")
        if not FEWEST_PLAYERS <= len(players) <= MOST_PLAYERS:
            raise RollscopeError(f"A match has {FEWEST_PLAYERS} to {MOST_PLAYERS} players, not {len(players)}.")
        if sum(player.controller == HUMAN for player in players) > 1:
            raise RollscopeError("There is one keyboard, so only one of the players can be Human.")
        self.keys.clear()
        self._start(game, seed, tuple(players), play)
