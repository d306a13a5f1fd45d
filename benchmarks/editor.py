"""Seconds from an edit and Apply to the new game's first move on the screen: python benchmarks/editor.py

It needs a display, or QT_QPA_PLATFORM=offscreen.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import cast

from PySide6.QtWidgets import QApplication

from rollscope.app.gui.editor.tab import EditorTab
from rollscope.app.gui.shell import Workbench
from rollscope.app.gui.startup import collect_on_this_thread
from rollscope.app.gui.tabs import TABS
from rollscope.engine.loading import VGDL_GAMES

CONTROLLERS = ("mcts", "mcts-q", "planner")


def wait_for(condition: Callable[[], object]) -> None:
    while not condition():
        QApplication.processEvents()
        time.sleep(0.002)


def apply_seconds(workbench: Workbench, editor: EditorTab, name: str, controller: str) -> float:
    workbench.session.load(name, 4, controller=controller, play=True)
    workbench.session.wait_until(lambda snapshot: snapshot.tick, timeout_s=300)
    editor.entered()
    original = editor.rules.text()
    edited = original.replace("scoreChange=", "scoreChange=1").replace("scoreChange=1-", "scoreChange=-1")
    editor.rules.replace_text(edited)
    began = time.perf_counter()
    editor.apply()
    view = editor.debugger.view
    wait_for(lambda: view.state and view.state.game.source.rules == edited and view.state.tick)
    view.repaint()
    seconds = time.perf_counter() - began
    editor.rules.undo()
    return seconds


def main() -> None:
    workbench = Workbench(TABS)
    workbench.show()
    editor = cast(EditorTab, workbench.show_tab("Editor"))
    collect_on_this_thread(workbench)
    for controller in CONTROLLERS:
        seconds = [apply_seconds(workbench, editor, name, controller) for name in VGDL_GAMES]
        print(f"{controller:8} median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")
    workbench.close_without_asking()
    workbench.wait_for_shut_down()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["ROLLSCOPE_DATA"]:
        application = QApplication([])
        main()
