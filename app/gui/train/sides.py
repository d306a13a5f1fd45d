"""Choosing the side of a two-player game that a run trains on, and who plays the other."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ....controllers.opponents import OPPONENT_ITERATIONS
from ....engine import Game
from ...training.messages import OpponentChoice
from ..widgets.basics import Label, row
from ..widgets.weights_menu import WITH_DQN_WEIGHTS
from .choosers import AgentBox, chooser

_TIP = (
    f"Who plays the other side, in training and here. A search gets {OPPONENT_ITERATIONS} iterations a move. "
    "Training is much faster against random play."
)


class SideChoice(QWidget):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.player = chooser("Side", "The player that learns, and that you take over.", ["Player 0", "Player 1"])
        self.opponents = AgentBox("Opponent", _TIP, nobody="Random", left_out=("random", *WITH_DQN_WEIGHTS))
        self.player.activated.connect(self.chosen)
        self.opponents.activated.connect(self.chosen)
        self.setLayout(row(self.player, Label("against"), (self.opponents, 1)))

    def of(self, game: Game) -> Game:
        """The game as the learner has it."""
        return game.side(self.player.currentIndex()) if game.is_joint else game

    def opponent_in(self, game: Game) -> OpponentChoice | None:
        """None is random play, or a game for one."""
        return OpponentChoice(name, {}) if game.players > 1 and (name := self.opponents.agent) else None

    def show_run(self, side: Game, opponent: OpponentChoice | None) -> None:
        self.player.setCurrentIndex(side.player or 0)
        self.opponents.offer(side, opponent and opponent.name)
