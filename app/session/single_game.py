"""The state machine of a session that plays one game."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from ...controllers import HUMAN, missing_capability
from ...controllers.human import Keys
from ...controllers.registry import BUILT_IN
from ...engine import Action, Decision, Game, RollscopeError, State, load_game
from ...engine.loading import Location
from ...engine.recording import Recording
from ...engine.recording.track import as_move
from ..problems import Problem
from .controller_threads import ControllerPool, Factory
from .observers import Break, Played
from .playback import Playback
from .search_steps import Stage
from .side import Side
from .snapshot import Phase, Snapshot
from .thinking import Position
from .tick_timer import NEVER

MOST_PLAYERS = 2


class SingleGame(Playback[Snapshot]):
    """A command about a controller or its search is for the *chosen* side, unless it names a `player`."""

    def __init__(self, factory: Factory, keys: Sequence[Keys], wake: Callable[[], None]) -> None:
        super().__init__(factory, keys, wake)
        self._all_sides = [Side(n, ControllerPool(factory, self._start_controller)) for n in range(MOST_PLAYERS)]
        self._sides = self._all_sides[:1]  # those that this game has
        self._chosen = self._sides[0]
        self._recording: Recording  # these two exist in every phase but EMPTY
        self._state: State
        self._previous: Recording | None = None
        self._may_think = True  # whether the controllers think about a paused position
        self._watching = False
        self._steps = 0  # still to be played while STEPPING

    # Commands that work without a game.

    def load(
        self,
        game: Game | Location,
        level: int | Location = 0,
        seed: int = 0,
        controller: str | tuple[str, ...] | None = None,
        play: bool | None = None,
    ) -> None:
        """Start a game with fresh controllers. Unless `play` says otherwise, it runs if the last was not paused.

        `controller` is for player 0, or is a pair. Each side otherwise keeps the one that it had.
        """
        recording = Recording(game if isinstance(game, Game) else load_game(game, level), seed)
        if play is None:
            play = self.phase is Phase.EMPTY or self.phase.is_moving or self._state.status != "running"
        for side, name in zip(
            self._all_sides, (controller,) if isinstance(controller, str) else controller or (), strict=False
        ):
            side.controller = name or side.controller
        self._begin(recording, 0)
        if play:
            self.play()

    def open(self, recording: Recording, play: bool = True) -> None:
        """Take over a recording, and replay it from its start."""
        self._begin(recording, 0)
        self._watching, self._may_think = True, False
        if play:
            self.replay()

    def switch(self, controller: str, player: int | None = None, **settings: Any) -> None:
        """Hand the position that is shown to another controller, which keeps what it has learned in this game."""
        side = self._side(player)
        if settings:
            self.configure(controller, side.player, **settings)
        if (thread := side.pool.find(controller)) and thread.refusal:
            side.replace(controller)
        is_new = controller != side.controller
        self._may_think, self._watching = True, False
        if is_new:
            side.switch(controller)
            for keys in self._keys:
                keys.clear()
            self._notify_break(Break.SWITCH)
        if self.phase is Phase.REPLAYING or (is_new and self.phase.is_moving):
            self._run()

    def configure(self, controller: str, player: int | None = None, /, **changes: Any) -> None:
        """Change a controller's settings, for this game and later ones. One that is not live starts it afresh."""
        side = self._side(player)
        if not side.pool.configure(controller, changes):
            side.replace(controller)
        elif controller == side.controller:
            side.moves.drop(keep=1 if self.phase is Phase.PLAYING and self._pending(side) else 0)
            side.search_steps.ask_again()

    def recall_settings(self, remembered: dict[str, dict[str, Any]]) -> None:
        """Start controllers from the settings of an earlier run. Those that are no longer valid are left out."""
        for side in self._all_sides:
            side.pool.remembered = dict(remembered)

    def reset_settings(self, controller: str) -> None:
        """Start a controller afresh with its default settings."""
        self._chosen.pool.forget_settings(controller)
        self._chosen.replace(controller)
        self._may_think |= controller == self._chosen.controller

    def reload(self, controller: str) -> None:
        """Make a controller again on every side, which reads an agent's file again."""
        for side in self._sides:
            side.replace(controller)
            self._may_think |= controller == side.controller

    def think_along(self, controllers: Iterable[str]) -> None:
        """From now on these search each position that is played, and learn from it. An agent's move waits for them."""
        names = tuple(dict.fromkeys(name for name in controllers if name != HUMAN))
        for side in self._all_sides:
            side.along.restart(names)

    def stop_stepping(self) -> None:
        for side in self._all_sides:
            side.search_steps.stop()

    # Commands that need a game.

    def play(self) -> None:
        """Play on from the position that is shown. In the past, that makes a branch."""
        if self.phase not in (Phase.PLAYING, Phase.COUNTDOWN):
            self._forget_taps()
            self._run()

    def replay(self) -> None:
        """Move along the recording, from its start if the end is shown."""
        self.seek(self._state.tick if self._state.tick < self._recording.branch.ticks else 0)
        self.phase, self._watching, self._may_think = Phase.REPLAYING, True, False
        self.stop_stepping()
        self._timer.start()
        self._timer.tick()

    def choose_side(self, player: int) -> None:
        """Have snapshots show this player's search. If one was being stepped through, this one now is."""
        before, self._chosen = self._chosen, self._sides[player % len(self._sides)]
        if before.search_steps.shown:
            self._chosen.search_steps.move_by(0, 0)

    def pause_human(self) -> None:
        """Pause only a game that would run on without its player."""
        if self._people() and self.phase is not Phase.REPLAYING and not self._waits_for_key():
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
            self.hurry()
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
        if tick < self._state.tick and not self._watching and branch.game.why_no_rewinding:
            raise RollscopeError(branch.game.why_no_rewinding)
        if tick != self._state.tick:
            self._show(tick)
            self._notify_break(Break.REWIND)

    def seek_by(self, ticks: int) -> None:
        self.seek(self._state.tick + ticks)

    def seek_mark(self, forward: bool) -> None:
        """Go to the next or previous change of score, death or end, of any player."""
        branch, tick = self._recording.branch, self._state.tick
        if forward:
            self.seek(min(side.next_mark(tick) or branch.ticks for side in branch.sides))
        else:
            self.seek(max(side.previous_mark(tick) or 0 for side in branch.sides))

    def switch_branch(self, number: int, tick: int | None = None) -> None:
        """Show another branch, by default at the same tick."""
        self.pause()
        ticks = self._recording.switch(number).ticks
        for side in self._sides:
            side.along.restart()
        self._show(min(max(self._state.tick if tick is None else tick, 0), ticks))
        self._notify_break(Break.REWIND)

    def think_longer(self, effort: float) -> None:
        """Pause, and search this position with a multiple of the budget. Playing on then makes that move."""
        self.pause()
        side = self._chosen
        if self._state.status == "running" and side.controller != HUMAN and not side.is_out:
            side.moves.reconsider(side.thread, self._position(), side.state, self._explain, effort)
            self._may_think = True

    def hurry(self) -> None:
        for side in self._sides:
            side.moves.hurry()

    def ask_opinions(self, controllers: Iterable[str]) -> None:
        """Pause, and have each of these analyse the position, which teaches them nothing."""
        self.pause()
        if self._state.status == "running":
            self._chosen.opinions.begin(tuple(controllers), self._chosen.state)

    def step_search(self, iterations: int = 0, stages: int = 0) -> None:
        """Pause, and go forward or back through the controller's search of this position, which teaches it nothing."""
        self.pause()
        self._chosen.search_steps.move_by(iterations, stages)

    def seek_search(self, number: int, stage: Stage = Stage.BACKUP) -> None:
        """The same, to a stage of the iteration with this number."""
        self.pause()
        self._chosen.search_steps.move_to(number, stage)

    # What the thread does between commands.

    def advance(self) -> float:
        for side in self._all_sides:
            self.problem = side.pool.setting_problem() or self.problem
        if self.phase is Phase.EMPTY:
            return NEVER
        chosen = self._chosen
        chosen.opinions.advance()
        self._advance_along()
        wait_s = self._advance_play()
        self._advance_along()  # on the position that a move may have led to
        if chosen.search_steps.shown:  # after the move has been asked for, so that its search is the one repeated
            chosen.search_steps.advance(chosen.thread, chosen.state)
        return wait_s

    def fail(self, problem: Problem) -> None:
        self._may_think = False
        for side in self._sides:
            side.moves.drop()
        super().fail(problem)

    def snapshot(self) -> Snapshot:
        chosen = self._chosen
        if not hasattr(self, "_recording"):
            return Snapshot(self.phase, chosen.controller, speed=self._timer.speed, problem=self.problem)
        position, branches = self._position(), self._recording.branch.sides
        sides = tuple(side.summary(branches[side.player], position, self._may_think) for side in self._sides)
        return Snapshot(
            phase=self.phase,
            **sides[chosen.player]._asdict(),
            player=chosen.player,
            sides=sides if len(sides) > 1 else (),
            history=self._recording.snapshot(),
            state=self._state.copy(),
            effort=chosen.moves.effort(position) if self._may_think else 1.0,
            opinions=chosen.opinions.opinions,
            search_step=chosen.search_steps.shown,
            thinkers=chosen.along.thinkers(self._state.tick),
            countdown=self._countdown_left_s(),
            waits_for_key=self._waits_for_key(),
            watching=self._watching,
            speed=self._timer.speed,
            problem=self.problem,
        )

    def _advance_along(self) -> None:
        for side in self._sides:
            if self._may_think and not side.is_out:
                side.along.advance(side.state, side.controller, self._pending(side))

    def _advance_play(self) -> float:
        if self.phase is Phase.REPLAYING:
            return self._advance_replay()
        if not self._may_think or self._state.status != "running":
            return NEVER
        for side in self._sides:
            if refusal := side.thread.refusal:
                self._refuse(side, refusal)
                return 0.0
        if any(side.thread.controller is None for side in self._sides):
            return NEVER
        self._share_keyboard()
        agents, position = [side for side in self._sides if not (side.human or side.is_out)], self._position()
        for side in agents:
            side.moves.consider(side.thread, position, side.state, self._explain)
            if problem := side.moves.problem(position):
                self.fail(problem)
                return NEVER
        are_ready = all(side.move(position) and side.along.has_thought_about(side.state) for side in agents)
        if people := self._people():
            humans = [(human, side.state) for side in people if (human := side.human)]
            return self._advance_people(humans, partial(self._commit, people), are_ready)
        if self.phase is Phase.COUNTDOWN:  # its person is out of the game
            self._start_playing(countdown=False)
        if self.phase is Phase.PAUSED or not self._know_replies(agents) or not are_ready:
            return NEVER
        if wait_s := self._tick_wait_s():
            return wait_s
        self._commit()
        return 0.0

    def _advance_replay(self) -> float:
        if self._state.tick >= self._recording.branch.ticks:
            self.pause()
            return NEVER
        if self._timer.wait_s() <= 0:
            self._show(self._state.tick + 1)
            self._timer.tick()
        return self._timer.wait_s()

    def _know_replies(self, agents: list[Side]) -> bool:
        """Whether every agent has its move for this position and for the next. This starts them on the next."""
        position = self._position()
        actions = tuple(move.action for side in self._sides if (move := side.move(position)))
        if len(actions) < len(self._sides):
            return False
        if self._state.game.is_external or all(side.moves.has_next(actions) for side in agents):
            return True  # an environment's step cannot be taken back, so it is not looked ahead in
        after = self._state.copy()
        after.step(as_move(actions))
        known = [after.status != "running" or side.knows_reply(after, actions, self._explain) for side in agents]
        return all(known)

    def _commit(self, people: Sequence[Side] = (), *their_moves: Decision) -> None:
        before, position, made = self._state, self._position(), dict(zip(people, their_moves, strict=True))
        moves = [made.get(side) or side.move(position) or Decision(Action.NIL) for side in self._sides]
        actions, names = tuple(move.action for move in moves), as_move([side.controller for side in self._sides])
        self._state = self._recording.play(before.tick, as_move(moves), names)
        for side in self._sides:
            side.moves.move_to(self._position(), actions)
            side.show(self._state)
        self._timer.tick()
        played = Played(self._recording, before, as_move(actions), self._state.copy(), names)
        self._notify(lambda observer: observer.played(played))
        self._steps -= self.phase is Phase.STEPPING
        if self._state.status != "running" or (self.phase is Phase.STEPPING and self._steps == 0):
            self.pause()

    def _begin(self, recording: Recording, tick: int) -> None:
        if self.phase is not Phase.EMPTY and any(branch.ticks for branch in self._recording.branches):
            self._previous = self._recording
        elif self._previous is recording:
            self._previous = None
        self._recording, self.phase, self._watching, self.problem = recording, Phase.PAUSED, False, None
        self._forget_taps()
        self._timer.ticks_per_second = recording.game.ticks_per_second
        self._sides = self._all_sides[: len(recording.branch.sides)]
        self._chosen = self._chosen if self._chosen in self._sides else self._sides[0]
        for side in self._all_sides:
            side.begin(recording.game, recording.seed) if side in self._sides else side.end()
        self._show(tick)
        self._may_think = True
        self._notify_break(Break.NEW_GAME)

    def _show(self, tick: int) -> None:
        self._state = self._recording.branch.state_at(tick)
        self._may_think = tick == self._recording.branch.ticks and not self._watching
        for side in self._sides:
            side.show(self._state)
            side.along.drop()

    def _run(self) -> None:
        self._may_think, self._watching = True, False
        self.hurry()
        self.stop_stepping()
        for side in self._sides:
            side.opinions.drop()
        if self._state.status == "running":
            self._start_playing(countdown=bool(self._people()))
        else:
            self.phase = Phase.PAUSED

    def _refuse(self, side: Side, refusal: Problem) -> None:
        """The controller could not be made, so the game goes on with the one before it."""
        name = side.controller
        side.replace(name)
        if name not in BUILT_IN:  # an agent stays chosen, to be mended and reloaded
            self.fail(refusal)
            return
        if not missing_capability(name, self._recording.game):
            side.pool.forget_settings(name)  # they may be the cause
        place = f"for player {side.player}" if len(self._sides) > 1 else "here"
        self.report(problem := Problem(f"{BUILT_IN[name].label} cannot play {place}. {refusal}"))
        self.fail(problem) if name == side.fallback else self.switch(side.fallback, side.player)

    def _side(self, player: int | None) -> Side:
        return self._chosen if player is None else self._all_sides[player]

    def _position(self) -> Position:
        return self._recording.branch.number, self._state.tick

    def _pending(self, side: Side) -> Decision | None:
        return side.moves.decision(self._position()) if self._may_think else None

    def _people(self) -> list[Side]:
        """The sides for which a person is to move."""
        return [side for side in self._sides if side.controller == HUMAN and not side.is_out]

    def _waits_for_key(self) -> bool:
        people = self._people()
        return bool(people) and all(side.human and side.human.waits for side in people)

    def _share_keyboard(self) -> None:
        """A person alone has the first keys, on either side."""
        for side, keys in zip((side for side in self._sides if side.controller == HUMAN), self._keys, strict=False):
            if human := side.human:
                human.keys = keys
