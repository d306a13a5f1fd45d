"""Make the README's picture from the real window: mcts-q on survivezombies, with the honey weights streaming.

    xvfb-run -a -s '-screen 0 1920x1080x24' python benchmarks/screenshot.py

A budget in iterations makes the game the same each time. The times in the picture are those of this machine.
"""

import argparse
import os
import tempfile
from pathlib import Path

from PySide6.QtTest import QTest

from rollscope.app.gui import theme
from rollscope.app.gui.launch import open_workbench
from rollscope.app.gui.shell import Workbench

PICTURE = Path(__file__).parent.parent / "docs" / "images" / "workbench.png"


def play_to(workbench: Workbench, controller: str, tick: int) -> None:
    session = workbench.session
    session.switch(controller)
    session.play()
    while session.wait_until(lambda snapshot: True).phase.is_moving and session.snapshot.tick < tick:
        QTest.qWait(10)
    session.seek(tick)


def compose(workbench: Workbench, arguments: argparse.Namespace) -> None:
    """ES plays a branch, and Q goes on with the original, so that the timeline has something to show."""
    session, tick = workbench.session, arguments.tick
    theme.apply(theme.THEMES[arguments.theme])
    workbench.resize(*arguments.size)
    workbench.play.learned.weights.scale.setCurrentText(arguments.scale)
    for controller in ("mcts-q", "mcts-es"):
        session.configure(controller, iterations=arguments.iterations)
    session.load("survivezombies", arguments.level, arguments.seed, play=False)
    play_to(workbench, "mcts-q", tick)
    session.seek(tick // 2)
    play_to(workbench, "mcts-es", tick * 3 // 4)
    session.switch("mcts-q")
    session.switch_branch(0, tick)
    session.replay()
    session.set_speed(0.01)  # so that the frame holds still while the plot catches up
    QTest.qWait(600)
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    workbench.grab().save(str(arguments.out))
    workbench.close()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=PICTURE)
    parser.add_argument("--theme", choices=theme.THEMES, default="dark")
    parser.add_argument("--size", type=int, nargs=2, default=(1440, 860))
    parser.add_argument("--scale", default="centred")
    parser.add_argument("--level", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tick", type=int, default=240)
    parser.add_argument("--iterations", type=int, default=1500)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ROLLSCOPE_DATA"] = folder  # the default layout, and the user's own left alone
        return open_workbench(lambda workbench: compose(workbench, arguments))


if __name__ == "__main__":
    raise SystemExit(main())
