"""The middle of the Train tab: the game, what the network makes of it, and the replay memory."""

import numpy as np
from PySide6.QtWidgets import QWidget

from ....engine import Decision
from ....learners.registry import TrainerClass
from ...session import Snapshot as GameSnapshot
from ...training.live_game import LiveGame
from ..widgets.action_bars import ActionBars
from ..widgets.basics import Button, IconButton, column, row, tooltip
from ..widgets.game_card import GameCard
from ..widgets.heat_map import HeatMap
from ..widgets.panel import Page, Panel
from ..widgets.picture import PictureView
from .memory import MemoryMeter


class GamePane(QWidget):
    def __init__(self, live_game: LiveGame) -> None:
        super().__init__()
        self._live_game = live_game
        self._shown: tuple[object, ...] = ()
        self.stage = GameCard((("P", "pause"), ("R", "new game")))
        self.stage.status.hide()  # the figures need its room
        self.stage.resume_hint = "P goes on"
        self.turn = Button("Take over", self.change_turn)
        self.pause = IconButton("pause", "Pause this game (P)", live_game.toggle)
        self.again = IconButton("restart", "A new game (R)", live_game.new_game)
        buttons = row(self.turn, self.pause, self.again)
        buttons.setStretch(0, 1)
        layout = column(self.stage, buttons, spacing=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def change_turn(self) -> None:
        if self._live_game.is_persons_turn:
            self._live_game.hand_back()
        else:
            self._live_game.take_over()
            self.stage.view.setFocus()

    def show_snapshot(self, snapshot: GameSnapshot) -> None:
        by_person, has_policy = self._live_game.is_persons_turn, self._live_game.has_policy
        self.stage.outcome_hint = "R plays again." * by_person
        self.stage.show_snapshot(snapshot)
        if not (by_person or has_policy):
            self.stage.view.set_message("No policy yet", "Press Start, or play first to give it a head start.")
        shown = (by_person, has_policy, snapshot.phase.is_moving)
        if shown == self._shown:
            return
        self._shown = shown
        if by_person:
            self.turn.setText("Hand back (H)" if has_policy else "Stop playing (H)")
            self.turn.setToolTip(tooltip("Your moves so far are kept."))
        else:
            self.turn.setText("Take over (H)" if has_policy else "Play it yourself (H)")
            self.turn.setToolTip(tooltip("Your moves are saved as a demonstration, and DQN learns from them at once."))
        moving = snapshot.phase.is_moving
        self.pause.show_as("pause" if moving else "play", f"{'Pause' if moving else 'Play on in'} this game (P)")
        self.pause.setEnabled(by_person or has_policy)


class PolicyPane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.picture, self.theta, self.bars, self.memory = (
            PictureView(),
            HeatMap("feature"),
            ActionBars(),
            MemoryMeter(),
        )
        self.bars.setMinimumWidth(self.memory.minimumWidth())
        self._decision: Decision | None = None
        self._view, self._values, self._memory = Page(self.picture), Page(self.bars), Page(self.memory)
        self._theta = Page(self.theta)
        self._panels = [
            Panel("What the network sees", self._view),
            Panel("Newest θ", self._theta),
            Panel("Q-values", self._values),
            Panel("Replay memory", self._memory),
        ]
        layout = column(*self._panels, spacing=8)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_learner(self, learner: TrainerClass) -> None:
        view, theta, values, memory = self._panels
        theta.setVisible(not learner.takes_demonstrations)
        view.setVisible(learner.takes_demonstrations)
        memory.setVisible(learner.takes_demonstrations)
        values.set_title("Q-values" if learner.takes_demonstrations else "Values a step ahead")
        self.memory.show_report(None, 1)
        self.show_decision(None, "", force=True)

    def show_decision(self, decision: Decision | None, controller: str, force: bool = False) -> None:
        self._memory.set_reason("" if self.memory.report else "It fills once training starts.")
        if decision is self._decision and not force:
            return
        self._decision = decision
        for page in (self._view, self._theta, self._values):
            page.set_reason("Shown once there is a policy." if decision is None else "")
        if decision is not None:
            self.picture.show_pixels(decision.view)
            self.bars.show_decision(decision, controller)
            shown = self.theta.table.values
            if decision.weights is not None and not np.array_equal(decision.weights.values, shown):
                self.theta.show_table(decision.weights)
