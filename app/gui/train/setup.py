"""Choosing what to train: the learner, the game, a preset and its settings."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from ....engine import Game, RollscopeError, list_levels, load_game
from ....engine.loading import available_games
from ....learners.registry import LEARNERS, TrainerClass
from ...training.runs import StoredRun
from ...training.worker import NewRun
from ..widgets.basics import Label, column, row, scrolling, tooltip
from ..widgets.settings_form import SettingsForm

FIRST_GAME = "rapid-roll-hard"
FROM_PLAY = "the game in Play"


def chooser(name: str, tip: str, items: list[str]) -> QComboBox:
    box = QComboBox()
    box.addItems(items)
    box.setAccessibleName(name)
    box.setToolTip(tooltip(tip))
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    return box


class TrainingSetup(QWidget):
    """The page of settings. Its `choices` row belongs in the toolbar."""

    chosen = Signal()  # another learner or game
    checked = Signal()  # `refusal` may have changed

    def __init__(self, game_in_play: Callable[[], Game | None]) -> None:
        super().__init__()
        self._game_in_play = game_in_play
        self._names = list(available_games())
        self._load_error = ""
        self.game: Game | None = None
        self.refusal = ""  # why this cannot be trained
        self.learners = chooser("Learner", "What to train.", [learner.label for learner in LEARNERS.values()])
        self.games = chooser("Game", "For a game of your own, open it in Play first.", [*self._names, FROM_PLAY])
        self.levels = chooser("Level", "The level to train on.", [])
        self.presets = chooser("Preset", "Fills in every setting below.", [])
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.seed.setAccessibleName("Seed")
        self.seed.setFixedWidth(72)
        self.stored = QCheckBox("Start from stored demonstrations")
        self.stored.setChecked(True)
        self.stored.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.stored.setToolTip(tooltip("Those of this game that are included in the Demonstrations tab."))
        self.form = SettingsForm()
        self._needs, self._refusal = Label(role="caption", wrap=True), Label(role="danger", wrap=True)
        self.advice = Label(role="caption", wrap=True)
        self._level_label = Label("Level", "muted")
        self.choices = row(self.learners, self.games, self._level_label, self.levels, Label("Seed", "muted"), self.seed)
        preset = row(Label("Preset"), self.presets)
        preset.setStretch(1, 1)
        self.setLayout(column(preset, self.stored, self._needs, self.advice, self._refusal, scrolling(self.form)))
        self.games.setCurrentText(FIRST_GAME)
        self.learners.activated.connect(self._choose_learner)
        self.games.activated.connect(self._choose_game)
        self.levels.activated.connect(self._load)
        self.presets.activated.connect(self._fill_form)
        self.form.edited.connect(self._check)

    @property
    def learner(self) -> TrainerClass:
        return list(LEARNERS.values())[self.learners.currentIndex()]

    def begin(self) -> None:
        """Load the first choice, once this has a parent."""
        self._list_presets()
        self._choose_game()

    def new_run(self) -> NewRun:
        if self.game is None or self.refusal:
            raise RollscopeError(self.refusal)
        return NewRun(self.learner, self.game, self.form.settings, self.seed.value())

    def set_running(self, running: bool) -> None:
        for widget in (self.learners, self.games, self.levels, self.presets, self.seed, self.stored):
            widget.setEnabled(not running)
        self.form.set_running(running)

    def show_run(self, run: StoredRun, game: Game | None = None) -> None:
        """Show what a resumed run is set to. Its game is known only once it has loaded."""
        self.learners.setCurrentText(run.learner.label)
        self._list_presets()
        self.seed.setValue(min(max(run.seed, 0), self.seed.maximum()))
        if game is None:
            self.show_settings(run.settings)
            return
        self.game = game
        self._name_game(game)
        self._check()

    def show_settings(self, settings: Any) -> None:
        self.form.set_settings(settings)
        self.form.show()

    def _choose_learner(self) -> None:
        self._list_presets()
        self._fill_form()
        self.chosen.emit()

    def _list_presets(self) -> None:
        self.presets.clear()
        self.presets.addItems(self.learner.presets)
        self.stored.setVisible(self.learner.takes_demonstrations)

    def _choose_game(self) -> None:
        if self.games.currentText() in self._names or self.games.currentText() == FROM_PLAY:
            self.levels.clear()
            self._load()

    def _load(self) -> None:
        name, before = self.games.currentText(), self.game
        if name in self._names:
            try:
                self.game = load_game(name, int(self.levels.currentText() or list_levels(name)[0]))
            except RollscopeError as error:  # an installed package's game may be broken
                self.game, self._load_error = None, str(error)
        else:
            self.game = self._game_in_play() or self.game
        if self.game is not None:
            self._name_game(self.game)
        if before is None or self.game is None or before.on_grid != self.game.on_grid or self.refusal:
            self._fill_form()
        self._check()
        self.chosen.emit()

    def _name_game(self, game: Game) -> None:
        """A game that is not in the registry gets the last line of the list."""
        self.games.removeItem(len(self._names) + 1)
        self.levels.clear()
        levels = [str(level) for level in list_levels(game.name)] if game.name in self._names else []
        if game.level in levels and load_game(game.name, int(game.level)).source == game.source:
            self.games.setCurrentText(game.name)
            self.levels.addItems(levels)
            self.levels.setCurrentText(game.level)
        else:
            self.games.addItem(f"{game.name[:24]} ({game.level[:16]})")
            self.games.setCurrentIndex(self.games.count() - 1)
        for widget in (self._level_label, self.levels):
            widget.setVisible(self.levels.count() > 1)

    def _fill_form(self) -> None:
        if self.game is not None:
            try:
                self.show_settings(self.learner.preset(self.game, self.presets.currentText()))
            except RollscopeError:
                self.form.hide()
        self._check()

    def _check(self) -> None:
        needs, advice, self.refusal = "", "", ""
        try:
            if self.game is None:
                raise RollscopeError(self._load_error or "Choose a game.")
            self.learner.preset(self.game)
            size = self.learner.memory_needed(self.game, self.form.settings)
            needs = f"Needs up to {f'{size / 1e9:.1f} GB' if size >= 1e9 else f'{size / 1e6:.0f} MB'} of memory."
            advice = self.learner.advice(self.form.settings) or ""
        except RollscopeError as error:
            self.refusal = str(error)
        for label, text in ((self._needs, needs), (self.advice, advice), (self._refusal, self.refusal)):
            label.setText(text)
            label.setVisible(bool(text))
        self.checked.emit()
