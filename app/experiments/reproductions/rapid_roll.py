"""The Rapid Roll poster's Table 1 and its learning curve."""

from collections.abc import Generator, Sequence
from pathlib import Path

import numpy as np

from ....controllers import HUMAN
from ....engine import Game, load_game
from ....engine.loading import RAPID_ROLL_GAMES
from ....learners.demonstrations import Demonstration, collect
from ....learners.dqn import preset_settings
from ...controller_choices import ControllerChoice
from .. import statistics
from ..documents import TextTable, with_error, with_interval
from ..pace import StageProgress
from ..pools import Pool
from ..request import Conditions, Request
from ..summary import Summary, summarise
from ..training import Recipe, Training, curve_settings
from . import published
from .subject import Findings, Games

PLAYERS = (
    ControllerChoice("random", {}, "Random"),
    ControllerChoice("scripted", {}, "Scripted"),
    ControllerChoice("fvi", {}, "FVI"),
    ControllerChoice("dqn", {}, "DQN"),
)


def usable_demonstrations(location: Path, game: Game) -> tuple[Demonstration, ...]:
    """A damaged file is an error, since leaving it out would change the result."""
    found = collect(location, game)
    return (found.required() if found.damaged else found).demonstrations


class RapidRollPoster:
    def __init__(self, folder: Path, recordings: Path, conditions: Conditions, seeds: range, steps: int) -> None:
        self._folder, self._steps = folder, steps
        self._games = Games(folder / "games", Request(RAPID_ROLL_GAMES, PLAYERS, conditions=conditions))
        games = [load_game(name) for name in RAPID_ROLL_GAMES]
        self._human = [[d for d in usable_demonstrations(recordings, g) if d.is_whole_game_by(HUMAN)] for g in games]
        recipes = {g.name: Recipe(g, preset_settings(g, "default", **curve_settings(steps))) for g in games}
        self._training = Training(folder / "training", recipes, seeds, steps, conditions.repeats)

    def run(self, pool: Pool) -> Generator[StageProgress, None, None]:
        yield from self._games.run(pool)
        yield from self._training.run(pool)

    def findings(self) -> Findings:
        results = self._games.results()
        summary = summarise(results.experiment, results.cube)
        lead = (
            "The poster does not give its game's rules, so ours are set to make random play score as it did there. "
            f"Compare the order of the players, not their scores.{self._training.provenance}"
        )
        tables = {"table-1": self._table_1(summary), "training": self._training_table()}
        return Findings("Rapid Roll", lead, tables, self._draw(summary))

    def _table_1(self, summary: Summary) -> TextTable:
        labels = ("Random", "Human", "Scripted", "FVI", "DQN")
        rows = []
        for level, (game, cells) in enumerate(summary.cells.items()):
            by_label = dict(zip(summary.controllers, cells, strict=True))
            scores = {label: with_error(cell.score, cell.score_error) for label, cell in by_label.items()}
            caps = {label: f"{cell.wins} of {cell.episodes}" for label, cell in by_label.items() if cell.episodes}
            if human := self._human[level]:
                scores["Human"], caps["Human"] = _human_cells(human)
            poster = {label: row[level] for label, row in published.POSTER_TABLE.items()}
            for measure, texts in (("Score", scores), ("Reached the cap", caps), ("Poster's score", poster)):
                rows.append((game.removeprefix("rapid-roll-"), measure, *(texts.get(label, "") for label in labels)))
        note = (
            "Mean scores with one standard error. The cap of 10,000 ticks is our 'Inf'. FVI and DQN have the shipped "
            "weights. Human is your own whole games among the demonstrations, and is empty without any. Scripted is a "
            f"program with a 200 ms reaction time. The published scores are from {published.POSTER}."
        )
        return TextTable("Table 1", ("Level", "Measure", *labels), rows, 2, note)

    def _training_table(self) -> TextTable:
        rows = [
            (
                name.removeprefix("rapid-roll-"),
                str(len(curves.seeds)),
                with_interval(statistics.mean_interval(curves.test_scores.mean(axis=1)), decimals=0),
                f"{curves.test_wins.sum()} of {curves.test_wins.size}",
            )
            for name, curves in self._training.finished().items()
        ]
        note = "Each run's best checkpoint, on seeds that it never met. The 95% interval is over runs."
        header = ("Level", "Runs", "Score (95%)", "Reached the cap")
        return TextTable(f"DQN trained afresh for {self._steps:,} steps", header, rows, 1, note)

    def _draw(self, summary: Summary) -> list[tuple[str, str]]:
        from ..figures import COLORS, DASHES, draw_curves, drawing

        finished = self._training.finished()
        if not finished:
            return []
        self._training.write_curves(self._folder / "learning-curve.csv")
        with drawing(self._folder / "learning-curve.png", 4.5 * len(finished), 3.6) as figure:
            panels = figure.subplots(1, len(finished), squeeze=False)[0]
            for axes, (name, curves) in zip(panels, finished.items(), strict=True):
                draw_curves(axes, curves.steps, curves.scores, "DQN in training, with its 95% interval", 0)
                for style, label in enumerate(("Random", "Scripted", "FVI"), 1):
                    score = summary.cells[name][summary.controllers.index(label)].score
                    axes.axhline(score, color=COLORS[style], linestyle=DASHES[style], label=label)
                axes.set_title(f"{name}, {len(curves.seeds)} runs", loc="left")
            figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2 * len(finished))
        return [("The learning curve", "learning-curve.png")]


def _human_cells(games: Sequence[Demonstration]) -> tuple[str, str]:
    scores = np.array([game.score for game in games], float)
    wins = sum(game.status == "win" for game in games)
    return with_error(*statistics.mean_and_error(scores)), f"{wins} of {len(games)}"
