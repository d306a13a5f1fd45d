"""The game on its timeline, what the network makes of it, and the replay memory."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from ....engine import Decision, Game
from ....learners.dqn.levels import can_vary
from ....learners.registry import TrainerClass
from ...session import Snapshot as GameSnapshot
from ...training.live_game import LiveGame
from ..play.timeline import Timeline
from ..widgets.action_bars import ActionBars
from ..widgets.basics import Button, ComboBox, IconButton, column, row, scrolling, tooltip
from ..widgets.game_card import GameCard
from ..widgets.heat_map import HeatMap
from ..widgets.panel import Page, Panel
from ..widgets.picture import PictureView
from .memory import MemoryMeter
from .teaching import level_title


class GamePane(QWidget):
    def __init__(self, live_game: LiveGame) -> None:
        super().__init__()
        self._live_game = live_game
        self._shown: tuple[object, ...] = ()
        self.stage = GameCard((("P", "pause"), ("R", "new game"), (",", "rewind")))
        self.stage.status.hide()  # the figures need its room
        self.stage.resume_hint = "P goes on"
        self.turn = Button("Take over", self.change_turn)
        self.pause = IconButton("pause", "Pause this game (P)", live_game.toggle)
        self.again = IconButton("restart", "A new game (R)", live_game.new_game)
        self.levels = ComboBox("Levels to play", 16, "Where the games here are played. Training is not affected.")
        self.levels.activated.connect(self._choose_levels)
        self._choices: list[tuple[Sequence[Game], bool]] = []  # for each line, the levels and whether to vary them
        self._tests: Sequence[Game] = ()
        self.timeline = Timeline(live_game.session)
        self.timeline.review.hide()  # reviews are the Play tab's
        buttons = row((self.turn, 1), self.pause, self.again, self.levels)
        self.setLayout(column((self.stage, 1), self.timeline, buttons, spacing=8))

    def offer_levels(self, game: Game, levels: Sequence[Game], tests: Sequence[Game]) -> None:
        """Those of a run. The training levels are played in turn, until others are chosen."""
        choices: dict[str, tuple[Sequence[Game], bool]] = {"Training levels": (levels or [game], False)}
        if levels and can_vary(game):
            choices["New variations"] = levels, True
        choices |= {level_title(level.source): ([level], False) for level in levels if len(levels) > 1}
        choices |= {f"{level_title(level.source)} (test)": ([level], False) for level in tests}
        self._choices, self._tests = list(choices.values()), tests
        self.levels.clear()
        self.levels.addItems(list(choices))
        self.levels.setVisible(len(choices) > 1)
        self._live_game.play_levels(*self._choices[0])

    def change_turn(self) -> None:
        if self._live_game.is_persons_turn:
            self._live_game.hand_back()
        else:
            self._live_game.take_over()
            self.stage.view.setFocus()

    def show_snapshot(self, snapshot: GameSnapshot) -> None:
        by_person, has_policy = self._live_game.is_persons_turn, self._live_game.has_policy
        is_lost = self._live_game.is_reviewing and snapshot.state is not None and snapshot.state.status == "loss"
        self.stage.outcome_hint = "R plays again." if by_person else "Drag the timeline back, and press H." * is_lost
        self.stage.show_snapshot(snapshot)
        if not (by_person or has_policy):
            self.stage.view.set_message("No policy yet", "Press Start, or play first to give it a head start.")
        self.stage.view.set_tag(self._tag(snapshot.own_game))
        self.timeline.show_snapshot(snapshot)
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
        self.timeline.setEnabled(by_person or has_policy)

    def _choose_levels(self, index: int) -> None:
        self._live_game.play_levels(*self._choices[index])
        self._live_game.new_game()
        self.stage.view.setFocus()

    def _tag(self, game: Game | None) -> str:
        if game is None or len(self._choices) < 2:
            return ""
        is_test = any(level.level_identity == game.level_identity for level in self._tests)
        return level_title(game.source) + ", a test level: play here is never learned from" * is_test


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
        self._theta = Page(scrolling(self.theta))
        self._panels = [
            Panel("What it sees", self._view),
            Panel("Newest θ", self._theta),
            Panel("Q-values", self._values),
            Panel("Replay memory", self._memory),
        ]
        self.setLayout(row(*((panel, 1) for panel in self._panels)))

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
            page.set_reason("Shown for a move of the game, once there is a policy." if decision is None else "")
        if decision is not None:
            self.picture.show_pixels(decision.view)
            self.bars.show_decision(decision, controller)
            shown = self.theta.table.values
            if decision.weights is not None and not np.array_equal(decision.weights.values, shown):
                self.theta.show_table(decision.weights)
