"""The one input layer. It sees keys before the focused control does, so no combo box or button steals a move."""

from collections.abc import Callable
from typing import cast

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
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
from .key_layouts import as_latin_command, is_command, meanings_of, position_of
from .tab_page import TabPage

Key = Qt.Key
GAME_KEYS: dict[int, Action] = {  # by position
    Key.Key_Up: Action.UP,
    Key.Key_W: Action.UP,
    Key.Key_Down: Action.DOWN,
    Key.Key_S: Action.DOWN,
    Key.Key_Left: Action.LEFT,
    Key.Key_A: Action.LEFT,
    Key.Key_Right: Action.RIGHT,
    Key.Key_D: Action.RIGHT,
    Key.Key_Space: Action.USE,
    Key.Key_X: Action.NIL,
    Key.Key_Z: Action.NIL,
}
SECOND_KEYS: dict[int, Action] = {  # player 1's, when two people share the keyboard
    **{key: GAME_KEYS[key] for key in (Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right)},
    Key.Key_Return: Action.USE,
    Key.Key_Enter: Action.USE,
}
_STANDARD_KEYS = {Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_Space}
_REPEATING_HOTKEYS = {Key.Key_Left, Key.Key_Right, Key.Key_Comma, Key.Key_Period, Key.Key_N, Key.Key_I, Key.Key_U}
_NAVIGATION_KEYS = {
    *(Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_Space, Key.Key_Return, Key.Key_Enter),
    *(Key.Key_Home, Key.Key_End, Key.Key_PageUp, Key.Key_PageDown),
}
_NAVIGABLE = (QAbstractButton, QAbstractItemView, QAbstractSlider, QComboBox, QTabBar)


class Keyboard(QObject):
    """Filters the key events of a window and of whichever of its widgets has the focus."""

    def __init__(self, window: QWidget, current_tab: Callable[[], TabPage | None]) -> None:
        super().__init__(window)
        self._window = window
        self._current_tab = current_tab
        self._down: dict[int, tuple[Keys, str]] = {}  # by position
        window.installEventFilter(self)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._follow_focus)

    def release_all(self) -> None:
        """Forget the keys that are down, since their releases will go elsewhere, and tell the tab."""
        for keys, _ in self._down.values():
            keys.clear()
        self._down.clear()
        if (tab := self._current_tab()) is not None:
            for keys in filter(None, (tab.game_keys(), tab.second_keys())):
                keys.clear()
            tab.focus_lost()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.KeyPress:
            return self._press(watched, cast(QKeyEvent, event))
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

    def _press(self, watched: QObject, event: QKeyEvent) -> bool:
        if latin := as_latin_command(event):
            QApplication.sendEvent(watched, latin)  # which tries the shortcuts, and then the widget
            return True
        tab, focused = self._current_tab(), self._window.focusWidget()
        if tab is None or _takes_text(focused):
            return False
        keys, action = _game_key(tab, event)
        if keys is not None and action is not None:
            if not event.isAutoRepeat():
                self._down[position_of(event)] = keys, action
                keys.press(action)
            return True
        if event.key() in _NAVIGATION_KEYS and isinstance(focused, _NAVIGABLE):
            return False
        hotkeys = tab.hotkeys()
        key = next((cast(Qt.Key, key) for key in meanings_of(event) if key in hotkeys), None)
        if key is not None and (key in _REPEATING_HOTKEYS or not event.isAutoRepeat()):
            hotkeys[key]()
        return key is not None

    def _release(self, event: QKeyEvent) -> bool:
        position = position_of(event)
        if position not in self._down:
            return False
        if not event.isAutoRepeat():
            keys, action = self._down.pop(position)
            if (keys, action) not in self._down.values():
                keys.release(action)
        return True


def _game_key(tab: TabPage, event: QKeyEvent) -> tuple[Keys | None, str | None]:
    """Whose key this is, and what it plays."""
    if event.key() in SECOND_KEYS and not is_command(event) and (keys := tab.second_keys()) is not None:
        return keys, SECOND_KEYS[event.key()]
    keys, name = tab.game_keys(), _name_of(event)
    return keys, name if keys is not None and name in keys.bound and not is_command(event) else _action_of(event)


def _name_of(event: QKeyEvent) -> str:
    """As a `KeyMap` writes it. The arrows and the space bar have none, since they are standard actions."""
    if event.key() in _STANDARD_KEYS:
        return ""
    return "Return" if event.key() == Key.Key_Enter else QKeySequence(event.key()).toString()


def _action_of(event: QKeyEvent) -> Action | None:
    """Position comes first. So on AZERTY the Z moves up, while on QWERTZ, where it is out of the way, it waits."""
    if is_command(event):
        return None
    action, typed = GAME_KEYS.get(position_of(event)), GAME_KEYS.get(event.key())
    return Action.NIL if action is None and typed is Action.NIL else action


def _takes_text(widget: QWidget | None) -> bool:
    if isinstance(widget, QLineEdit | QAbstractSpinBox | QPlainTextEdit | QTextEdit):
        return widget.isVisible() and not widget.isReadOnly()
    return isinstance(widget, QMenuBar) or (isinstance(widget, QComboBox) and widget.isEditable())
