"""The Train tab's small lists: a plain one, one of agents, and the pace."""

from collections.abc import Collection

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox

from ....controllers import HUMAN, RUNS_CODE, available_controllers, listing
from ....engine import Game
from ...training.messages import Pace
from ..widgets import dialogs
from ..widgets.basics import ComboBox, confirm, tooltip
from ..widgets.choosers import why_disabled

OWN_AGENT = "An agent of your own…"
PACES = (None, 30_000, 10_000, 3_000, 1_000, 300, 100)


def chooser(name: str, tip: str, items: list[str]) -> QComboBox:
    box = QComboBox(maxVisibleItems=24)
    box.addItems(items)
    box.setAccessibleName(name)
    box.setToolTip(tooltip(tip))
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    return box


class AgentBox(ComboBox):
    """`agent` is a controller's name, the path of an agent that the user has agreed to run, or None for `nobody`."""

    def __init__(self, name: str, tip: str, nobody: str, left_out: Collection[str] = ()) -> None:
        super().__init__(name, 18, tip)
        self.agent: str | None = None
        self._game: Game | None = None
        self._nobody = nobody
        self._names = [name for name in available_controllers() if name not in (HUMAN, *left_out)]
        self.activated.connect(self._choose)

    def offer(self, game: Game | None, agent: str | None) -> None:
        """List the controllers that can play this game, and choose `agent` if it is one."""
        self._game = game
        if agent and agent not in self._names:
            self._names.append(agent)
        self.clear()
        self.addItem(self._nobody)
        for name in self._names:
            if not why_disabled(name, game):
                self.addItem(listing(name).label, name)
        self.addItem(OWN_AGENT)
        self.setCurrentIndex(max(0, self.findData(agent)) if agent else 0)
        self.agent = self.currentData()

    def _choose(self, index: int) -> None:
        agent = self.itemData(index)
        if index == self.count() - 1:
            path = dialogs.ask_open(self, "Load an agent, which runs its code", "Python files (*.py)")
            is_trusted = path and confirm(self, "Load an agent", f"{RUNS_CODE}\n\n{path}", "Run this file")
            agent = str(path.absolute()) if path and is_trusted else self.agent
        self.offer(self._game, agent)


class PaceBox(ComboBox):
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__("Pace", 12, "Slow training down, to have time to teach. It learns just the same.")
        self.addItems([f"{rate:,} steps/s" if rate else "Unlimited" for rate in PACES])
        self.activated.connect(lambda: self.chosen.emit(self.pace))

    @property
    def pace(self) -> Pace:
        return Pace(PACES[self.currentIndex()])
