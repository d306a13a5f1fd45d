"""The program that environments run in. `host.py` is the other side."""

import contextlib
import gc
import importlib
import math
import random
import time
import traceback
from pathlib import Path
from typing import Any

import gymnasium
import msgspec
import numpy as np

from ..child_process import Parent
from ..errors import RollscopeError
from ..frames.playing import GOING_ON, REST
from ..model import LOSS, RUNNING, WIN
from . import making
from .description import EnvironmentFacts
from .encoding import FrameEncoding
from .instance import EnvironmentInstance, Feedback

RESULT = np.dtype([("tick", "i4"), ("score", "f8"), ("reward", "f4"), ("status", "u1"), ("outcome", "u1")])
"""The fields of `StepResult` that learners read."""

_TRIAL_TICKS, _TRIAL_EPISODES, _TRIAL_S = 150, 10, 0.5
_WRAPPERS = Path(gymnasium.__file__).parent / "wrappers"
_LIBRARY_FILES = (str(Path(__file__).parent), str(_WRAPPERS), importlib.__file__, "<frozen ")


class Reply(msgspec.Struct, array_like=True):
    value: Any = None
    refusal: str = ""  # a whole message for the user
    raised: str = ""  # or what the environment raised, and its traceback


class InstanceBatch(msgspec.Struct):
    encoding: FrameEncoding
    repeat: int
    reward_limit: float
    instances: dict[int, EnvironmentInstance] = {}


class EnvironmentServer:
    """Its public methods are the requests. The parent numbers the instances and batches that it keeps here."""

    facts: EnvironmentFacts

    def __init__(self, parent: Parent) -> None:
        self._parent, self._kept = parent, dict[int, Any]()
        self._timer, self._limit_s, self._timed_from = contextlib.ExitStack(), 0.0, -math.inf

    def answer(self, method: str, arguments: tuple[Any, ...], limit_s: float, dropped: list[int]) -> Reply:
        self._limit_s, self._timed_from = limit_s, -math.inf
        with self._timer:
            self._note_progress()
            for number in dropped:
                self._kept.pop(number, None)
            try:
                return Reply(getattr(self, method)(*arguments))
            except RollscopeError as error:
                return Reply(refusal=str(error))
            except BaseException as error:  # such as the SystemExit of a pygame game
                return Reply(raised=_report(error))

    def open(self, name: str) -> EnvironmentFacts:
        gc.disable()  # what its imports make is never garbage, and walking it again and again is slow
        making.register(name)
        gc.freeze()
        gc.enable()
        self.facts = making.describe(name)
        return self.facts

    def use(self, facts: EnvironmentFacts) -> None:
        """Draw at the size, and end at the tick, that the parent's game has."""
        self.facts = facts

    def repeats(self) -> bool:
        """Play a few episodes at random, twice. Only the first time is drawn, in case drawing changes the game."""
        rng, ticks, until = random.Random(0), _TRIAL_TICKS, time.perf_counter() + _TRIAL_S
        for seed in range(_TRIAL_EPISODES):
            instance, actions = EnvironmentInstance(self.facts), bytearray()
            instance.reset(seed)
            digest = instance.feedback().digest(0, 0)
            instance.picture()
            while (
                instance.outcome == GOING_ON and (not actions or time.perf_counter() < until) and len(actions) < ticks
            ):
                actions.append(rng.randrange(len(self.facts.actions)))
                instance.step(actions[-1])
                digest = instance.feedback().digest(digest, actions[-1])
            if self._replay(EnvironmentInstance(self.facts), seed, bytes(actions)) != digest:
                return False
            if (ticks := ticks - len(actions)) <= 0 or time.perf_counter() > until:
                break
        return True

    def replay(self, number: int, seed: int, actions: bytes) -> tuple[int, Feedback]:
        """Play a new instance from the start, since a used one may remember something. Returns the digest too."""
        instance = self._kept[number] = EnvironmentInstance(self.facts)
        return self._replay(instance, seed, actions), instance.feedback()

    def step(self, number: int, action: int) -> Feedback:
        self._kept[number].step(action)
        return self._kept[number].feedback()

    def draw(self, number: int) -> bytes:
        return self._kept[number].picture().tobytes()

    def open_batch(self, number: int, encoding: FrameEncoding, repeat: int, reward_limit: float) -> None:
        self._kept[number] = InstanceBatch(encoding, repeat, reward_limit)

    def begin_in_batch(self, number: int, starts: dict[int, tuple[int, bytes]]) -> tuple[bytes, bytes]:
        batch = self._kept[number]
        for index, (seed, actions) in starts.items():
            instance = batch.instances[index] = batch.instances.get(index) or EnvironmentInstance(self.facts)
            instance.reset(seed)
            self._note_progress()
            for action in actions:
                self._hold(batch, instance, action)
        return _frames_and_results(batch.encoding, [batch.instances[index] for index in starts], [0.0] * len(starts))

    def step_batch(self, number: int, actions: bytes) -> tuple[bytes, bytes]:
        """The frames and results of the games that do not rest."""
        batch = self._kept[number]
        playing = [(batch.instances[index], action) for index, action in enumerate(actions) if action != REST]
        rewards = [self._hold(batch, instance, action) for instance, action in playing]
        return _frames_and_results(batch.encoding, [instance for instance, _ in playing], rewards)

    def _hold(self, batch: InstanceBatch, instance: EnvironmentInstance, action: int) -> float:
        reward, limit = 0.0, batch.reward_limit
        for _ in range(batch.repeat):
            if instance.outcome == GOING_ON:
                instance.step(action)
                reward += min(max(instance.reward, -limit), limit)
        self._note_progress()
        return reward

    def _replay(self, instance: EnvironmentInstance, seed: int, actions: bytes) -> int:
        instance.reset(seed)
        digest = instance.feedback().digest(0, 0)
        for action in actions:
            if instance.outcome != GOING_ON:
                return -1
            instance.step(action)
            digest = instance.feedback().digest(digest, action)
            self._note_progress()
        return digest

    def _note_progress(self) -> None:
        """The time limit is on each step of a request. Setting it starts a thread, so it is seldom set."""
        if (now := time.perf_counter()) - self._timed_from > self._limit_s / 20:
            self._timer.close()
            self._timer.enter_context(self._parent.time_limit(self._limit_s * 1.05))
            self._timed_from = now


def _frames_and_results(
    encoding: FrameEncoding, instances: list[EnvironmentInstance], rewards: list[float]
) -> tuple[bytes, bytes]:
    seen = np.array([each.picture() if encoding.of_picture else each.observation() for each in instances])
    results = [
        (each.tick, each.score, reward, WIN if each.won else LOSS if each.outcome else RUNNING, each.outcome)
        for each, reward in zip(instances, rewards, strict=True)
    ]
    return encoding.frames(seen).tobytes(), np.array(results, RESULT).tobytes()


def _report(error: BaseException) -> str:
    """A line, and then the traceback from the environment's own code on."""
    frames = traceback.extract_tb(error.__traceback__)
    own = traceback.format_list([frame for frame in frames if not frame.filename.startswith(_LIBRARY_FILES)])
    lines = traceback.format_exception_only(error)
    summary = f"{type(error).__name__}: {error}".partition("\n")[0].removesuffix(": ")[:300]
    return f"{summary}\n{''.join([*own, *lines])[-10_000:]}".encode(errors="backslashreplace").decode()


def answer_requests(parent: Parent) -> None:
    server = EnvironmentServer(parent)
    for request in parent.messages():
        parent.send(msgspec.msgpack.encode(server.answer(*request)))
