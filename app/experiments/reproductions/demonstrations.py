"""The poster's Figure 2: DQN with no demonstrations, with plain injection, and with DQfD."""

import contextlib
import itertools
import tempfile
from collections.abc import Generator
from pathlib import Path

from ....controllers import HUMAN, make_controller
from ....engine import Game, load_game
from ....engine.seeds import nth_seed
from ....learners.demonstrations import Demonstration, record_game
from ....learners.dqn import preset_settings
from ...problems import counted
from .. import statistics
from ..documents import TextTable, p_value, with_interval
from ..pace import StageProgress
from ..pools import Pool
from ..training import Curves, Recipe, Training, curve_settings
from . import published
from .rapid_roll import usable_demonstrations
from .subject import Findings

NONE, INJECTION, DQFD = "No demonstrations", "Plain injection", "DQfD"
SCRIPTED_TICKS = 5_400  # three minutes of play
TEST_GAMES = 20


class Demonstrations:
    def __init__(self, folder: Path, recordings: Path, game_name: str, seeds: range, steps: int) -> None:
        self._folder, self._steps, self._game = folder, steps, load_game(game_name)
        game = self._game
        own = tuple(each for each in usable_demonstrations(recordings, game) if set(each.players) == {HUMAN})
        self._teacher, self._shown = (HUMAN, own) if own else ("scripted", _scripted(game))
        recipes = {NONE: Recipe(game, preset_settings(game, "default", **curve_settings(steps)))}
        for name, method in ((INJECTION, "injection"), (DQFD, "dqfd")):
            settings = preset_settings(game, "default", demonstration_method=method, **curve_settings(steps))
            recipes[name] = Recipe(game, settings, self._shown)
        self._training = Training(folder / "training", recipes, seeds, steps, TEST_GAMES)

    def run(self, pool: Pool) -> Generator[StageProgress, None, None]:
        return self._training.run(pool)

    def findings(self) -> Findings:
        finished = self._training.finished()
        ticks = sum(sum(each.players.values()) for each in self._shown)
        source = "your own play" if self._teacher == HUMAN else "scripted play, not a person's"
        lead = (
            f"{self._game.name}, {self._steps:,} steps a run. The demonstrations are {source}: {ticks:,} ticks of "
            f"{counted(len(self._shown), 'game')}. The claim of {published.POSTER} is that human frames in the replay "
            "memory speed up training. That is plain injection; it gives a plot and no numbers."
            f"{self._training.provenance}"
        )
        tables = {"methods": _methods(finished), "differences": _differences(finished)}
        return Findings("Demonstrations", lead, tables, self._draw(finished))

    def _draw(self, finished: dict[str, Curves]) -> list[tuple[str, str]]:
        from ..figures import draw_curves, drawing

        if not finished:
            return []
        self._training.write_curves(self._folder / "figure-2.csv")
        with drawing(self._folder / "figure-2.png", 7, 4) as figure:
            axes = figure.add_subplot()
            for style, (name, curves) in enumerate(finished.items()):
                draw_curves(axes, curves.steps, curves.scores, f"{name} ({len(curves.seeds)} runs)", style)
            axes.set_title(f"{self._game.name}, {self._teacher} demonstrations: means with 95% intervals", loc="left")
            figure.legend(loc="outside lower center", ncols=3)
        return [(f"Figure 2: learning with and without {self._teacher} demonstrations", "figure-2.png")]


def _scripted(game: Game) -> tuple[Demonstration, ...]:
    games: list[Demonstration] = []
    with tempfile.TemporaryDirectory(prefix="rollscope-", ignore_cleanup_errors=True) as folder:
        while (left := SCRIPTED_TICKS - sum(each.ticks for each in games)) > 0:
            seed = nth_seed(len(games), 0, "demonstrations", "0")
            with contextlib.closing(make_controller("scripted", game, seed)) as player:
                games.append(record_game(game, seed, player.decide, "scripted", Path(folder), max_ticks=left))
    return tuple(games)


def _methods(finished: dict[str, Curves]) -> TextTable:
    rows = []
    for name, curves in finished.items():
        early = curves.scores[:, curves.steps <= max(curves.steps[0], curves.steps[-1] / 4)]
        means = (each.mean(axis=1) for each in (early, curves.scores, curves.test_scores))
        cells = (with_interval(statistics.mean_interval(each), decimals=0) for each in means)
        rows.append((name, str(len(curves.seeds)), *cells, f"{curves.test_wins.sum()} of {curves.test_wins.size}"))
    header = ("Method", "Runs", "First quarter", "Whole run", "Best checkpoint", "Reached the cap")
    note = (
        "Mean evaluation scores, with 95% intervals over runs. The best checkpoint is scored on seeds that it never "
        "met. DQfD's pre-training takes time but no steps."
    )
    return TextTable("Figure 2 in numbers", header, rows, 1, note)


def _differences(finished: dict[str, Curves]) -> TextTable:
    pairs = [(later, earlier) for earlier, later in itertools.combinations(finished, 2)]
    tests = [statistics.welch(*(finished[name].scores.mean(axis=1) for name in pair)) for pair in pairs]
    corrected = statistics.holm([p for _, p in tests])
    rows = [
        (*pair, with_interval(difference, decimals=0, sign="+"), p_value(p))
        for pair, (difference, _), p in zip(pairs, tests, corrected, strict=True)
    ]
    note = "The mean score over the whole run, which is the area under its curve. Welch's test with Holm's correction."
    return TextTable("Which learns faster", ("A", "B", "A - B (95%)", "Corrected p"), rows, 2, note)
