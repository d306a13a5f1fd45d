"""Figure 1 of the rollout-bias paper: the weights of the "honey" feature through survivezombies, level 0."""

import dataclasses
from collections.abc import Generator, Sequence
from pathlib import Path

import numpy as np

from ....engine import RollscopeError, load_source, play_episode
from ...controller_choices import parse_choice
from ..batches import Arrays, Batch
from ..documents import TextTable, with_interval
from ..experiment import Episode, opened, prepare
from ..outputs import write_csv
from ..pace import StageProgress
from ..pools import Pool
from ..request import Conditions, Request
from ..statistics import mean_interval

FEATURE = "honey"
EARLY_TICKS = 25
SPAN_TICKS = 25
LEARNERS = (
    "mcts-q:label=Q-learning",
    "mcts-es:label=ES, lasting",
    "mcts-es:restart_ticks=1:label=ES, restarted each tick",
    "mcts-es:rescore=false:label=ES, lasting, parent never rescored",
)


def normalised(weights: np.ndarray) -> np.ndarray:
    """[ticks, actions], with each tick's weights divided by the sum of their sizes."""
    sizes = np.abs(weights).sum(axis=1, keepdims=True)
    return weights / np.where(sizes > 0, sizes, 1)


def movement(weights: np.ndarray, ticks: int = 1) -> np.ndarray:
    """How far the normalised weights move in this many ticks, summed over the actions: from 0 to 2."""
    shares = normalised(weights)
    return np.abs(shares[ticks:] - shares[:-ticks]).sum(axis=1)


def fluctuation(weights: np.ndarray) -> tuple[float, float, float, float]:
    """The movement in a tick early and later on, that in a longer span, and the % of ticks with a new favourite."""
    later = weights[EARLY_TICKS:]
    changes = 100.0 * (np.diff(later.argmax(axis=1)) != 0)
    early, late, span, favourite = (
        float(values.mean()) if len(values) else np.nan
        for values in (movement(weights)[:EARLY_TICKS], movement(later), movement(later, SPAN_TICKS), changes)
    )
    return early, late, span, favourite


class Honey:
    def __init__(self, folder: Path, gvgai: str | None, conditions: Conditions) -> None:
        self._experiment = prepare(
            Request(("survivezombies",), tuple(map(parse_choice, LEARNERS)), ("0",), gvgai, conditions)
        )
        self._tasks = [self._experiment.episode(number) for number in range(self._experiment.size)]
        description = dataclasses.asdict(conditions) | {
            "rules": [self._experiment.levels[0].identity],
            "levels": [load_source(self._experiment.levels[0].source).level_identity],
            "settings": {entrant.label: entrant.settings for entrant in self._experiment.entrants},
        }
        self._batch = Batch(folder, description, len(self._tasks))

    def run(self, pool: Pool) -> Generator[StageProgress, None, None]:
        return self._batch.run(_trace, self._tasks, pool, "Tracing weights")

    def table(self) -> TextTable:
        rows = []
        for label, games in self._traces().items():
            measures = np.array([fluctuation(game["weights"]) for game in games]).reshape(-1, 4)
            intervals = [mean_interval(column[~np.isnan(column)]) for column in measures.T]
            cells = (with_interval(each, 1, decimals) for each, decimals in zip(intervals, (3, 3, 3, 1), strict=True))
            rows.append((label, str(len(games)), *cells))
        header = ("Learner", "Games", f"A tick, first {EARLY_TICKS}", "A tick, later", f"{SPAN_TICKS} ticks, later")
        note = (
            f"How far the normalised weights of '{FEATURE}' move, summed over the actions: 0 is not at all, and 2 the "
            "most. Means over games, with 95% intervals. The paper says that the ES converges quickly while "
            "Q-learning keeps fluctuating, and gives no measure."
        )
        return TextTable(
            "Figure 1: how much the weights fluctuate", (*header, "New favourite, % of ticks"), rows, 1, note
        )

    def draw(self, folder: Path) -> list[tuple[str, str]]:
        """Plot the seed on which the shortest of the learners' games is longest."""
        from ..figures import COLORS, DASHES, drawing

        traces = self._traces()
        seeds = list(zip(*traces.values(), strict=False))
        if not seeds:
            return []
        games = dict(zip(traces, max(seeds, key=lambda row: min(len(game["ticks"]) for game in row)), strict=True))
        with drawing(folder / "figure-1.png", 9, 1.9 * len(games)) as figure:
            panels = figure.subplots(len(games), sharex=True, sharey=True)
            for axes, (label, game) in zip(panels, games.items(), strict=True):
                for n, (action, weights) in enumerate(zip(game["actions"], normalised(game["weights"]).T, strict=True)):
                    axes.plot(game["ticks"], weights, color=COLORS[n], linestyle=DASHES[n % 5], lw=0.9, label=action)
                axes.set_title(label, loc="left")
                axes.margins(x=0)
            panels[-1].set_xlabel("Tick")
            figure.supylabel(f"Normalised weight of '{FEATURE}'", fontsize=10)
            figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=6)
        rows = (
            (label, tick, action, weight)
            for label, game in games.items()
            for tick, weights in zip(game["ticks"], game["weights"], strict=True)
            for action, weight in zip(game["actions"], weights, strict=True)
        )
        write_csv(folder / "figure-1.csv", ("learner", "tick", "action", "weight"), rows)
        return [(f"Figure 1: the normalised weights of '{FEATURE}' through survivezombies, level 0", "figure-1.png")]

    def _traces(self) -> dict[str, list[Arrays]]:
        labels = [entrant.label for entrant in self._experiment.entrants]
        results = [self._batch.result(number) for number in range(len(self._tasks))]
        seeds = [results[start : start + len(labels)] for start in range(0, len(results), len(labels))]
        return {label: [game for row in seeds if all(row) and (game := row[n])] for n, label in enumerate(labels)}


def _trace(tasks: Sequence[Episode], number: int) -> Arrays:
    level, entrant, _, seed = tasks[number]
    game = load_source(level.source)
    ticks, weights, actions = [], [], ()
    with opened(entrant, game, seed, {}) as controller:
        for tick, decision, _ in play_episode(game.start(seed), controller.decide):
            if (table := decision.weights) is not None and FEATURE in table.rows:
                ticks.append(tick)
                weights.append(table.values[table.rows.index(FEATURE)])
                actions = table.columns
    if not ticks:
        raise RollscopeError(f"This {game.name} has no '{FEATURE}' to follow.")
    return {"ticks": np.array(ticks), "weights": np.array(weights), "actions": np.array(actions)}
