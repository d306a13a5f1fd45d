"""Which game is played, and how fast."""

from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from ....engine import Game
from ...session import Snapshot
from .. import theme
from ..demonstrations.record_button import RecordButton
from ..key_layouts import key_name
from ..recent_files import FileKind
from ..shell import Workbench
from ..widgets.basics import STRETCH, Button, IconButton, Label, divider, make_primary, row
from ..widgets.choosers import GameBox, LevelBox, SeedEdit, SpeedControl, fresh_seed, location_of
from ..widgets.flow import shed
from .files import PlayFiles

_OTHER = "Other file…"


class Toolbar(QWidget):
    used = Signal()  # a choice has been made, so the keys can go back to the game

    def __init__(self, workbench: Workbench, files: PlayFiles) -> None:
        super().__init__()
        self._session, self._files, self._recent = workbench.session, files, workbench.recent_files
        self._shown: tuple[object, ...] = ()
        self.games, self.levels = GameBox(), LevelBox("Level", 5)
        self.games.chosen.connect(self._game_chosen)
        self.levels.activated.connect(self._level_chosen)
        self.seed = SeedEdit("The seed of the game and of its controllers.")
        self.seed.chosen.connect(self._session.restart)
        self.seed.refused.connect(workbench.report)
        self.seed.returnPressed.connect(self.used, Qt.ConnectionType.QueuedConnection)  # once Enter has been used up
        self.toggle = IconButton("play", "", self._session.toggle, "primary")
        self.toggle.setFixedWidth(46)
        self.step = IconButton("step", "Play one tick (N)", self._session.step)
        self.restart = IconButton(
            "restart", "Start again, with controllers that know nothing (R)", self._session.restart
        )
        self.speed = SpeedControl("A search plays no faster than it thinks: see its budget.")
        self.speed.chosen.connect(self._session.set_speed)
        self.reload = Button("Reload", files.reload_agent, "Run your agent's file again, after an edit (F5)")
        self.reload.hide()
        agent = Button("Your agent…", files.ask_agent, "Load an agent from a Python file. This runs the file's code.")
        game, level, seed = (Label(text, "muted") for text in ("Game", " Level", " Seed"))
        self._dispensable = (agent, game)  # the File menu has the one, and the other goes without saying
        self.setLayout(
            row(
                *(game, self.games),
                IconButton("open", f"Open a VGDL game ({key_name('Ctrl+O')})", files.ask_game),
                *(level, self.levels, seed, self.seed),
                IconButton("new-seed", "Start again with a new seed", self.new_seed),
                *(divider(), self.restart, self.toggle, self.step, divider()),
                *(self.speed, STRETCH, self.reload),
                agent,
                RecordButton(workbench),
            )
        )
        theme.follow(self, self._fit)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        running = snapshot.state is not None and snapshot.state.status == "running"
        if snapshot.phase.is_moving:
            self.toggle.show_as("pause", "Pause (P)")
        elif snapshot.watching:
            self.toggle.show_as("play", "Replay the recording (P)")
        else:
            self.toggle.show_as("play", "Play on from here, in a new branch (P)" if snapshot.in_past else "Play (P)")
        self.toggle.setEnabled(running or snapshot.watching)
        make_primary(self.toggle if self.toggle.isEnabled() else self.restart, self.toggle, self.restart)
        self.step.setEnabled(running)
        self.speed.show_speed(snapshot.speed)
        self.reload.setVisible(self._files.agent is not None)
        if (history := snapshot.history) and self._shown != (shown := (history.game, history.seed, snapshot.problem)):
            self._shown = shown  # after a problem too, since a choice that failed must not stay in its box
            if isinstance(location := location_of(history.game), Path):
                self._recent.note(FileKind.GAME, location)
            self._show_game(history.game)
            self.seed.show_seed(history.seed)

    def new_seed(self) -> None:
        self._session.restart(fresh_seed())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        (layout := cast(QLayout, self.layout())).invalidate()
        shed(layout, self.width(), self._dispensable)

    def showEvent(self, event: QShowEvent) -> None:
        """The editor may have saved a game or a level meanwhile."""
        if history := self._session.snapshot.history:
            self._show_game(history.game)

    def _show_game(self, game: Game) -> None:
        self.games.show_game(game, self._recent.paths(FileKind.GAME))
        self.levels.show_game(game)
        if game.source.layout and location_of(game):  # its levels are text files
            self.levels.addItem(_OTHER, _OTHER)

    def _game_chosen(self, location: str | Path) -> None:
        self._chosen()
        self._files.open_first_level(location)

    def _level_chosen(self) -> None:
        key = self.levels.currentData()
        self._chosen()
        if key == _OTHER:
            self._files.ask_level()
        elif key is not None:
            self._files.open_level(key)

    def _chosen(self) -> None:
        """The boxes show the game that is being played, so they change only once the choice has loaded."""
        self.used.emit()
        if history := self._session.snapshot.history:
            self._show_game(history.game)
