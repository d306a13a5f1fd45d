"""An experiment's unrounded tables: what the CSV files hold, and what Python is given."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .experiment import Experiment
from .leaderboard import LeaderboardRow
from .results import setting_columns
from .round_robin import RESULTS, CrossTable
from .summary import Cell, Comparison, Summary

ALL_GAMES = "all games"

_CELL = (
    *("episodes", "wins", "win_rate", "win_rate_low", "win_rate_high", "score", "score_error", "ticks", "iterations"),
    *("crashes", "overruns", "disqualified"),
)
_STANDING = (
    *("rank", "controller", "wins", "games", "crashes", "timeouts", "win_rate", "win_rate_low", "win_rate_high"),
    *("score", "relative_score", "error"),
)
_RATING = ("rating", "rating_low", "rating_high")


class Records(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]

    def as_dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]


def summary_records(experiment: Experiment, summary: Summary) -> Records:
    rows = []
    for game, cells in summary.with_totals.items():
        points = summary.points[game] if game else summary.total_points
        for label, cell, earned in zip(summary.controllers, cells, points, strict=True):
            rows.append((game or ALL_GAMES, label, *_values(cell, bool(game)), earned, cell.simulated_ticks))
    return _with_settings(experiment, ("game", "controller", *_CELL, "formula_1_points", "simulated_ticks"), rows)


def level_records(experiment: Experiment, levels: dict[tuple[str, str], list[Cell]]) -> Records:
    rows = [
        (*key, entrant.label, *_values(cell, True), cell.simulated_ticks)
        for key, cells in levels.items()
        for entrant, cell in zip(experiment.entrants, cells, strict=True)
    ]
    return _with_settings(experiment, ("game", "level", "controller", *_CELL, "simulated_ticks"), rows)


def leaderboard_records(experiment: Experiment, standings: Sequence[LeaderboardRow]) -> Records:
    rows = [
        (
            *(s.rank, s.controller, s.wins, s.games, s.crashes, s.timeouts, *s.win_rate),
            *(s.score, s.relative_score, s.error, *(s.rating or ())),
        )
        for s in standings
    ]
    return _with_settings(experiment, _STANDING + (_RATING if any(s.rating for s in standings) else ()), rows)


def cross_records(table: CrossTable) -> Records:
    pairs = np.argwhere(table.counts.any(axis=2)).tolist()
    rows = [(table.controllers[a], table.controllers[b], *table.counts[a, b].tolist()) for a, b in pairs]
    return Records(("controller", "opponent", *RESULTS), rows)


def comparison_records(comparisons: Sequence[Comparison]) -> Records:
    header = ("game", "first", "second", "measure", "pairs", "difference", "low", "high", "p", "corrected_p")
    rows = [
        (c.game or ALL_GAMES, c.first, c.second, c.measure, c.pairs, *c.difference, c.p, c.corrected_p)
        for c in comparisons
    ]
    return Records(header, rows)


def _values(cell: Cell, with_score: bool) -> tuple[Any, ...]:
    score = (cell.score, cell.score_error) if with_score else (None, None)
    rest = cell.ticks, cell.iterations, cell.crashes, cell.overruns, cell.disqualified
    return cell.episodes, cell.wins, *cell.win_rate, *score, *rest


def _with_settings(experiment: Experiment, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> Records:
    """A column is added for each swept setting."""
    values = {each.label: [*map(each.settings.get, experiment.swept_settings)] for each in experiment.entrants}
    label = header.index("controller")
    return Records([*header, *setting_columns(experiment, header)], [(*row, *values[row[label]]) for row in rows])
