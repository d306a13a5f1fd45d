"""The rollout-bias paper's Table I and Figure 1, with the ablation of the paper that it builds on."""

import dataclasses
import math
from collections.abc import Generator, Mapping, Sequence
from pathlib import Path

from ....engine.loading import VGDL_GAMES
from ...controller_choices import ControllerChoice
from ...level_lists import ALL_LEVELS
from ...problems import counted
from .. import statistics
from ..documents import TextTable, number, p_value, with_interval
from ..pace import StageProgress
from ..pools import Pool
from ..report import describe_results, ranking_table
from ..request import Conditions, Request
from ..results import ExperimentResults
from ..summary import Summary, compare, summarise
from . import published
from .honey import Honey
from .subject import Findings, Games

VANILLA, ES, ES4, Q, LINEAR_Q = "Vanilla", "ES", "ES 4+1", "Q-learning", "Linear Q"
EVOLUTION, KNOWLEDGE, SAMPLE = "Evolution only", "Knowledge only", "Sample vanilla"
CONTROLLERS = (
    ControllerChoice("mcts", {}, VANILLA),
    ControllerChoice("mcts-es", {}, ES),
    ControllerChoice("mcts-es4", {}, ES4),
    ControllerChoice("mcts-q", {}, Q),
    ControllerChoice("mcts-linear-q", {}, LINEAR_Q),
)
ABLATIONS = (
    ControllerChoice("mcts-es", {"knowledge": (False,)}, EVOLUTION),
    ControllerChoice("mcts-es", {"evolution": (False,)}, KNOWLEDGE),
    ControllerChoice("mcts", {"ending_weight": (None,)}, SAMPLE),
)
QUESTIONS = (  # fixed before any run, so that the correction counts only these
    (Q, VANILLA),
    (Q, ES),
    (ES, VANILLA),
    (ES, SAMPLE),
    (EVOLUTION, VANILLA),
    (KNOWLEDGE, VANILLA),
    (ES, KNOWLEDGE),
    (ES4, ES),
    (LINEAR_Q, Q),
    (LINEAR_Q, VANILLA),
)
TRACED_GAMES = 20


class RolloutBias:
    def __init__(self, folder: Path, gvgai: str | None, conditions: Conditions, ablation: bool = True) -> None:
        self._folder, self._is_official = folder, gvgai is not None
        controllers = CONTROLLERS + ABLATIONS if ablation else CONTROLLERS
        self._games = Games(folder / "games", Request(VGDL_GAMES, controllers, (ALL_LEVELS,), gvgai, conditions))
        traced = dataclasses.replace(conditions, repeats=min(TRACED_GAMES, max(3, conditions.repeats)))
        self._honey = Honey(folder / "weights", gvgai, traced)

    def run(self, pool: Pool) -> Generator[StageProgress, None, None]:
        yield from self._honey.run(pool)
        yield from self._games.run(pool)

    def findings(self) -> Findings:
        results = self._games.results()
        summary = summarise(results.experiment, results.cube)
        tables = {"table-1": _table_one(summary)}
        if EVOLUTION in summary.controllers:
            tables["ablation"] = _ablation(summary)
        tables |= {
            "controllers": _all_controllers(summary),
            "ranking": ranking_table(summary),
            "questions": _questions(results),
            "fluctuation": self._honey.table(),
        }
        return Findings(
            "Rollout bias", describe_games(results, summary, self._is_official), tables, self._honey.draw(self._folder)
        )


def describe_games(results: ExperimentResults, summary: Summary, is_official: bool) -> str:
    sizes = sorted({cell.episodes for cells in summary.cells.values() for cell in cells})
    return (
        f"{'GVGAI’s official games' if is_official else 'The bundled games, which are not the papers’ own'}, "
        f"{sizes[0]}{f' to {sizes[-1]}' if len(sizes) > 1 else ''} games a cell. {describe_results(results)}"
    )


def win_count(figures: published.Figures) -> list[str]:
    """The games that each agent led, by wins and then score. A shared lead is a draw."""
    leads = [[place == 1 for place in statistics.places(row)] for row in figures.values()]
    counts = []
    for agent in range(len(leads[0])):
        alone, drawn = (sum(row[agent] and (sum(row) > 1) == shared for row in leads) for shared in (False, True))
        counts.append(f"{alone} ({counted(drawn, 'draw')})")
    return counts


def _ours(summary: Summary, labels: Sequence[str]) -> published.Figures:
    columns = [summary.controllers.index(label) for label in labels]
    return {
        game: tuple((100 * cells[column].win_rate.value, cells[column].score) for column in columns)
        for game, cells in summary.cells.items()
    }


def _cell(wins: float, score: float) -> str:
    return "" if math.isnan(wins) else f"{number(wins, 0)} ({number(score, 1)})"


def _interleaved(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    return [text for pair in zip(ours, theirs, strict=True) for text in pair]


def _totals(summary: Summary, labels: Sequence[str]) -> list[str]:
    return [with_interval(summary.totals[summary.controllers.index(label)].win_rate, 100) for label in labels]


def _beside(summary: Summary, labels: Sequence[str], theirs: published.Figures) -> tuple[list[str], list[list[str]]]:
    rows = [
        [game, *_interleaved([_cell(*each) for each in ours], [_cell(*each) for each in theirs[game]])]
        for game, ours in _ours(summary, labels).items()
    ]
    means = [number(sum(row[n][0] for row in theirs.values()) / len(theirs)) for n in range(len(labels))]
    rows.append(["Win %, all games", *_interleaved(_totals(summary, labels), means)])
    return ["Game", *_interleaved(labels, [f"{label}: paper" for label in labels])], rows


def _table_one(summary: Summary) -> TextTable:
    note = (
        f"Win % (mean score). The paper is by {published.CHU}, with {published.CHU_GAMES_A_CELL} games a cell. "
        "Win Count is the games that each of the three led, by wins and then score."
    )
    header, rows = _beside(summary, (Q, ES, VANILLA), published.CHU_TABLE)
    played = {g: row for g, row in _ours(summary, (Q, ES, VANILLA)).items() if not math.isnan(sum(map(sum, row)))}
    ours = win_count(played) if played else [""] * 3
    rows.append(["Win Count", *_interleaved(ours, win_count(published.CHU_TABLE))])
    return TextTable("Table I", header, rows, 1, note)


def _ablation(summary: Summary) -> TextTable:
    note = (
        f"Win % (mean score). The paper is by {published.PEREZ}, with {published.PEREZ_GAMES_A_CELL} games a cell. "
        "ES has both evolution and knowledge: it is their KB Fast-Evo. GVGAI's rules have changed since."
    )
    header, rows = _beside(summary, (VANILLA, EVOLUTION, KNOWLEDGE, ES), published.PEREZ_TABLE)
    return TextTable("Perez's ablation", header, rows, 1, note)


def _all_controllers(summary: Summary) -> TextTable:
    labels = [label for label in (SAMPLE, VANILLA, ES, ES4, Q, LINEAR_Q) if label in summary.controllers]
    rows = [[game, *(_cell(*each) for each in row)] for game, row in _ours(summary, labels).items()]
    note = "Win % (mean score), and 95% Wilson intervals over all games."
    if SAMPLE in labels:
        note += " Sample vanilla scales rewards as GVGAI's sample agent does: a win or a loss counts ±10,000,000."
    rows.append(["Win %, all games", *_totals(summary, labels)])
    return TextTable("All the MCTS controllers", ("Game", *labels), rows, 1, note)


def _questions(results: ExperimentResults) -> TextTable:
    labels = {entrant.label for entrant in results.experiment.entrants}
    comparisons = compare(results.experiment, results.cube, [pair for pair in QUESTIONS if labels.issuperset(pair)])
    rows = []
    for overall in (comparison for comparison in comparisons if comparison.game is None):
        pair = overall.first, overall.second
        clear = [c for c in comparisons if c.game and c.is_clear and (c.first, c.second) == pair]
        ahead, behind = (
            _listed({c.game or "": c.measure for c in reversed(clear) if c.difference.value * sign > 0})
            for sign in (1, -1)
        )
        difference = with_interval(overall.difference, 100, sign="+")
        rows.append((*pair, ahead, behind, difference, p_value(overall.corrected_p)))
    note = (
        "Paired on the same seeds. The difference in win % is over all games: McNemar's test, with Holm's correction "
        "for these rows. A game is named where its wins, or else its score (s), differ clearly, with Holm's correction "
        "for all the tests within games. Intervals are not corrected."
    )
    header = ("A", "B", "A is better in", "B is better in", "Win %, A - B (95%)", "Corrected p")
    return TextTable("Paired comparisons", header, rows, 4, note)


def _listed(measures: Mapping[str, str]) -> str:
    return ", ".join(game + (" (s)" if measures[game] == "score" else "") for game in sorted(measures))
