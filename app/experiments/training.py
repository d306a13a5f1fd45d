"""A learner trained on several seeds at once, on this machine or a cluster."""

import collections
import contextlib
import dataclasses
import hashlib
import itertools
import json
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...engine import Game, GameSource, RollscopeError, load_source
from ...engine.settings import changed
from ...learners.curve_files import CurveFiles, series_of
from ...learners.demonstrations import Demonstration
from ...learners.dqn import DqnTrainer, Policy
from ...learners.dqn.evaluation import GreedyGames
from ...learners.dqn.levels import RunLevels
from ...learners.registry import LEARNERS
from ...learners.reports import GameResults
from ...learners.run_files import WEIGHTS
from ...learners.trainer import Trainer
from ..level_lists import LevelSplit
from . import outputs
from .batches import Arrays, Batch
from .episodes import load_cached
from .experiment import episode_seed
from .pace import StageProgress
from .pools import Pool
from .teachers import TeacherPlan
from .terminal import tell

MAX_SEEDS = 1_000
EVALUATIONS = 20
EVALUATION_GAMES = 16
VARIATIONS, TEST_LEVELS = "fresh variations", "test levels"
NO_LEVELS = LevelSplit()


def curve_settings(steps: int) -> dict[str, int]:
    """Evenly spaced evaluations, few enough that good players' long games do not take all the time.

    Runs go side by side, so each has one thread.
    """
    return {"threads": 1, "evaluate_every": max(1, steps // EVALUATIONS), "evaluation_games": EVALUATION_GAMES}


@dataclass(frozen=True)
class Recipe:
    """One way to train, which is tried with every seed."""

    game: Game
    settings: Any
    demonstrations: tuple[Demonstration, ...] = ()
    learner: str = "dqn"
    split: LevelSplit = NO_LEVELS
    teacher: TeacherPlan | None = None

    def check(self) -> None:
        """Refuse levels that overlap and a teacher that cannot play, before any worker starts."""
        RunLevels.of(self.game, *self.split)
        with self.teacher.opened(self.game) if self.teacher else contextlib.nullcontext():
            pass


@dataclass(frozen=True)
class _TrainingTask:
    learner: str
    source: GameSource
    settings: Any
    demonstrations: tuple[Demonstration, ...]
    seed: int
    steps: int
    test_games: int
    levels: tuple[GameSource, ...]
    test_levels: tuple[GameSource, ...]
    teacher: TeacherPlan | None


@dataclass(frozen=True)
class Curves:
    """The finished runs of one recipe."""

    seeds: list[int]
    steps: np.ndarray  # [evaluations]
    scores: np.ndarray  # [runs, evaluations]: the mean of the games that choose the checkpoint
    test_scores: np.ndarray  # [runs, games]: the best checkpoint on seeds that it has never met
    test_wins: np.ndarray  # [runs, games]
    other_wins: dict[str, np.ndarray]  # the same on VARIATIONS and TEST_LEVELS, if the runs have those


class Training:
    """Runs are counted in steps, so they compare on a loaded machine. One that is stopped midway starts again."""

    def __init__(
        self, folder: Path, recipes: Mapping[str, Recipe], seeds: Sequence[int], steps: int, test_games: int
    ) -> None:
        if not 1 <= len(seeds) <= MAX_SEEDS or steps < 1:
            raise RollscopeError(f"Training needs 1 to {MAX_SEEDS:,} seeds, and at least one step.")
        self.names, self.seeds = list(recipes), list(seeds)
        # No evaluation is skipped, so that all the curves have the same steps.
        settings = {name: changed(r.settings, LEARNERS[r.learner].every_evaluation) for name, r in recipes.items()}
        self._tasks = [
            _TrainingTask(
                recipe.learner,
                recipe.game.source,
                settings[name],
                recipe.demonstrations,
                seed,
                steps,
                test_games,
                tuple(level.source for level in recipe.split.training),
                tuple(level.source for level in recipe.split.test),
                recipe.teacher,
            )
            for seed in seeds
            for name, recipe in recipes.items()
        ]
        description = {
            "games": {name: [r.game.name, r.game.level, r.game.identity] for name, r in recipes.items()},
            "levels": {name: _level_identities(recipe) for name, recipe in recipes.items()},
            "teachers": {name: r.teacher.describe() for name, r in recipes.items() if r.teacher} or None,
            "seeds": self.seeds,
            "steps": steps,
            "test_games": test_games,
            "settings": {name: dataclasses.asdict(each) for name, each in settings.items()},
            "demonstrations": {name: _digest(recipe) for name, recipe in recipes.items()},
            "demonstrated levels": {name: _demonstrated_levels(recipe) for name, recipe in recipes.items()},
        }
        self._batch = Batch(folder, description, len(self._tasks))

    @property
    def provenance(self) -> str:
        """A sentence to add to a report, if the runs are an earlier version's."""
        version = self._batch.earlier_version
        return f" The runs were trained by Rollscope {version}, on the levels as they were then." if version else ""

    def run(self, pool: Pool) -> Generator[StageProgress, None, None]:
        return self._batch.run(_train, self._tasks, pool, "Training")

    def finished(self) -> dict[str, Curves]:
        """The recipes of which any run has finished."""
        return {name: curves for name in self.names if (curves := self.curves(name))}

    def curves(self, name: str) -> Curves | None:
        """None until one of its runs has finished."""
        if not (runs := self._finished(name)):
            return None
        steps, *rest = ([run[key] for run in runs.values()] for key in ("steps", "scores", "test_scores", "test_wins"))
        places = [place for place in (VARIATIONS, TEST_LEVELS) if all(place in run for run in runs.values())]
        others = {place: np.array([run[place] for run in runs.values()]) for place in places}
        scores, test_scores, test_wins = map(np.array, rest)
        return Curves(list(runs), steps[0], scores, test_scores, test_wins, others)

    def write_curves(self, path: Path) -> None:
        rows = (
            (name, seed, *point)
            for name in self.names
            for seed, run in self._finished(name).items()
            for point in zip(run["steps"], run["seconds"].round(2), run["scores"], strict=True)
        )
        outputs.write_csv(path, ("recipe", "seed", "steps", "seconds", "score"), rows)

    def write_weights(self, name: str, folder: Path) -> None:
        """Each finished run's best weights and curves, in `folder/seed-N`."""
        for seed, run in self._finished(name).items():
            unpack_run(run, folder / f"seed-{seed}")

    def _finished(self, name: str) -> dict[int, Arrays]:
        numbers = range(self.names.index(name), len(self._tasks), len(self.names))
        return {self._tasks[number].seed: run for number in numbers if (run := self._batch.result(number))}


def pack_run(trainer: Trainer[Any]) -> Arrays:
    """The best weights and the curves of a run that has no folder, to send back from a worker."""
    contents = {"weights": trainer.pack_best(), "curves": json.dumps(series_of(trainer.progress)).encode()}
    return {name: np.frombuffer(content, np.uint8) for name, content in contents.items()}


def unpack_run(run: Arrays, folder: Path) -> None:
    """An earlier version's runs have no curves."""
    folder.mkdir(parents=True, exist_ok=True)
    outputs.write_bytes(folder / WEIGHTS, run["weights"].tobytes())
    if "curves" in run and (notice := CurveFiles(folder).rewrite(json.loads(run["curves"].tobytes()))):
        tell(notice)


def _level_identities(recipe: Recipe) -> Any:
    if not any(recipe.split):
        return recipe.game.level_identity
    return [recipe.game.level_identity, *([level.level_identity for level in part] for part in recipe.split)]


def _digest(recipe: Recipe) -> str:
    """Of all the play that it learns from, apart from its own."""
    digest = hashlib.sha256(b"taught" if recipe.teacher else b"")
    for demonstration in recipe.demonstrations:
        for _, state, actions in demonstration.stretches(recipe.game):
            digest.update(ascii((demonstration.seed, state.tick, "".join(actions))).encode())
    return digest.hexdigest()


def _demonstrated_levels(recipe: Recipe) -> list[str]:
    return [load_cached(each.source).level_identity for each in recipe.demonstrations]


def _train(tasks: Sequence[_TrainingTask], number: int) -> Arrays:
    task = tasks[number]
    game = load_source(task.source)
    levels, test_levels = (list(map(load_source, sources)) for sources in (task.levels, task.test_levels))
    with task.teacher.opened(game) if task.teacher else contextlib.nullcontext() as teacher:
        options = {"levels": levels, "test_levels": test_levels, "teacher": teacher}
        trainer = LEARNERS[task.learner](game, task.settings, task.seed, **{k: v for k, v in options.items() if v})
        for demonstration in task.demonstrations:
            for stretch in demonstration.stretches(game):
                trainer.demonstrate(*stretch)
        evaluations = collections.deque(trainer.run(task.steps), maxlen=1).pop().evaluations
    seeds, others = [episode_seed(0, game.name, game.level, n) for n in range(task.test_games)], {}
    if isinstance(trainer, DqnTrainer):
        test = _play_in_turn(trainer.best_policy, trainer.levels.training, seeds)
        varied = [level.varied(seed) for level, seed in zip(itertools.cycle(levels), seeds) if trainer.levels.varies]
        for place, some in ((VARIATIONS, varied), (TEST_LEVELS, test_levels)):
            if some:
                others[place] = _play_in_turn(trainer.best_policy, some, seeds).wins
    else:
        test = trainer.play_best(seeds)
    return others | {
        "steps": np.array([evaluation.steps for evaluation in evaluations]),
        "seconds": np.array([evaluation.seconds for evaluation in evaluations]),
        "scores": np.array([evaluation.score for evaluation in evaluations]),
        "test_scores": test.scores,
        "test_wins": test.wins,
        **pack_run(trainer),
    }


def _play_in_turn(policy: Policy, levels: Sequence[Game], seeds: Sequence[int]) -> GameResults:
    games = GreedyGames(policy, list(zip(itertools.cycle(levels), seeds)))
    collections.deque(games, maxlen=0)
    return games.results()
