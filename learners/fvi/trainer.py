"""Fitted value iteration: sample states, back their values up through the model, and fit θ to them by regression."""

import contextlib
import dataclasses
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...engine import Game, RollscopeError, load_game
from ...engine.loading import RAPID_ROLL_GAMES
from ...engine.settings import changed, describe
from ..dqn.evaluation import evaluation_seeds
from ..dqn.reports import Evaluation
from ..run_files import Saved, newest, save_run
from ..tensor_files import MadeFor
from . import lookahead
from .features import FEATURE_COUNT
from .policy import Greedy, SampledStates
from .runs import RUN_FILE, Fit, FviSettings, Report, Run, read_run, write_run
from .weights import WEIGHTS_FILE, Weights

FIRST_SAVE_S, SAVE_EVERY_S = 1.0, 10.0  # the time between saves doubles from one to the other


def fit(transitions: SampledStates, weights: Weights, ridge: float) -> tuple[np.ndarray, float]:
    """One iteration: the next θ, and the root mean square of its residuals.

        y = max_a [r(s, a) + γ·θᵀφ(next(s, a))]        θ ← argmin mean (θᵀφ(s) − y)² + ridge·‖θ − θ_old‖²

    The poster has the reward outside the maximum, as R(s). Here it belongs to the move, as it does for DQN. The ridge
    pulls towards the last θ, so a rare feature that no sample has keeps its weight.
    """
    features, rewards, successors = transitions
    states, count = features.shape
    later = (successors.reshape(-1, count) @ weights.theta).reshape(rewards.shape)
    targets = (rewards + weights.discount * later).max(axis=1)
    gram = features.T @ features / states + ridge * np.eye(count)
    theta = np.linalg.lstsq(gram, features.T @ targets / states + ridge * weights.theta)[0]
    return theta, float(np.sqrt(np.mean((features @ theta - targets) ** 2)))


class FviTrainer:
    """One run. The same seed and settings give the same weights, however often it is stopped and resumed."""

    def __init__(self, game: Game, settings: FviSettings, seed: int = 0, folder: Path | None = None) -> None:
        self.game = game
        self.settings = changed(settings, dataclasses.asdict(settings))
        self.folder = None if folder is None else Path(folder)
        self.weights = self.best_weights = self._weights(np.zeros(FEATURE_COUNT))
        self._greedy = Greedy(game, self.weights)
        self._run = Run(game.name, game.identity, seed, settings)
        self._ahead: tuple[float, Weights] | None = None  # see `_consider_weights`
        self.saved = Saved()  # what came of the latest save
        for kernel in (lookahead.sample_states, lookahead.play_greedily):  # so that compiling takes no minutes
            kernel.load()
        self._saved_at, self._between_saves_s = time.perf_counter(), FIRST_SAVE_S
        if self.folder is not None:
            if any(self.folder.glob("*.safetensors")) or (self.folder / RUN_FILE).exists():
                raise RollscopeError(f"{self.folder} already holds a run. Resume it, or choose another folder.")
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise RollscopeError(f"{self.folder}: a run cannot be kept here ({error.strerror}).") from None
            self._save()

    @classmethod
    def resume(cls, folder: Path) -> Self:
        run = read_run(folder := Path(folder))
        game = load_game(run.game) if run.game in RAPID_ROLL_GAMES else None
        if game is None or game.identity != run.identity:
            raise RollscopeError(f"{folder / RUN_FILE}: this run is for other rules than this version has.")
        trainer = cls(game, run.settings, run.seed)
        trainer.folder, trainer._run = folder, run
        by_steps = {each.steps: each for each in run.history}
        if run.history:
            trainer.weights = trainer.best_weights = trainer._weights_of(run.history[-1])
        if run.best and run.best.steps in by_steps:
            trainer.best_weights = trainer._weights_of(by_steps[run.best.steps])
        trainer._consider_weights(newest(folder / WEIGHTS_FILE))
        return trainer

    @property
    def summary(self) -> Run:
        return dataclasses.replace(self._run, settings=self.settings)

    def configure(self, **changes: Any) -> None:
        """Change live settings, from any thread."""
        for field in describe(self.settings):
            if field.name in changes and not field.live:
                raise RollscopeError(f"The setting '{field.name}' cannot change once a run has started.")
        self.settings = changed(self.settings, changes)

    def run(self, minutes: float | None = None) -> Iterator[Report]:
        """Iterate until the settings' iterations are done, or `minutes` have been spent, reporting on each."""
        spent = 0.0
        while len(self._run.history) < self.settings.iterations and (minutes is None or spent < 60 * minutes):
            began = time.perf_counter()
            self._iterate(began)
            spent += time.perf_counter() - began
            if time.perf_counter() - self._saved_at > min(SAVE_EVERY_S, self._between_saves_s):
                self._save()  # one that fails is reported, and the run goes on
                self._between_saves_s *= 2
            run = self._run
            share = min(1.0, len(run.history) / self.settings.iterations)
            yield Report(
                **vars(run.history[-1]),
                share=share,
                evaluations=run.evaluations,
                best=run.best,
                notice=self.saved.notice,
            )

    def save(self) -> None:
        self._save()
        self.saved.require_whole()

    def close(self) -> None:
        self._save(is_last=True)
        self.saved.require_whole()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _save(self, is_last: bool = False) -> None:
        if (folder := self.folder) is None:
            return
        best, weights = self._run.best, self.best_weights
        if self._ahead and (best is None or best.ticks < self._ahead[0]):
            weights = self._ahead[1]
        with contextlib.suppress(OSError):  # the files' own failures then say why
            folder.mkdir(parents=True, exist_ok=True)
        content = weights.pack(self.game)
        self.saved = save_run(
            folder / WEIGHTS_FILE, content, folder / RUN_FILE, lambda: write_run(self.summary, folder), is_last
        )
        self._saved_at = time.perf_counter()

    def _consider_weights(self, path: Path) -> None:
        """Weights are saved first, so they may be ahead of the run's file. They then stay until they are equalled."""
        with contextlib.suppress(RollscopeError):  # the next save replaces a damaged file
            weights = self._greedy.weights = Weights.load(path, self.game)
            if weights.theta.any() and all(each.theta != weights.by_name for each in self._run.history):
                results = self._greedy.play(evaluation_seeds(self.settings.evaluation_games))
                self._ahead = float(results.ticks.mean()), weights

    def _iterate(self, began: float) -> None:
        run, settings = self._run, self.settings
        iteration = len(run.history) + 1
        steps, seconds = (run.history[-1].steps, run.history[-1].seconds) if run.history else (0, 0.0)
        steps += settings.states
        self._greedy.weights = self.weights
        seed = random.Random(f"{run.seed} {iteration}").getrandbits(63)
        theta, error = fit(
            self._greedy.sample(settings.states, settings.exploration, seed), self.weights, settings.ridge
        )
        weights = self._greedy.weights = self._weights(theta)
        results = None
        if iteration % settings.evaluate_every == 0 or iteration == settings.iterations:
            results = self._greedy.play(evaluation_seeds(settings.evaluation_games))
        seconds += time.perf_counter() - began
        run = dataclasses.replace(run, history=(*run.history, Fit(iteration, steps, seconds, error, weights.by_name)))
        if results is not None:
            score, ticks = float(results.scores.mean()), float(results.ticks.mean())
            evaluation = Evaluation(steps, seconds, score, int(results.wins.sum()), len(results.wins), ticks)
            run = dataclasses.replace(run, evaluations=(*run.evaluations, evaluation))
        is_best = run.best is None or run.best.steps == steps
        self._run, self.weights, self.best_weights = run, weights, weights if is_best else self.best_weights

    def _weights_of(self, stored: Fit) -> Weights:
        return self._weights(np.array(list(stored.theta.values())))

    def _weights(self, theta: np.ndarray) -> Weights:
        return Weights(theta, self.settings.discount, MadeFor.of(self.game))
