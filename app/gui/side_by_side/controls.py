"""The controls: what is played above the columns, time below them, and a player's settings."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QSlider, QWidget

from ....controllers.registry import controller_class
from ....engine import BUNDLED_GAMES, Game, list_levels
from ....engine.settings import changed
from ...side_by_side import Match, MatchPlayer, MatchSnapshot
from ..key_layouts import key_name
from ..play.files import location_of
from ..play.toolbar import SPEEDS, fresh_seed
from ..widgets.basics import STRETCH, Button, Choice, IconButton, Label, column, divider, row, scrolling, tooltip
from ..widgets.search_panel import label_of
from ..widgets.settings_form import SettingsForm

PANELS: tuple[str, ...] = ("Search", "Weights", "Scores")


class MatchSetup(QWidget):
    game_chosen = Signal(object, int)  # what `load_game` takes
    seed_typed = Signal(str)
    panel_toggled = Signal(str)

    def __init__(self, borrow: Callable[[], object], add: Callable[[], object]) -> None:
        super().__init__()
        self._game: Game | None = None
        self.games, self.levels = Choice("Game", 15), Choice("Level", 3)
        self.games.activated.connect(self._game_picked)
        self.levels.activated.connect(self._level_picked)
        self.seed = QLineEdit(maxLength=20)
        self.seed.setAccessibleName("Seed")
        self.seed.setFixedWidth(108)
        self.seed.setToolTip(
            tooltip(f"The seed of every player's game and controller. {key_name('Enter')} starts again with it.")
        )
        self.seed.editingFinished.connect(self._seed_edited)
        self.seed.returnPressed.connect(self.seed.clearFocus)
        self.explain = QCheckBox("Explain")
        self.explain.setToolTip(tooltip("From the next moves on, draw arrows, rollouts, deaths and the expected line."))
        self.add = Button("Add a player", add, "Add a column, and start again. There is room for four.")
        self.panels = {title: self._panel_button(title) for title in PANELS}
        self.explain.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = row(
            *(Label("Game", "muted"), self.games, Label(" Level", "muted"), self.levels),
            *(Label(" Seed", "muted"), self.seed),
            IconButton("dice", "Start again with a new seed", lambda: self.seed_typed.emit(str(fresh_seed()))),
            Button("Same as Play", borrow, "Use the Play tab's game, level and seed, whatever file they came from."),
            *(divider(), self.add, STRETCH, self.explain, divider(), Label("Show", "muted"), *self.panels.values()),
        )
        self.setLayout(layout)

    def show_game(self, game: Game, seed: int) -> None:
        self._game, location = game, location_of(game)
        self.games.clear()
        self.games.addItems([*BUNDLED_GAMES, *([] if location in BUNDLED_GAMES else [f"{game.name} (yours)"])])
        self.games.setCurrentIndex(BUNDLED_GAMES.index(game.name) if location in BUNDLED_GAMES else len(BUNDLED_GAMES))
        self.levels.clear()
        for number in list_levels(location) if location else ():
            self.levels.addItem(str(number), number)
        if self.levels.findText(game.level) < 0:
            self.levels.addItem(game.level)
        self.levels.setCurrentText(game.level)
        self.seed.setText(str(seed))

    def _panel_button(self, title: str) -> Button:
        tip = "A taller window has room for more of these at once."
        button = Button(title, lambda: self.panel_toggled.emit(title), tip, "chip")
        button.setCheckable(True)
        return button

    def _game_picked(self) -> None:
        if self.games.currentIndex() < len(BUNDLED_GAMES):
            self.game_chosen.emit(self.games.currentText(), 0)

    def _level_picked(self) -> None:
        if self._game and self.levels.currentData() is not None:
            self.game_chosen.emit(location_of(self._game), self.levels.currentData())

    def _seed_edited(self) -> None:
        if self.seed.isModified():
            self.seed.setModified(False)
            self.seed_typed.emit(self.seed.text())


class Transport(QWidget):
    def __init__(self, match: Match, restart: Callable[[], object]) -> None:
        super().__init__()
        self._match = match
        self.toggle = IconButton("play", "Play (P)", match.toggle, "primary")
        self.toggle.setFixedWidth(46)
        self.step = IconButton("step", "Play one tick (N)", match.step)
        self.restart = IconButton("restart", "Start again, reading agents' files again (R)", restart)
        self.ticks = QSlider(Qt.Orientation.Horizontal)
        self.ticks.setMaximum(0)
        self.ticks.setToolTip(tooltip("Drag to look back at every player at once (Left and Right)."))
        self.ticks.valueChanged.connect(match.seek)
        self.ticks.sliderPressed.connect(match.pause)
        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setMaximum(len(SPEEDS) - 1)
        self.speed.setPageStep(1)
        self.speed.setToolTip(tooltip("Speed (+ and -). The slowest thinker holds everyone back."))
        self._tick_text, self._speed_text = Label(), Label()
        for widget, width in ((self.speed, 110), (self._speed_text, 42), (self._tick_text, 150)):
            widget.setFixedWidth(width)
        for slider, name in ((self.ticks, "Tick"), (self.speed, "Speed")):
            slider.setAccessibleName(name)
            slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.speed.valueChanged.connect(self._speed_moved)
        self.speed.setValue(SPEEDS.index(1.0))
        layout = row(self.restart, self.toggle, self.step, divider(), self.ticks, self._tick_text, divider())
        for widget in (Label("Speed", "muted"), self.speed, self._speed_text):
            layout.addWidget(widget)
        self.setLayout(layout)

    def show_snapshot(self, snapshot: MatchSnapshot) -> None:
        if snapshot.phase.is_moving:
            self.toggle.show_as("pause", "Pause (P)")
        else:
            self.toggle.show_as("play", "Watch it again (P)" if snapshot.is_over else "Play (P)")
        self.step.setEnabled(not snapshot.is_over)
        self._tick_text.setText(f"Tick {snapshot.tick:,} of {snapshot.reached:,}")
        if not self.ticks.isSliderDown():
            self.ticks.blockSignals(True)
            self.ticks.setMaximum(snapshot.reached)
            self.ticks.setValue(snapshot.tick)
            self.ticks.blockSignals(False)

    def _speed_moved(self, index: int) -> None:
        self._speed_text.setText(f"{SPEEDS[index]:g}×")
        self._match.set_speed(SPEEDS[index])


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
