"""A run of DQN: training, evaluations, reports and checkpoints."""

import collections
import dataclasses
import math
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...engine import Action, Game, GameSource, RollscopeError, State, load_source
from ...engine.actions import as_action
from ...engine.settings import changed, describe
from ...engine.state import as_seed
from ..tensor_files import blaming, read_facts, read_tensors
from .actors import EVALUATION_SEEDS
from .checkpoint import CHECKPOINT, KIND, VERSION, WEIGHTS, RunFolder, RunSummary
from .curves import Curves
from .evaluation import Trial
from .footprint import require_room
from .policy import Policy
from .reports import Evaluation, Report, Sample, best_of
from .settings import DqnSettings, preset_settings
from .training import Training

REPORT_EVERY_S = 0.1
SAVE_EVERY_S = 60.0
SAVE_EVERY_BYTES = 200_000_000  # of new frames, so that the save on closing is always short

Folder = str | os.PathLike[str]


class Trainer:
    """One thread runs, saves and closes it. Any thread may configure it, demonstrate to it and take its policies."""

    def __init__(
        self, game: Game, settings: DqnSettings | None = None, seed: int = 0, folder: Folder | None = None
    ) -> None:
        settings = changed(DqnSettings(), vars(settings)) if settings else preset_settings(game)
        require_room(game, settings)
        self.game = game
        self.settings = settings
        self.seed = as_seed(seed)
        self.evaluations: tuple[Evaluation, ...] = ()
        self._training = Training(game, settings, self.seed)
        self._curves = Curves()
        self._offered: collections.deque[tuple[str, State, list[Action]]] = collections.deque()
        self._evaluating: Iterator[None] | None = None
        self._last_word: tuple[Evaluation, Policy] | None = None  # see `conclude`
        self._is_whole = True  # false while in the middle of an update, and so after a failure in one
        self._saved_at = 0.0
        self.policy = self.best_policy = self._snapshot()
        self._folder = None if folder is None else RunFolder.for_new_run(Path(folder))

    @classmethod
    def resume(cls, folder: Folder, game: Game | None = None) -> Self:
        """Go on from a run's last checkpoint. It holds its own game and level, which must have `game`'s rules."""
        path = Path(folder) / CHECKPOINT
        read_facts(path, KIND, VERSION, game)
        held = RunFolder(Path(folder))
        try:
            arrays, facts = read_tensors(path, KIND, VERSION, game)
            with blaming(path, KIND):
                run, source = RunSummary.from_facts(facts), GameSource(**facts["source"])
                same = game if game is not None and game.source.layout == source.layout else load_source(source)
                trainer = cls(same, run.settings, run.seed)
            training = trainer._training
            held.restore(trainer.game, arrays, facts, training.memories, training.layout)
            with blaming(path, KIND):
                trainer._restore(arrays, facts, run)
        except BaseException:
            held.release()
            raise
        trainer._folder = held
        return trainer

    @property
    def steps(self) -> int:
        return self._training.counts.steps

    @property
    def seconds(self) -> float:
        return self._curves.seconds

    @property
    def history(self) -> tuple[Sample, ...]:
        return self._curves.history

    def configure(self, **changes: Any) -> None:
        """Change live settings."""
        settings = changed(self.settings, changes)
        for field in describe(settings):
            if not field.live and getattr(settings, field.name) != getattr(self.settings, field.name):
                raise RollscopeError(f"The setting '{field.name}' is locked once a run has started.")
        require_room(self.game, settings)
        self.settings = settings

    def demonstrate(self, name: str, state: State, actions: Iterable[Action | str]) -> None:
        """Offer play that began at `state`, an action for each tick. Ticks of `name` that it has are left out."""
        if state.game.identity != self.game.identity:
            raise RollscopeError(f"The demonstration {name} is of other rules than this run's {self.game.name}.")
        self._offered.append((name, state.copy(), [as_action(action) for action in actions]))

    def run(self, steps: int | None = None, minutes: float | None = None) -> Iterator[Report]:
        """Train until the run has `steps` in all, or for ever, or for `minutes` and then evaluate once more.

        The clock stops between reports.
        """
        deadline = math.inf if minutes is None else self.seconds + 60 * minutes
        goal = math.inf if steps is None else steps
        while self.seconds < deadline:
            going, report = self._spell(goal, min(REPORT_EVERY_S, deadline - self.seconds))
            yield report
            if not going:
                return
        if self.evaluations and self.steps > self.evaluations[-1].steps:
            self._evaluating = self._evaluating or self._evaluate()
            while self._evaluating:
                yield self._spell(goal, REPORT_EVERY_S)[1]

    def conclude(self) -> Iterator[Report]:
        """Evaluate the newest policy, if no evaluation has, so that the weights file holds it should it be the best.

        It counts only until the next evaluation, since a run that goes on from here must equal one that never stopped.
        """
        if not self.evaluations or self.steps == self.evaluations[-1].steps:
            return
        policy, sample = self._snapshot(), self._curves.measure(self._training, 0.0)
        trial = self._trial(policy)
        for _ in trial:
            yield dataclasses.replace(self._report(sample), phase="evaluating")
        self._last_word = self._evaluation(trial), policy
        evaluations = (*self.evaluations, self._last_word[0])
        yield dataclasses.replace(self._report(sample), evaluations=evaluations, best=best_of(evaluations))

    def save(self) -> None:
        """Write a checkpoint, then the best weights. An evaluation that is under way begins again after a resume."""
        if self._folder is None or not self._is_whole:
            return
        while self._offered:
            self._training.demonstrations.add(*self._offered.popleft())
        arrays, facts = self._training.stored()
        origin = {"seed": self.seed, "settings": vars(self.settings)}
        curves = {"history": list(map(vars, self._curves.to_now())), "evaluations": list(map(vars, self.evaluations))}
        facts |= origin | curves | {"source": dataclasses.asdict(self.game.source)}
        if self._last_word:
            facts["last_word"], arrays["last_word"] = vars(self._last_word[0]), self._last_word[1].vector
        self._folder.save(self.game, arrays | {"best": self.best_policy.vector}, facts, self._training.memories)
        policy, steps = self._worth_keeping()
        policy.save(self._folder.path / WEIGHTS, self.game, origin | {"steps": steps})
        self._saved_at = self._curves.seconds

    def close(self) -> None:
        """Save, and let go of the folder."""
        try:
            self.save()
        finally:
            if self._folder is not None:
                self._folder.release()
            self._folder = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _worth_keeping(self) -> tuple[Policy, int]:
        """The policy for the weights file, and the steps that it was trained for."""
        evaluations = self.evaluations + (self._last_word[:1] if self._last_word else ())
        best = best_of(evaluations)
        if best is None or len(evaluations) == 1:  # the first is of untrained weights
            return self._snapshot(), self.steps
        return self._last_word[1] if self._last_word and best is self._last_word[0] else self.best_policy, best.steps

    def _spell(self, steps: float, seconds: float) -> tuple[bool, Report]:
        began = time.perf_counter()
        self._is_whole = False
        going = self._work(steps, began + seconds, began)
        self.policy = self._snapshot()
        sample = self._curves.measure(self._training, time.perf_counter() - began)
        self._is_whole = True
        self._save_if_due()
        return going, self._report(sample)

    def _work(self, steps: float, until: float, began: float) -> bool:
        """Work until a report is due. Return whether there is more to do."""
        training, evaluations = self._training, len(self.evaluations)
        while True:
            if (settings := self.settings) is not training.settings:
                training.apply(settings)
            if self._offered:
                self._training.demonstrations.add(*self._offered.popleft())
            elif self._evaluating:
                next(self._evaluating, None)
            elif training.owes_update:
                training.advance()
            elif self._is_evaluation_due():
                self._evaluating = self._evaluate()
            elif self.steps < steps:
                training.advance()
            else:
                return False
            if len(self.evaluations) > evaluations:
                seconds = self._curves.seconds + time.perf_counter() - began
                self.evaluations = (*self.evaluations[:-1], dataclasses.replace(self.evaluations[-1], seconds=seconds))
                return True
            if time.perf_counter() >= until:
                return True

    def _is_evaluation_due(self) -> bool:
        """Evaluations fall on multiples of `evaluate_every`, once training has paid for the last and grown by 1%."""
        if not self.evaluations:
            return True
        last, settings = self.evaluations[-1], self.settings
        wait = 1
        if settings.evaluation_share is not None:
            wait = max(last.games * last.ticks / settings.repeat / settings.evaluation_share, last.steps / 100, wait)
        return self.steps % settings.evaluate_every < settings.games and self.steps - last.steps >= wait

    def _evaluate(self) -> Iterator[None]:
        policy = self._snapshot()
        trial = self._trial(policy)
        yield from trial
        self.evaluations += (self._evaluation(trial),)
        self._last_word = None
        if best_of(self.evaluations) is self.evaluations[-1]:
            self.best_policy = policy
        self._evaluating = None

    def _trial(self, policy: Policy) -> Trial:
        return Trial(self.game, policy, range(EVALUATION_SEEDS, EVALUATION_SEEDS + self.settings.evaluation_games))

    def _evaluation(self, trial: Trial) -> Evaluation:
        results = trial.results()
        score, wins, ticks = float(results.scores.mean()), int(results.wins.sum()), float(results.ticks.mean())
        return Evaluation(self.steps, self._curves.seconds, score, wins, len(results.scores), ticks)

    def _snapshot(self) -> Policy:
        learner = self._training.learner
        return Policy(learner.layout, learner.as_array(learner.average))

    def _save_if_due(self) -> None:
        if self._folder is not None and (
            self._curves.seconds - self._saved_at >= SAVE_EVERY_S
            or self._folder.unsaved_bytes(self._training.memories) >= SAVE_EVERY_BYTES
        ):
            began = time.perf_counter()
            self.save()
            self._curves.seconds += time.perf_counter() - began

    def _report(self, sample: Sample) -> Report:
        training, limit = self._training, self.settings.demonstration_limit
        full = f"The room for {limit:,} steps of demonstrations is full, so this run learns from no more of them."
        return Report(
            "evaluating" if self._evaluating else training.phase,
            sample,
            self.evaluations,
            best_of(self.evaluations),
            len(training.actors.memory),
            training.demonstrations.steps,
            training.counts.demonstrations_sampled,
            full if training.demonstrations.is_full else None,
        )

    def _restore(self, arrays: Mapping[str, np.ndarray], facts: Mapping[str, Any], run: RunSummary) -> None:
        self._training.restore(arrays, facts)
        self._curves = Curves(run.history)
        self._saved_at = self._curves.seconds
        self.evaluations = run.evaluations
        self.policy = self._snapshot()
        self.best_policy = Policy(self._training.layout, arrays["best"])
        if "last_word" in facts:
            self._last_word = Evaluation(**facts["last_word"]), Policy(self._training.layout, arrays["last_word"])
