"""Grading one move against the planner's line, and against the other moves' chances of staying alive."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from ...engine import Action, State
from .analyst import Analyst
from .findings import OUTCOME_POINTS, Grade, MoveFinding, MoveGrade
from .forks import after, draws_no_random_number, end_of, has_lost, line_of
from .survival import Survival

HORIZONS = 2  # of the game's, for which a move must leave a way to live
FORKS, DOUBTFUL_FORKS = 16, 64  # the second once the played move has lost in a fork where another lives
TICKS_PER_HORIZON = 40  # the limit of one search, for each tick of the game's horizon
BLUNDER_RISK, MISTAKE_RISK = 0.6, 0.15  # by which a move is riskier than the safest
VALUE_FORKS = 4
LEAST_POINTS = 0.5  # that a move must lose to be an inaccuracy


class Prospect(NamedTuple):
    """The means of playing a line on several forks."""

    score: float
    wins: float


def grade_move(
    analyst: Analyst, state: State, later: State, outcome: int | None
) -> tuple[MoveGrade, MoveFinding | None]:
    """Grade the move that led from `state` to `later`. `outcome` is 1 or −1 if best play is known to win or lose."""
    played = later.last_action
    if has_lost(state):
        return MoveGrade(played, played, Grade.LOST, 1.0, 1.0, state.score - OUTCOME_POINTS), None
    line, survival = analyst.best_line(state), _survival(analyst, state, played)
    best, prospect = survival.safest(line[0]), _prospect(state, line, survival.chance)
    best = best if survival.is_clearly_safer(best, line[0]) else line[0]
    risks = [survival.risk(move) for move in survival.results]
    value = prospect.score + OUTCOME_POINTS * (outcome or prospect.wins - min(risks))
    if outcome == -1 or min(risks) == 1:
        return MoveGrade(played, best, Grade.LOST, 1.0, 1.0, value), None
    finding = _risk_taken(state, played, best, survival)
    if finding is None and played != best == line[0]:
        finding = _win_passed_up(state, later, best) or _points_lost(analyst, state, later, line)
    grade = finding.grade if finding else Grade.BEST if played == best else Grade.GOOD
    best = finding.better.moves[0] if finding and finding.better else best
    return MoveGrade(played, best, grade, fmean(risks), survival.risk(played), value), finding


def _survival(analyst: Analyst, state: State, played: str) -> Survival:
    until = min(state.tick + HORIZONS * state.game.horizon, analyst.last_running_tick)
    limit = TICKS_PER_HORIZON * state.game.horizon
    survival = analyst.survival(state, until, FORKS, limit)
    if survival.risk(played) > min(map(survival.risk, survival.results)):
        analyst.add_forks(survival, state, DOUBTFUL_FORKS, limit)
    return survival


def _prospect(state: State, moves: Sequence[str], chance: bool = True) -> Prospect:
    padded = [*moves, *[Action.NIL] * (HORIZONS * state.game.horizon - len(moves))]
    ends = [end_of(state, padded, fork) for fork in range(VALUE_FORKS if chance else 1)]
    return Prospect(fmean(end.score for end in ends), fmean(end.status == "win" for end in ends))


def _risk_taken(state: State, played: str, best: str, survival: Survival) -> MoveFinding | None:
    better = survival.safest(best)
    if not survival.is_clearly_safer(better, played):
        return None
    risk, least = survival.risk(played), survival.risk(better)
    excess = risk - least
    grade = Grade.BLUNDER if excess >= BLUNDER_RISK else Grade.MISTAKE if excess >= MISTAKE_RISK else Grade.INACCURACY
    is_proved = survival.proves_fatal(played)
    summary = (
        f"{played} loses by force." if is_proved else f"{played} had a {risk:.0%} risk of losing, against {least:.0%}."
    )
    fork, moves = survival.lines[better]
    return MoveFinding(
        state.tick, grade, summary, is_proved, survival.evidence(played, better), line_of(state, moves, fork)
    )


def _win_passed_up(state: State, later: State, best: str) -> MoveFinding | None:
    if later.status == "win" or any(after(state, best, fork).status != "win" for fork in range(FORKS)):
        return None
    is_proved = draws_no_random_number(state, [best])
    evidence = f"{best} wins, and chance plays no part." if is_proved else f"{best} wins in all of {FORKS} forks."
    summary = f"{later.last_action} passed up a win in one move."
    return MoveFinding(state.tick, Grade.INACCURACY, summary, is_proved, evidence, line_of(state, [best]))


def _points_lost(analyst: Analyst, state: State, later: State, line: Sequence[str]) -> MoveFinding | None:
    """Only points that the move itself costs count. Those that it leaves lying can mostly be had later."""
    if later.score >= state.score or later.status != "running":
        return None
    played = later.last_action
    scores = [fmean(after(state, move, fork).score for fork in range(FORKS)) for move in (line[0], played)]
    if scores[0] - scores[1] < LEAST_POINTS:
        return None
    promised, kept = _prospect(state, line), _prospect(state, [played, *analyst.best_line(later)])
    if promised.score - kept.score < LEAST_POINTS or promised.wins < kept.wins:
        return None
    summary = f"{played} lost {state.score - later.score:,} point{'s' * (state.score - later.score != 1)} for nothing."
    evidence = (
        f"over {VALUE_FORKS} forks the planner's line scores {promised.score:g}, and {kept.score:g} after {played}."
    )
    return MoveFinding(state.tick, Grade.INACCURACY, summary, False, evidence, line_of(state, line))
