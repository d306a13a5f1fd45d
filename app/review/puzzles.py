"""The last tick at which a game without chance could be won, as before a box is pushed into a corner."""

import itertools
from typing import NamedTuple

from ...engine import State
from ...engine.recording import Branch
from .analyst import Analyst, WinSearch
from .bisection import last_tick_where
from .findings import Grade, MoveFinding
from .forks import draws_no_random_number, end_of, line_of, own_state

QUICK_WORK, THOROUGH_WORK = 200_000, 1_500_000  # ticks for the planner's search: at any tick, and after a suspect move
PROOF_TICKS = 8_000_000  # for the exhaustive search, which meets many states for each position
SUSPECTS = 4  # moves that may turn out to be harmless before the puzzle counts as too hard
UNDO_MOVES = 2  # the most that are tried for taking a move back
FORKS = 4  # on all of which a line must win


class PuzzleVerdict(NamedTuple):
    winnable_until: int = -1  # the last tick from which a win is known
    finding: MoveFinding | None = None
    note: str = ""


class PuzzleReview:
    """Of the states up to the tick `end`."""

    def __init__(self, analyst: Analyst, branch: Branch, end: int) -> None:
        self._analyst, self._branch, self._end = analyst, branch, end
        self._wins: dict[int, list[str]] = {}

    def applies(self) -> bool:
        return all(
            self._analyst.looks_deterministic(own_state(self._branch, t)) for t in (0, self._end // 2, self._end)
        )

    def verdict(self) -> PuzzleVerdict:
        known = -1
        for _ in range(SUSPECTS):
            tick = last_tick_where(self._is_winnable, max(known, 0), self._end, growth=8)
            if tick is None:
                return PuzzleVerdict(note="No win was found even from the start, so no move is blamed for losing it.")
            if tick == self._end:
                return PuzzleVerdict(tick, note=f"The game could still be won at tick {tick:,}.")
            if finding := self._examine(tick):
                return PuzzleVerdict(tick, finding)
            known = tick + 1
        return PuzzleVerdict(known, note=f"The game could be won at tick {known:,}. After that it is too hard to tell.")

    def _is_winnable(self, tick: int) -> bool:
        return tick in self._wins or self._keep(
            tick, self._analyst.find_win(own_state(self._branch, tick), QUICK_WORK).moves
        )

    def _keep(self, tick: int, moves: list[str] | None) -> bool:
        """Keep the moves, if they really win from this tick."""
        state = own_state(self._branch, tick)
        if moves and all(end_of(state, moves, fork).status == "win" for fork in range(FORKS)):
            self._wins[tick] = moves
        return tick in self._wins

    def _examine(self, tick: int) -> MoveFinding | None:
        """The finding against this tick's move, or None if a closer look finds a win after it."""
        state, later, win = own_state(self._branch, tick), own_state(self._branch, tick + 1), self._wins[tick]
        if any(self._keep(tick + 1, moves) for moves in (win[1:], win, *(undo + win for undo in _undos(state, later)))):
            return None
        search = self._analyst.find_win(later, THOROUGH_WORK, style=1)
        proof = self._analyst.try_every_line(state, later.last_action, PROOF_TICKS) if search.is_exhausted else None
        if self._keep(tick + 1, proof.moves[1:] if proof and proof.moves else search.moves):
            return None
        is_proved = proof is not None and proof.is_exhausted and draws_no_random_number(state, win)
        summary = f"After {later.last_action} the game could no longer be won."
        if not search.is_exhausted:
            summary = f"After {later.last_action} no way to win was found any more."
        grade = Grade.BLUNDER if search.is_exhausted else Grade.MISTAKE
        evidence = _evidence(later.last_action, len(win), search, is_proved)
        return MoveFinding(tick, grade, summary, is_proved, evidence, line_of(state, win))


def _undos(before: State, state: State) -> list[list[str]]:
    """Short lines that lead from `state` to a position that looks like `before`."""
    lengths = range(1, UNDO_MOVES + 1)
    lines = (list(line) for length in lengths for line in itertools.product(state.game.actions, repeat=length))
    return [line for line in lines if end_of(state, line).fingerprint() == before.fingerprint()]


def _evidence(played: str, length: int, search: WinSearch, is_proved: bool) -> str:
    wins = f"a line of {length:,} move{'s' * (length != 1)} wins from here."
    if is_proved:
        return f"{wins} After {played}, chance plays no part, and every line was tried and none wins."
    if search.is_exhausted:
        return f"{wins} After {played}, none of the {search.size:,} positions that look different leads to a win."
    return f"{wins} After {played}, none was found in {search.size:,} positions, but there are more."
