"""The algorithm: play, remember, update. Its course depends only on the seed, and not on any clock or thread."""

import dataclasses
import math
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...engine import RollscopeError, State
from ...engine.kernels.rng import Rng
from ...engine.seeds import nth_seed
from ..reports import Activity
from .actors import Actors
from .backends import make_learner
from .curriculum import Curriculum, Opening
from .demonstrations import DemonstrationMemory
from .layout import Layout
from .levels import RunLevels
from .memory import Memory, Minibatch
from .policy import Policy
from .sampling import ReturnSettings
from .settings import DqnSettings
from .teaching import Teacher, TeacherError, Teaching


@dataclass
class Counts:
    steps: int = 0
    owed: float = 0.0  # transitions that the steps played have earned, and that are not yet trained on
    pretrained: int = 0  # updates
    demonstrations_sampled: int = 0
    demonstrations_owed: float = 0.0  # the part of a transition that their share has earned and not yet had
    loss_sum: float = 0.0
    batch_share: float = 0.0
    demonstrated_at: int = 0  # the step at which the newest demonstration came
    lessons: int = 0
    teacher_moves: int = 0

    @property
    def teacher_work(self) -> int:
        """A lesson counts as one more move, so that empty ones cannot go on for ever."""
        return self.teacher_moves + self.lessons


class TrainingLoop:
    def __init__(self, levels: RunLevels, settings: DqnSettings, seed: int, network: Any = None) -> None:
        self.layout = Layout(levels.training[0], settings, network)
        self._player: ThreadPoolExecutor | None = None
        self.teacher: Teacher | None = None
        self._seed = seed
        self._lesson: Generator[int, None, None] | None = None
        self._lesson_moves = 0
        self.counts = Counts()
        self._generator = np.random.default_rng(seed % 2**64)
        self._rng = Rng(state=int(self._generator.integers(2**63)))
        self.learner = make_learner(self.layout, settings, self.layout.first_weights(self._generator), levels.training)
        self.curriculum = Curriculum(levels, seed)
        self.actors = Actors(self.curriculum, self.layout, settings, self._generator)
        self.teaching = Teaching(self.curriculum, self.layout, settings)
        self.demonstrations = DemonstrationMemory(self.layout, settings)
        self.apply(settings)

    def apply(self, settings: DqnSettings) -> None:
        """Use these live settings from the next update on."""
        self.settings = self.actors.settings = settings
        self._batch = Minibatch(settings, settings.batch)
        self._returns = ReturnSettings.of(settings)

    @property
    def memories(self) -> dict[str, Memory]:
        return {
            "agent": self.actors.memory,
            "demonstrations": self.demonstrations.memory,
            "teacher": self.teaching.memory,
        }

    @property
    def phase(self) -> Activity:
        settings, counts = self.settings, self.counts
        imitates = settings.demonstration_method == "dqfd" and not counts.steps
        if imitates and counts.pretrained < self._pretraining_updates:
            return "pre-training"
        return "observing" if counts.steps < settings.observe_steps else "training"

    @property
    def epsilon(self) -> float:
        settings = self.settings
        explored = min(1.0, max(0, self.counts.steps - settings.observe_steps) / max(1, settings.explore_steps))
        return settings.epsilon_start + explored * (settings.epsilon_end - settings.epsilon_start)

    @property
    def owes_update(self) -> bool:
        is_owed = self.counts.owed >= self.settings.batch and not self.settings.overlap
        return is_owed or self.phase == "pre-training"

    def policy(self) -> Policy:
        return Policy(self.layout, self.learner.as_array(self.learner.average), self.settings)

    def advance(self) -> None:
        """Do the next small thing: one update if one is owed, or else one step of every game."""
        settings, counts = self.settings, self.counts
        if self.phase == "pre-training":
            self._update(settings.batch)
            counts.pretrained += 1
            counts.batch_share = 1.0
        elif self.owes_update:
            self._pay_update()
        elif self.teacher and self.actors.failure and counts.teacher_work <= settings.teacher_effort * counts.steps:
            self._teach(self.teacher, self.actors.failure)
        else:
            self._step()

    def demonstrate(self, name: str, state: State, actions: Sequence[str]) -> None:
        before = self.demonstrations.steps
        self.demonstrations.add(name, state, actions)
        if self.demonstrations.steps > before:
            self.counts.demonstrated_at = self.counts.steps

    def release(self) -> None:
        """End the actors' thread and the teacher's processes. Both start again if training goes on."""
        if self._player:
            self._player.shutdown()
        self._player = None
        self._drop_lesson()

    def _drop_lesson(self) -> None:
        lesson, self._lesson, self._lesson_moves = self._lesson, None, 0
        if lesson:
            lesson.close()

    def _step(self) -> None:
        """With `overlap`, the updates that earlier steps have earned are made while this one is played."""
        settings, counts = self.settings, self.counts
        self.actors.choose(self.learner.values, self.epsilon)
        if self._player is None and settings.overlap and settings.threads > 1:
            self._player = ThreadPoolExecutor(1, "actors")
        playing = self._player.submit(self.actors.play) if self._player else None
        try:
            while counts.owed >= settings.batch:
                self._pay_update()
        finally:
            playing.result() if playing else self.actors.play()
        self.actors.remember()
        counts.owed += settings.games * settings.replay_ratio * (self.phase == "training")
        counts.steps += settings.games

    def _pay_update(self) -> None:
        settings, counts = self.settings, self.counts
        earned = settings.demonstration_share * self._demonstration_weight * settings.batch
        demonstrated, counts.demonstrations_owed = divmod(counts.demonstrations_owed + earned, 1)
        self._update(min(int(demonstrated), settings.batch))
        counts.batch_share = earned / settings.batch
        counts.owed -= settings.batch

    def _teach(self, teacher: Teacher, failure: Opening) -> None:
        """One move of a lesson. All else waits for its end, so a run that is resumed in the middle begins it again."""
        counts, seed = self.counts, nth_seed(self.counts.lessons, "teacher", self._seed)
        self._lesson = self._lesson or self.teaching.teach(
            teacher, self.policy(), failure, seed, self.settings.teacher_steps
        )
        try:
            moves = next(self._lesson, None)
        except TeacherError:
            self._drop_lesson()
            raise
        if moves is not None:
            self._lesson_moves = moves
            return
        counts.lessons, counts.teacher_moves = counts.lessons + 1, counts.teacher_moves + self._lesson_moves
        self._lesson, self._lesson_moves, self.actors.failure = None, 0, None

    def stored(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """All but the memories, as arrays and JSON."""
        arrays = self.learner.arrays() | self.actors.arrays() | {"demonstrated": self.demonstrations.hashes()}
        return arrays, {
            "counts": dataclasses.asdict(self.counts),
            "updates": self.learner.updates,
            "generator": self._generator.bit_generator.state,
            "dice": self._rng.state,  # the format's name for the sampling generator
            "demonstrations": self.demonstrations.taken,
        }

    def restore(self, arrays: Mapping[str, np.ndarray], facts: Mapping[str, Any]) -> None:
        """The memories must have been restored first."""
        stored = vars(Counts()) | facts["counts"]  # earlier versions lack some
        self.counts = Counts(**{name: type(zero)(stored[name]) for name, zero in vars(Counts()).items()})
        if not 0 <= self.counts.demonstrations_owed < 1:
            raise ValueError("its count of demonstrations is wrong")
        if self.actors.memory.written != self.counts.steps + self.settings.games or (
            self.counts.owed and not self.counts.steps
        ):
            raise ValueError("its replay memory does not match its steps")
        self.learner.restore(arrays, int(facts["updates"]))
        self.actors.restore(arrays)
        self.demonstrations.restore(facts["demonstrations"], arrays.get("demonstrated", np.zeros(0, np.uint64)))
        self._generator.bit_generator.state = facts["generator"]
        self._rng.state = facts["dice"]

    @property
    def _demonstration_weight(self) -> float:
        """From 0 to 1. It is squared, so that a fragment of a game has almost none and a few games have most."""
        return min(1.0, self.demonstrations.amount / self.settings.full_share_steps) ** 2

    @property
    def _pretraining_updates(self) -> float:
        """None without a batch's worth of steps: even one update on a fragment alone sets a run back."""
        settings = self.settings
        is_enough = self.demonstrations.amount >= min(settings.batch, settings.full_share_steps)
        return settings.pretraining_updates * self._demonstration_weight * is_enough

    def _taught_count(self, room: int) -> int:
        """The teacher's part of a batch grows to its share as its first lessons come in."""
        moves = self.teaching.memory.written - self.counts.lessons
        return int(room * self.settings.teacher_share * min(1.0, max(0, moves) / (10 * self.settings.batch)))

    def _update(self, demonstrated: int) -> None:
        """Train on a batch whose first `demonstrated` transitions come from demonstrations."""
        settings, counts, batch = self.settings, self.counts, self._batch
        if demonstrated:
            self.demonstrations.memory.draw(batch, 0, demonstrated, self._returns, self._rng)
        taught = demonstrated + self._taught_count(len(batch) - demonstrated)
        if taught > demonstrated:
            self.teaching.memory.draw(batch, demonstrated, taught, self._returns, self._rng)
        deaths, rewards = (
            round(share * (len(batch) - taught)) for share in (settings.death_share, settings.reward_share)
        )
        self.actors.memory.draw(batch, taught, len(batch), self._returns, self._rng, deaths, rewards)
        rate = settings.learning_rate / (1 + counts.steps / (settings.rate_halving_steps or math.inf))
        faded = (counts.steps - counts.demonstrated_at) / settings.imitation_steps
        imitation = max(0.0, 1 - faded) * self._demonstration_weight
        batch.imitation[:demonstrated] = imitation if settings.demonstration_method == "dqfd" else 0.0
        batch.imitation[demonstrated:taught], batch.imitation[taught:] = settings.teacher_imitation, 0.0
        batch.imitation[taught + deaths :][:rewards] = settings.self_imitation  # after Oh et al. (2018)
        loss = self.learner.update(batch, settings, rate)
        if not math.isfinite(loss):
            raise RollscopeError("Training diverged: the loss is no longer a number. Try a lower learning rate.")
        counts.loss_sum += loss
        counts.demonstrations_sampled += demonstrated
