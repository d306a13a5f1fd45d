"""The tables of an experiment, and the files that hold them."""

from dataclasses import dataclass

from ..problems import counted
from . import statistics
from .documents import TextTable, latex_page, markdown_page, number, p_value, with_error, with_interval
from .episodes import allowance_ms
from .machine import VERSION
from .outputs import write_csv, write_text
from .request import spelled
from .results import ExperimentResults
from .summary import Cell, Comparison, Summary, compare, summarise

ALL_GAMES = "all games"
MAX_COMPARISONS_SHOWN = 60  # in a table; comparisons.csv has them all


@dataclass(frozen=True)
class ExperimentReport:
    lead: str
    summary: Summary
    comparisons: list[Comparison]
    ranking: TextTable | None
    overall: TextTable | None
    by_game: TextTable | None

    @property
    def tables(self) -> list[TextTable]:
        return [results_table(self.summary), *filter(None, (self.ranking, self.overall, self.by_game))]


def make_report(results: ExperimentResults) -> ExperimentReport:
    cube = results.cube.copy()  # a run may be adding to it
    summary, comparisons = summarise(results.experiment, cube), compare(results.experiment, cube)
    ranking = ranking_table(summary) if len(summary.controllers) > 1 else None
    return ExperimentReport(describe_results(results), summary, comparisons, ranking, *_comparison_tables(comparisons))


def write_report(results: ExperimentResults) -> ExperimentReport:
    """Write the CSV files, `report.md`, `tables.tex` and the figures into the results' folder."""
    from .figures import draw_summary

    report, folder = make_report(results), results.folder
    _write_summary(report.summary, results)
    _write_comparisons(report.comparisons, results)
    write_text(folder / "tables.tex", latex_page(report.tables))
    figures = draw_summary(report.summary, folder)
    write_text(folder / "report.md", markdown_page("Experiment", report.lead, report.tables, figures))
    return report


def describe_results(results: ExperimentResults) -> str:
    experiment = results.experiment
    conditions = experiment.conditions
    if conditions.iterations is not None:
        budget = counted(conditions.iterations, "iteration") + " a move"
    else:
        budget = f"{spelled(conditions.budget_ms)} ms a move (an overrun is a move of more than "
        budget += f"{allowance_ms(conditions.budget_ms):g} ms)"
    levels = ", ".join(dict.fromkeys(level.source.level for level in experiment.levels))
    played = f"{experiment.size:,}" if results.is_complete else f"{results.played:,} of {experiment.size:,}"
    lead = f"{played} episodes. Levels: {levels}. Repeats: {conditions.repeats:,}. Seed: {conditions.seed}. {budget}."
    version = results.record.get("rollscope", VERSION)
    return lead if version == VERSION else f"{lead} Played by Rollscope {version}."


def results_table(summary: Summary) -> TextTable:
    rows = [_cell_row(game, label, cell) for game, label, cell in _cells(summary)]
    header = ("Game", "Controller", "Games", "Win % (95%)", "Score", "Iterations", "Crashes", "Overruns")
    note = (
        "Wilson intervals, and mean scores with one standard error. A game that crashed or was disqualified is not a "
        "win and has no score. Iterations are the mean for a move, and overruns count moves."
    )
    return TextTable("Results", header, rows, 2, note)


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


def _cells(summary: Summary) -> list[tuple[str | None, str, Cell]]:
    rows = summary.with_totals.items()
    return [(game, *pair) for game, cells in rows for pair in zip(summary.controllers, cells, strict=True)]


def _cell_row(game: str | None, label: str, cell: Cell) -> tuple[str, ...]:
    return (
        game or ALL_GAMES,
        label,
        f"{cell.episodes:,}",
        with_interval(cell.win_rate, 100, 0 if game else 1),
        with_error(cell.score, cell.score_error, 1 if abs(cell.score) >= 10 else 2) if game else "",
        number(cell.iterations, 0) if cell.iterations else "",
        f"{cell.crashes:,}",
        f"{cell.overruns:,}",
    )


def _write_summary(summary: Summary, results: ExperimentResults) -> None:
    header = ["game", "controller", "episodes", "wins", "win_rate", "win_rate_low", "win_rate_high", "score"]
    header += ["score_error", "ticks", "iterations", "crashes", "overruns", "disqualified", "formula_1_points"]
    rows = []
    for game, label, cell in _cells(summary):
        score = (cell.score, cell.score_error) if game else (None, None)
        points = (summary.points[game] if game else summary.total_points)[summary.controllers.index(label)]
        rest = (cell.ticks, cell.iterations, cell.crashes, cell.overruns, cell.disqualified, points)
        rows.append((game or ALL_GAMES, label, cell.episodes, cell.wins, *cell.win_rate, *score, *rest))
    write_csv(results.folder / "summary.csv", header, rows)


def _write_comparisons(comparisons: list[Comparison], results: ExperimentResults) -> None:
    header = ("game", "first", "second", "measure", "pairs", "difference", "low", "high", "p", "corrected_p")
    rows = (
        (c.game or ALL_GAMES, c.first, c.second, c.measure, c.pairs, *c.difference, c.p, c.corrected_p)
        for c in comparisons
    )
    write_csv(results.folder / "comparisons.csv", header, rows)
