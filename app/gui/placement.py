"""Keeping the window, with its title bar, on the screen."""

from PySide6.QtCore import QByteArray, QMargins, QRect, QSize, Qt
from PySide6.QtWidgets import QWidget

_FIRST_SIZE = QSize(1440, 900)
_FRAME = QMargins(4, 40, 4, 4)  # the system tells a frame's size only once the window is shown
_TASK_BAR = QMargins(0, 0, 0, 48)


def room_for(window: QWidget) -> QRect:
    """Where the inside of a window may lie. Wayland does not say where its bars are, so allow for one."""
    screen = window.screen()
    available = screen.availableGeometry()
    return available.marginsRemoved(_FRAME + _TASK_BAR if available == screen.geometry() else _FRAME)


def place(window: QWidget, remembered: QByteArray) -> None:
    """Put a window where it was, or else in the middle, and then shrink and move it until all of it shows."""
    was_restored = window.restoreGeometry(remembered)
    room, state = room_for(window), window.windowState() & ~Qt.WindowState.WindowFullScreen
    if was_restored:
        area = window.normalGeometry()
    else:
        area = QRect(room.topLeft(), _FIRST_SIZE)
        area.moveCenter(room.center())
    area.setSize(area.size().boundedTo(room.size()))
    area.moveLeft(max(room.left(), min(area.left(), room.right() + 1 - area.width())))
    area.moveTop(max(room.top(), min(area.top(), room.bottom() + 1 - area.height())))
    window.setWindowState(Qt.WindowState.WindowNoState)
    window.setGeometry(area)
    window.setWindowState(state)
