"""The algorithm: play, remember, update. It knows no clock, thread or file, so its course depends only on the seed."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...engine import Game, RollscopeError
from ...engine.kernels.rng import Rng
from ..reports import Activity
from .actors import Actors
from .backends import make_learner
from .demonstrations import DemonstrationMemory
from .layout import Layout
from .memory import Memory, Minibatch
from .sampling import ReturnSettings
from .settings import DqnSettings


@dataclass
class Counts:
    steps: int = 0
    owed: float = 0.0  # transitions that the steps played have earned, and that are not yet trained on
    pretrained: int = 0  # updates
    demonstrations_sampled: int = 0
    demonstrations_owed: float = 0.0  # the part of a transition that their share has earned and not yet had
    loss_sum: float = 0.0
    batch_share: float = 0.0


class TrainingLoop:
    def __init__(self, game: Game, settings: DqnSettings, seed: int) -> None:
        self.layout = Layout(game, settings)
        self.counts = Counts()
        self._generator = np.random.default_rng(seed % 2**64)
        self._rng = Rng(state=int(self._generator.integers(2**63)))
        self.learner = make_learner(self.layout, settings, self.layout.first_weights(self._generator))
        self.actors = Actors(game, self.layout, settings, self._generator)
        self.demonstrations = DemonstrationMemory(self.layout, settings)
        self.apply(settings)

    def apply(self, settings: DqnSettings) -> None:
        """Use these live settings from the next update on."""
        self.settings = settings
        self._batch = Minibatch(settings, settings.batch)
        self._returns = ReturnSettings(**{name: getattr(settings, name) for name in ReturnSettings.fields})

    @property
    def memories(self) -> dict[str, Memory]:
        return {"agent": self.actors.memory, "demonstrations": self.demonstrations.memory}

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
        return self.counts.owed >= self.settings.batch or self.phase == "pre-training"

    def advance(self) -> None:
        """Do the next small thing: one update if one is owed, or else one step of every game."""
        settings, counts = self.settings, self.counts
        if self.phase == "pre-training":
            self._update(settings.batch)
            counts.pretrained += 1
            counts.batch_share = 1.0
        elif self.owes_update:
            earned = settings.demonstration_share * self._demonstration_weight * settings.batch
            demonstrated, counts.demonstrations_owed = divmod(counts.demonstrations_owed + earned, 1)
            self._update(min(int(demonstrated), settings.batch))
            counts.batch_share = earned / settings.batch
            counts.owed -= settings.batch
        else:
            counts.owed += settings.games * settings.replay_ratio * (self.phase == "training")
            self.actors.step(self.learner.values, self.epsilon)
            counts.steps += settings.games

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
        stored = {"demonstrations_owed": 0.0} | facts["counts"]  # which version 1 lacks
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

    def _update(self, demonstrated: int) -> None:
        """Train on a batch whose first `demonstrated` transitions come from demonstrations."""
        settings, counts, batch = self.settings, self.counts, self._batch
        if demonstrated:
            self.demonstrations.memory.draw(batch, 0, demonstrated, self._returns, self._rng)
        deaths = round(settings.death_share * (len(batch) - demonstrated))
        self.actors.memory.draw(batch, demonstrated, len(batch), self._returns, self._rng, deaths)
        rate = settings.learning_rate / (1 + counts.steps / (settings.rate_halving_steps or math.inf))
        faded = counts.steps / settings.imitation_steps
        imitation = max(0.0, 1 - faded) if settings.demonstration_method == "dqfd" else 0.0
        loss = self.learner.update(batch, settings, rate, demonstrated, imitation)
        if not math.isfinite(loss):
            raise RollscopeError("Training diverged: the loss is no longer a number. Try a lower learning rate.")
        counts.loss_sum += loss
        counts.demonstrations_sampled += demonstrated
