"""A game as it is played, with every future that has been tried."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ..decision import Decision
from ..errors import RollscopeError
from ..game import Game
from ..state import State
from .branch import Branch
from .packing import pack
from .track import Choice, Track


@dataclass(frozen=True)
class History:
    """A whole recording as it stood at some moment. Any thread may read it."""

    game: Game
    seed: int
    branches: tuple[Branch, ...]
    current: int

    @property
    def branch(self) -> Branch:
        return self.branches[self.current]

    def ranked(self, player: int = 0) -> list[Branch]:
        """The branches by a player's score, best first. Of equal scores a win comes first, and a loss last."""
        sides = (branch.sides[player] for branch in self.branches)
        return sorted(sides, key=lambda b: (-b.score, ("win", "running", "loss").index(b.status)))


class Recording:
    """Plays the moves that it is given, and forgets none. One thread changes it; others read its snapshots."""

    def __init__(self, game: Game, seed: int, start: State | None = None) -> None:
        """`start` is this seed's first state, if the caller has it."""
        if game.opponent:
            raise RollscopeError("A side that has an opponent cannot be replayed. Record the whole game, in pairs.")
        self.game = game
        self.seed = int(seed)
        self._tracks = [Track(start or game.start(self.seed))]
        self._history = History(game, self.seed, (), 0)
        self._publish(0, None, 0)

    @classmethod
    def of_actions(cls, game: Game, seed: int, codes: Iterable[int], controller: str) -> "Recording":
        """The game that these action codes play."""
        recording = cls(game, seed)
        for tick, code in enumerate(codes):
            recording.play(tick, game.all_actions[code], controller)
        return recording

    @classmethod
    def of_branch(cls, branch: Branch) -> "Recording":
        """A recording of its own that starts as a copy of this branch."""
        recording = cls(branch.game, branch.seed, branch.state_at(0))
        recording._tracks = [branch._track.fork(branch.ticks)]
        recording._publish(0, None, 0)
        return recording

    def snapshot(self) -> History:
        return self._history

    @property
    def branch(self) -> Branch:
        """The current branch, as it stands now."""
        return self._history.branch

    @property
    def branches(self) -> tuple[Branch, ...]:
        return self._history.branches

    def play(
        self,
        tick: int,
        move: Decision | str | Sequence[Decision | str],
        controller: str | Sequence[str],
        packed: bytes | Sequence[bytes | None] | None = None,
    ) -> State:
        """Make a move on the current branch's state at `tick`, and return the state that follows.

        A move in the past starts a new branch, which becomes the current one. `packed` saves packing a decision again.
        With two players each of the three is a pair, though one controller's name may stand for both.
        """
        branch = self.branch
        branch.check_tick(tick)
        if tick == branch.ticks and branch.status != "running":
            raise RollscopeError(f"The game ended at tick {tick}. Go back to play on from an earlier tick.")
        choices = self._choices(move, controller, packed)
        if tick < branch.ticks:
            # An environment may refuse the move, which must leave no empty branch. The track then finds it made.
            tried = branch.state_at(tick) if self.game.is_external else None
            if tried:
                tried.step(choices[0].action)
            branch = self.fork(tick)
        track = self._tracks[branch.number]
        track.append(choices)
        self._publish(branch.number, branch.parent, branch.fork_tick)
        return track.end.copy()

    def _choices(self, move: Any, controller: Any, packed: Any) -> list[Choice]:
        if not self.game.is_joint:
            return [self._choice(move, controller, packed)]
        parts = move, [controller] * 2 if isinstance(controller, str) else controller, packed or (None, None)
        if not all(isinstance(part, tuple | list) and len(part) == 2 for part in parts):
            raise RollscopeError(f"{self.game.name} is a two-player game, so a move is a pair, with player 0's first.")
        return [self._choice(*each) for each in zip(*parts, strict=True)]

    def _choice(self, move: Decision | str, controller: str, packed: bytes | None) -> Choice:
        decision = move if isinstance(move, Decision) else Decision(move)
        action = self.game.action_named(decision.action)
        return Choice(action, controller, pack(decision) if packed is None else packed, decision)

    def fork(self, tick: int) -> Branch:
        """Start a branch that shares the current one's first `tick` moves, and make it the current one."""
        parent = self.branch
        parent.check_tick(tick)
        self._tracks.append(self._tracks[parent.number].fork(tick))
        self._publish(len(self._tracks) - 1, parent.number, tick)
        return self.branch

    def switch(self, number: int) -> Branch:
        if not 0 <= number < len(self._tracks):
            raise RollscopeError(f"There is no branch {number}. They are numbered 0 to {len(self._tracks) - 1}.")
        self._history = History(self.game, self.seed, self.branches, number)
        return self.branch

    def _publish(self, number: int, parent: int | None, fork_tick: int) -> None:
        track = self._tracks[number]
        end = track.end
        results = tuple(zip(end.scores, end.outcomes, strict=True))
        if self.game.player is not None:  # the other player's random moves are part of the game
            results = (results[self.game.player],)
        branch = Branch(self.game, self.seed, number, parent, fork_tick, end.tick, results, track)
        branches = (*self.branches[:number], branch, *self.branches[number + 1 :])
        self._history = History(self.game, self.seed, branches, number)
