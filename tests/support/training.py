"""Runs that are small enough for a test."""

import os
import threading
import time
from types import SimpleNamespace

from rollscope.app.training.process import Service
from rollscope.app.training.worker import NewRun
from rollscope.engine import load_game
from rollscope.engine.child_process import ChildProcess, Parent
from rollscope.engine.settings import changed
from rollscope.learners.registry import LEARNERS

SMALL = {
    "dqn": {
        "games": 8,
        "memory": 2000,
        "observe_steps": 64,
        "batch": 16,
        "width": 8,
        "evaluation_games": 2,
        "evaluate_every": 512,
        "pretraining_updates": 2,
        "demonstration_limit": 2000,
    },
    "fvi": {"iterations": 4, "states": 200, "evaluate_every": 2, "evaluation_games": 1},
}


def small_run(name, game="rapid-roll-hard", **changes):
    learner, game = LEARNERS[name], load_game(game)
    return NewRun(learner, game, changed(learner.preset(game), SMALL[name] | changes))


class ThreadAsProcess(ChildProcess):
    """The training process's code behind the same pipes, without the time that starting Python again would take."""

    def __init__(self):
        (commands, stdin), (stdout, news) = os.pipe(), os.pipe()
        self._outgoing, self._incoming, self._report = os.fdopen(stdin, "wb"), os.fdopen(stdout, "rb"), bytearray()
        thread = threading.Thread(target=self._serve, args=(commands, news), daemon=True)
        self._process = SimpleNamespace(wait=lambda timeout=None: thread.join() or 0)
        thread.start()

    def _serve(self, commands, news):
        with os.fdopen(commands, "rb") as incoming, os.fdopen(news, "wb") as outgoing:
            (service := Service(Parent(incoming, outgoing))).serve()
            outgoing.close()  # first, since the listener waits for the worker to close its end
            if service.listener.is_alive():
                service.listener.join()


def wait_for(condition, timeout_s=120):
    deadline = time.perf_counter() + timeout_s
    while not condition():
        assert time.perf_counter() < deadline, "it never happened"
        time.sleep(0.01)
