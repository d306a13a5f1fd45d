"""The controls: what is played above the columns, time below them, and a player's settings."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from ....controllers.registry import controller_class
from ....engine import Game
from ....engine.loading import TWO_PLAYER_GAMES
from ....engine.settings import changed
from ...side_by_side import Match, MatchPlayer, MatchSnapshot
from .. import theme
from ..widgets.basics import STRETCH, Button, IconButton, Label, Slider, column, divider, row, scrolling, tooltip
from ..widgets.choosers import GameBox, LevelBox, SeedEdit, SpeedControl, fresh_seed
from ..widgets.search_panel import label_of
from ..widgets.settings_form import SettingsForm

_BORROW_TIP = "Use the Play tab's game, level and seed, whatever file they came from."
PANELS: tuple[str, ...] = ("Search", "Weights", "Scores")


def why_not_side_by_side(name: str) -> str:
    """About a game for two."""
    return (
        f"Side by side gives each controller a game of its own, and {name} is for two players. "
        "Set them against each other in the Play tab, or in the Experiments tab."
    )


class MatchSetup(QWidget):
    panel_toggled = Signal(str)

    def __init__(self, borrow: Callable[[], object], add: Callable[[], object]) -> None:
        super().__init__()
        self.games, self.levels = GameBox(), LevelBox("Level", 3)
        self.seed = SeedEdit("The seed of every player's game and controller.")
        self.seed.returnPressed.connect(self.seed.clearFocus)
        self.explain = QCheckBox("Explain")
        self.explain.setToolTip(tooltip("From the next moves on, draw arrows, rollouts, deaths and the expected line."))
        self.add = Button("Add a player", add, "Add a column, and start again. There is room for four.")
        self.borrow = Button("Same as Play", borrow, _BORROW_TIP)
        self.panels = {title: self._panel_button(title) for title in PANELS}
        self.explain.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = row(
            *(Label("Game", "muted"), self.games, Label(" Level", "muted"), self.levels),
            *(Label(" Seed", "muted"), self.seed),
            IconButton("new-seed", "Start again with a new seed", lambda: self.seed.chosen.emit(fresh_seed())),
            self.borrow,
            *(divider(), self.add, STRETCH, self.explain, divider(), Label("Show", "muted"), *self.panels.values()),
        )
        self.setLayout(layout)

    def show_game(self, game: Game, seed: int) -> None:
        self.games.show_game(game)
        for name in TWO_PLAYER_GAMES:
            self.games.disable(name, "two players", why_not_side_by_side(name))
        self.levels.show_game(game)
        self.seed.show_seed(seed)

    def offer_borrowing(self, game: Game | None) -> None:
        """`game` is the Play tab's."""
        refusal = why_not_side_by_side(game.name) if game and game.is_joint else ""
        self.borrow.setEnabled(not refusal)
        self.borrow.setToolTip(tooltip(refusal or _BORROW_TIP))

    def _panel_button(self, title: str) -> Button:
        tip = "A taller window has room for more of these at once."
        return Button(title, lambda: self.panel_toggled.emit(title), tip, "chip")


class Transport(QWidget):
    def __init__(self, match: Match, restart: Callable[[], object]) -> None:
        super().__init__()
        self.toggle = IconButton("play", "Play (P)", match.toggle, "primary")
        self.toggle.setFixedWidth(46)
        self.step = IconButton("step", "Play one tick (N)", match.step)
        self.restart = IconButton("restart", "Start again, reading agents' files again (R)", restart)
        self.ticks = Slider("Tick", "Drag to look back at every player at once (Left and Right).")
        self.ticks.setMaximum(0)
        self.ticks.valueChanged.connect(match.seek)
        self.ticks.sliderPressed.connect(match.pause)
        self._tick_text = Label()
        theme.follow(self, lambda: self._tick_text.setFixedWidth(theme.zoomed(150)))
        self.speed = SpeedControl("The slowest thinker holds everyone back.")
        self.speed.chosen.connect(match.set_speed)
        self.setLayout(
            row(self.restart, self.toggle, self.step, divider(), self.ticks, self._tick_text, divider(), self.speed)
        )

    def show_snapshot(self, snapshot: MatchSnapshot) -> None:
        if snapshot.phase.is_moving:
            self.toggle.show_as("pause", "Pause (P)")
        else:
            self.toggle.show_as("play", "Watch it again (P)" if snapshot.is_over else "Play (P)")
        self.step.setEnabled(not snapshot.is_over)
        if snapshot.lanes:
            self.speed.show_speed(snapshot.lanes[0].speed)
        self._tick_text.setText(f"Tick {snapshot.tick:,} of {snapshot.reached:,}")
        if not self.ticks.isSliderDown():
            with QSignalBlocker(self.ticks):
                self.ticks.setMaximum(snapshot.reached)
                self.ticks.setValue(snapshot.tick)


class SettingsDialog(QDialog):
    """It starts from the controller's class, so one that refused to play can be given what it lacks."""

    def __init__(self, parent: QWidget, player: MatchPlayer) -> None:
        settings = changed(controller_class(player.controller).Settings(), player.changes)
        super().__init__(parent)
        self.player, self.form = player, SettingsForm(settings)
        self.form.edited.connect(self._edited)
        self.start = Button("Start again with these", self._finish, role="primary")
        self.defaults, cancel = Button("Defaults", self._reset), Button("Cancel", self.reject)
        for button in (self.start, self.defaults, cancel):
            button.setAutoDefault(False)  # Enter ends the typing of a value
        body = scrolling(self.form) if self.form.editors else Label("This controller has no settings.", "muted")
        self.setLayout(column(body, row(self.defaults, STRETCH, cancel, self.start), margin=12))
        self.setWindowTitle(f"Settings of {label_of(player.controller)}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(420, min(560, 90 + 31 * len(self.form.editors)))

    def _edited(self, name: str, value: object) -> None:
        self.player = MatchPlayer(self.player.controller, {**self.player.changes, name: value})

    def _reset(self) -> None:
        self.player = MatchPlayer(self.player.controller)
        self.form.set_settings(type(self.form.settings)())

    def _finish(self) -> None:
        self.start.setFocus()  # which takes in a value that is still being typed
        self.accept()
