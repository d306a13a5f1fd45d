"""Larger text, and the full screen for a lecture."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from . import theme
from .preferences import Preferences

PERCENTS = (100, 115, 130, 150)
_PREFERENCE = "text zoom"
_USUAL_HEIGHT_PX = 720  # that every tab fits with text at its usual size


class Zoom(QObject):
    """The window and the full screen each remember their own size of text."""

    changed = Signal()

    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._preferences = window, preferences
        self._apply()

    @property
    def percent(self) -> int:
        stored = self._preferences.get(self._preference(), 0)
        return stored if stored in PERCENTS else self._default()

    def change(self, notches: int) -> None:
        place = PERCENTS.index(self.percent) + notches
        self._choose(PERCENTS[min(max(place, 0), len(PERCENTS) - 1)])

    def reset(self) -> None:
        self._choose(PERCENTS[0])

    def toggle_full_screen(self) -> None:
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def follow_window(self) -> None:
        """The window has entered or left the full screen, whoever asked for it."""
        self._apply()

    def _choose(self, percent: int) -> None:
        self._preferences.set(self._preference(), percent)
        self._apply()

    def _preference(self) -> str:
        return f"{_PREFERENCE} full screen" if self._window.isFullScreen() else _PREFERENCE

    def _default(self) -> int:
        """On the full screen, text grows with the room that there is."""
        room = 100 * self._window.screen().size().height() / _USUAL_HEIGHT_PX if self._window.isFullScreen() else 0
        return max(percent for percent in PERCENTS if percent <= max(room, PERCENTS[0]))

    def _apply(self) -> None:
        theme.set_zoom(self.percent / 100)
        self.changed.emit()
