"""Whether DQN wins levels that it has never seen: alone, with the planner as its teacher, and beside random play."""

import collections
import contextlib
import dataclasses
import math
import threading
import time
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ....controllers import make_controller
from ....controllers.teachers import TEACHER_ITERATIONS, make_teacher
from ....engine import Game, GameSource, RollscopeError, load_source, play_episode
from ....engine.settings import changed
from ....learners.dqn import DqnSettings, DqnTrainer, play_games
from ....learners.dqn.levels import RunLevels
from ....learners.reports import GameResults
from ....learners.run_files import WEIGHTS
from ...level_lists import load_split
from ...problems import counted
from .. import outputs, statistics
from ..batches import Arrays, Batch
from ..documents import TextTable, number, with_interval
from ..experiment import episode_seed, locate_games
from ..pace import StageProgress
from ..pools import Pool
from ..request import Conditions
from ..training import pack_run, unpack_run
from .subject import Findings

RANDOM, ALONE, TAUGHT = "random", "alone", "teacher"
ARMS = {RANDOM: "Random", ALONE: "Alone", TAUGHT: "With the planner"}
TEACHER = "planner"
PARTS = {"trained": "Levels trained on", "unseen": "Unseen levels"}
CURVE = ("steps", "seconds", "wins", "games", "varied_wins", "varied_games")  # of an evaluation


@dataclass(frozen=True)
class GeneralisationPlan:
    games: tuple[str, ...]
    gvgai: str | None
    levels: tuple[str, ...]
    test_levels: tuple[str, ...]
    repeats: int
    seed: int
    arms: tuple[str, ...]  # to train now. The report also has any other that the folder holds
    minutes: float
    changes: Mapping[str, str]  # to DQN's settings


@dataclass(frozen=True)
class _Trial:
    """One arm on one game."""

    arm: str
    training: tuple[GameSource, ...]
    test: tuple[GameSource, ...]
    settings: DqnSettings
    cpu_seconds: float
    repeats: int
    seed: int


class Generalisation:
    def __init__(self, folder: Path, plan: GeneralisationPlan) -> None:
        if not 0 < plan.minutes < math.inf:
            raise RollscopeError(f"--minutes must be more than 0, not {plan.minutes}.")
        changed(Conditions(), {"repeats": plan.repeats, "seed": plan.seed})
        self._folder, self._plan = folder, plan
        self._levels = [_levels_of(location, plan) for location in locate_games(plan.games, plan.gvgai)]
        self._games = [levels.training[0].name for levels in self._levels]
        if len(set(self._games)) < len(self._games):
            raise RollscopeError("Two of these games have the same name.")
        self._settings = [
            DqnTrainer.preset(each.training[0], **{**plan.changes, "threads": 1}) for each in self._levels
        ]
        self._batches = {arm: self._batch(arm) for arm in ARMS}

    def _batch(self, arm: str) -> Batch:
        """The arms share their games, levels and seeds. Each has its own minutes and settings."""
        plan = self._plan
        description = {
            "games": [[levels.training[0].name, levels.training[0].identity] for levels in self._levels],
            "levels": [[[g.level_identity for g in part] for part in (e.training, e.test)] for e in self._levels],
            "repeats": plan.repeats,
            "seed": plan.seed,
        }
        if arm in plan.arms:
            description |= {"minutes": plan.minutes, "settings": list(map(dataclasses.asdict, self._settings))}
        return Batch(self._folder / "runs" / arm, description, len(self._games))

    def run(self, pool: Pool) -> Generator[StageProgress, None, None]:
        plan = self._plan
        for arm in dict.fromkeys((RANDOM, *plan.arms)):
            trials = [
                _Trial(
                    arm, _sources(e.training), _sources(e.test), settings, 60 * plan.minutes, plan.repeats, plan.seed
                )
                for e, settings in zip(self._levels, self._settings, strict=True)
            ]
            yield from self._batches[arm].run(_run_trial, trials, pool, ARMS[arm])

    def findings(self) -> Findings:
        finished = {
            arm: runs
            for arm, batch in self._batches.items()
            if (runs := {game: run for index, game in enumerate(self._games) if (run := batch.result(index))})
        }
        trained = {arm: runs for arm, runs in finished.items() if arm != RANDOM}
        self._write_runs(trained)
        tables = {part: self._wins(finished, part) for part in ("unseen", "trained")}
        tables |= {"levels": self._by_level(finished), "training": _training_table(trained)}
        return Findings("Generalisation", self._lead(trained), tables, [])

    def _lead(self, trained: Mapping[str, Mapping[str, Arrays]]) -> str:
        plan = self._plan
        minutes = {arm: float(next(iter(runs.values()))["budget"]) / 60 for arm, runs in trained.items()}
        budgets = "".join(
            f" {ARMS[arm]}: {count:g} minute{'s' * (count != 1)} of one core for each game."
            for arm, count in minutes.items()
        )
        return (
            f"{'GVGAI’s official games' if plan.gvgai else 'Not GVGAI’s official games, which need --gvgai'}. "
            f"DQN trains on levels {' '.join(plan.levels)} and their variations, and is tested on levels "
            f"{' '.join(plan.test_levels)}, which training never opens. Each level is played "
            f"{counted(plan.repeats, 'time')}, on independent seeds and with no search.{budgets} The minutes are CPU "
            f"time, and include evaluations and the teacher, which has {TEACHER_ITERATIONS} iterations for each move."
        )

    def _wins(self, finished: Mapping[str, Mapping[str, Arrays]], part: str) -> TextTable:
        columns = [{game: run[f"{part}_wins"] for game, run in runs.items()} for runs in finished.values()]
        rows = [[game, *(_win_rate(wins[game]) if game in wins else "" for wins in columns)] for game in self._games]
        whole = [list(wins.values()) if len(wins) == len(self._games) else None for wins in columns]
        rows.append(["All games", *(_win_rate(np.concatenate(each)) if each else "" for each in whole)])
        rows.append(["Mean of the games", *(_mean_of_games(each) if each else "" for each in whole)])
        note = (
            "Win %, with 95% intervals. Those of a game and of all games are Wilson's, and hold for these weights: "
            "each game has one training run, and a level without chance plays alike on every seed. That of the mean "
            "is Student's, over the games. An arm has no mean until all its games are done."
        )
        return TextTable(PARTS[part], ("Game", *(ARMS[arm] for arm in finished)), rows, 1, note)

    def _by_level(self, finished: Mapping[str, Mapping[str, Arrays]]) -> TextTable:
        rows = []
        for game, levels in zip(self._games, self._levels, strict=True):
            for part, some in zip(PARTS, (levels.training, levels.test), strict=True):
                for index, level in enumerate(some):
                    cells = (_level_cell(runs[game], part, index) if game in runs else "" for runs in finished.values())
                    rows.append((game, level.level, part, *cells))
        note = f"Wins of {self._plan.repeats} (mean score)."
        return TextTable("Each level", ("Game", "Level", "Use", *(ARMS[arm] for arm in finished)), rows, 3, note)

    def _write_runs(self, trained: Mapping[str, Mapping[str, Arrays]]) -> None:
        points = []
        for arm, runs in trained.items():
            for game, run in runs.items():
                unpack_run(run, self._folder / "weights" / arm / game)
                points += [(arm, game, *point) for point in zip(*(run[f"curve_{name}"] for name in CURVE), strict=True)]
        outputs.write_csv(self._folder / "curves.csv", ("arm", "game", *CURVE), points)


def _levels_of(location: str, plan: GeneralisationPlan) -> RunLevels:
    training, test = load_split(location, plan.levels, plan.test_levels)
    try:
        return RunLevels.of(training[0], training, test)
    except RollscopeError as error:
        raise RollscopeError(f"{training[0].name}: {error}") from None


def _sources(levels: Sequence[Game]) -> tuple[GameSource, ...]:
    return tuple(level.source for level in levels)


def _win_rate(wins: np.ndarray) -> str:
    return with_interval(statistics.wilson(int(wins.sum()), wins.size), 100, decimals=0)


def _mean_of_games(wins: Sequence[np.ndarray]) -> str:
    interval = statistics.mean_interval(np.array([each.mean() for each in wins]))
    return with_interval(statistics.Interval(*np.clip(interval, 0, 1)), 100)


def _level_cell(run: Arrays, part: str, index: int) -> str:
    return f"{run[f'{part}_wins'][index].sum()} ({number(run[f'{part}_scores'][index].mean())})"


def _training_table(trained: Mapping[str, Mapping[str, Arrays]]) -> TextTable:
    counts = ("cpu_seconds", "steps", "kept_steps", "teacher_moves")
    rows = [
        (game, ARMS[arm], *(number(float(run[name]), 0) for name in counts))
        for arm, runs in trained.items()
        for game, run in runs.items()
    ]
    header = ("Game", "Arm", "CPU seconds", "Steps", "Weights from step", "Teacher's moves")
    return TextTable("Training", header, rows, 2, f"The weights are in weights/ARM/GAME/{WEIGHTS}.")


def _run_trial(trials: Sequence[_Trial], index: int) -> Arrays:
    trial = trials[index]
    training, test = (list(map(load_source, sources)) for sources in (trial.training, trial.test))
    trainer, result = (None, {}) if trial.arm == RANDOM else _train(trial, training)
    for part, levels in zip(PARTS, (training, test), strict=True):
        played = []
        for level in levels:
            seeds = [episode_seed(trial.seed, level.name, level.level, repeat) for repeat in range(trial.repeats)]
            played.append(play_games(level, trainer.best_policy, seeds) if trainer else _play_at_random(level, seeds))
        result[f"{part}_scores"], _, result[f"{part}_wins"] = map(np.array, zip(*played, strict=True))
    return result


def _train(trial: _Trial, levels: Sequence[Game]) -> tuple[DqnTrainer, Arrays]:
    """It stops early by the cost of an evaluation, so that the last one is within the budget too."""
    teacher = make_teacher(TEACHER, levels[0]) if trial.arm == TAUGHT else None
    began = before = _cpu_seconds()
    trainer = DqnTrainer(levels[0], trial.settings, trial.seed, levels=levels, teacher=teacher)
    costs = collections.defaultdict[int, float](float)  # of each evaluation, by the number of those before it
    evaluated = teacher_moves = 0
    for report in trainer.run():
        now, teacher_moves = _cpu_seconds(), report.teacher_moves
        if report.phase == "evaluating" or len(report.evaluations) > evaluated:
            costs[evaluated] += now - before
        before, evaluated = now, len(report.evaluations)
        if report.steps and now - began + costs[evaluated - 1] >= trial.cpu_seconds:
            break
    collections.deque(trainer.run(minutes=0), maxlen=0)  # which only evaluates
    facts = {
        "budget": trial.cpu_seconds,
        "cpu_seconds": _cpu_seconds() - began,
        "steps": trainer.steps,
        "kept_steps": trainer.kept_steps,
        "teacher_moves": teacher_moves,
        **pack_run(trainer),
    }
    facts |= {f"curve_{name}": [getattr(each, name) for each in trainer.evaluations] for name in CURVE}
    return trainer, {name: np.asarray(value) for name, value in facts.items()}


def _cpu_seconds() -> float:
    """The process's, except in a cluster's worker, whose threads run several tasks."""
    return time.process_time() if threading.current_thread() is threading.main_thread() else time.thread_time()


def _play_at_random(level: Game, seeds: Sequence[int]) -> GameResults:
    ends = []
    for seed in seeds:
        state = level.start(seed)
        with contextlib.closing(make_controller("random", level, seed)) as player:
            collections.deque(play_episode(state, player.decide), maxlen=0)
        ends.append((state.score, state.tick, state.status == "win"))
    return GameResults(*map(np.array, zip(*ends, strict=True)))
