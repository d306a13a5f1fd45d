"""File > Recent games, and File > Recent files."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from PySide6.QtWidgets import QMenu

from ...session.recent import AGENTS, PEOPLE
from ..recent_files import FileKind
from ..shell import Workbench
from ..widgets.basics import literal, tooltip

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


class RecentFilesMenu(QMenu):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__("Recent files", workbench, toolTipsVisible=True)
        self._workbench = workbench
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        self.clear()
        for kind in FileKind:
            paths = self._workbench.recent_files.paths(kind)
            self.addAction(kind.value if paths else f"{kind.value}: none yet").setEnabled(False)
            for path in paths:
                text = f"{literal(path.name[:60])}\t{literal(path.parent.name[:30])}"
                action = self.addAction(text, lambda kind=kind, path=path: self._open(kind, path))
                action.setToolTip(tooltip(str(path)))
            self.addSeparator()
        self.addAction("Forget these", self._workbench.recent_files.forget_all)

    def _open(self, kind: FileKind, path: Path) -> None:
        if kind is FileKind.EXPERIMENT:
            self._workbench.show_tab("Experiments").open_recent(path)
        else:
            self._workbench.open_path(path)
