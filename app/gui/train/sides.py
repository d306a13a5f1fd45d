"""Choosing the side of a two-player game that a run trains on."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ....engine import Game
from ..widgets.basics import STRETCH, Label, row
from .choosers import chooser


class SideChoice(QWidget):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.player = chooser("Side", "The player that learns, and that you take over.", ["Player 0", "Player 1"])
        self.player.activated.connect(self.chosen)
        self.setLayout(row(self.player, Label("with random play on the other side", "muted"), STRETCH))

    def of(self, game: Game) -> Game:
        """The game as the learner has it."""
        return game.side(self.player.currentIndex()) if game.is_joint else game

    def show_side(self, side: Game) -> None:
        self.player.setCurrentIndex(side.player or 0)
