"""Fitted value iteration: sample states, back their values up through the model, and fit θ to them by regression."""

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
from ..dqn.reports import Evaluation
from .features import FEATURE_COUNT
from .policy import Greedy, Transitions
from .runs import RUN_FILE, Fit, FviSettings, Report, Run, read_run, write_run
from .weights import WEIGHTS_FILE, Weights

FIRST_EVALUATION_SEED = 2**40  # so that any smaller seed is unseen
SAVE_EVERY_S = 10.0


def fit(transitions: Transitions, weights: Weights, ridge: float) -> tuple[np.ndarray, float]:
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
        self.weights = self.best_weights = Weights(np.zeros(FEATURE_COUNT), settings.discount)
        self._greedy = Greedy(game, self.weights)
        self._run = Run(game.name, game.identity, seed, settings)
        self._saved_at = time.monotonic()
        if self.folder is not None:
            if self.folder.is_dir() and any(self.folder.glob("*.safetensors")):
                raise RollscopeError(f"{self.folder} already holds a run. Resume it, or choose another folder.")
            self.save()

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
            if time.monotonic() - self._saved_at > SAVE_EVERY_S:
                self.save()
            run = self._run
            share = min(1.0, len(run.history) / self.settings.iterations)
            yield Report(**vars(run.history[-1]), share=share, evaluations=run.evaluations, best=run.best)

    def save(self) -> None:
        if self.folder is None:
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            write_run(self.summary, self.folder)
            self.best_weights.save(self.folder / WEIGHTS_FILE, self.game)
        except OSError as error:
            raise RollscopeError(f"The run cannot be saved in {self.folder}: {error.strerror}.") from None
        self._saved_at = time.monotonic()

    def close(self) -> None:
        self.save()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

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
        weights = self._greedy.weights = Weights(theta, settings.discount)
        results = None
        if iteration % settings.evaluate_every == 0 or iteration == settings.iterations:
            results = self._greedy.play(range(FIRST_EVALUATION_SEED, FIRST_EVALUATION_SEED + settings.evaluation_games))
        seconds += time.perf_counter() - began
        run = dataclasses.replace(run, history=(*run.history, Fit(iteration, steps, seconds, error, weights.by_name)))
        if results is not None:
            score, ticks = float(results.scores.mean()), float(results.ticks.mean())
            evaluation = Evaluation(steps, seconds, score, int(results.wins.sum()), len(results.wins), ticks)
            run = dataclasses.replace(run, evaluations=(*run.evaluations, evaluation))
        is_best = run.best is None or run.best.steps == steps
        self._run, self.weights, self.best_weights = run, weights, weights if is_best else self.best_weights

    def _weights_of(self, stored: Fit) -> Weights:
        return Weights(np.array(list(stored.theta.values())), self.settings.discount)
