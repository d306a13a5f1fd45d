"""The game beside a run: the newest policy plays it, game after game, and a person can take over."""

import itertools
import random
import threading
import time
from collections.abc import Iterator, Sequence
from typing import Any

from ...controllers import HUMAN, make_controller
from ...controllers.base import Controller, NoSettings
from ...controllers.opponents import OPPONENT_ITERATIONS
from ...controllers.registry import controller_class, with_small_budget
from ...engine import Decision, Game, State
from ...engine.recording import Branch, Recording
from ..session import Observer, Played, Session
from .corrections import Corrections
from .messages import OpponentChoice
from .recording import SessionRecorder
from .worker import TrainingWorker

BETWEEN_GAMES_S = 0.7
REWIND_S = 2.0  # before a loss, for a person who takes over a lost game at its end


class NewestPolicy(Controller[NoSettings]):
    """Makes each move with the policy that is then the newest."""

    def __init__(self, game: Game, worker: TrainingWorker) -> None:
        super().__init__(game, 0, NoSettings())
        self.worker = worker
        kind: Any = controller_class(worker.learner.name)
        self._player = kind.playing(game, worker.snapshot.policy)

    def decide(self, state: State) -> Decision:
        self._player.policy = self.worker.snapshot.policy
        return self._player.decide(state)


class LiveGame(Observer):
    """Only one thread may call it. A person's moves are always saved, and go to the run as they are played."""

    def __init__(self) -> None:
        self.session = Session(self._make)
        self.recording = SessionRecorder(on=True)
        self.recording.recorder.players = (HUMAN,)  # and not a planner that is the opponent
        self.recording.recorder.listener = self.demonstrate
        self.session.observe(self.recording)
        self.session.observe(self)
        self.corrections = Corrections()
        self.session.observe(self.corrections)
        self.worker: TrainingWorker | None = None
        self.policy_decision: Decision | None = None  # in the state that is shown, whoever is playing
        self._adviser: NewestPolicy | None = None
        self._advising = threading.Lock()
        self._advised: State | None = None  # the last that was shown from the timeline
        self.game: Game | None = None  # of two players, the learner's side
        self.opponent: OpponentChoice | None = None  # with one, the session has the whole game and both sides
        self.is_persons_turn = False
        self.is_reviewing = False  # an earlier game, which stays until a new one is asked for
        self._levels: Iterator[Game] = iter(())  # for the games to come
        self._followed: TrainingWorker | None = None  # the worker whose policy plays here
        self._over_since: float | None = None
        self._seed = 0

    @property
    def has_policy(self) -> bool:
        return self._followed is not None

    def show(self, game: Game, opponent: OpponentChoice | None = None) -> None:
        """Wait on this game's first screen, with no policy."""
        self.game, self.worker, self._followed, self.is_persons_turn = game, None, None, False
        self.policy_decision, self._levels, self.opponent = None, iter(()), opponent
        self.corrections.follow(None)
        self._new_game(play=False)

    def play_levels(self, levels: Sequence[Game], varied: bool = False) -> None:
        """From the next game on, take these in turn, or new variations of them."""
        turns = itertools.cycle(levels)
        self._levels = (level.varied(random.getrandbits(31)) for level in turns) if varied else turns

    def review(self, recording: Recording, tick: int, play: bool = False) -> None:
        """Show an earlier game at this tick, with the policy as its player."""
        self.is_persons_turn, self.is_reviewing = False, True
        self.game, self._seed, self.policy_decision = recording.game, recording.seed, None
        self.session.pause()
        self.session.switch(self._player())
        self.session.open(recording, play=False)
        self.session.seek(tick)
        if play:
            self.session.play()

    def take_over(self) -> None:
        """Give a person the game as it stands, or a new one if it is over. One that is reviewed is wound back."""
        self.is_persons_turn = True
        now = self.session.snapshot
        if self.is_reviewing and now.history and now.state and now.state.status == "loss":
            self.session.seek(_before_the_loss(now.history.branch))
            self._go_on()
        else:
            self._play_on()

    def hand_back(self) -> None:
        self.is_persons_turn = False
        if self.has_policy:
            self._play_on()
        else:
            self.session.pause()

    def toggle(self) -> None:
        """Pause or play on. After a game's end, start another."""
        if self.session.snapshot.phase.is_moving:
            self.session.pause()
        elif self.is_persons_turn or self.has_policy:
            self._play_on()

    def new_game(self) -> None:
        self._new_game(play=self.is_persons_turn or self.has_policy)

    def poll(self) -> None:
        """Call this often. It hands the game to a new run's policy, and restarts a game that the policy finished."""
        worker = self.worker
        if worker is not None and worker is not self._followed and worker.snapshot.policy is not None:
            self._follow(worker)
        snapshot = self.session.snapshot
        if snapshot.history is None or snapshot.history.seed != self._seed:  # the last game is still shown
            return
        if snapshot.controller != HUMAN and snapshot.decision is not None and snapshot.decision.values is not None:
            self.policy_decision = snapshot.decision
        elif (state := snapshot.own_state) and (snapshot.in_past or snapshot.watching) and state is not self._advised:
            self._advised = state
            self._advise(state)
        is_over = snapshot.history.branch.status != "running" and not (snapshot.in_past or self.is_reviewing)
        if not is_over or self.is_persons_turn or not self.has_policy:
            self._over_since = None
        elif self._over_since is None:
            self._over_since = time.perf_counter()
        elif time.perf_counter() - self._over_since > BETWEEN_GAMES_S:
            self.new_game()

    def played(self, move: Played) -> None:
        """On the session's thread: ask the policy about a person's position too."""
        if move.by_person:
            self._advise(move.person_after)

    def demonstrate(self, name: str, state: State, actions: Sequence[str]) -> None:
        """A recorder's listener, on any thread."""
        if worker := self.worker:
            worker.demonstrate(name, state, actions)

    def _advise(self, state: State) -> None:
        """Ask the newest policy about a state in which it did not move. Any thread may call it."""
        followed = self._followed_on(game := state.game)
        if followed is not None and state.status == "running":
            with self._advising:
                if self._adviser is None or self._adviser.worker is not followed or self._adviser.game is not game:
                    self._adviser = NewestPolicy(game, followed)
                self.policy_decision = self._adviser.decide(state)

    def _follow(self, worker: TrainingWorker) -> None:
        game = worker.snapshot.game
        assert game is not None
        self._followed, self.opponent = worker, worker.opponent
        self.corrections.follow(worker)
        if not (self.game and self.game.identity == game.identity):
            self.game, self.is_persons_turn = game, False
        if self.is_persons_turn:
            self.session.reload(worker.learner.name)
        else:
            self.new_game()

    def _followed_on(self, game: Game) -> TrainingWorker | None:
        """The session's thread can still be on an earlier game, which the followed policy does not fit."""
        followed = self._followed
        own = followed and followed.snapshot.game
        return followed if own and own.identity == game.identity else None

    def _player(self) -> str:
        return HUMAN if self.is_persons_turn or self._followed is None else self._followed.learner.name

    def _play_on(self) -> None:
        state = self.session.snapshot.state
        if state is not None and state.status != "running":
            self.new_game()
        else:
            self._go_on()

    def _go_on(self) -> None:
        self.session.switch(self._player())
        self.session.play()

    def _new_game(self, play: bool) -> None:
        self.game = next(self._levels, self.game)
        if self.game is not None:
            self._over_since, self.is_reviewing = None, False
            self._seed = random.randrange(10**6, 10**9)
            self._load(self.game, play)

    def _load(self, game: Game, play: bool) -> None:
        if self.opponent is None or game.player is None:
            self.session.load(game, seed=self._seed, controller=self._player(), play=play)
            return
        name, other = self.opponent.name, 1 - game.player
        names = (name, self._player()) if game.player else (self._player(), name)
        self.session.configure(name, other, **with_small_budget(name, self.opponent.settings, OPPONENT_ITERATIONS))
        self.session.load(game.whole(), seed=self._seed, controller=names, play=play)
        self.session.choose_side(game.player)

    def _make(self, name: str, game: Game, seed: int, **settings: Any) -> Controller[Any]:
        followed, own = self._followed_on(game), self.game
        if own and own.player is not None and game.player == 1 - own.player:
            return make_controller(name, game, seed, **settings)
        if name == HUMAN or followed is None:
            return make_controller(HUMAN, game, seed, **settings if name == HUMAN else {})
        return NewestPolicy(game, followed)


def _before_the_loss(branch: Branch) -> int:
    """Where time ran out, that is the last change of score, after which the player got nowhere."""
    if branch.ticks >= branch.game.max_ticks:
        return branch.previous_mark(branch.ticks) or 0
    return max(0, branch.ticks - round(REWIND_S * branch.game.ticks_per_second))
