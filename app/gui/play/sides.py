"""A row of controllers for each side, and the choice of the side whose panels are shown."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QWidget

from ....engine import Game
from ....engine.drawing import Renderer
from ...session import Session, Snapshot
from ...session.single_game import MOST_PLAYERS
from .. import theme
from ..widgets.basics import Button, boxed, column, image_of, literal, row
from ..widgets.search_panel import label_of
from .players import Players

_ICON_PX = 16
_TIP = "Show this player's panels (F). The number keys, H and a review are for the player whose panels are shown."


class SideButton(Button):
    """A player's number and avatar. It is down while that side is the chosen one."""

    def __init__(self, session: Session, player: int, role: str) -> None:
        super().__init__(f"Player {player}", partial(session.choose_side, player), _TIP, role)
        self.setCheckable(True)
        self._player = player
        self._game: Game | None = None
        theme.follow(self, lambda: self.setIconSize(QSize(theme.zoomed(_ICON_PX), theme.zoomed(_ICON_PX))))

    def nextCheckState(self) -> None:
        """Only a snapshot changes it."""

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.setChecked(snapshot.player == self._player)
        if snapshot.sides and snapshot.game and snapshot.game is not self._game:
            self._game, side = snapshot.game, snapshot.game.side(self._player)
            number = [kind.name for kind in side.types].index(side.start().avatar.type)
            self.setIcon(QIcon(QPixmap.fromImage(image_of(Renderer(side, 1).icon(number, 4 * _ICON_PX)))))


class SideRows(QWidget):
    """A one-player game has just the first row, with no name before it."""

    def __init__(self, session: Session, report: Callable[..., object]) -> None:
        super().__init__()
        self.rows = [Players(session, report, player) for player in range(MOST_PLAYERS)]
        self.names = [SideButton(session, player, "flat") for player in range(MOST_PLAYERS)]
        self._lines = [boxed(row(name, (each, 1), spacing=6)) for name, each in zip(self.names, self.rows, strict=True)]
        self.setLayout(column(*self._lines, spacing=4))
        self.show_snapshot(Snapshot())

    def show_snapshot(self, snapshot: Snapshot) -> None:
        for player, (line, name, players) in enumerate(zip(self._lines, self.names, self.rows, strict=True)):
            line.setVisible(is_used := player < len(snapshot.controllers))
            name.setVisible(bool(snapshot.sides))
            if is_used and snapshot.controller:
                name.show_snapshot(snapshot)
                players.show_snapshot(snapshot)


class SideSwitch(QWidget):
    """Above the panels, in a two-player game: whose they are."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.buttons = [SideButton(session, player, "chip") for player in range(MOST_PLAYERS)]
        self.setLayout(row(*((button, 1) for button in self.buttons), spacing=4))
        self.hide()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.setVisible(bool(snapshot.sides))
        for player, (button, side) in enumerate(zip(self.buttons, snapshot.sides, strict=False)):
            button.show_snapshot(snapshot)
            button.setText(literal(f"Player {player}: {label_of(side.decided_by)[:20]}"))
