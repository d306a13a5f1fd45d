"""A deep Q-network's greedy play, from small flat-coloured frames."""

import contextlib
import dataclasses
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from .. import assets
from ..engine import FRAMES, Decision, Game, RollscopeError, State
from ..engine.decision import ActionValues
from ..engine.loading import BUNDLED_GAMES
from ..engine.settings import changed, setting
from ..learners.dqn.choosing import Chooser
from ..learners.dqn.policy import WEIGHTS_FORMAT, Policy, require_policy
from ..learners.dqn.saliency import saliency
from ..learners.dqn.sight import camera_for
from ..learners.run_files import WEIGHTS, newest
from ..learners.tensor_files import read_facts
from .base import Controller


@dataclass(frozen=True)
class DqnPlay:
    weights: str | None = setting(
        None,
        "A weights.safetensors from a training run, or a folder of runs, from which the one for this game and side is "
        "taken. None uses the shipped weights.",
        unset="shipped",
    )


@dataclass(frozen=True)
class HeldChoice:
    """A choice, which is held for the policy's `repeat` ticks."""

    tick: int
    stack: np.ndarray  # [stack, rows, columns]
    decision: Decision
    chooser: Chooser  # of this stretch of play


class Dqn(Controller[DqnPlay]):
    """After a rewind or another player's move it chooses afresh, as at the start of a game."""

    Settings = DqnPlay
    needs = (FRAMES,)

    def __init__(self, game: Game, seed: int, settings: DqnPlay, policy: Policy | None = None) -> None:
        super().__init__(game, seed, settings)
        self._use(load_policy(game, settings) if policy is None else policy)

    @classmethod
    def playing(cls, game: Game, policy: Policy) -> Self:
        """The controller for a policy that is in no file, such as a trainer's newest."""
        return cls(game, 0, DqnPlay(), policy)

    @property
    def policy(self) -> Policy:
        return self._policy

    @policy.setter
    def policy(self, policy: Policy) -> None:
        if require_policy(policy, self.game).design == self._policy.design:
            self._policy = policy
        else:
            self._use(policy)

    def configure(self, **changes: Any) -> None:
        settings = changed(self.settings, changes)
        if settings != self.settings:
            self._use(load_policy(self.game, settings))
        self.settings = settings

    def decide(self, state: State) -> Decision:
        began = time.perf_counter()
        step = self._step if self._follows_on(state) else None
        if step is None or state.tick >= step.tick + self._policy.design.repeat:
            step = self._choose(state, step)
        self._step, self._tick = step, state.tick
        notes = {"chosen at tick": f"{step.tick:,}"} if self._policy.design.repeat > 1 else {}
        return dataclasses.replace(step.decision, notes=notes, elapsed_ms=1000 * (time.perf_counter() - began))

    def analyse(self, state: State, effort: float = 1.0) -> Decision:
        return self._choose(state, None).decision

    def _use(self, policy: Policy) -> None:
        self._policy = require_policy(policy, self.game)
        self._camera = camera_for(self.game, policy.design)
        self._step: HeldChoice | None = None
        self._tick = 0  # of the last decision
        design = policy.design
        policy.values(np.zeros((1, design.stack, design.view_rows, design.view_columns), np.uint8))  # loads the kernels
        if not self.game.is_external:
            self.analyse(self.game.start())  # and those of a state

    def _follows_on(self, state: State) -> bool:
        """Whether `state` came of this controller's last move."""
        return self._step is not None and (state.tick - 1, state.last_action) == (
            self._tick,
            self._step.decision.action,
        )

    def _choose(self, state: State, before: HeldChoice | None) -> HeldChoice:
        policy, frame = self._policy, self._camera.draw(state)
        earlier = [frame] * (policy.design.stack - 1) if before is None else before.stack[1:]
        stack = np.stack([*earlier, frame])
        values = policy.values(stack[None])[0]
        chooser = before.chooser if before else Chooser(policy.design, 1, len(values))
        [choice] = chooser.choose(np.zeros(1, int), stack[None], values[None])
        pixels = saliency(policy, stack, values) if self.explain else None
        decision = Decision(
            policy.actions[choice],
            values=ActionValues(policy.actions, values.astype(float)),
            view=self._camera.picture(frame),
            saliency=None if pixels is None else self._camera.onto_screen(pixels, state),
        )
        return HeldChoice(state.tick, stack, decision, chooser)


def shipped_file(name: str) -> Path:
    """Where the weights for the bundled game of this name are kept."""
    return assets.WEIGHTS / f"dqn-{name}.safetensors"


def shipped_weights(game: Game) -> Path:
    """The file that ships for these rules, on any level. If there is none, the error says why and what to do."""
    path = shipped_file(game.name)
    if game.name not in BUNDLED_GAMES or not path.is_file():
        reason = f"No DQN weights ship for {game.name}."
    elif read_facts(path, WEIGHTS_FORMAT).get("identity") != game.identity:
        reason = f"The DQN weights that ship are for the bundled {game.name}, and this one has other rules."
    else:
        return path
    raise RollscopeError(
        f"{reason} Train some in the Train tab or with `rollscope train dqn`, "
        "and choose them with the DQN button or the setting 'weights'."
    )


def weights_in(folder: Path, game: Game) -> Path:
    """The one file for this game and side, among those in the folder and those of the runs in it."""
    fitting = []
    for path in sorted({*map(newest, [*folder.glob("*.safetensors"), *folder.glob(f"*/{WEIGHTS}")])}):
        with contextlib.suppress(RollscopeError):
            read_facts(path, WEIGHTS_FORMAT, game)
            fitting.append(path)
    wanted = game.name if game.players == 1 else f"player {game.player or 0} of {game.name}"
    if not fitting:
        raise RollscopeError(f"{folder} holds no DQN weights for {wanted}, and nor does any run in it.")
    if len(fitting) > 1:
        raise RollscopeError(f"Both {fitting[0]} and {fitting[1]} fit {wanted}. Keep only one of them in {folder}.")
    return fitting[0]


def load_policy(game: Game, settings: DqnPlay) -> Policy:
    path = shipped_weights(game) if settings.weights is None else Path(settings.weights)
    return Policy.load(weights_in(path, game) if settings.weights and path.is_dir() else path, game)
