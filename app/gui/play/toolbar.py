"""Which game is played, and how fast."""

import secrets
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from ....engine import BUNDLED_GAMES, Game, list_levels
from ....engine.seeds import SEED_BITS
from ...session import Snapshot
from ..demonstrations.record_button import RecordButton
from ..key_layouts import key_name
from ..shell import Workbench
from ..widgets.basics import STRETCH, Button, Choice, IconButton, Label, divider, row, tooltip
from .files import PlayFiles, location_of

SPEEDS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
_OTHER = "Other file…"


def fresh_seed() -> int:
    """Drawn from the whole range, since seeds that are close play nearly the same game."""
    return secrets.randbits(SEED_BITS)


class Toolbar(QWidget):
    used = Signal()  # a choice has been made, so the keys can go back to the game

    def __init__(self, workbench: Workbench, files: PlayFiles) -> None:
        super().__init__()
        self._workbench, self._session, self._files = workbench, workbench.session, files
        self._shown: tuple[object, ...] = ()
        self._opened: dict[str, str] = {}  # the names of the game files that have been played, by path
        self.games, self.levels = Choice("Game", 15), Choice("Level", 8)
        self.games.activated.connect(self._game_chosen)
        self.levels.activated.connect(self._level_chosen)
        self.seed = QLineEdit(maxLength=20)
        self.seed.setAccessibleName("Seed")
        self.seed.setFixedWidth(108)  # for any 32-bit seed, as experiments and action files have
        self.seed.setToolTip(
            tooltip(f"The seed of the game and of its controllers. {key_name('Enter')} starts again with it.")
        )
        self.seed.editingFinished.connect(self._seed_typed)
        self.seed.returnPressed.connect(self.used, Qt.ConnectionType.QueuedConnection)  # once Enter has been used up
        self.toggle = IconButton("play", "", self._session.toggle, "primary")
        self.toggle.setFixedWidth(46)
        self.step = IconButton("step", "Play one tick (N)", self._session.step)
        self.restart = IconButton(
            "restart", "Start again, with controllers that know nothing (R)", self._session.restart
        )
        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setMaximum(len(SPEEDS) - 1)
        self.speed.setPageStep(1)
        self.speed.setAccessibleName("Speed")
        self.speed.setFixedWidth(110)
        self.speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.speed.setToolTip(tooltip("Speed (+ and -). A search plays no faster than it thinks: see its budget."))
        self._speed_text = Label()
        self._speed_text.setFixedWidth(42)
        self._speed = 0.0
        self.speed.setValue(SPEEDS.index(1.0))
        self.speed.valueChanged.connect(lambda index: self._session.set_speed(SPEEDS[index]))
        self.reload = Button("Reload", files.reload_agent, "Run your agent's file again, after an edit (F5)")
        self.reload.hide()
        layout = row(
            *(Label("Game", "muted"), self.games),
            IconButton("open", f"Open a VGDL game ({key_name('Ctrl+O')})", files.ask_game),
            *(Label(" Level", "muted"), self.levels, Label(" Seed", "muted"), self.seed),
            IconButton("dice", "Start again with a new seed", self.new_seed),
            *(divider(), self.restart, self.toggle, self.step, divider()),
            *(Label("Speed", "muted"), self.speed, self._speed_text, STRETCH, self.reload),
            Button("Your agent…", files.ask_agent, "Load an agent from a Python file. This runs the file's code."),
        )
        layout.addWidget(RecordButton(workbench))
        self.setLayout(layout)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        running = snapshot.state is not None and snapshot.state.status == "running"
        if snapshot.phase.is_moving:
            self.toggle.show_as("pause", "Pause (P)")
        elif snapshot.watching:
            self.toggle.show_as("play", "Replay the recording (P)")
        else:
            self.toggle.show_as("play", "Play on from here, in a new branch (P)" if snapshot.in_past else "Play (P)")
        self.toggle.setEnabled(running or snapshot.watching)
        self.step.setEnabled(running)
        if snapshot.speed != self._speed and snapshot.speed in SPEEDS and not self.speed.isSliderDown():
            with QSignalBlocker(self.speed):
                self.speed.setValue(SPEEDS.index(snapshot.speed))
        self._speed = snapshot.speed
        self._speed_text.setText(f"{snapshot.speed:g}×")
        self.reload.setVisible(self._files.agent is not None)
        if (history := snapshot.history) and self._shown != (shown := (history.game, history.seed, snapshot.problem)):
            self._shown = shown  # after a problem too, since a choice that failed must not stay in its box
            self._show_game(history.game)
            self.seed.setText(str(history.seed))

    def new_seed(self) -> None:
        self._session.restart(fresh_seed())

    def change_speed(self, notches: int) -> None:
        self.speed.setValue(self.speed.value() + notches)

    def _show_game(self, game: Game) -> None:
        location = location_of(game)
        if isinstance(location, Path):
            self._opened[str(location)] = f"{game.name} ({location.parent.name})"
        self.games.clear()
        for key, name in ({name: name for name in BUNDLED_GAMES} | self._opened).items():
            self.games.addItem(name, key)
        if location is None:
            self.games.addItem(f"{game.name} (no file)")
        self.games.setCurrentIndex(self.games.count() - 1 if location is None else self.games.findData(str(location)))
        numbers = [] if location is None else [str(number) for number in list_levels(location)]
        self.levels.clear()
        for number in numbers:
            self.levels.addItem(number, number)
        if game.level not in numbers:
            self.levels.addItem(game.level)
        if location is not None and game.source.kind == "vgdl":
            self.levels.addItem(_OTHER, _OTHER)
        self.levels.setCurrentText(game.level)

    def _game_chosen(self) -> None:
        key = self.games.currentData()
        self._chosen()
        if key is not None:
            self._files.open_first_level(key if key in BUNDLED_GAMES else Path(key))

    def _level_chosen(self) -> None:
        key = self.levels.currentData()
        self._chosen()
        if key == _OTHER:
            self._files.ask_level()
        elif key is not None:
            self._files.open_level(int(key))

    def _chosen(self) -> None:
        """The boxes show the game that is being played, so they change only once the choice has loaded."""
        self.used.emit()
        if history := self._session.snapshot.history:
            self._show_game(history.game)

    def _seed_typed(self) -> None:
        if not self.seed.isModified() or (history := self._session.snapshot.history) is None:
            return
        self.seed.setModified(False)
        try:
            self._session.restart(int(self.seed.text()))
        except ValueError:
            self._workbench.report(f"A seed is a whole number, not '{self.seed.text()}'.")
            self.seed.setText(str(history.seed))
