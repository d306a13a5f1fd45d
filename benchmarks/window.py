"""The window's speed: time to its first paint, frames a second during search, seeks, and memory over game switches.

    xvfb-run -a -s '-screen 0 1920x1080x24' python benchmarks/window.py [start] [frames] [seek] [memory]

Run `rollscope compile` first, and nothing else meanwhile.
"""

import argparse
import dataclasses
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer

from rollscope.app.gui.launch import open_workbench
from rollscope.app.gui.play.tab import play_tab
from rollscope.app.gui.shell import Workbench
from rollscope.controllers import make_controller
from rollscope.engine import BUNDLED_GAMES, load_game
from rollscope.engine.recording import Recording

# The `rollscope` command itself, printing the time of its first paint and of its first painted move.
STARTING = """
import os, time
from rollscope.app import cli
from rollscope.app.gui.startup import Startup

def paint(self, event, paint=Startup.paintEvent):
    if self._began is None:
        print(time.time(), flush=True)
    paint(self, event)

def finish(self, result, finish=Startup._finish):
    finish(self, result)
    view = self._workbench.tab("Play").game_card.view
    view.overlays.append(lambda painter, state: state.tick and (print(time.time(), flush=True), os._exit(0)))

Startup.paintEvent, Startup._finish = paint, finish
cli.main([])
"""


class Frames(QObject):
    """Notes each time that the window paints and puts the result on the screen."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.times: list[float] = []
        workbench.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.UpdateRequest:
            self.times.append(time.perf_counter())
        return False


def run_until(condition: Callable[[], object], every_ms: int = 50) -> None:
    loop, timer = QEventLoop(), QTimer(interval=every_ms)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


def run_for(seconds: float) -> None:
    end = time.perf_counter() + seconds
    run_until(lambda: time.perf_counter() >= end)


def start() -> None:
    runs = []
    for _ in range(3):
        began = time.time()
        output = subprocess.run([sys.executable, "-P", "-c", STARTING], capture_output=True, text=True, check=True)
        runs.append([float(line) - began for line in output.stdout.split()])
    painted, playing = np.median(runs, axis=0)
    print(f"start: first paint after {painted:.2f} s, first move on screen after {playing:.2f} s (medians of 3)")


def frames(workbench: Workbench, seconds: float = 4.0) -> None:
    """Searching without a break gives only 25 new frames a second, so a second run repaints every widget on each."""
    session, view = workbench.session, play_tab(workbench).game_card.view
    forcing = QTimer(interval=16, timerType=Qt.TimerType.PreciseTimer)
    widgets = [workbench, view, play_tab(workbench).learned.weights.plot._view.viewport()]  # the opaque ones too
    forcing.timeout.connect(lambda: [widget.update() for widget in widgets])
    painted: dict[float, int] = {}  # the tick in each paint of the game
    view.overlays.append(lambda painter, state: painted.update({time.perf_counter(): state.tick}))
    session.configure("mcts-q", budget_ms=40)  # `memory` shortens it
    session.set_speed(16)
    for size in ((1280, 720), (1920, 1080)):
        workbench.resize(*size)
        for forced in (False, True):
            session.load("survivezombies", controller="mcts-q", play=True)
            run_until(lambda: 5 < session.snapshot.tick < 20)
            forcing.start() if forced else forcing.stop()
            painted.clear()
            counter, first, cpu_s = Frames(workbench), session.snapshot.tick, time.thread_time()
            run_for(seconds)
            last, cpu_s = session.snapshot, time.thread_time() - cpu_s
            gaps = np.diff(list(painted) if forced else counter.times) * 1000
            workbench.removeEventFilter(counter)
            assert last.history is not None and last.phase.is_moving
            moves = [move for tick in range(first, last.tick) if (move := last.history.branch.decision_at(tick))]
            shown = len(set(painted.values()) & set(range(first + 1, last.tick))) / (len(moves) - 1)
            print(
                f"frames at {size[0]}x{size[1]}, {'everything repainted' if forced else 'as usual'}: "
                f"{1000 / gaps.mean():.0f} a second, longest gap {gaps.max():.0f} ms, {cpu_s / seconds:.0%} of a core; "
                f"{len(moves) / seconds:.1f} ticks a second, {shown:.0%} of them painted, "
                f"{statistics.median(move.iterations for move in moves):,.0f} iterations a move"
            )
    forcing.stop()
    view.overlays.pop()
    session.pause()
    session.set_speed(1)


def seek(workbench: Workbench) -> None:
    """A game of 10,000 scripted moves, each of which carries a real search's tree, weights and trails."""
    game = load_game("rapid-roll-easy")
    player, search = make_controller("scripted", game, reaction_ticks=0), make_controller("mcts-q", game)
    search.explain = True
    recording, state = Recording(game, 0), game.start(0)
    thought = search.decide(state)
    while state.status == "running":
        thought = search.decide(state) if state.tick % 1000 == 0 else thought
        state = recording.play(state.tick, dataclasses.replace(thought, action=player.decide(state).action), "mcts-q")
    workbench.resize(1280, 720)
    workbench.session.open(recording, play=False)
    run_for(0.5)
    view, times = play_tab(workbench).game_card.view, []
    painted: dict[int, float] = {}
    view.overlays.append(lambda painter, shown: painted.update({shown.tick: time.perf_counter()}))
    for tick in random.Random(0).sample(range(1, state.tick), 100):
        began = time.perf_counter()
        workbench.session.seek(tick)
        run_until(lambda tick=tick: tick in painted, every_ms=1)
        times.append((time.perf_counter() - began) * 1000)
    view.overlays.pop()
    print(
        f"seek in {state.tick:,} ticks, from the command to the painted window: "
        f"median {statistics.median(times):.0f} ms, slowest of 100 {max(times):.0f} ms"
    )


def memory(workbench: Workbench, switches: int = 200) -> None:
    session, sizes = workbench.session, []
    controllers = ("mcts-q", "mcts-es", "mcts", "planner", "mcts-linear-q")
    workbench.resize(1280, 720)
    session.set_speed(2)
    for controller in controllers:
        session.configure(controller, budget_ms=5)

    def has_played(seed: int) -> bool:
        shown = play_tab(workbench).snapshot
        return shown.history is not None and shown.history.seed == seed and shown.tick >= 2

    for switch in range(switches):
        name = BUNDLED_GAMES[switch % len(BUNDLED_GAMES)]
        session.load(name, seed=switch, controller=controllers[switch % len(controllers)], play=True)
        run_until(lambda seed=switch: has_played(seed), every_ms=5)
        sizes.append(psutil.Process().memory_info().rss / 1e6)
    session.pause()
    quarters = ", ".join(f"{np.median(quarter):.0f}" for quarter in np.array_split(sizes, 4))
    print(f"memory over {switches} game switches, median of each quarter: {quarters} MB; peak {max(sizes):.0f} MB")


def main() -> int:
    in_window = {"memory": memory, "frames": frames, "seek": seek}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["start", *in_window])
    parts = parser.parse_args().parts

    def measure(workbench: Workbench) -> None:
        try:
            for name, part in in_window.items():
                if name in parts:
                    part(workbench)
        finally:
            workbench.close()

    with tempfile.TemporaryDirectory() as folder:
        os.environ["ROLLSCOPE_DATA"] = folder
        if "start" in parts:
            start()
        return open_workbench(measure) if in_window.keys() & parts else 0


if __name__ == "__main__":
    raise SystemExit(main())
