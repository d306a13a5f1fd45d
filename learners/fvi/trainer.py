"""Fitted value iteration: sample states, back their values up through the model, and fit θ to them by regression."""

import contextlib
import dataclasses
import math
import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from ...engine import Game, RollscopeError, load_source
from ...engine.rapid_roll import RAPID_ROLL_RULES
from ..reports import SCORE, Chart, GameResults, RunProgress, TrainingReport, evaluation_seeds
from ..run_files import WEIGHTS, newest
from ..tensor_files import MadeFor
from ..trainer import Trainer
from . import lookahead
from .features import FEATURE_COUNT
from .policy import Greedy, SampledStates, play_games
from .runs import RUN_FILE, Fit, FviSettings, Run, read_run, write_run
from .weights import Weights

FIRST_SAVE_S, SAVE_EVERY_S = 1.0, 10.0  # the time between saves doubles from one to the other
_LIBRARIES_BYTES = 200_000_000  # Python, numpy and numba


def fit(transitions: SampledStates, weights: Weights, ridge: float) -> tuple[np.ndarray, float]:
    """One iteration: the next θ, and the root mean square of its residuals.

        y = max_a [r(s, a) + γ·θᵀφ(next(s, a))]        θ ← argmin mean (θᵀφ(s) − y)² + ridge·‖θ − θ_old‖²

    The Rapid Roll poster (Stanford CS229) has the reward outside the maximum, as R(s). Here it belongs to the move,
    as it does for DQN. The ridge pulls towards the last θ, so a feature that no sample has keeps its weight.
    """
    features, rewards, successors = transitions
    states, count = features.shape
    later = (successors.reshape(-1, count) @ weights.theta).reshape(rewards.shape)
    targets = (rewards + weights.discount * later).max(axis=1)
    gram = features.T @ features / states + ridge * np.eye(count)
    theta = np.linalg.lstsq(gram, features.T @ targets / states + ridge * weights.theta)[0]
    return theta, float(np.sqrt(np.mean((features @ theta - targets) ** 2)))


class FviTrainer(Trainer[FviSettings]):
    """The same seed and settings give the same weights, however often the run is stopped and resumed."""

    name, label, needs, run_file = "fvi", "FVI", (RAPID_ROLL_RULES,), RUN_FILE
    charts = (SCORE, Chart("Bellman error", "root mean square", ("error",)), Chart("θ by feature", "θ", ("theta",)))
    ends_by_itself = True
    read = staticmethod(read_run)

    def _set_up(self) -> None:
        self.policy = self._weights(np.zeros(FEATURE_COUNT))
        self._greedy = Greedy(self.game, self.policy)
        self._run = Run(self.game.name, self.game.identity, self.seed, self.settings)
        self._ahead: tuple[float, Weights] | None = None  # see `_consider_weights`
        for kernel in (lookahead.sample_states, lookahead.play_greedily):  # so that compiling is not training time
            kernel.load()
        self._saved_at, self._between_saves_s = time.perf_counter(), FIRST_SAVE_S

    @staticmethod
    def _preset(game: Game, preset: str) -> FviSettings:
        return FviSettings()

    @staticmethod
    def memory_needed(game: Game, settings: FviSettings) -> int:
        return _LIBRARIES_BYTES + settings.states * (len(game.actions) + 1) * (FEATURE_COUNT + 4) * 8

    @classmethod
    def _load(cls, folder: Path, game: Game | None) -> Self:
        run = read_run(folder)
        own = load_source(run.source)
        if game is not None and game.identity != own.identity:
            raise RollscopeError(f"The run in {folder} is of {own.name}, not of {game.name}.")
        trainer = cls(own, run.settings, run.seed)
        trainer._run = run
        if run.history:
            trainer.policy = trainer._weights_of(run.history[-1])
        trainer._consider_weights(newest(folder / WEIGHTS))
        return trainer

    @property
    def summary(self) -> Run:
        return dataclasses.replace(self._run, settings=self.settings)

    @property
    def progress(self) -> RunProgress:
        return RunProgress(self._run.history, self._run.evaluations, self._run.best)

    @property
    def best_weights(self) -> Weights:
        """The newest, until there is an evaluation."""
        steps = best.steps if (best := self._run.best) else None
        return next((self._weights_of(each) for each in self._run.history if each.steps == steps), self.policy)

    def play_best(self, seeds: Sequence[int]) -> GameResults:
        return play_games(self.game, self.best_weights, seeds)

    def pack_best(self) -> bytes:
        return self.best_weights.pack(self.game)

    def run(self, steps: int | None = None, minutes: float | None = None) -> Iterator[TrainingReport]:
        """It reports on each iteration, and ends after those of its settings. A step is a sampled state."""
        deadline = math.inf if minutes is None else self.progress.seconds + 60 * minutes
        goal = math.inf if steps is None else steps
        while len(self._run.history) < self.settings.iterations:
            if self.progress.steps >= goal or self.progress.seconds >= deadline:
                return
            self._iterate()
            if self.folder and time.perf_counter() - self._saved_at > min(SAVE_EVERY_S, self._between_saves_s):
                self._save(self.folder)
                self._between_saves_s *= 2
            run, fitted = self._run, self._run.history[-1]
            status = f"iteration {fitted.iteration}, Bellman error {fitted.error:.3f}"
            share = min(1.0, fitted.iteration / self.settings.iterations)
            yield TrainingReport("training", fitted, status, share, run.evaluations, run.best, self.saved.notice)

    def _save(self, folder: Path, is_last: bool = False) -> None:
        best, weights = self._run.best, self.best_weights
        if self._ahead and (best is None or best.ticks < self._ahead[0]):
            weights = self._ahead[1]
        with contextlib.suppress(OSError):  # the files' own failures then say why
            folder.mkdir(parents=True, exist_ok=True)
        self._store(folder, weights.pack(self.game), lambda: write_run(self.summary, folder), is_last)
        self._saved_at = time.perf_counter()

    def _consider_weights(self, path: Path) -> None:
        """A crash can leave a weights file that is newer than the run's file. Keep it until the run scores as well."""
        with contextlib.suppress(RollscopeError):  # the next save replaces a damaged file
            weights = self._greedy.weights = Weights.load(path, self.game)
            if weights.theta.any() and all(each.theta != weights.by_name for each in self._run.history):
                results = self._greedy.play(evaluation_seeds(self.settings.evaluation_games))
                self._ahead = float(results.ticks.mean()), weights

    def _iterate(self) -> None:
        run, settings, began = self._run, self.settings, time.perf_counter()
        iteration = len(run.history) + 1
        steps, seconds = (run.history[-1].steps, run.history[-1].seconds) if run.history else (0, 0.0)
        steps += settings.states
        self._greedy.weights = self.policy
        seed = random.Random(f"{run.seed} {iteration}").getrandbits(63)
        theta, error = fit(
            self._greedy.sample(settings.states, settings.exploration, seed), self.policy, settings.ridge
        )
        weights = self._greedy.weights = self._weights(theta)
        results = None
        if iteration % settings.evaluate_every == 0 or iteration == settings.iterations:
            results = self._greedy.play(evaluation_seeds(settings.evaluation_games))
        seconds += time.perf_counter() - began
        run = dataclasses.replace(run, history=(*run.history, Fit(iteration, steps, seconds, error, weights.by_name)))
        if results is not None:
            run = dataclasses.replace(run, evaluations=(*run.evaluations, results.evaluation(steps, seconds)))
        self._run, self.policy = run, weights

    def _weights_of(self, stored: Fit) -> Weights:
        return self._weights(np.array(list(stored.theta.values())))

    def _weights(self, theta: np.ndarray) -> Weights:
        return Weights(theta, self.settings.discount, MadeFor.of(self.game))
