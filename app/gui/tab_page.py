"""What the window and the keyboard ask of a tab. They know no tab beyond this."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ...controllers.human import Keys


class TabPage(QWidget):
    """Every method is optional, and is called on the window's thread."""

    def refresh(self) -> None:
        """Show the newest results of a worker. Called 60 times a second while the tab is shown, so return early."""

    def subject(self) -> str:
        """What the tab has open, for the title bar. It is asked as often as `refresh`."""
        return ""

    def entered(self) -> None:
        """The tab has come to the front."""

    def left(self) -> None:
        """Another tab has come to the front."""

    def game_keys(self) -> Keys | None:
        """Where the game keys go now, if a person is playing in this tab."""
        return None

    def second_keys(self) -> Keys | None:
        """Where the right hand's keys go instead, if two people are playing."""
        return None

    def hotkeys(self) -> Mapping[Qt.Key, Callable[[], object]]:
        """What single keys do, unless they are game keys now or text is being typed."""
        return {}

    def focus_lost(self) -> None:
        """The game keys can no longer arrive, and have been cleared. Pause a person's game."""

    def open_recent(self, path: Path) -> None:
        """Open again what this tab has noted among the recent files."""

    def may_close(self) -> bool:
        """Whether the window may close. Ask about unsaved work here."""
        return True

    def shut_down(self) -> None:
        """The window is closing. Tell workers to save and stop, without waiting for them."""

    def has_shut_down(self) -> bool:
        """Polled after `shut_down`. The process stays alive until every tab says so, for at most ten seconds."""
        return True
