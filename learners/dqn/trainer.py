"""A run of DQN: training, evaluations, reports and checkpoints."""

import collections
import contextlib
import dataclasses
import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from ...engine import FRAMES, MODEL, Game, RollscopeError, State
from ...engine.external import EnvironmentFault
from ...engine.opponents import Opponent
from ..reports import Activity, Evaluation, GameResults, LostGame, RunProgress, TrainingReport
from ..run_files import CHECKPOINT, WEIGHTS, newest
from ..tensor_files import read_facts, read_tensors
from ..trainer import Trainer
from .backends import gpu_notice
from .checkpoint import CHECKPOINT_FORMAT, RunFolder, RunSummary, read_run
from .curves import CHARTS, CurveRecorder, Sample
from .evaluation import Examination, play_games
from .footprint import memory_needed
from .levels import RunLevels, stored_levels
from .opponent import checked_opponent, opposed, require_same_opponent
from .policy import WEIGHTS_FORMAT, Policy, require_layers, require_network
from .selection import Candidate, Selection
from .settings import PRESETS, DqnSettings, preset_settings
from .teaching import Teacher, TeacherError
from .training import TrainingLoop

REPORT_EVERY_S = 0.1
FIRST_SAVE_S, SAVE_EVERY_S = 5.0, 60.0  # the time between saves grows from one to the other
SAVE_EVERY_BYTES = 200_000_000  # of new frames, so that the save on closing is always short


class DqnTrainer(Trainer[DqnSettings]):
    name, label, needs = "dqn", "DQN", (FRAMES,)
    run_file, charts, presets = CHECKPOINT, CHARTS, PRESETS
    takes_demonstrations = takes_levels = True
    every_evaluation = MappingProxyType({"evaluation_share": None})
    _preset = staticmethod(preset_settings)
    memory_needed = staticmethod(memory_needed)
    read = staticmethod(read_run)

    def _set_up(
        self,
        levels: Sequence[Game] = (),
        test_levels: Sequence[Game] = (),
        teacher: Teacher | None = None,
        network: Any = None,
        opponent: Opponent | None = None,
    ) -> None:
        """With `levels`, it trains on those and their variations. `network` is a user's own `nn.Module`.

        On one side of a two-player game, the other player moves at random unless there is an `opponent`.
        """
        self.opponent = opponent = checked_opponent(opponent or self.game.opponent, teacher)
        self.game = self.game.against(None)
        if not isinstance(teacher, Teacher | None):
            raise RollscopeError(f"A teacher comes from make_teacher(name, game), and is not {teacher!r}.")
        if teacher and MODEL not in self.game.capabilities:
            raise RollscopeError(
                f"A teacher needs {MODEL}, which {self.game.name} does not have. Record its play instead."
            )
        levels, test_levels = tuple(levels), tuple(test_levels)
        self.levels = opposed(RunLevels.of(self.game, levels, test_levels), opponent)
        self.lost_games: tuple[LostGame, ...] = ()  # in the latest evaluation
        self._has_levels, self._network = bool(levels), network
        self._held_out = self.levels.held_out(self.settings.evaluation_games)
        self._left_out: str | None = None  # a demonstration on a test level
        self._training = TrainingLoop(self.levels, self.settings, self.seed, network)
        self._training.teacher, self._taught_by = teacher, teacher and teacher.name
        self._teacher_settings = teacher and teacher.settings
        self._curves = CurveRecorder()
        self._offered: collections.deque[tuple[str, State, list[str]]] = collections.deque()
        self._evaluating: Iterator[None] | None = None
        self._is_whole = True  # false while in the middle of an update, and so after a failure in one
        self._saved_at = 0.0
        self._began = 0.0  # when the present time slice did, by `perf_counter`
        self.policy = self._snapshot()
        self._selection = Selection(self.policy)
        self._files: RunFolder | None = None

    @classmethod
    def preset(cls, game: Game, preset: str = "default", **changes: Any) -> DqnSettings:
        """An environment's defaults depend on the `view`."""
        super().preset(game, preset)
        return preset_settings(game, preset, **changes)

    @staticmethod
    def advice(settings: DqnSettings) -> str | None:
        return gpu_notice(settings.device)

    @classmethod
    def _load(
        cls,
        folder: Path,
        game: Game | None,
        levels: Sequence[Game] = (),
        teacher: Teacher | None = None,
        network: Any = None,
        opponent: Opponent | None = None,
    ) -> Self:
        """`levels` are checked against the run's own. A file holds no code, so a teacher must be given again."""
        path = newest(folder / CHECKPOINT)
        arrays, facts = read_tensors(path, CHECKPOINT_FORMAT, game)
        with CHECKPOINT_FORMAT.reading(path):
            run = RunSummary.from_facts(facts)
            require_network(facts, network)
            require_same_opponent(run.opponent, run.opponent_settings, opponent := opponent or (game and game.opponent))
            games = stored_levels([run.source, *run.levels, *run.test_levels], [*filter(None, [game]), *levels])
            first = games[run.source]
            own, test = ([games[source] for source in sources] for sources in (run.levels, run.test_levels))
            options = {"teacher": teacher, "network": network, "opponent": opponent}
            trainer = cls(first, run.settings, run.seed, levels=own, test_levels=test, **options)
            if game and trainer.levels.is_test(game) and game is not first:
                raise RollscopeError(f"this run is on another level ({first.level}), and only tests on {game.level}.")
            if teacher is None:
                trainer._taught_by, trainer._teacher_settings = run.teacher, run.teacher_settings
            if "layers" in facts:
                require_layers(facts["layers"], trainer._training.layout)
        training, trainer._files = trainer._training, RunFolder(folder)
        trainer._files.restore(trainer.game, arrays, facts, training.memories, training.layout)
        with CHECKPOINT_FORMAT.reading(path):
            trainer._restore(arrays, facts, run)
        trainer._consider_weights(newest(folder / WEIGHTS))
        return trainer

    @property
    def steps(self) -> int:
        return self._training.counts.steps

    @property
    def seconds(self) -> float:
        return self._curves.seconds

    @property
    def progress(self) -> RunProgress:
        return RunProgress(self._curves.to_now(), self.evaluations, self.best)

    @property
    def written_progress(self) -> RunProgress:
        """With the evaluation that `conclude` made."""
        final = (self._selection.final.evaluation,) if self._selection.final else ()
        return dataclasses.replace(self.progress, evaluations=self.evaluations + final)

    @property
    def evaluations(self) -> tuple[Evaluation, ...]:
        return self._selection.evaluations

    @property
    def best(self) -> Evaluation | None:
        return self._selection.best

    @property
    def best_policy(self) -> Policy:
        return self._selection.best_policy

    @property
    def kept_steps(self) -> int:
        """The steps that the policy in the weights file was trained for."""
        return kept.evaluation.steps if (kept := self._selection.kept()) else self.steps

    @property
    def warning(self) -> str | None:
        if self.kept_steps > (first := self.settings.observe_steps):
            return None
        if self.steps > first:
            reason = "No later ones did as well in an evaluation."
        else:
            reason = f"Learning from play begins after {first:,} steps, and the run has {self.steps:,}."
        return f"these weights are untrained, apart from any pre-training. {reason}"

    def play_best(self, seeds: Sequence[int]) -> GameResults:
        return play_games(self.game.against(self.opponent), self.best_policy, seeds)

    def pack_best(self) -> bytes:
        return self.best_policy.pack(self.game, self._origin())

    def demonstrate(self, name: str, state: State, actions: Iterable[str]) -> None:
        if not isinstance(state, State):
            raise RollscopeError(f"The demonstration {name} must begin at a State, not at {type(state).__name__}.")
        if state.game.identity != self.game.identity:
            raise RollscopeError(f"The demonstration {name} is of other rules than this run's {self.game.name}.")
        if self.levels.is_test(state.game):
            self._left_out = f"Play on level {state.game.level} is left out, since that is a test level."
            return
        self._offered.append((name, state.copy(), [self.game.action_named(action) for action in actions]))

    def run(self, steps: int | None = None, minutes: float | None = None) -> Iterator[TrainingReport]:
        """A run of `minutes` ends with an evaluation. Its clock stops between reports and to load demonstrations."""
        began, allowed = self.seconds, math.inf if minutes is None else 60 * minutes
        goal = math.inf if steps is None else steps
        while self.seconds < began + allowed:
            going, sample = self._time_slice(goal, min(REPORT_EVERY_S, began + allowed - self.seconds))
            yield self._report(sample, max(self.steps / max(goal, 1), (self.seconds - began) / allowed))
            if not going:
                return
        if self.evaluations and self.steps > self.evaluations[-1].steps:
            self._evaluating = self._evaluating or self._evaluate()
            while self._evaluating:
                yield self._report(self._time_slice(goal, REPORT_EVERY_S)[1])

    def conclude(self) -> Iterator[TrainingReport]:
        """Evaluate the newest policy, if no evaluation has, so that the weights file holds it should it be the best.

        The next regular evaluation discards this one, so that a run that goes on equals one that never stopped.
        """
        if not self.evaluations or self.steps == self.evaluations[-1].steps:
            return
        policy, sample = self._snapshot(), self._curves.measure(self._training, 0.0)
        examination = self._examination(policy)
        for _ in examination.games:
            yield self._report(sample, phase="evaluating")
        self.lost_games = examination.lost_games()
        final = self._selection.final = Candidate(examination.evaluation(self.steps, self.seconds), policy)
        evaluations, kept = (*self.evaluations, final.evaluation), self._selection.kept() or final
        yield dataclasses.replace(self._report(sample), evaluations=evaluations, best=kept.evaluation)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._training.release()

    def _time_slice(self, steps: float, seconds: float) -> tuple[bool, Sample]:
        self._began = time.perf_counter()
        self._is_whole = False
        try:
            going = self._work(steps, self._began + seconds)
        except (TeacherError, EnvironmentFault):  # neither comes in the middle of an update
            self._evaluating = None
            self._end_time_slice()
            raise
        return going, self._end_time_slice()

    def _end_time_slice(self) -> Sample:
        self.policy = self._snapshot()
        sample = self._curves.measure(self._training, time.perf_counter() - self._began)
        self._is_whole = True
        self._save_if_due()
        return sample

    def _work(self, steps: float, until: float) -> bool:
        """Work until a report is due. Return whether there is more to do."""
        training, evaluations = self._training, len(self.evaluations)
        while True:
            if (settings := self.settings) is not training.settings:
                training.apply(settings)
            if self._offered:
                began = time.perf_counter()
                training.demonstrate(*self._offered.popleft())
                self._began += time.perf_counter() - began  # which takes it off the run's clock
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
            if len(self.evaluations) > evaluations or time.perf_counter() >= until:
                return True

    def _is_evaluation_due(self) -> bool:
        """Evaluations fall on multiples of `evaluate_every`, once training has paid for the last and grown by 1%."""
        if not self.evaluations:
            return True
        last, settings = self.evaluations[-1], self.settings
        wait = 1
        if settings.evaluation_share is not None:
            wait = max(
                (last.games + last.varied_games) * last.ticks / settings.repeat / settings.evaluation_share,
                last.steps / 100,
                wait,
            )
        return self.steps % settings.evaluate_every < settings.games and self.steps - last.steps >= wait

    def _evaluate(self) -> Iterator[None]:
        policy = self._snapshot()
        examination = self._examination(policy)
        yield from examination.games
        self.lost_games = examination.lost_games()
        seconds = self.seconds + time.perf_counter() - self._began
        self._selection.add(Candidate(examination.evaluation(self.steps, seconds), policy))
        self._evaluating = None

    def _examination(self, policy: Policy) -> Examination:
        return Examination(policy, self.levels, self._held_out, self.settings.evaluation_games)

    def _candidate(self, policy: Policy, steps: int, seconds: float) -> Candidate:
        """Evaluate a stored policy at once."""
        examination = self._examination(policy)
        collections.deque(examination.games, maxlen=0)
        return Candidate(examination.evaluation(steps, seconds), policy)

    def _snapshot(self) -> Policy:
        return self._training.policy()

    def _kept_policy(self) -> Policy:
        return kept.policy if (kept := self._selection.kept()) else self._snapshot()

    def _save_now(self, is_last: bool) -> None:
        if self._is_whole:
            while self.folder and self._offered:
                self._training.demonstrate(*self._offered.popleft())
            super()._save_now(is_last)

    def _save_if_due(self) -> None:
        if self.folder is None or self._files is None:
            return
        if self.seconds - self._saved_at >= min(SAVE_EVERY_S, max(FIRST_SAVE_S, 2 * self._saved_at)) or (
            self.saved.is_whole and self._files.unsaved_bytes(self._training.memories) >= SAVE_EVERY_BYTES
        ):
            began = time.perf_counter()
            self._save(self.folder)
            if self.steps:  # before that, it is part of loading the demonstrations
                self._saved_at = self._curves.seconds = self.seconds + time.perf_counter() - began

    def _save(self, folder: Path, is_last: bool = False) -> None:
        """An evaluation that is under way is not saved, and begins again after a resume."""
        files = self._files = self._files or RunFolder(folder)
        (arrays, facts), (best_arrays, best_facts) = self._training.stored(), self._selection.stored()
        facts |= self._origin() | best_facts | {"history": list(map(vars, self._curves.to_now()))}
        facts |= {"source": dataclasses.asdict(self.game.source), "own_network": self._network is not None}
        for name, levels in (("levels", self.levels.training * self._has_levels), ("test_levels", self.levels.test)):
            facts[name] = [dataclasses.asdict(level.source) for level in levels]
        facts["teacher_settings"] = self._teacher_settings
        if self.opponent:
            facts |= {"opponent": self.opponent.name, "opponent_settings": self.opponent.settings}
        if self._network is not None:
            facts["layers"] = self._training.layout.shapes
        facts["demonstration_steps"] = self._training.demonstrations.steps
        self._store(
            folder,
            self._kept_policy().pack(self.game, self._origin() | {"steps": self.kept_steps}),
            lambda: files.save(self.game, arrays | best_arrays, facts, self._training.memories),
            is_last,
        )
        self._saved_at = self.seconds

    def _origin(self) -> dict[str, Any]:
        return {"seed": self.seed, "settings": vars(self.settings), "teacher": self._taught_by}

    def _report(self, sample: Sample, share: float = 1.0, phase: Activity | None = None) -> TrainingReport:
        training, limit = self._training, self.settings.demonstration_limit
        full = f"The room for {limit:,} steps of demonstrations is full, so this run learns from no more of them."
        is_loading = self._offered and not self.steps
        if phase is None:
            phase = "evaluating" if self._evaluating else "loading" if is_loading else training.phase
        return TrainingReport(
            phase,
            sample,
            f"{phase}, {sample.steps:,} steps, {sample.steps_per_second:,.0f} a second, ε {sample.epsilon:.2f}",
            min(share, 1.0),
            self.evaluations,
            self.best,
            self.saved.notice or (full if training.demonstrations.is_full else self._left_out),
            len(training.actors.memory),
            training.demonstrations.steps,
            training.counts.demonstrations_sampled,
            training.counts.teacher_moves,
        )

    def _restore(self, arrays: Mapping[str, np.ndarray], facts: Mapping[str, Any], run: RunSummary) -> None:
        self._training.restore(arrays, facts)
        self._curves = CurveRecorder(run.history)
        self._saved_at = self._curves.seconds
        self.policy = self._snapshot()
        selection = self._selection
        selection.restore(arrays, facts, run.evaluations, run.best)
        if facts["version"] == 1:  # its evaluations played nearly one game, so no later one can be compared with them
            if best := selection.best:
                selection.best = self._candidate(selection.best_policy, best.steps, best.seconds).evaluation
            if final := selection.final:
                selection.final = self._candidate(final.policy, final.evaluation.steps, final.evaluation.seconds)

    def _consider_weights(self, path: Path) -> None:
        """Weights are saved first, so they may be ahead of the checkpoint. They are then kept until they are beaten."""
        with contextlib.suppress(RollscopeError), WEIGHTS_FORMAT.reading(path):  # the next save replaces a damaged file
            steps = int(read_facts(path, WEIGHTS_FORMAT)["training"]["steps"])
            if steps >= self.steps:
                policy = Policy(self._training.layout, Policy.load(path, self.game, self._network).vector)
                kept = self._kept_policy().weights
                if not all(np.array_equal(kept[name], weights) for name, weights in policy.weights.items()):
                    self._selection.consider(self._candidate(policy, steps, self.seconds))
