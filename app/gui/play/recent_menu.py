"""File > Recent games."""

from collections.abc import Callable
from datetime import datetime

from PySide6.QtWidgets import QMenu

from ...session.recent import AGENTS, PEOPLE
from ..shell import Workbench
from ..widgets.basics import literal

_LISTED = ((PEOPLE, "Played by you", 15), (AGENTS, "Played by agents", 5))  # the menu fits a small screen


class RecentMenu(QMenu):
    """It is filled as it opens, so it also lists the games of other windows."""

    def __init__(self, workbench: Workbench, ask_older: Callable[[], object]) -> None:
        super().__init__("Recent games", workbench)
        self._workbench, self._ask_older = workbench, ask_older
        self.aboutToShow.connect(self._fill)
        workbench.menus["File"].aboutToShow.connect(workbench.recent.flush)

    def _fill(self) -> None:
        self.clear()
        for quota, heading, most in _LISTED:
            games = self._workbench.recent.games(quota)
            self.addAction(heading if games else f"{heading}: none yet").setEnabled(False)
            for game in games[:most]:
                text = f"{literal(game.title)}\t{datetime.fromtimestamp(game.saved_at):%d %b, %H:%M}"
                self.addAction(text, lambda path=game.path: self._workbench.open_recording(path))
            self.addSeparator()
        self.addAction("Older games…", self._ask_older)
