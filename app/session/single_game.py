"""The state machine of a session that plays one game."""

from collections.abc import Callable, Iterable
from typing import Any

from ...controllers import HUMAN, missing_capability
from ...controllers.human import Human, Keys
from ...controllers.registry import BUILT_IN
from ...engine import Decision, Game, State, load_game
from ...engine.loading import Location
from ...engine.recording import Recording
from ..opening import OPENING
from ..problems import Problem
from .controller_threads import ControllerPool, Factory
from .observers import Break, Played
from .playback import Playback
from .search_steps import SearchSteps, Stage
from .snapshot import Phase, Snapshot
from .thinking import PendingMoves, Position, SecondOpinions
from .thinking_along import ThinkingAlong
from .tick_timer import NEVER

DEFAULT_CONTROLLER = OPENING.controller


def default_controller(game: Game) -> str:
    """Who plays when nobody was chosen: a search, or a person if the game cannot be searched."""
    return HUMAN if missing_capability(DEFAULT_CONTROLLER, game) else DEFAULT_CONTROLLER


class SingleGame(Playback[Snapshot]):
    def __init__(self, factory: Factory, keys: Keys, wake: Callable[[], None]) -> None:
        super().__init__(factory, keys, wake)
        self._pool = ControllerPool(factory, self._start_controller)
        self._moves = PendingMoves()
        self._opinions = SecondOpinions(self._pool)
        self._search_steps = SearchSteps()
        self._along = ThinkingAlong(self._pool)
        self._recording: Recording  # these two exist in every phase but EMPTY
        self._state: State
        self._previous: Recording | None = None
        self._controller = self._fallback = DEFAULT_CONTROLLER  # the second plays on if the first cannot be made
        self._may_think = True  # whether the controller thinks about a paused position
        self._watching = False
        self._steps = 0  # still to be played while STEPPING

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
        self._controller = controller or self._controller
        self._begin(recording, 0)
        if play:
            self.play()

    def open(self, recording: Recording, play: bool = True) -> None:
        """Take over a recording, and replay it from its start."""
        self._begin(recording, 0)
        self._watching, self._may_think = True, False
        if play:
            self.replay()

    def switch(self, controller: str, **settings: Any) -> None:
        """Hand the position that is shown to another controller, which keeps what it has learned in this game."""
        if settings:
            self.configure(controller, **settings)
        if (thread := self._pool.find(controller)) and thread.refusal:
            self._replace(controller)
        is_new = controller != self._controller
        self._may_think, self._watching = True, False
        if is_new:
            if self._pool.made(self._controller):
                self._fallback = self._controller
            self._controller = controller
            self._moves.drop()
            self._search_steps.ask_again()
            self._keys.clear()
            self._notify_break(Break.SWITCH)
        if self.phase is Phase.REPLAYING or (is_new and self.phase.is_moving):
            self._run()

    def configure(self, controller: str, /, **changes: Any) -> None:
        """Change a controller's settings, for this game and later ones. One that is not live starts it afresh."""
        if not self._pool.configure(controller, changes):
            self._replace(controller)
        elif controller == self._controller:
            self._moves.drop(keep=1 if self.phase is Phase.PLAYING and self._pending() else 0)
            self._search_steps.ask_again()

    def recall_settings(self, remembered: dict[str, dict[str, Any]]) -> None:
        """Start controllers from the settings of an earlier run. Those that are no longer valid are left out."""
        self._pool.remembered = dict(remembered)

    def reset_settings(self, controller: str) -> None:
        """Start a controller afresh with its default settings."""
        self._pool.forget_settings(controller)
        self.reload(controller)

    def reload(self, controller: str) -> None:
        """Make a controller again, which reads an agent's file again."""
        self._replace(controller)
        self._may_think |= controller == self._controller

    def think_along(self, controllers: Iterable[str]) -> None:
        """From now on these search each position that is played, and learn from it. An agent's move waits for them."""
        self._along.restart(tuple(dict.fromkeys(name for name in controllers if name != HUMAN)))

    def stop_stepping(self) -> None:
        self._search_steps.stop()

    # Commands that need a game.

    def play(self) -> None:
        """Play on from the position that is shown. In the past, that makes a branch."""
        if self.phase not in (Phase.PLAYING, Phase.COUNTDOWN):
            self._keys.forget_taps()
            self._run()

    def replay(self) -> None:
        """Move along the recording, from its start if the end is shown."""
        self.seek(self._state.tick if self._state.tick < self._recording.branch.ticks else 0)
        self.phase, self._watching, self._may_think = Phase.REPLAYING, True, False
        self._search_steps.stop()
        self._timer.start()
        self._timer.tick()

    def pause_human(self) -> None:
        """Pause only a game that would run on without its player."""
        human = self._human()
        if self._controller == HUMAN and self.phase is not Phase.REPLAYING and not (human and human.waits):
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
            self._moves.hurry()
            self._steps = min(self._steps + 1, 100) if self.phase is Phase.STEPPING else 1
            self.phase = Phase.STEPPING
            self._may_think, self._watching = True, False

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
            self._notify_break(Break.REWIND)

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
        self._along.restart()
        self._show(min(max(self._state.tick if tick is None else tick, 0), ticks))
        self._notify_break(Break.REWIND)

    def think_longer(self, effort: float) -> None:
        """Pause, and search this position with a multiple of the budget. Playing on then makes that move."""
        self.pause()
        if self._state.status == "running" and self._controller != HUMAN:
            thread = self._pool.thread(self._controller)
            self._moves.reconsider(thread, self._position(), self._state, self._explain, effort)
            self._may_think = True

    def hurry(self) -> None:
        self._moves.hurry()

    def ask_opinions(self, controllers: Iterable[str]) -> None:
        """Pause, and have each of these analyse the position, which teaches them nothing."""
        self.pause()
        if self._state.status == "running":
            self._opinions.begin(tuple(controllers), self._state)

    def step_search(self, iterations: int = 0, stages: int = 0) -> None:
        """Pause, and go forward or back through the controller's search of this position, which teaches it nothing."""
        self.pause()
        self._search_steps.move_by(iterations, stages)

    def seek_search(self, number: int, stage: Stage = Stage.BACKUP) -> None:
        """The same, to a stage of the iteration with this number."""
        self.pause()
        self._search_steps.move_to(number, stage)

    # What the thread does between commands.

    def advance(self) -> float:
        self.problem = self._pool.setting_problem() or self.problem
        if self.phase is Phase.EMPTY:
            return NEVER
        self._opinions.advance()
        self._advance_along()
        wait_s = self._advance_play()
        self._advance_along()  # on the position that a move may have led to
        if self._search_steps.shown:  # after the move has been asked for, so that its search is the one repeated
            self._search_steps.advance(self._pool.thread(self._controller), self._state)
        return wait_s

    def fail(self, problem: Problem) -> None:
        self._may_think = False
        self._moves.drop()
        super().fail(problem)

    def snapshot(self) -> Snapshot:
        if not hasattr(self, "_recording"):
            return Snapshot(self.phase, self._controller, speed=self._timer.speed, problem=self.problem)
        thread, human, position = self._pool.find(self._controller), self._human(), self._position()
        decision, decided_by, thinking_since = self._pending(), self._controller, None
        if self._may_think and self._state.status == "running":
            starting = thread is not None and thread.controller is None
            thinking_since = thread.began if thread and starting else self._moves.busy_since(position)
        if decision is None and thinking_since is None:
            decision = self._recording.branch.decision_at(self._state.tick)
            decided_by = self._recording.branch.controller_at(self._state.tick) or decided_by
        return Snapshot(
            phase=self.phase,
            controller=self._controller,
            settings=thread.controller.settings if thread and thread.controller else None,
            history=self._recording.snapshot(),
            state=self._state.copy(),
            decision=decision,
            decided_by=decided_by,
            effort=self._moves.effort(position) if self._may_think else 1.0,
            thinking_since=thinking_since or self._search_steps.busy_since(),
            opinions=self._opinions.opinions,
            search_step=self._search_steps.shown,
            thinkers=self._along.thinkers(self._state.tick),
            countdown=self._countdown_left_s(),
            waits_for_key=human is not None and human.waits,
            watching=self._watching,
            speed=self._timer.speed,
            problem=self.problem,
        )

    def _advance_along(self) -> None:
        if self._may_think:
            self._along.advance(self._state, self._controller, self._pending())

    def _advance_play(self) -> float:
        if self.phase is Phase.REPLAYING:
            return self._advance_replay()
        if not self._may_think or self._state.status != "running":
            return NEVER
        thread = self._pool.thread(self._controller)
        if thread.refusal:
            self._refuse(thread.refusal)
            return 0.0
        if human := self._human():
            return self._advance_human(human, self._state, self._commit)
        return NEVER if thread.controller is None else self._advance_agent()

    def _advance_replay(self) -> float:
        if self._state.tick >= self._recording.branch.ticks:
            self.pause()
            return NEVER
        if self._timer.wait_s() <= 0:
            self._show(self._state.tick + 1)
            self._timer.tick()
        return self._timer.wait_s()

    def _advance_agent(self) -> float:
        thread, position = self._pool.thread(self._controller), self._position()
        self._moves.consider(thread, position, self._state, self._explain)
        if problem := self._moves.problem(position):
            self.fail(problem)
        if self.phase is Phase.PAUSED or not self._moves.is_ready(thread, position, self._state, self._explain):
            return NEVER
        if not self._along.has_thought_about(self._state):
            return NEVER
        if wait_s := self._tick_wait_s():
            return wait_s
        if decision := self._moves.decision(position):
            self._commit(decision)
        return 0.0

    def _commit(self, decision: Decision) -> None:
        before = self._state
        self._state = self._recording.play(before.tick, decision, self._controller)
        self._moves.move_to(self._position())
        self._opinions.drop()
        self._search_steps.restart()
        self._timer.tick()
        move = Played(self._recording, before, decision.action, self._state.copy(), self._controller)
        self._notify(lambda observer: observer.played(move))
        self._steps -= self.phase is Phase.STEPPING
        if self._state.status != "running" or (self.phase is Phase.STEPPING and self._steps == 0):
            self.pause()

    def _begin(self, recording: Recording, tick: int) -> None:
        recording.game.require_one_player("The Play tab")
        if self.phase is not Phase.EMPTY and any(branch.ticks for branch in self._recording.branches):
            self._previous = self._recording
        elif self._previous is recording:
            self._previous = None
        self._recording, self.phase, self._watching = recording, Phase.PAUSED, False
        self._fallback, self.problem = default_controller(recording.game), None
        self._moves.drop()
        self._keys.forget_taps()
        self._timer.ticks_per_second = recording.game.ticks_per_second
        self._pool.begin(recording.game, recording.seed)
        self._along.restart()
        self._show(tick)
        self._may_think = True
        self._notify_break(Break.NEW_GAME)

    def _show(self, tick: int) -> None:
        self._state = self._recording.branch.state_at(tick)
        self._may_think = tick == self._recording.branch.ticks and not self._watching
        self._opinions.drop()
        self._search_steps.restart()
        self._along.drop()

    def _run(self) -> None:
        self._may_think, self._watching = True, False
        self._moves.hurry()
        self._opinions.drop()
        self._search_steps.stop()
        if self._state.status == "running":
            self._start_playing(countdown=self._controller == HUMAN)
        else:
            self.phase = Phase.PAUSED

    def _refuse(self, refusal: Problem) -> None:
        """The controller could not be made, so the game goes on with the one before it."""
        name = self._controller
        self._replace(name)
        if name not in BUILT_IN:  # an agent stays chosen, to be mended and reloaded
            self.fail(refusal)
            return
        if not missing_capability(name, self._recording.game):
            self._pool.forget_settings(name)  # they may be the cause
        self.report(problem := Problem(f"{BUILT_IN[name].label} cannot play here. {refusal}"))
        self.fail(problem) if name == self._fallback else self.switch(self._fallback)

    def _replace(self, controller: str) -> None:
        self._pool.close(controller)
        self._opinions.ask_again(controller)
        self._along.ask_again(controller)
        if controller == self._controller:
            self._moves.drop()
            self._search_steps.ask_again()

    def _position(self) -> Position:
        return self._recording.branch.number, self._state.tick

    def _pending(self) -> Decision | None:
        return self._moves.decision(self._position()) if self._may_think else None

    def _human(self) -> Human | None:
        controller = self._pool.made(self._controller)
        return controller if isinstance(controller, Human) else None
