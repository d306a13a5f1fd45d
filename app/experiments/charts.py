"""What an experiment's charts show. The figures and the window each draw these in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass

from .statistics import Interval
from .summary import Cell, Summary

MOST_CONTROLLERS = 100  # in a chart; the tables have them all


@dataclass(frozen=True)
class ResultsChart:
    """A panel for each game, with a point and its interval for each controller."""

    name: str  # the stem of its files
    caption: str
    controllers: Sequence[str]
    panels: Sequence[tuple[str, Sequence[Interval]]]
    is_percent: bool


def charts_of(summary: Summary, order: Sequence[str]) -> list[ResultsChart]:
    """The win rates and the scores."""
    labels = order[:MOST_CONTROLLERS]
    columns = [summary.controllers.index(label) for label in labels]
    games = list(summary.cells.items())
    overall = [("All games", summary.totals)] if len(games) > 1 else []
    wins = [(game, [_percent(cells[column]) for column in columns]) for game, cells in overall + games]
    scores = [(game, [_score(cells[column]) for column in columns]) for game, cells in games]
    part = f" (the first {len(labels)} of {len(order):,})" if len(labels) < len(order) else ""
    return [
        ResultsChart("win-rates", f"Wins (%), with 95% Wilson intervals{part}", labels, wins, True),
        ResultsChart("scores", f"Mean score, with one standard error{part}", labels, scores, False),
    ]


def _percent(cell: Cell) -> Interval:
    return Interval(*(100 * share for share in cell.win_rate))


def _score(cell: Cell) -> Interval:
    return Interval(cell.score, cell.score - cell.score_error, cell.score + cell.score_error)
