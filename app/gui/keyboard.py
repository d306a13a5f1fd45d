"""The one input layer. It sees keys before the focused control does, so no combo box or button steals a move."""

from collections.abc import Callable
from typing import cast

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenuBar,
    QPlainTextEdit,
    QTabBar,
    QTextEdit,
    QWidget,
)

from ...controllers.human import Keys
from ...engine import Action
from .tabs import Tab

Key = Qt.Key
GAME_KEYS: dict[int, Action] = {
    Key.Key_Up: Action.UP,
    Key.Key_W: Action.UP,
    Key.Key_Down: Action.DOWN,
    Key.Key_S: Action.DOWN,
    Key.Key_Left: Action.LEFT,
    Key.Key_A: Action.LEFT,
    Key.Key_Right: Action.RIGHT,
    Key.Key_D: Action.RIGHT,
    Key.Key_Space: Action.USE,
    Key.Key_Z: Action.NIL,
}
_REPEATING_HOTKEYS = {Key.Key_Left, Key.Key_Right, Key.Key_Comma, Key.Key_Period, Key.Key_N}
_NAVIGATION_KEYS = {
    *(Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_Space, Key.Key_Return, Key.Key_Enter),
    *(Key.Key_Home, Key.Key_End, Key.Key_PageUp, Key.Key_PageDown),
}
_NAVIGABLE = (QAbstractButton, QAbstractItemView, QAbstractSlider, QComboBox, QTabBar)
_COMMAND_MODIFIERS = (
    Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
)


class Keyboard(QObject):
    """Filters the key events of a window and of whichever of its widgets has the focus."""

    def __init__(self, window: QWidget, current_tab: Callable[[], Tab | None]) -> None:
        super().__init__(window)
        self._window = window
        self._current_tab = current_tab
        self._down: dict[int, Keys] = {}
        window.installEventFilter(self)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._follow_focus)

    def release_all(self) -> None:
        """Forget the keys that are down, since their releases will go elsewhere, and tell the tab."""
        for keys in self._down.values():
            keys.clear()
        self._down.clear()
        if (tab := self._current_tab()) is not None:
            if (keys := tab.game_keys()) is not None:
                keys.clear()
            tab.focus_lost()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.KeyPress:
            return self._press(cast(QKeyEvent, event))
        if kind == QEvent.Type.KeyRelease:
            return self._release(cast(QKeyEvent, event))
        deactivated = kind == QEvent.Type.WindowDeactivate and watched is self._window
        if deactivated or (kind == QEvent.Type.FocusOut and QApplication.activePopupWidget() is not None):
            self.release_all()
        return False

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if new is not None and new.window() is self._window:
            new.installEventFilter(self)
            if _takes_text(new):
                self.release_all()

    def _press(self, event: QKeyEvent) -> bool:
        tab, key = self._current_tab(), event.key()
        if tab is None or event.modifiers() & _COMMAND_MODIFIERS or _takes_text(self._window.focusWidget()):
            return False
        if key in GAME_KEYS and (keys := tab.game_keys()) is not None:
            if not event.isAutoRepeat():
                self._down[key] = keys
                keys.press(GAME_KEYS[key])
            return True
        if key in _NAVIGATION_KEYS and isinstance(self._window.focusWidget(), _NAVIGABLE):
            return False
        act = tab.hotkeys().get(cast(Qt.Key, key))
        if act is not None and (key in _REPEATING_HOTKEYS or not event.isAutoRepeat()):
            act()
        return act is not None

    def _release(self, event: QKeyEvent) -> bool:
        key = event.key()
        if key not in self._down:
            return False
        if not event.isAutoRepeat():
            keys = self._down.pop(key)
            if all(GAME_KEYS[other] is not GAME_KEYS[key] for other in self._down):
                keys.release(GAME_KEYS[key])
        return True


def _takes_text(widget: QWidget | None) -> bool:
    if isinstance(widget, QLineEdit | QAbstractSpinBox | QPlainTextEdit | QTextEdit):
        return widget.isVisible() and not widget.isReadOnly()
    return isinstance(widget, QMenuBar) or (isinstance(widget, QComboBox) and widget.isEditable())
