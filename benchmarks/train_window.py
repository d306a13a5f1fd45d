"""The window's frame rate while DQN trains and scripted key presses play in a person's place.

xvfb-run -a -s '-screen 0 1920x1080x24' python benchmarks/train_window.py [--seconds S] [--size W H] [--preset P]

It keeps its run and demonstrations in a temporary folder, so that no scripted play is left labelled as a person's.
"""

import argparse
import itertools
import os
import tempfile
import time

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtTest import QTest

from rollscope.app.gui.launch import open_workbench
from rollscope.app.gui.shell import Workbench
from rollscope.app.gui.train.tab import TrainTab
from rollscope.app.session import Phase
from rollscope.controllers import make_controller
from rollscope.engine import Action
from rollscope.engine.settings import changed

KEYS = {Action.LEFT: Qt.Key.Key_Left, Action.RIGHT: Qt.Key.Key_Right}
OBSERVE_STEPS = 2000  # so that every preset is learning while it is measured


class Measurement(QObject):
    def __init__(self, workbench: Workbench, arguments: argparse.Namespace) -> None:
        super().__init__(workbench)
        workbench.resize(*arguments.size)
        tab = workbench.show_tab("Train")
        assert isinstance(tab, TrainTab)
        self.workbench, self.tab, self.seconds = workbench, tab, arguments.seconds
        self.player = make_controller("scripted", tab.setup.new_run().game, reaction_ticks=0)
        self.held, self.error = Action.NIL, "The window was closed early."
        self.frames: list[float] = []  # when each new state of the game was painted
        self.turns: list[float] = []  # when the window's thread was free
        self.began, self.closed_at, self.steps_before = 0.0, 0.0, 0
        self.painted, self.cpu_before = b"", 0.0
        tab.live_game.session.configure("human", countdown_s=0)
        tab.setup.presets.setCurrentText(arguments.preset)
        tab.setup.presets.activated.emit(0)
        tab.setup.form.set_settings(changed(tab.setup.form.settings, {"observe_steps": OBSERVE_STEPS}))
        tab.game.stage.view.installEventFilter(self)
        tab.start.click()
        self.timer = QTimer(self, interval=10, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.act)
        self.timer.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        state = self.tab.game.stage.view.state
        if self.began and event.type() == QEvent.Type.Paint and state and state.data != self.painted:
            self.painted = state.data
            self.frames.append(time.perf_counter())
        return False

    def act(self) -> None:
        tab, now = self.tab, time.perf_counter()
        assert tab.worker is not None
        if not tab.is_training or self.workbench.banner.level == "error":
            self.close()
            return
        if not self.began:
            if tab.live_game.has_policy and tab.worker.snapshot.progress.steps > OBSERVE_STEPS:
                self.began, self.steps_before = now, tab.worker.snapshot.progress.steps
                self.cpu_before = time.thread_time()
                QTest.keyClick(self.workbench.windowHandle(), Qt.Key.Key_H)
            return
        self.turns.append(now)
        snapshot = tab.live_game.session.snapshot
        if now - self.began > self.seconds:
            self.finish(now - self.began)
        elif snapshot.state and snapshot.state.status == "running" and snapshot.phase is Phase.PLAYING:
            self.hold(self.player.decide(snapshot.state).action)
        elif snapshot.phase is Phase.PAUSED:
            QTest.keyClick(self.workbench.windowHandle(), Qt.Key.Key_R)

    def hold(self, action: Action) -> None:
        if action is not self.held:
            if self.held in KEYS:
                QTest.keyRelease(self.workbench.windowHandle(), KEYS[self.held])
            if action in KEYS:
                QTest.keyPress(self.workbench.windowHandle(), KEYS[action])
            self.held = action

    def finish(self, seconds: float) -> None:
        assert self.tab.worker is not None
        report, ticks = self.tab.worker.snapshot.report, self.tab.live_game.recording.recorder.shown_ticks
        gaps = np.array([1000 * (later - earlier) for earlier, later in itertools.pairwise(self.frames)])
        print(
            f"{len(self.frames) / seconds:.1f} new frames a second, of the game's {ticks / seconds:.1f} ticks a second"
        )
        print(
            "between frames: median {:.0f} ms, 99% {:.0f} ms, most {:.0f} ms".format(*np.quantile(gaps, [0.5, 0.99, 1]))
        )
        print(f"{len(self.turns) / seconds:.0f} of 100 timer events a second were served")
        cpu_ms = 1000 * (time.thread_time() - self.cpu_before) / len(self.frames)
        print(f"the window's thread: {cpu_ms:.1f} ms of CPU a frame")
        print(f"training: {(report.sample.steps - self.steps_before) / seconds:,.0f} steps a second")
        print(
            f"{report.demonstration_steps:,} steps entered the memory, sampled {report.demonstrations_sampled:,} times"
        )
        window, trainer = (psutil.Process(pid).memory_info().rss / 1e6 for pid in (None, self.tab.worker.process.pid))
        print(f"memory: {window:,.0f} MB for the window, {trainer:,.0f} MB for training")
        self.close()

    def close(self) -> None:
        self.error = self.workbench.banner.text if self.workbench.banner.level == "error" else ""
        self.timer.stop()
        self.closed_at = time.perf_counter()
        self.workbench.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--size", type=int, nargs=2, default=(1920, 1080))
    parser.add_argument("--preset", default="default")
    arguments, made = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ROLLSCOPE_DATA"] = folder
        open_workbench(lambda workbench: made.append(Measurement(workbench, arguments)))
        if made[0].error:
            raise SystemExit(made[0].error)
        print(f"saved and closed in {time.perf_counter() - made[0].closed_at:.2f} s")


if __name__ == "__main__":
    main()
