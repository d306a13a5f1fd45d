"""What a review has found, as plain data that any thread may read."""

import itertools
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ...engine.recording import Branch
from ..problems import counted

OUTCOME_POINTS = 10.0  # what a win adds to a value, and a loss takes off
_RUNS_SPELT = 6


class Grade(StrEnum):
    BEST = "best"  # the planner's own choice
    GOOD = "good"  # another move, against which nothing was found
    INACCURACY = "inaccuracy"
    MISTAKE = "mistake"
    BLUNDER = "blunder"
    UNLUCKY = "unlucky"  # it lost, though no move was clearly safer
    LOST = "already lost"  # no move would have helped


FAULTS = (Grade.BLUNDER, Grade.MISTAKE, Grade.INACCURACY)


class BetterLine(NamedTuple):
    """Moves, and where they took the avatar on one fork."""

    moves: tuple[str, ...]
    path: np.ndarray  # [points, 2] the avatar's centre, in pixels

    def __str__(self) -> str:
        runs = [(move, len(list(run))) for move, run in itertools.groupby(self.moves)]
        words = [move if length == 1 else f"{move} ×{length}" for move, length in runs[:_RUNS_SPELT]]
        return ", ".join(words) + f", … ({len(self.moves):,} moves)" * (len(runs) > _RUNS_SPELT)


@dataclass(frozen=True, eq=False)
class MoveFinding:
    """Something to say about the move that was made on the state at `tick`."""

    tick: int
    grade: Grade
    summary: str
    is_proved: bool  # or else it is an estimate
    evidence: str
    better: BetterLine | None = None

    @property
    def heading(self) -> str:
        return f"Tick {self.tick:,}, {self.grade}: {self.summary}"

    @property
    def details(self) -> list[str]:
        label = "As safe" if self.grade is Grade.UNLUCKY else "Better"
        return [f"{label}: {self.better}.", self.sureness] if self.better else [self.sureness]

    @property
    def sureness(self) -> str:
        return f"{'Proved' if self.is_proved else 'An estimate'}: {self.evidence}"


class MoveGrade(NamedTuple):
    played: str
    best: str
    grade: Grade
    danger: float  # the share of the moves here that lose, over forks
    risk: float  # the share of the forks in which the played move loses
    value: float  # the score that the best line reaches, with a bonus for a win and a charge for a loss


@dataclass(frozen=True, eq=False)
class Review:
    """A review as it stood at some moment."""

    branch: Branch
    stage: str = ""  # what is being worked on; empty once it is done
    turning_points: tuple[MoveFinding, ...] = ()  # where the game was lost, the earliest first
    other_findings: tuple[MoveFinding, ...] = ()
    moves: tuple[MoveGrade, ...] = ()  # from tick 0, as far as they have been graded
    notes: tuple[str, ...] = ()

    @property
    def findings(self) -> list[MoveFinding]:
        """In the order of their ticks. A move has at most one."""
        by_tick = {finding.tick: finding for finding in (*self.other_findings, *self.turning_points)}
        return [by_tick[tick] for tick in sorted(by_tick)]

    @property
    def share_done(self) -> float:
        return len(self.moves) / max(self.branch.ticks, 1) if self.stage else 1.0

    def curves(self) -> tuple[np.ndarray, np.ndarray]:
        """The danger and the value of each state that has been graded, and at last of the game's ending."""
        points, branch = [(move.danger, move.value) for move in self.moves], self.branch
        if len(points) == branch.ticks and branch.status != "running":
            has_lost = branch.status == "loss"
            points.append((float(has_lost), branch.score + OUTCOME_POINTS * (-1 if has_lost else 1)))
        dangers, values = np.array(points, float).reshape(-1, 2).T
        return dangers, values

    def finding_at(self, tick: int) -> MoveFinding | None:
        return next((finding for finding in self.findings if finding.tick == tick), None)

    def next_finding(self, tick: int, forward: bool = True) -> MoveFinding | None:
        """The nearest after `tick`, or before it. Past the last comes the first again."""
        findings = self.findings if forward else self.findings[::-1]
        beyond = [each for each in findings if (each.tick > tick if forward else each.tick < tick)]
        return next(iter(beyond or findings), None)

    def tally(self) -> str:
        """Such as "40 moves: 31 best, 8 good, 1 blunder"."""
        grades = [move.grade for move in self.moves]
        counts = [_count(grade, grades.count(grade)) for grade in Grade if grade in grades]
        return f"{counted(len(grades), 'move')}: {', '.join(counts)}" if counts else "No move has been graded"

    def table(self) -> tuple[tuple[str, ...], list[tuple[object, ...]]]:
        """A header, and a row for each graded move."""
        header = ("tick", *MoveGrade._fields, "finding", "sureness", "better")
        said = {each.tick: (each.summary, each.sureness, str(each.better or "")) for each in self.findings}
        return header, [(tick, *move, *said.get(tick, ("", "", ""))) for tick, move in enumerate(self.moves)]


def _count(grade: Grade, number: int) -> str:
    if grade is Grade.INACCURACY and number != 1:
        return f"{number:,} inaccuracies"
    return counted(number, grade) if grade in FAULTS else f"{number:,} {grade}"
