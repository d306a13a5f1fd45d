"""Ranking controllers. `ranked` knows only their standings, and nothing of how the games were played."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import statistics
from .documents import TextTable, number, with_interval
from .results import CRASH, ExperimentResults
from .summary import Cell, Summary

LONGEST_ERROR = 160  # in a table; the CSV file and the student's page have all of it


@dataclass(frozen=True)
class LeaderboardRow:
    controller: str
    wins: int
    games: int
    crashes: int  # games that it did not finish
    timeouts: int  # those of them in which it hung or was disqualified
    score: float  # the mean over the games that it finished; NaN if there are none
    relative_score: float  # from 0 for the lowest mean score in every game to 1 for the highest in every game
    error: str = ""  # its first
    rank: int = 0
    rating: statistics.Interval | None = None  # in a round robin

    @property
    def win_rate(self) -> statistics.Interval:
        return statistics.wilson(self.wins, self.games)

    @property
    def merit(self) -> tuple[float, ...]:
        """Shares and not counts, so that a run which is part of the way through ranks sensibly too."""
        if not self.games:
            return (-math.inf,)
        score = -math.inf if math.isnan(self.relative_score) else round(self.relative_score, 9)
        rating = round(self.rating.value, 2) if self.rating else 0.0
        return rating, self.wins / self.games, -self.crashes / self.games, score


def ranked(standings: Sequence[LeaderboardRow]) -> list[LeaderboardRow]:
    """Best first. Equals share the better rank, and keep their order."""
    places = statistics.places([standing.merit for standing in standings])
    placed = (dataclasses.replace(standing, rank=place) for standing, place in zip(standings, places, strict=True))
    return sorted(placed, key=lambda standing: standing.rank)


def standings_of(
    results: ExperimentResults, cube: np.ndarray, summary: Summary, ratings: Sequence[statistics.Interval] = ()
) -> list[LeaderboardRow]:
    """In the order of the controllers."""
    relative = np.mean([_relative_scores(cells) for cells in summary.cells.values()], axis=0)
    numbers = np.arange(cube.size).reshape(cube.shape)
    standings = []
    for column, (label, cell) in enumerate(zip(summary.controllers, summary.totals, strict=True)):
        failed = numbers[:, :, column][cube["status"][:, :, column] >= CRASH]
        error = results.outcome(int(failed[0])).error if len(failed) else ""
        score = math.nan if math.isnan(cell.score) else float(relative[column])
        counts = cell.wins, cell.episodes, cell.crashes + cell.disqualified, cell.disqualified
        rating = ratings[column] if ratings else None
        standings.append(LeaderboardRow(label, *counts, cell.score, score, error, rating=rating))
    return standings


def leaderboard_table(standings: Sequence[LeaderboardRow]) -> TextTable:
    is_rated = any(each.rating for each in standings)
    header = ("Rank", "Controller", *["Rating (95%)"] * is_rated, "Wins", "Games", "Win % (95%)", "Crashes")
    header += ("Score", "Relative", "First error")
    rows = [
        (
            *(str(each.rank), each.controller),
            *([with_interval(each.rating, 1, 0)] if each.rating else []),
            *(f"{each.wins:,}", f"{each.games:,}"),
            *(with_interval(each.win_rate, 100, 0), f"{each.crashes:,}"),
            *(number(each.score), number(each.relative_score, 2)),
            each.error if len(each.error) <= LONGEST_ERROR else f"{each.error[: LONGEST_ERROR - 1]}…",
        )
        for each in standings
    ]
    note = (
        f"Ranked by {'rating, then ' * is_rated}wins, then fewer crashes, then relative score, which is 1 for the best "
        "mean score in every game and 0 for the worst. Crashes count every game that was not finished, hangs included."
    )
    if is_rated:
        note += " Ratings are Bradley-Terry's, on Elo's scale. A match that both win or both lose is a draw."
    return TextTable("Leaderboard", header, rows, 2, note, ends_in_text=True)


def _relative_scores(cells: Sequence[Cell]) -> np.ndarray:
    """Games' units differ, so each game's scores are scaled. Having no score is as bad as having the lowest."""
    scores = np.array([cell.score for cell in cells])
    known = scores[~np.isnan(scores)]
    if not len(known) or known.min() == known.max():
        return (~np.isnan(scores)).astype(float)
    return np.nan_to_num((scores - known.min()) / np.ptp(known))
