"""The training process. In the window's own, the learner and the painting would wait on each other for the GIL.

It saves and ends when its commands do, so a run is saved even if the window crashes.
"""

import contextlib
import os
import queue
import signal
import sys
import threading
import time
from pathlib import Path
from typing import IO, Any

from ...engine import Game, State, load_source
from ...learners.demonstrations import collect, demonstrations_folder
from ..problems import Problem
from .learners import LEARNERS
from .messages import Begin, Configure, Demonstrate, Phase, Save, receive, send
from .runs import claim_folder

REPORT_EVERY_S = 0.08
CURVES_EVERY_S = 0.5  # and the policy: they are far larger than a report
NICENESS = 5


class Service:
    """One run, between a pipe of commands and a pipe of news."""

    def __init__(self, commands: IO[bytes], news: IO[bytes]) -> None:
        self._news = news
        incoming = receive(commands)
        self._begin: Begin = next(incoming)
        self._learner = LEARNERS[self._begin.learner]
        self._commands: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._wanted = Phase.RUNNING
        self._report: Any = None
        self._saves = 0
        self._told_at = self._curves_at = 0.0
        self._played: Game | None = None  # the game of the last demonstration

        def listen() -> None:
            for command in incoming:
                self._commands.put(command)
            self.stop()

        threading.Thread(target=listen, name="commands", daemon=True).start()

    def stop(self) -> None:
        self._commands.put(Phase.ENDED)

    def serve(self) -> None:
        problem = None
        try:
            with contextlib.closing(self._open()) as trainer:
                self._train(trainer)
        except Exception as error:  # the window shows it
            problem = Problem.of(error)
        self._tell(phase=Phase.ENDED, problem=problem)

    def _open(self) -> Any:
        begin = self._begin
        if isinstance(begin.origin, Path):
            folder, trainer = begin.origin, self._learner.resume(begin.origin)
        else:
            game = load_source(begin.origin)
            folder = claim_folder(self._learner, game)
            try:
                trainer = self._learner.start(game, begin.settings, begin.seed, folder)
            except Exception:
                with contextlib.suppress(OSError):
                    folder.rmdir()
                raise
        self._tell(folder=folder, game=trainer.game.source)
        return trainer

    def _train(self, trainer: Any) -> None:
        if self._learner.takes_demonstrations and self._begin.stored_demonstrations:
            stored = collect(demonstrations_folder(), trainer.game)
            for stretch in stored.stretches:
                trainer.demonstrate(*stretch)
            self._tell(warnings=stored.damaged)
        self._tell_all(trainer, Phase.RUNNING)
        reports = trainer.run()
        while self._may_go_on(trainer) and (report := next(reports, None)) is not None:
            self._report, now = report, time.monotonic()
            if now - self._curves_at >= CURVES_EVERY_S:
                self._tell_all(trainer, Phase.RUNNING)
            elif now - self._told_at >= REPORT_EVERY_S:
                self._tell(report=report)
        self._tell_all(trainer, Phase.RUNNING)

    def _may_go_on(self, trainer: Any) -> bool:
        """Do the commands that have come. While paused, wait for more."""
        while not self._commands.empty():
            self._obey(trainer, self._commands.get())
        if self._wanted is Phase.PAUSED:
            trainer.save()
            self._tell_all(trainer, Phase.PAUSED)
            while self._wanted is Phase.PAUSED:
                self._obey(trainer, self._commands.get())
            self._tell(phase=Phase.RUNNING)
        return self._wanted is Phase.RUNNING

    def _obey(self, trainer: Any, command: Phase | Save | Configure | Demonstrate) -> None:
        if isinstance(command, Save):
            trainer.save()
            self._saves += 1
            self._tell(saves=self._saves)
        elif isinstance(command, Configure):
            trainer.configure(**command.changes)
        elif isinstance(command, Demonstrate):
            if self._played is None or self._played.source != command.source:
                self._played = trainer.game if trainer.game.source == command.source else load_source(command.source)
            assert self._played is not None
            if self._played.identity == trainer.game.identity:
                trainer.demonstrate(command.name, State(self._played, command.state), command.actions)
        elif self._wanted is not Phase.ENDED:
            self._wanted = command

    def _tell_all(self, trainer: Any, phase: Phase) -> None:
        progress, policy = self._learner.progress(trainer, self._report), self._learner.pack_policy(trainer)
        self._tell(phase=phase, report=self._report, progress=progress, policy=policy)
        self._curves_at = self._told_at

    def _tell(self, **news: Any) -> None:
        with contextlib.suppress(OSError):  # the window has gone, and so the commands are ending
            send(self._news, news)
        self._told_at = time.monotonic()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the window decides what Ctrl-C does
    if sys.platform != "win32":
        os.nice(NICENESS)
    news = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing that a library prints gets into the news
    service = Service(sys.stdin.buffer, news)
    signal.signal(signal.SIGTERM, lambda *_: service.stop())
    service.serve()
    os._exit(0)  # all is saved, and unloading libraries would only keep the window waiting


if __name__ == "__main__":
    main()
