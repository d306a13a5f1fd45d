"""Make the README's GIF and the manual's picture from the real window: mcts-path on survivezombies.

    xvfb-run -a -s '-screen 0 1920x1080x24' python benchmarks/screenshot.py

They are taken while the game plays. The times in them are those of this machine.
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QEventLoop, QTimer

from rollscope.app.gui import theme
from rollscope.app.gui.launch import open_workbench
from rollscope.app.gui.play.tab import play_tab
from rollscope.app.gui.shell import Workbench
from rollscope.app.session import Snapshot

PICTURE = Path(__file__).parent.parent / "docs" / "images" / "workbench.png"
FRAME_MS = 160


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


def compose(workbench: Workbench, arguments: argparse.Namespace) -> None:
    """ES and the planner each play a future first, so that the timeline has branches to show."""
    session, tick = workbench.session, arguments.tick
    theme.apply(theme.THEMES[arguments.theme])
    workbench.resize(*arguments.size)
    session.load("survivezombies", arguments.level, arguments.seed, play=False)
    session.set_speed(16)
    play_until(workbench, "mcts-es", lambda snapshot: snapshot.tick >= tick * 3 // 4)
    session.seek(tick // 3)
    play_until(workbench, "planner", lambda snapshot: snapshot.tick >= tick * 3 // 5)
    session.seek(tick // 8)
    session.switch("mcts-path")
    let_run(100)
    play_tab(workbench).learned.show_page(play_tab(workbench).learned.weights_page)
    play_until(workbench, "mcts-path", lambda snapshot: snapshot.tick >= tick - arguments.frames)
    session.set_speed(0.25)  # so that no tick passes while a frame is taken
    frames = []
    for shown in range(tick - arguments.frames + 1, tick + 1):
        play_until(workbench, "mcts-path", lambda snapshot, shown=shown: snapshot.tick >= shown)
        play_tab(workbench).learned.weights.draw_curves()
        frames.append(Image.fromqpixmap(workbench.grab()).convert("RGB"))
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    frames[-1].save(arguments.out, optimize=True)
    palette = frames[-1].quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(arguments.out.with_suffix(".gif"), save_all=True, append_images=rest, duration=FRAME_MS, loop=0)
    workbench.close()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=PICTURE)
    parser.add_argument("--theme", choices=theme.THEMES, default="dark")
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 720))
    parser.add_argument("--frames", type=int, default=40)
    parser.add_argument("--level", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tick", type=int, default=48)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ROLLSCOPE_DATA"] = folder  # the default layout, and the user's own left alone
        return open_workbench(lambda workbench: compose(workbench, arguments))


if __name__ == "__main__":
    raise SystemExit(main())
