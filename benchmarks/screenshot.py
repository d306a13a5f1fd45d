"""Make the README's picture from the real window: mcts-q on survivezombies, with the honey weights streaming.

    xvfb-run -a -s '-screen 0 1920x1080x24' python benchmarks/screenshot.py

It is taken while the game plays. The times in the picture are those of this machine.
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from rollscope.app.gui import theme
from rollscope.app.gui.launch import open_workbench
from rollscope.app.gui.play.tab import play_tab
from rollscope.app.gui.shell import Workbench
from rollscope.app.session import Snapshot

PICTURE = Path(__file__).parent.parent / "docs" / "images" / "workbench.png"


def let_run(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def play_until(workbench: Workbench, controller: str, condition: Callable[[Snapshot], object]) -> None:
    workbench.session.switch(controller)
    workbench.session.play()
    workbench.session.wait_until(lambda snapshot: True)
    play_tab(workbench).refresh()
    while (
        workbench.isVisible()
        and play_tab(workbench).snapshot.phase.is_moving
        and not condition(play_tab(workbench).snapshot)
    ):
        let_run(5)


def has_a_clear_choice(snapshot: Snapshot) -> bool:
    decision = snapshot.decision
    if decision is None or decision.values is None or decision.values.visits is None or decision.path is None:
        return False
    cells = {tuple(point) for point in decision.path.tolist()}
    return decision.values.visits.max() > 0.3 * decision.iterations and len(cells) >= 5


def compose(workbench: Workbench, arguments: argparse.Namespace) -> None:
    """ES and the planner each play a future first, so that the timeline has branches to show."""
    session, tick = workbench.session, arguments.tick
    theme.apply(theme.THEMES[arguments.theme])
    workbench.resize(*arguments.size)
    play_tab(workbench).learned.weights.scale.setCurrentText(arguments.scale)
    session.load("survivezombies", arguments.level, arguments.seed, play=False)
    session.set_speed(16)
    play_until(workbench, "mcts-es", lambda snapshot: snapshot.tick >= tick * 3 // 4)
    session.seek(tick // 3)
    play_until(workbench, "planner", lambda snapshot: snapshot.tick >= tick * 3 // 5)
    session.seek(tick // 8)
    session.switch("mcts-q")
    let_run(100)
    play_tab(workbench).learned.show_page(play_tab(workbench).learned.weights_page)
    play_until(workbench, "mcts-q", lambda snapshot: snapshot.tick >= tick - 30)
    session.set_speed(1)
    play_until(workbench, "mcts-q", lambda snapshot: snapshot.tick >= tick and has_a_clear_choice(snapshot))
    play_tab(workbench).learned.weights.draw_curves()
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
    parser.add_argument("--tick", type=int, default=120)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ROLLSCOPE_DATA"] = folder  # the default layout, and the user's own left alone
        return open_workbench(lambda workbench: compose(workbench, arguments))


if __name__ == "__main__":
    raise SystemExit(main())
