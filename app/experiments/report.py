"""The tables of an experiment, and the files that hold them."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..controller_choices import spelled
from ..problems import counted
from . import records, statistics
from .charts import ResultsChart, charts_of
from .documents import TextTable, latex_page, markdown_page, number, p_value, with_error, with_interval
from .episodes import allowance_ms
from .experiment import Experiment
from .fairness import describe_load
from .leaderboard import LeaderboardRow, leaderboard_table, ranked, standings_of
from .machine import VERSION, fact
from .outputs import write_csv, write_text
from .records import ALL_GAMES, Records
from .results import ExperimentResults
from .round_robin import CrossTable
from .student_pages import write_pages
from .summary import Cell, Comparison, Summary, cells_by_level, compare, summarise

MAX_COMPARISONS_SHOWN = 60  # in a table; comparisons.csv has them all
MAX_NAMES_LISTED = 30
MAX_LEVEL_ROWS_PRINTED = 60  # at the terminal
MAX_CROSS_TABLE_PRINTED = 12  # controllers

_CELL_HEADER = ("Games", "Win % (95%)", "Score", "Iterations", "Sim. ticks", "Crashes", "Overruns")


@dataclass(frozen=True)
class ExperimentReport:
    experiment: Experiment
    lead: str
    warning: str  # why its time budgets were unfair; empty if nothing says that they were
    summary: Summary
    levels: dict[tuple[str, str], list[Cell]]
    standings: list[LeaderboardRow]
    comparisons: list[Comparison]
    charts: list[ResultsChart]
    leaderboard: TextTable
    by_level: TextTable | None
    ranking: TextTable | None
    comparison_tables: list[TextTable | None]
    matches: CrossTable | None  # of a round robin
    cross_table: TextTable | None

    @property
    def tables(self) -> list[TextTable]:
        results = [results_table(self.summary), self.by_level]
        if self.experiment.is_class or self.matches:
            results[:0] = self.leaderboard, self.cross_table
        elif len(self.standings) > 1:
            results.append(self.ranking or self.leaderboard)
        return [table for table in (*results, *self.comparison_tables) if table]

    @property
    def printed_tables(self) -> list[TextTable]:
        """Those that are worth a terminal's space."""
        tables = [self.leaderboard, self.cross_table] if self.experiment.is_class else self.tables
        limits = {id(self.by_level): MAX_LEVEL_ROWS_PRINTED, id(self.cross_table): MAX_CROSS_TABLE_PRINTED}
        return [table for table in tables if table and len(table.rows) <= limits.get(id(table), math.inf)]

    def records(self) -> dict[str, Records]:
        """By the stem of the CSV file."""
        return {
            "summary": records.summary_records(self.experiment, self.summary),
            "levels": records.level_records(self.experiment, self.levels),
            "leaderboard": records.leaderboard_records(self.experiment, self.standings),
            "comparisons": records.comparison_records(self.comparisons),
        } | ({"cross-table": records.cross_records(self.matches)} if self.matches else {})


def make_report(results: ExperimentResults) -> ExperimentReport:
    experiment, cube = results.experiment, results.cube.copy()  # a run may be adding to it
    summary = summarise(experiment, cube)
    matches = CrossTable.of(experiment, cube) if experiment.players > 1 else None
    ratings = matches.ratings() if matches and experiment.schedule.has_rivals else ()
    standings = ranked(standings_of(results, cube, summary, ratings))
    warning = " ".join(filter(None, (describe_load(summary.controllers, cube), _describe_mixing(results))))
    lead = f"{describe_results(results)} {warning}".strip()
    levels, comparisons = cells_by_level(experiment, cube), _comparisons(experiment, cube)
    order = [each.controller for each in standings] if experiment.is_class else summary.controllers
    fits_formula_1 = 1 < len(standings) <= len(statistics.FORMULA_1) and not (experiment.is_class or matches)
    return ExperimentReport(
        *(experiment, lead, warning, summary, levels, standings, comparisons),
        charts=charts_of(summary, order),
        leaderboard=leaderboard_table(standings),
        by_level=_levels_table(summary.controllers, levels) if len(levels) > len(summary.cells) else None,
        ranking=ranking_table(summary) if fits_formula_1 else None,
        comparison_tables=_comparison_tables(comparisons),
        matches=matches,
        cross_table=matches.as_text([each.controller for each in standings]) if matches else None,
    )


def write_report(results: ExperimentResults) -> ExperimentReport:
    """Write the CSV files, `report.md`, `tables.tex`, the figures and a class's pages into the results' folder."""
    from .figures import draw_summary

    report, folder = make_report(results), results.folder
    for stem, table in report.records().items():
        write_csv(folder / f"{stem}.csv", *table)
    if results.experiment.is_class:
        write_pages(results, report.summary, report.standings, report.lead, report.cross_table)
    tables = report.tables
    write_text(folder / "tables.tex", latex_page(tables))
    figures = draw_summary(report.charts, folder)
    write_text(folder / "report.md", markdown_page("Experiment", report.lead, tables, figures))
    return report


def describe_results(results: ExperimentResults) -> str:
    experiment = results.experiment
    conditions = experiment.conditions
    if conditions.iterations is not None:
        budget = counted(conditions.iterations, "iteration") + " a move"
    elif conditions.sim_ticks is not None:
        budget = counted(conditions.sim_ticks, "simulated tick") + " a move"
    else:
        budget = f"{spelled(conditions.budget_ms)} ms a move (an overrun is a move of more than "
        budget += f"{allowance_ms(conditions.budget_ms):g} ms)"
    levels = ", ".join(dict.fromkeys(level.source.level for level in experiment.levels))
    played = f"{experiment.size:,}" if results.is_complete else f"{results.played:,} of {experiment.size:,}"
    sides = ", two in each match" if experiment.players > 1 else ""
    lead = f"{played} episodes{sides}. Levels: {levels}. Repeats: {conditions.repeats:,}. Seed: {conditions.seed}."
    lead += f" {budget}."
    return lead if results.versions == [VERSION] else f"{lead} Played by Rollscope {' and '.join(results.versions)}."


def describe_submissions(experiment: Experiment) -> str:
    """How many agents the folders gave, and what else is in them."""
    found = f"Found {counted(len({each.name for each in experiment.entrants if each.is_submission}), 'submission')}."
    names = experiment.left_out
    more = f" and {len(names) - MAX_NAMES_LISTED:,} more" if len(names) > MAX_NAMES_LISTED else ""
    return f"{found} There is no agent in {', '.join(names[:MAX_NAMES_LISTED])}{more}." if names else found


def results_table(summary: Summary) -> TextTable:
    rows = [
        (game or ALL_GAMES, label, *_cell_texts(cell, bool(game)))
        for game, cells in summary.with_totals.items()
        for label, cell in zip(summary.controllers, cells, strict=True)
    ]
    note = (
        "Wilson intervals, and mean scores with one standard error. A game that crashed or was disqualified is not a "
        "win and has no score. Iterations and simulated ticks are means for a move, and overruns count moves."
    )
    return TextTable("Results", ("Game", "Controller", *_CELL_HEADER), rows, 2, note)


def ranking_table(summary: Summary) -> TextTable:
    totals = summary.total_points
    places = statistics.places([(points,) for points in totals])
    firsts = [column.count(statistics.FORMULA_1[0]) for column in zip(*summary.points.values(), strict=True)]
    ranked = sorted(zip(places, summary.controllers, totals, firsts, strict=True), key=lambda row: row[0])
    note = "Each game gives 25, 18, 15, 12, 10, 8, 6, 4, 2 and 1 points, by wins, then score, then fewer ticks."
    rows = [[str(value) for value in row] for row in ranked]
    return TextTable("Formula-1 ranking", ("Place", "Controller", "Points", "Games led"), rows, 2, note)


def _comparison_tables(comparisons: list[Comparison]) -> list[TextTable | None]:
    """That over all games and that within games."""
    overall = [comparison for comparison in comparisons if comparison.game is None]
    by_game = [comparison for comparison in comparisons if comparison.game is not None]
    overall_table = game_table = None
    if overall:
        note = f"McNemar's exact test on the same seeds, with Holm's correction for {counted(len(overall), 'test')}."
        overall_table = _comparison_table("Paired comparisons over all games", overall, note)
    if by_game:
        clear = [comparison for comparison in by_game if comparison.is_clear]
        note = (
            "McNemar's exact test for wins and Wilcoxon's signed-rank test for scores, on the same seeds, with Holm's "
            f"correction for {counted(len(by_game), 'test')}, of which {len(clear):,} found a difference."
        )
        if overall:
            game_table = _comparison_table("Clear differences within games", clear, note)
        else:
            game_table = _comparison_table("Paired comparisons", by_game, note)
    return [overall_table, game_table]


def _comparison_table(title: str, comparisons: list[Comparison], note: str) -> TextTable:
    if len(comparisons) > MAX_COMPARISONS_SHOWN:
        comparisons = sorted(comparisons, key=lambda comparison: comparison.p)[:MAX_COMPARISONS_SHOWN]
        note += f" These are the {MAX_COMPARISONS_SHOWN} clearest; comparisons.csv has them all."
    rows = [
        (
            comparison.game or ALL_GAMES,
            comparison.first,
            comparison.second,
            "win %" if comparison.measure == "wins" else "score",
            with_interval(comparison.difference, 100 if comparison.measure == "wins" else 1, sign="+"),
            p_value(comparison.corrected_p),
        )
        for comparison in comparisons
    ]
    header = ("Game", "A", "B", "Measure", "A - B (95%)", "Corrected p")
    skip = int(bool(comparisons) and comparisons[0].game is None)
    return TextTable(
        title, header[skip:], [row[skip:] for row in rows], 4 - skip, f"{note} Intervals are not corrected."
    )


def _comparisons(experiment: Experiment, cube: np.ndarray) -> list[Comparison]:
    """A class has too many pairs to test them all, so each submission is compared with each baseline.

    In a round robin no two controllers play the same games, so there is nothing to pair.
    """
    if experiment.players > 1:
        return []
    if not experiment.is_class:
        return compare(experiment, cube)
    submitted, baselines = ([e.label for e in experiment.entrants if e.is_submission == each] for each in (True, False))
    return compare(experiment, cube, list(itertools.product(submitted, baselines))) if baselines else []


def _describe_mixing(results: ExperimentResults) -> str:
    processors = {fact(run, "processor") for run in results.record.get("sittings", ())} - {""}
    is_timed = any(entrant.thinks_by_the_clock for entrant in results.experiment.entrants)
    if not is_timed or (len(processors) <= 1 and len(results.versions) == 1):
        return ""
    others = "processors" if len(processors) > 1 else "versions"
    return f"Its games were played by different {others}, so the time budgets may be unfair."


def _levels_table(controllers: Sequence[str], levels: dict[tuple[str, str], list[Cell]]) -> TextTable:
    rows = [
        (*key, label, *_cell_texts(cell, True))
        for key, cells in levels.items()
        for label, cell in zip(controllers, cells, strict=True)
    ]
    note = "Wilson intervals, and mean scores with one standard error."
    return TextTable("By level", ("Game", "Level", "Controller", *_CELL_HEADER), rows, 3, note)


def _cell_texts(cell: Cell, is_one_game: bool) -> tuple[str, ...]:
    return (
        f"{cell.episodes:,}",
        with_interval(cell.win_rate, 100, 0 if is_one_game else 1),
        with_error(cell.score, cell.score_error, 1 if abs(cell.score) >= 10 else 2) if is_one_game else "",
        *(number(count, 0) if count else "" for count in (cell.iterations, cell.simulated_ticks)),
        f"{cell.crashes:,}",
        f"{cell.overruns:,}",
    )
