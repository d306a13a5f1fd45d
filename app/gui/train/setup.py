"""Choosing what to train: the learner, the game, its levels, a side, a teacher, a preset and its settings."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from ....engine import Game, RollscopeError, list_levels, load_game
from ....engine.loading import available_games
from ....engine.settings import changed
from ....learners.dqn.levels import RunLevels
from ....learners.registry import LEARNERS, TrainerClass
from ...training.messages import OpponentChoice
from ...training.runs import StoredRun
from ...training.worker import NewRun, RunSnapshot
from ..widgets.basics import STRETCH, Label, boxed, column, row, scrolling, tooltip
from ..widgets.settings_form import SettingsForm
from .choosers import AgentBox, chooser
from .levels import LevelChoice
from .sides import SideChoice

FIRST_GAME = "rapid-roll-hard"
FROM_PLAY = "the game in Play"
GROUPS = {  # of DQN's settings, each by its first
    "view": "What it sees, and its network",
    "games": "Playing and exploring",
    "batch": "Learning and rewards",
    "demonstration_method": "Demonstrations and the teacher",
    "evaluate_every": "Evaluation and hardware",
}
LEAST_EVALUATION_SHARE = 1.0


def _for_watching(settings: Any) -> Any:
    """A person waits for each evaluation, so the tab skips fewer. They do not change the course of training."""
    share = getattr(settings, "evaluation_share", None)
    return settings if share is None else changed(settings, {"evaluation_share": max(share, LEAST_EVALUATION_SHARE)})


def _preset_kind(game: Game) -> object:
    """Games of one kind have the same presets."""
    return game.identity if game.is_external else game.on_grid


class TrainingSetup(QWidget):
    """The page of what to train on. It also holds the `settings_page`, and the `choices` row of the toolbar."""

    chosen = Signal()  # another learner, game or level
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
        self.levels, self.sides = LevelChoice(), SideChoice()
        self.teachers = AgentBox(
            "Teacher", "A controller that takes over where the learner fails, and that it learns from.", "None"
        )
        self.presets = chooser("Preset", "Fills in every setting below.", [])
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.seed.setAccessibleName("Seed")
        self.stored = QCheckBox("Start from stored demonstrations")
        self.stored.setChecked(True)
        self.stored.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.stored.setToolTip(tooltip("Those of this game that are included in the Demonstrations tab."))
        self.form = SettingsForm(columns=2, groups=GROUPS)
        self._needs, self.advice = Label(role="caption"), Label(role="caption", wrap=True)
        self.choices = row(self.learners, self.games)
        self.levels.form.insertRow(0, Label("Side"), self.sides)
        self.levels.form.addRow(Label("Teacher"), self.teachers)
        self.levels.form.addRow(Label("Seed"), boxed(row(self.seed, self.stored, STRETCH, spacing=16)))
        self.setLayout(column(scrolling(boxed(column(self.levels, STRETCH)))))
        preset = row(Label("Preset"), self.presets, STRETCH, self._needs)
        self.settings_page = boxed(column(preset, self.advice, scrolling(self.form)))
        self.games.setCurrentText(FIRST_GAME)
        self.learners.activated.connect(self._choose_learner)
        self.games.activated.connect(self._choose_game)
        self.levels.chosen.connect(self._announce)
        self.sides.chosen.connect(self._announce)
        self.teachers.activated.connect(self._check)
        self.presets.activated.connect(self._fill_form)
        self.form.edited.connect(self._edited)

    @property
    def learner(self) -> TrainerClass:
        return list(LEARNERS.values())[self.learners.currentIndex()]

    def begin(self) -> None:
        """Load the first choice, once this has a parent."""
        self._show_learner()
        self._choose_game()

    def choose(self, name: str) -> bool:
        """Choose a game by its name, and a learner that takes demonstrations. False if the game is not on the list."""
        if self.games.findText(name) < 0:
            return False
        self.learners.setCurrentText(next(each.label for each in LEARNERS.values() if each.takes_demonstrations))
        self._choose_learner()
        self.games.setCurrentText(name)
        self._choose_game()
        return True

    def choice(self) -> tuple[Game, tuple[Game, ...], tuple[Game, ...]]:
        """As `LevelChoice.choice`, but of a two-player game each is the side that is trained."""
        first, levels, tests = self.levels.choice()
        return self.sides.of(first), tuple(map(self.sides.of, levels)), tuple(map(self.sides.of, tests))

    def new_run(self) -> NewRun:
        if self.game is None or self.refusal:
            raise RollscopeError(self.refusal)
        game, levels, tests = self.choice()
        opponent = self.sides.opponent_in(game)
        teacher = self.teachers.agent if self.learner.takes_levels else None
        return NewRun(self.learner, game, self.form.settings, self.seed.value(), levels, tests, teacher, opponent)

    def set_running(self, running: bool) -> None:
        for widget in (self.learners, self.games, self.levels, self.presets):
            widget.setEnabled(not running)
        self.form.set_running(running)

    def show_run(self, run: StoredRun, teacher: str | None) -> None:
        """Show what a resumed run is set to. Its game is known only once it has loaded."""
        self.learners.setCurrentText(run.learner.label)
        self._show_learner()
        self.presets.setCurrentText(run.preset)
        self.seed.setValue(min(max(run.seed, 0), self.seed.maximum()))
        self.teachers.offer(None, teacher)
        self.show_settings(run.settings)

    def show_loaded(self, run: RunSnapshot, opponent: OpponentChoice | None) -> None:
        assert run.game is not None
        self.game = run.game.whole()
        self._name_game(self.game)
        self.sides.show_run(run.game, opponent)
        levels, tests = ([level.whole() for level in some] for some in (run.levels, run.test_levels))
        self.levels.show_run(self.game, levels, tests, self.learner.takes_levels)
        self._check()

    def show_settings(self, settings: Any) -> None:
        self.form.set_settings(settings)
        self.form.show()

    def _choose_learner(self) -> None:
        self._show_learner()
        if self.game is not None:
            self.levels.offer(self.game, self.learner.takes_levels)
        self._fill_form()
        self._announce()

    def _show_learner(self) -> None:
        self.presets.clear()
        self.presets.addItems(self.learner.presets)
        self.stored.setVisible(self.learner.takes_demonstrations)
        self.levels.form.setRowVisible(self.teachers, self.learner.takes_levels)

    def _choose_game(self) -> None:
        name, before = self.games.currentText(), self.game
        if name in self._names:
            try:
                self.game = load_game(name, list_levels(name)[0])
            except RollscopeError as error:  # an installed package's game may be broken
                self.game, self._load_error = None, str(error)
        elif name == FROM_PLAY:
            played = self._game_in_play()
            self.game = played.whole() if played else self.game
        if self.game is not None:
            self._name_game(self.game)
            self.levels.offer(self.game, self.learner.takes_levels)
        if before is None or self.game is None or _preset_kind(before) != _preset_kind(self.game) or self.refusal:
            self._fill_form()
        self._announce()

    def _announce(self) -> None:
        self._check()
        self.chosen.emit()

    def _name_game(self, game: Game) -> None:
        """A game that is not in the registry gets the last line of the list."""
        self.teachers.offer(game, None if game.is_external else self.teachers.agent)
        self.teachers.setEnabled(not game.is_external)  # a teacher needs a forward model
        self.sides.opponents.offer(game, self.sides.opponents.agent)
        self.levels.form.setRowVisible(self.sides, game.is_joint)
        self.games.removeItem(len(self._names) + 1)
        levels = [str(level) for level in list_levels(game.name)] if game.name in self._names else []
        if game.level in levels and load_game(game.name, int(game.level)).source == game.source:
            self.games.setCurrentText(game.name)
        else:
            self.games.addItem(game.name[:40] if game.is_external else f"{game.name[:24]} ({game.level[:16]})")
            self.games.setCurrentIndex(self.games.count() - 1)

    def _edited(self, name: str, value: Any) -> None:
        """What an environment is learned from decides its other defaults."""
        if name == "view" and self.game is not None and self.game.is_external:
            self.show_settings(_for_watching(self.learner.preset(self.game, self.presets.currentText(), view=value)))
        self._check()

    def _fill_form(self) -> None:
        if self.game is not None:
            try:
                self.show_settings(
                    _for_watching(self.learner.preset(self.sides.of(self.game), self.presets.currentText()))
                )
            except RollscopeError:
                self.form.hide()
        self._check()

    def _check(self) -> None:
        needs, advice, self.refusal = "", "", ""
        try:
            if self.game is None:
                raise RollscopeError(self._load_error or "Choose a game.")
            self.learner.preset(game := self.sides.of(self.game))
            RunLevels.of(*self.choice())
            if self.teachers.agent and self.sides.opponent_in(game):
                raise RollscopeError("A teacher needs random play on the other side. Choose that, or no teacher.")
            size = self.learner.memory_needed(game, self.form.settings)
            needs = f"Needs up to {f'{size / 1e9:.1f} GB' if size >= 1e9 else f'{size / 1e6:.0f} MB'} of memory."
            advice = self.learner.advice(self.form.settings) or ""
        except RollscopeError as error:
            self.refusal = str(error)
        for label, text in ((self._needs, needs), (self.advice, advice)):
            label.setText(text)
            label.setVisible(bool(text))
        self.checked.emit()
