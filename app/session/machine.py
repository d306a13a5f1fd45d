"""The session's one state machine. Only the session's thread calls it, and nothing in it waits."""

from collections.abc import Callable, Iterable
from typing import Any

from ...controllers.human import Human, Keys
from ...controllers.registry import BUILT_IN
from ...engine import Decision, Game, State, load_game
from ...engine.loading import Location
from ...engine.recording import Recording
from ..problems import Problem
from .observers import Audience, Break, Observer, Played
from .pace import NEVER, Pace
from .person import Person
from .seats import Bench, Factory
from .snapshot import Phase, Snapshot
from .thinking import Lookahead, Position, SecondOpinions

DEFAULT_CONTROLLER = "mcts-q"


class Machine:
    def __init__(self, factory: Factory, keys: Keys, wake: Callable[[], None]) -> None:
        self.phase = Phase.EMPTY
        self.bench = Bench(factory, wake)
        self._person = Person(keys)
        self._pace = Pace()
        self._lookahead = Lookahead()
        self._opinions = SecondOpinions(self.bench)
        self._audience = Audience(self.fail)
        self._recording: Recording  # these two exist in every phase but EMPTY
        self._state: State
        self._previous: Recording | None = None
        self._controller = self._stand_in = DEFAULT_CONTROLLER  # the second plays on if the first cannot be made
        self._consults = True  # whether the controller thinks about a paused position
        self._watching = False
        self._explain = False
        self._steps = 0
        self._problem: Problem | None = None

    # Commands that work without a game.

    def load(
        self,
        game: Game | Location,
        level: int | Location = 0,
        seed: int = 0,
        controller: str | None = None,
        play: bool | None = None,
    ) -> None:
        """Start a game with fresh controllers. Unless `play` says otherwise, it runs if the last was not paused."""
        recording = Recording(game if isinstance(game, Game) else load_game(game, level), seed)
        if play is None:
            play = self.phase is Phase.EMPTY or self.phase.is_moving or self._state.status != "running"
        self._controller, self._stand_in = controller or self._controller, DEFAULT_CONTROLLER
        self._begin(recording, 0)
        if play:
            self.play()

    def open(self, recording: Recording, play: bool = True) -> None:
        """Take over a recording, and replay it from its start."""
        self._begin(recording, 0)
        self._watching, self._consults = True, False
        if play:
            self.replay()

    def switch(self, controller: str, **settings: Any) -> None:
        """Hand the position that is shown to another controller, which keeps what it has learned in this game."""
        if settings:
            self.configure(controller, **settings)
        if (seat := self.bench.find(controller)) and seat.refusal:
            self._replace(controller)
        is_new = controller != self._controller
        self._consults, self._watching = True, False
        if is_new:
            if self.bench.made(self._controller):
                self._stand_in = self._controller
            self._controller = controller
            self._lookahead.drop()
            self._person.keys.clear()
            self._audience.interrupted(Break.SWITCH)
        if self.phase is Phase.REPLAYING or (is_new and self.phase.is_moving):
            self._run()

    def configure(self, controller: str, /, **changes: Any) -> None:
        """Change a controller's settings, for this game and later ones. One that is not live starts it afresh."""
        if not self.bench.configure(controller, changes):
            self._replace(controller)
        elif controller == self._controller:
            self._lookahead.drop(keep=1 if self.phase is Phase.PLAYING and self._pending() else 0)

    def recall_settings(self, remembered: dict[str, dict[str, Any]]) -> None:
        """Start controllers from the settings of an earlier run. Those that are no longer valid are left out."""
        self.bench.remembered = dict(remembered)

    def reset_settings(self, controller: str) -> None:
        """Start a controller afresh with its default settings."""
        self.bench.forget_settings(controller)
        self.reload(controller)

    def reload(self, controller: str) -> None:
        """Make a controller again, which reads an agent's file again."""
        self._replace(controller)
        self._consults |= controller == self._controller

    def set_speed(self, speed: float) -> None:
        """A multiple of the game's own pace. A controller that thinks for longer than a tick holds the game back."""
        self._pace.set_speed(speed)

    def set_explain(self, explain: bool) -> None:
        """Whether decisions carry trails, paths and saliency."""
        self._explain = explain

    def observe(self, observer: Observer) -> None:
        self._audience.observers.append(observer)

    def forget(self, observer: Observer) -> None:
        self._audience.observers.remove(observer)
        observer.interrupted(Break.CLOSE)

    def close(self) -> None:
        self.phase = Phase.CLOSED
        self.bench.dismiss_all()
        self._audience.interrupted(Break.CLOSE)

    # Commands that need a game.

    def play(self) -> None:
        """Play on from the position that is shown. In the past, that makes a branch."""
        if self.phase not in (Phase.PLAYING, Phase.COUNTDOWN):
            self._person.keys.forget_taps()
            self._run()

    def replay(self) -> None:
        """Move along the recording, from its start if the end is shown."""
        self.seek(self._state.tick if self._state.tick < self._recording.branch.ticks else 0)
        self.phase, self._watching, self._consults = Phase.REPLAYING, True, False
        self._pace.start()
        self._pace.tick()

    def pause(self) -> None:
        was_playing = self.phase in (Phase.PLAYING, Phase.STEPPING, Phase.COUNTDOWN)
        self.phase, self._steps = Phase.PAUSED, 0
        if was_playing:
            self._audience.interrupted(Break.PAUSE)

    def pause_human(self) -> None:
        """Pause only a game that would run on without its player."""
        human = self._human()
        if self._controller == "human" and self.phase is not Phase.REPLAYING and not (human and human.waits):
            self.pause()

    def toggle(self) -> None:
        if self.phase.is_moving:
            self.pause()
        elif self._watching:
            self.replay()
        elif self._state.status == "running":
            self.play()

    def step(self) -> None:
        """Pause, or if already paused go one tick: along the recording if that is being watched, or by playing."""
        if self.phase.is_moving or self._state.status != "running":
            self.pause()
        elif self._watching and self._state.tick < self._recording.branch.ticks:
            self.seek_by(1)
        else:
            self._lookahead.hurry()
            self.phase, self._steps = Phase.STEPPING, min(self._steps + 1, 100)
            self._consults, self._watching = True, False

    def restart(self, seed: int | None = None) -> None:
        self.load(self._recording.game, seed=self._recording.seed if seed is None else seed)

    def reopen(self) -> None:
        """Go back to the last game that had any moves, as after a restart by mistake."""
        if previous := self._previous:
            self._begin(previous, previous.branch.ticks)

    def seek(self, tick: int) -> None:
        """Pause, and show this tick of the current branch, or the nearest that there is."""
        self.pause()
        branch = self._recording.branch
        tick = min(max(tick, 0), branch.ticks)
        if tick != self._state.tick:
            self._show(tick)
            self._audience.interrupted(Break.REWIND)

    def seek_by(self, ticks: int) -> None:
        self.seek(self._state.tick + ticks)

    def seek_mark(self, forward: bool) -> None:
        """Go to the next or previous change of score, death or end."""
        branch, tick = self._recording.branch, self._state.tick
        self.seek((branch.next_mark(tick) or branch.ticks) if forward else (branch.previous_mark(tick) or 0))

    def switch_branch(self, number: int, tick: int | None = None) -> None:
        """Show another branch, by default at the same tick."""
        self.pause()
        ticks = self._recording.switch(number).ticks
        self._show(min(max(self._state.tick if tick is None else tick, 0), ticks))
        self._audience.interrupted(Break.REWIND)

    def think_longer(self, effort: float) -> None:
        """Pause, and search this position with a multiple of the budget. Playing on then makes that move."""
        self.pause()
        if self._state.status == "running" and self._controller != "human":
            seat = self.bench.seat(self._controller)
            self._lookahead.reconsider(seat, self._position(), self._state, self._explain, effort)
            self._consults = True

    def hurry(self) -> None:
        self._lookahead.hurry()

    def ask_opinions(self, controllers: Iterable[str]) -> None:
        """Pause, and have each of these analyse the position, which teaches them nothing."""
        self.pause()
        if self._state.status == "running":
            self._opinions.begin(tuple(controllers), self._state)

    # What the thread does between commands.

    def advance(self) -> float:
        """Do what is due, and return the seconds until more will be, unless a controller or a key wakes it first."""
        self._problem = self.bench.setting_problem() or self._problem
        if self.phase is Phase.EMPTY:
            return NEVER
        self._opinions.advance()
        if self.phase is Phase.REPLAYING:
            return self._advance_replay()
        if not self._consults or self._state.status != "running":
            return NEVER
        seat = self.bench.seat(self._controller)
        if seat.refusal:
            self._refuse(seat.refusal)
            return 0.0
        if human := self._human():
            return self._advance_human(human)
        return NEVER if seat.controller is None else self._advance_agent()

    def fail(self, problem: Problem) -> None:
        """Stop for a fault. Nothing is tried again until a command asks for it."""
        self._problem, self._consults = problem, False
        self._lookahead.drop()
        if self.phase not in (Phase.EMPTY, Phase.CLOSED):
            self.pause()

    def report(self, problem: Problem) -> None:
        """Show a problem that changed nothing, such as a game that did not load."""
        self._problem = problem

    def snapshot(self) -> Snapshot:
        if not hasattr(self, "_recording"):
            return Snapshot(self.phase, self._controller, speed=self._pace.speed, problem=self._problem)
        seat, human, position = self.bench.find(self._controller), self._human(), self._position()
        decision, decided_by, thinking_since = self._pending(), self._controller, None
        if self._consults and self._state.status == "running":
            starting = seat is not None and seat.controller is None
            thinking_since = seat.began if seat and starting else self._lookahead.busy_since(position)
        if decision is None and thinking_since is None:
            decision = self._recording.branch.decision_at(self._state.tick)
            decided_by = self._recording.branch.controller_at(self._state.tick) or decided_by
        return Snapshot(
            phase=self.phase,
            controller=self._controller,
            settings=seat.controller.settings if seat and seat.controller else None,
            history=self._recording.snapshot(),
            state=self._state.copy(),
            decision=decision,
            decided_by=decided_by,
            effort=self._lookahead.effort(position) if self._consults else 1.0,
            thinking_since=thinking_since,
            opinions=self._opinions.opinions,
            countdown=self._person.seconds_left() if self.phase is Phase.COUNTDOWN else 0,
            waits_for_key=human is not None and human.waits,
            watching=self._watching,
            speed=self._pace.speed,
            can_reopen=self._previous is not None,
            problem=self._problem,
        )

    def _advance_replay(self) -> float:
        if self._state.tick >= self._recording.branch.ticks:
            self.pause()
            return NEVER
        if self._pace.wait_s() <= 0:
            self._show(self._state.tick + 1)
            self._pace.tick()
        return self._pace.wait_s()

    def _advance_human(self, human: Human) -> float:
        human.keys = self._person.keys
        if self.phase is Phase.COUNTDOWN:
            if (wait_s := self._person.count_down(human)) is not None:
                return wait_s
            self.phase = Phase.PLAYING
            self._pace.start()
        if self.phase is Phase.PAUSED:
            return NEVER
        if self.phase is Phase.PLAYING and not human.waits and (wait_s := self._pace.wait_s()) > 0:
            return wait_s
        decision = human.decide(self._state) if self.phase is Phase.STEPPING else human.poll(self._state)
        if decision is None:
            return self._person.key_wait_s()
        self._commit(decision)
        return 0.0

    def _advance_agent(self) -> float:
        seat, position = self.bench.seat(self._controller), self._position()
        self._lookahead.consider(seat, position, self._state, self._explain)
        if problem := self._lookahead.problem(position):
            self.fail(problem)
        if self.phase is Phase.PAUSED or not self._lookahead.is_ready(seat, position, self._state, self._explain):
            return NEVER
        if self.phase is Phase.PLAYING and (wait_s := self._pace.wait_s()) > 0:
            return wait_s
        if decision := self._lookahead.decision(position):
            self._commit(decision)
        return 0.0

    def _commit(self, decision: Decision) -> None:
        before = self._state
        self._state = self._recording.play(before.tick, decision, self._controller)
        self._lookahead.move_to(self._position())
        self._opinions.drop()
        self._pace.tick()
        move = Played(self._recording, before, decision.action, self._state.copy(), self._controller)
        self._audience.played(move)
        self._steps -= self.phase is Phase.STEPPING
        if self._state.status != "running" or (self.phase is Phase.STEPPING and self._steps == 0):
            self.pause()

    def _begin(self, recording: Recording, tick: int) -> None:
        if self.phase is not Phase.EMPTY and any(branch.ticks for branch in self._recording.branches):
            self._previous = self._recording
        elif self._previous is recording:
            self._previous = None
        self._recording, self.phase, self._steps, self._watching = recording, Phase.PAUSED, 0, False
        self._lookahead.drop()
        self._person.keys.forget_taps()
        self._pace.ticks_per_second = recording.game.ticks_per_second
        self.bench.begin(recording.game, recording.seed)
        self._show(tick)
        self._consults = True
        self._audience.interrupted(Break.NEW_GAME)

    def _show(self, tick: int) -> None:
        self._state = self._recording.branch.state_at(tick)
        self._consults = tick == self._recording.branch.ticks and not self._watching
        self._opinions.drop()

    def _run(self) -> None:
        self._steps, self._consults, self._watching = 0, True, False
        self._lookahead.hurry()
        self._opinions.drop()
        self._person.reset_countdown()
        self._pace.start()
        if self._state.status != "running":
            self.phase = Phase.PAUSED
        else:
            self.phase = Phase.COUNTDOWN if self._controller == "human" else Phase.PLAYING

    def _refuse(self, refusal: Problem) -> None:
        """The controller could not be made, so the game goes on with the one before it."""
        name = self._controller
        self._replace(name)
        if name not in BUILT_IN:  # an agent stays chosen, to be mended and reloaded
            self.fail(refusal)
            return
        self.bench.forget_settings(name)  # they may be the cause
        self.report(problem := Problem(f"{BUILT_IN[name].label} cannot play here. {refusal}"))
        self.fail(problem) if name == self._stand_in else self.switch(self._stand_in)

    def _replace(self, controller: str) -> None:
        self.bench.dismiss(controller)
        self._opinions.ask_again(controller)
        if controller == self._controller:
            self._lookahead.drop()

    def _position(self) -> Position:
        return self._recording.branch.number, self._state.tick

    def _pending(self) -> Decision | None:
        return self._lookahead.decision(self._position()) if self._consults else None

    def _human(self) -> Human | None:
        controller = self.bench.made(self._controller)
        return controller if isinstance(controller, Human) else None
