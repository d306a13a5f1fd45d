"""A demonstration: one unbroken line of play from tick 0, of which some moves are shown to learners."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ...engine import Game, GameSource, RollscopeError, State, load_source
from ...engine.opponents import recorded_opponent
from ...engine.recording import Recording
from ...engine.recording.letters import Moves, actions_of
from ...engine.recording.system_maths import PlaysDifferently, replay_either_way, with_system_maths
from ...engine.state import Status
from ...engine.stored import Int64

PERSON, OPPONENT = "human", "opponent"
PROGRAMS = ("scripted", "planner")
DEMONSTRATORS = (PERSON, *PROGRAMS)
"""The controllers whose moves the window records for learners, each under its own name."""


@dataclass(frozen=True)
class Passage:
    """Moves in a row by one player, and how the game stood after them."""

    player: str
    shown: bool  # to learners; other passages are kept only because they lead to one that is
    moves: Moves  # a letter for each tick
    score: Int64 | float
    status: Status
    seen: tuple[bytes, ...] = ()  # in a Gymnasium environment: `State.seen` after each move
    replies: Moves = ""  # the other player's moves, unless they are the random ones that the seed gives


class Stretch(NamedTuple):
    """One player's unbroken play from `state` on. If the game is not over after it, it was cut short."""

    name: str  # of the demonstration and the player; with a tick, it identifies a transition
    state: State
    actions: list[str]


def stretch_name(demonstration: str, player: str) -> str:
    return f"{demonstration}:{player}"


@dataclass(frozen=True)
class Demonstration:
    name: str  # given when it was recorded, so a copy of its file has the same
    created: datetime
    source: GameSource
    identity: str
    seed: int
    passages: tuple[Passage, ...]
    system_maths: bool  # whether it may need the C library's trigonometry
    first_seen: bytes = b""  # as in a passage, before any move

    @property
    def seen(self) -> list[bytes]:
        return [seen for passage in self.passages for seen in passage.seen]

    @property
    def moves(self) -> str:
        return "".join(passage.moves for passage in self.passages)

    @property
    def replies(self) -> str:
        return "".join(passage.replies for passage in self.passages)

    @property
    def ticks(self) -> int:
        return sum(len(passage.moves) for passage in self.passages)

    @property
    def score(self) -> float:
        return self.passages[-1].score if self.passages else 0

    @property
    def status(self) -> Status:
        """Still "running" if it was cut short."""
        return self.passages[-1].status if self.passages else "running"

    @property
    def outcome(self) -> str:
        return "cut short" if self.status == "running" else self.status

    @property
    def players(self) -> dict[str, int]:
        """How many ticks each player showed."""
        ticks: Counter[str] = Counter()
        for passage in self.passages:
            if passage.shown:
                ticks[passage.player] += len(passage.moves)
        return dict(ticks)

    @property
    def first_shown_tick(self) -> int:
        return sum(len(passage.moves) for passage in itertools.takewhile(lambda p: not p.shown, self.passages))

    def is_whole_game_by(self, player: str) -> bool:
        """Whether `player` played it alone, from its first tick to its end, with no rewinding."""
        return self.status != "running" and self.players == {player: self.ticks}

    def load_game(self, like: Game | None = None) -> Game:
        """The game that it was played on. `like` saves making that again, if it is the same."""
        game = like.against(None) if like is not None and like.source == self.source else load_source(self.source)
        if game.identity != self.identity:
            raise RollscopeError("Its rules are not the ones that it was recorded with.")
        needed = self.system_maths and game.has_old_variant and self._needs_system_maths
        if needed == game.system_maths:
            return game
        return with_system_maths(game) if needed else load_source(self.source, images=game.images)

    def stretches(self, like: Game | None = None) -> list[Stretch]:
        """What it shows to learners, checked by playing it again."""
        game = self.load_game(like)
        played = list(self._play(game))
        found = []
        for (player, shown), group in itertools.groupby(played, key=lambda pair: (pair[1].player, pair[1].shown)):
            states, passages = zip(*group, strict=True)
            if shown:
                actions = actions_of("".join(passage.moves for passage in passages), game)
                found.append(Stretch(stretch_name(self.name, player), states[0], actions))
        return found

    def recording(self) -> Recording:
        """The same play on a timeline, to watch, rewind and branch from."""
        played = list(self._play(game := self.load_game()))
        if self.replies:
            return self._recording_of_both(game)
        recording = Recording(game, self.seed, played[0][0].copy() if played else self._start(game))
        for state, passage in played:
            for tick, action in enumerate(actions_of(passage.moves, recording.game), state.tick):
                recording.play(tick, action, passage.player)
        return recording

    def _recording_of_both(self, side: Game) -> Recording:
        recording, order = Recording(side.whole(), self.seed), -1 if side.player else 1
        players = (passage.player for passage in self.passages for _ in passage.moves)
        moves = zip(actions_of(self.moves, side), actions_of(self.replies, side), players, strict=True)
        for tick, (move, reply, player) in enumerate(moves):
            recording.play(tick, (move, reply)[::order], (player, OPPONENT)[::order])
        return recording

    @functools.cached_property
    def _needs_system_maths(self) -> bool:
        def replay(game: Game) -> Game:
            list(self._play(game))
            return game

        return replay_either_way(load_source(self.source), replay, self._states).system_maths

    def _states(self, game: Game) -> Iterator[State]:
        """The state after each move. It is one object, which the next move changes."""
        state = self._start(game)
        for action in actions_of(self.moves, game):
            state.step(action)
            yield state

    def _start(self, game: Game) -> State:
        if replies := self.replies:
            if len(replies) != self.ticks:
                raise RollscopeError("It lacks some of the other player's moves.")
            game = game.against(recorded_opponent(actions_of(replies, game)))
        return game.start_as_seen(self.seed, self.first_seen)

    def _play(self, game: Game) -> Iterator[tuple[State, Passage]]:
        """Each passage with the state that it starts from."""
        state = self._start(game)
        for passage in self.passages:
            start = state.copy()
            sights = itertools.chain(passage.seen, itertools.repeat(b""))
            for action, seen in zip(actions_of(passage.moves, game), sights, strict=False):
                state.step_as_seen(action, seen)
                if state.status != "running":
                    break
            recorded = len(passage.moves), passage.score, passage.status
            if (state.tick - start.tick, state.score, state.status) != recorded:
                raise PlaysDifferently(f"From tick {start.tick:,} on, it does not play out as it was recorded.")
            yield start, passage
