"""The order of a review: how the game was lost first, and then every move."""

import contextlib
import dataclasses
import math
from collections.abc import Callable, Iterator

from ...engine import MODEL, SPRITES, Game, RollscopeError
from ...engine.recording import Branch
from .analyst import Analyst, ReviewStopped
from .deaths import DeathReview, losses
from .findings import Grade, MoveFinding, Review
from .forks import own_state
from .moves import grade_move
from .puzzles import PuzzleReview

MAX_EFFORT = 1000.0
_MOVES_PER_REPORT = 8


def why_not_reviewable(game: Game) -> str:
    """The reason, or nothing if its games can be reviewed."""
    if not {MODEL, SPRITES} <= game.capabilities:
        return f"A review searches ahead in a compiled model of the game, and {game.name} has none."
    return ""


class Reviewer:
    """Iterating reviews one player's moves, and yields the review as it grows. Any thread may call `stop`.

    `effort` multiplies the work of every search. The same moves and effort always give the same review.
    """

    def __init__(self, branch: Branch, effort: float = 1.0, player: int = 0) -> None:
        if reason := why_not_reviewable(branch.game):
            raise RollscopeError(reason)
        branch.game.require_player(player)
        if not (math.isfinite(effort) and 0 < effort <= MAX_EFFORT):
            raise RollscopeError(f"The effort of a review must be above 0 and at most {MAX_EFFORT:g}, not {effort:g}.")
        self._branch, self._effort = branch.sides[player], effort
        notes = ("The other player is taken to move at random.",) * (branch.game.players > 1)
        self.review = Review(self._branch, "Starting", notes=notes)  # the newest
        self.give_way: Callable[[], object] = lambda: None  # called between searches; it may wait for another thread
        self._analyst: Analyst | None = None
        self._is_stopped = False
        self._outcomes: dict[int, int] = {}  # by tick: 1 where best play is known to win, and −1 where it loses

    def stop(self) -> None:
        """End the iteration soon, without another report."""
        self._is_stopped = True
        if analyst := self._analyst:
            analyst.interrupt()

    def finish(self) -> Review:
        """Work until the review is done or stopped. Meanwhile other threads may read `review`."""
        for _ in self:
            pass
        return self.review

    def __iter__(self) -> Iterator[Review]:
        analyst = self._analyst = Analyst(self._branch.game.side(self._branch.player), self._effort, self.give_way)
        try:
            with contextlib.suppress(ReviewStopped):
                if not self._is_stopped:
                    yield from self._review_deaths(analyst)
                    yield from self._review_puzzle(analyst)
                    yield from self._review_moves(analyst)
                    yield self._report(stage="")
        finally:
            self._analyst = None  # the searches' memory

    def _report(self, **changes: object) -> Review:
        self.review = dataclasses.replace(self.review, **changes)
        return self.review

    def _review_deaths(self, analyst: Analyst) -> Iterator[Review]:
        for start, end in losses(self._branch, analyst.last_running_tick):
            yield self._report(stage="Tracing the loss back")
            earlier = self.review.turning_points
            for finding in DeathReview(analyst, self._branch, start, end).findings():
                yield self._report(turning_points=(*earlier, finding))
            finding = self.review.turning_points[-1]
            if finding.is_proved:
                self._outcomes |= dict.fromkeys(range(finding.tick + (finding.grade is not Grade.LOST), end), -1)

    def _review_puzzle(self, analyst: Analyst) -> Iterator[Review]:
        branch, deaths = self._branch, self.review.turning_points
        end = deaths[0].tick if deaths else branch.ticks - (branch.status != "running")
        puzzle = PuzzleReview(analyst, branch, end)
        if branch.game.players > 1 or self._outcomes.get(0) == -1 or not puzzle.applies():
            return
        if branch.status == "win":
            self._outcomes |= dict.fromkeys(range(branch.ticks), 1)
            return
        yield self._report(stage="Looking for the last tick at which it could be won")
        winnable_until, finding, note = puzzle.verdict()
        self._outcomes |= dict.fromkeys(range(winnable_until + 1), 1)
        if finding and finding.grade is Grade.BLUNDER:
            self._outcomes |= dict.fromkeys(range(finding.tick + 1, branch.ticks), -1)
        yield self._report(turning_points=(finding, *deaths) if finding else deaths, notes=(note,) if note else ())

    def _review_moves(self, analyst: Analyst) -> Iterator[Review]:
        branch, moves, findings = self._branch, [], list[MoveFinding]()
        turning_points = {finding.tick: finding for finding in self.review.turning_points}
        yield self._report(stage="Grading the moves")
        state = own_state(branch, 0)
        for tick, whole in enumerate(branch.states(1, branch.ticks) if branch.ticks else ()):
            later = whole.side(branch.player)
            move, finding = grade_move(analyst, state, later, self._outcomes.get(tick))
            if point := turning_points.get(tick):
                move = move._replace(grade=point.grade, best=point.better.moves[0] if point.better else move.best)
            elif finding:
                findings.append(finding)
            moves.append(move)
            state = later
            if len(moves) % _MOVES_PER_REPORT == 0 or len(moves) == branch.ticks:
                yield self._report(moves=tuple(moves), other_findings=tuple(findings))


def review_game(branch: Branch, effort: float = 1.0, player: int = 0) -> Review:
    """The finished review."""
    return Reviewer(branch, effort, player).finish()
