"""The training process. In the window's own, the learner and the painting would wait on each other for the GIL.

It saves and ends when its commands do, so a run is saved even if the window crashes.
"""

import contextlib
import functools
import os
import pickle
import queue
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

from ...controllers.opponents import make_opponent
from ...controllers.teachers import make_teacher
from ...engine import Game, RollscopeError, load_source
from ...engine.child_process import Parent
from ...learners.demonstrations import collect, demonstrations_folder
from ...learners.dqn import DqnTrainer
from ...learners.registry import LEARNERS
from ...learners.trainer import Trainer
from ..problems import Problem
from .messages import Begin, Configure, Demonstrate, Pace, RunPhase, Save
from .pace import Pacer
from .runs import claim_folder, levels_of

REPORT_EVERY_S = 0.08
CURVES_EVERY_S = 0.5  # and the policy: they are far larger than a report
WAIT_S = 0.05  # at a time, while it is ahead of its pace
NICENESS = 5


class Service:
    """One run, which takes its parent's commands and sends it news."""

    def __init__(self, parent: Parent) -> None:
        self._parent = parent
        self._incoming = parent.messages()
        self._begin: Begin = next(self._incoming)
        self._learner = LEARNERS[self._begin.learner]
        self._commands: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._wanted = RunPhase.RUNNING
        self._report: Any = None
        self._lost_games: object = None  # those that were last sent
        self._pacer = Pacer()
        self._pacer.set(self._begin.pace)
        self._saves = 0
        self._sent_at = self._curves_at = 0.0
        self._load_game = functools.lru_cache(1)(load_source)  # a demonstration arrives a move at a time
        self.listener = threading.Thread(target=self._listen, name="commands", daemon=True)

    def stop(self) -> None:
        self._commands.put(RunPhase.ENDED)

    def serve(self) -> None:
        problem = None
        try:
            with contextlib.closing(self._open()) as trainer:
                # Only now that the libraries are loaded: on Windows, a thread that waits on a pipe can hang that.
                self.listener.start()
                self._train(trainer)
            self._send(save_notice=trainer.saved.notice)
        except Exception as error:  # the window shows it
            problem = Problem.of(error)
        self._send(phase=RunPhase.ENDED, problem=problem)

    def _listen(self) -> None:
        for command in self._incoming:
            self._commands.put(command)
        self.stop()

    def _save(self, trainer: Trainer[Any]) -> None:
        """The run goes on after a save that fails, so that a later one can succeed."""
        with contextlib.suppress(RollscopeError):
            trainer.save()
        self._send(save_notice=trainer.saved.notice)

    def _open(self) -> Trainer[Any]:
        begin = self._begin
        if isinstance(begin.origin, Path):
            folder, run = begin.origin, self._learner.read(begin.origin)
            levels, test_levels = levels_of(run)
            trainer = self._learner.resume(folder, **self._agents(load_source(run.source)))
        else:
            game, levels, test_levels = load_source(begin.origin), begin.levels, begin.test_levels
            options = self._agents(game)
            if self._learner.takes_levels:
                options |= {"levels": [*map(load_source, levels)], "test_levels": [*map(load_source, test_levels)]}
            folder = claim_folder(self._learner, game)
            try:
                trainer = self._learner(game, begin.settings, begin.seed, folder, **options)
            except Exception:
                with contextlib.suppress(OSError):
                    folder.rmdir()
                raise
        self._send(folder=folder, game=trainer.game.source, levels=levels, test_levels=test_levels)
        return trainer

    def _agents(self, game: Game) -> dict[str, Any]:
        begin, options = self._begin, dict[str, Any]()
        if begin.teacher:
            options["teacher"] = make_teacher(begin.teacher, game)
        if begin.opponent:
            options["opponent"] = make_opponent(begin.opponent.name, game, begin.seed, **begin.opponent.settings)
        return options

    def _train(self, trainer: Trainer[Any]) -> None:
        if self._learner.takes_demonstrations and self._begin.stored_demonstrations:
            stored = collect(demonstrations_folder(), trainer.game)
            for stretch in stored.stretches:
                trainer.demonstrate(*stretch)
            self._send(warnings=stored.damaged)
        self._send_all(trainer, RunPhase.RUNNING)
        while self._may_go_on(trainer) and self._advance(trainer):
            now = time.perf_counter()
            if now - self._curves_at >= CURVES_EVERY_S:
                self._send_all(trainer, RunPhase.RUNNING)
            elif now - self._sent_at >= REPORT_EVERY_S:
                self._send(report=self._report)
        self._send_all(trainer, RunPhase.RUNNING)

    def _advance(self, trainer: Trainer[Any]) -> bool:
        """Work until the next report, or wait a little if the pace allows no step. Say whether the run goes on."""
        goal = self._pacer.goal(trainer.progress.steps, time.perf_counter())
        report = next(trainer.run(goal), None)
        self._report = report or self._report
        if goal is None or trainer.progress.steps < goal:
            return report is not None
        if report is None or report.phase in ("observing", "training"):
            with contextlib.suppress(queue.Empty):
                self._handle(trainer, self._commands.get(timeout=WAIT_S))
        return True

    def _may_go_on(self, trainer: Trainer[Any]) -> bool:
        """Do the commands that have come. While paused, wait for more."""
        while not self._commands.empty():
            self._handle(trainer, self._commands.get())
        if self._wanted is RunPhase.PAUSED:
            self._save(trainer)
            self._send_all(trainer, RunPhase.PAUSED)
            while self._wanted is RunPhase.PAUSED:
                self._handle(trainer, self._commands.get())
            self._send(phase=RunPhase.RUNNING)
        return self._wanted is RunPhase.RUNNING

    def _handle(self, trainer: Trainer[Any], command: RunPhase | Save | Configure | Pace | Demonstrate) -> None:
        if isinstance(command, Save):
            self._save(trainer)
            self._saves += 1
            self._send(saves=self._saves)
        elif isinstance(command, Configure):
            trainer.configure(**command.changes)
        elif isinstance(command, Pace):
            self._pacer.set(command)
        elif isinstance(command, Demonstrate):
            game = trainer.game if trainer.game.source == command.source else self._load_game(command.source)
            if game.identity == trainer.game.identity:
                trainer.demonstrate(
                    command.name, game.against(command.opponent).restore(command.state), command.actions
                )
        elif self._wanted is not RunPhase.ENDED:
            self._wanted = command

    def _send_all(self, trainer: Trainer[Any], phase: RunPhase) -> None:
        news = {"progress": trainer.progress, "policy": trainer.policy, "save_notice": trainer.saved.notice}
        if isinstance(trainer, DqnTrainer) and trainer.lost_games is not self._lost_games:
            news["lost_games"] = self._lost_games = trainer.lost_games
        self._send(phase=phase, report=self._report, **news)
        self._curves_at = self._sent_at

    def _send(self, **news: Any) -> None:
        self._parent.send(pickle.dumps(news))
        self._sent_at = time.perf_counter()


def train(parent: Parent) -> None:
    if sys.platform != "win32":
        os.nice(NICENESS)
    service = Service(parent)
    signal.signal(signal.SIGTERM, lambda *_: service.stop())
    service.serve()
