"""What to play, and where."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QListWidget, QListWidgetItem, QSpinBox, QWidget

from ....controllers import HUMAN, RUNS_CODE, available_controllers
from ....engine import RollscopeError, available_games
from ....engine.loading import BUNDLED_GAMES
from ...experiments import ControllerChoice, Request, parse_choice
from ...experiments.pools import MAX_JOBS
from ...experiments.request import BUDGETS, Conditions
from ...level_lists import ALL_LEVELS
from ..widgets.basics import STRETCH, Button, IconButton, Label, boxed, column, confirm, row, tooltip
from ..widgets.dialogs import ask_folder, ask_open
from ..widgets.fold import Fold
from ..widgets.settings_form import SettingsForm

FIRST_REQUEST = Request(
    ("chase", "missilecommand", "zelda"),
    (ControllerChoice("random"), ControllerChoice("mcts"), ControllerChoice("mcts-es"), ControllerChoice("mcts-q")),
    (ALL_LEVELS,),
    conditions=Conditions(repeats=2, iterations=100),
)
SETTINGS_HINT = "Double-click a controller to give it settings: mcts:depth=5,10"
_TICK_AND_BAR_PX = 52
_ORDER = ("repeats", "seed", "iterations", "sim_ticks", "budget_ms", "disqualify")


class CheckList(QListWidget):
    """Lines that can be ticked and edited."""

    def __init__(self, name: str, offered: dict[str, str]) -> None:
        """`offered` are the lines that are always there, with their tooltips."""
        super().__init__()
        self._offered = offered
        self.setAccessibleName(name)
        self.setMinimumHeight(96)
        self.setSpacing(3)
        self.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def ticked(self) -> tuple[str, ...]:
        items = (self.item(index) for index in range(self.count()))
        return tuple(text for i in items if i.checkState() == Qt.CheckState.Checked and (text := i.text().strip()))

    def set_ticked(self, lines: Iterable[str]) -> None:
        """They come first, in their order, since that is part of the experiment."""
        self.clear()
        for line in (lines := list(lines)):
            self.add(line)
        for item in [self.add(line) for line in self._offered if line not in lines]:
            item.setCheckState(Qt.CheckState.Unchecked)
        self.scrollToTop()

    def add(self, line: str) -> QListWidgetItem:
        """A ticked line, below the last that is ticked, so that all of those are seen together."""
        item = QListWidgetItem(line)
        ticked = (index for index in range(self.count()) if self.item(index).checkState() == Qt.CheckState.Checked)
        self.insertItem(max(ticked, default=-1) + 1, item)
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        item.setCheckState(Qt.CheckState.Checked)
        item.setToolTip(tooltip(self._offered.get(line, line)))
        self.scrollToItem(item)
        return item


class ExperimentForm(QWidget):
    class_added = Signal()

    def __init__(self) -> None:
        super().__init__()
        offered = {name: listing.summary for name, listing in available_controllers().items() if name != HUMAN}
        self.games = CheckList("Games", dict.fromkeys(available_games(), ""))
        self.controllers = CheckList("Controllers", offered)
        self.levels = QLineEdit(placeholderText="0 1 2, or all")
        self.gvgai = QLineEdit(placeholderText="none: bundled games")
        self.conditions = SettingsForm(Conditions(), first=_ORDER, columns=2)
        self.conditions.edited.connect(self._keep_one_budget)
        self.jobs = QSpinBox(maximum=MAX_JOBS)
        self.jobs.setSpecialValueText("one for each core")
        self.scheduler = QLineEdit(placeholderText="none: this machine")
        self.folder = QLineEdit(placeholderText="automatic")

        games = _titled("Games", self.games, Button("File…", self._add_game, "Add a VGDL file.", "small"))
        agent = Button("Agent…", self._add_agent, f"Add your own agent. {RUNS_CODE}", "small")
        folder = Button(
            "Folder…", self._add_folder, f"Add every agent in a folder, such as a class's. {RUNS_CODE}", "small"
        )
        self.games.setMinimumWidth(max(map(self.fontMetrics().horizontalAdvance, BUNDLED_GAMES)) + _TICK_AND_BAR_PX)
        lists = row((games, 2), (_titled("Controllers", self.controllers, agent, folder), 3), spacing=8)
        self.levels.setToolTip(tooltip("Numbers, paths of level files, or all."))
        self.levels.setAccessibleName("Levels")
        levels = row(Label("Levels"), self.levels, spacing=12)
        self.places = Fold("Folders and machines", boxed(self._places()))
        hint = Label(SETTINGS_HINT, "caption", wrap=True)
        self.setLayout(column((lists, 1), hint, levels, self.conditions, self.places, spacing=8))
        self.set_request(FIRST_REQUEST)

    def request(self) -> Request:
        try:
            words = shlex.split(self.levels.text(), posix=False)
        except ValueError:
            raise RollscopeError("A quotation mark in Levels is not closed.") from None
        levels = tuple(
            level for word in words for level in ([word[1:-1]] if word[0] in "\"'" else word.split(",")) if level
        )
        controllers = tuple(map(parse_choice, self.controllers.ticked()))
        return Request(
            self.games.ticked(), controllers, levels, self.gvgai.text().strip() or None, self.conditions.settings
        )

    def set_request(self, request: Request) -> None:
        self.games.set_ticked(request.games)
        self.controllers.set_ticked(map(str, request.controllers))
        self.levels.setText(" ".join(level if level.isalnum() else f'"{level}"' for level in request.levels))
        self.gvgai.setText(request.gvgai or "")
        if request.gvgai:  # it changes which games are played, so it must not be out of sight
            self.places.set_open(True)
        self.conditions.set_settings(request.conditions)

    def chosen_folder(self) -> Path | None:
        text = self.folder.text().strip()
        return Path(text).expanduser() if text else None

    def _places(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setContentsMargins(0, 0, 0, 0)
        fields = (
            ("GVGAI folder", self.gvgai, "Look the games' names up in this folder, to play the official ones."),
            ("Results folder", self.folder, "Left empty, each experiment gets its own folder in your data folder."),
            ("Jobs", self.jobs, "Processes on this machine. With a time budget, use no more than it has cores."),
            ("Dask scheduler", self.scheduler, "Play on the cluster at this address, such as tcp://127.0.0.1:8786."),
        )
        for line, (title, editor, tip) in enumerate(fields):
            editor.setToolTip(tooltip(tip))
            editor.setAccessibleName(title)
            grid.addWidget(Label(title), line, 0)
            if isinstance(editor, QLineEdit) and title.endswith("folder"):
                browse = IconButton("open", f"Choose the {title}", lambda e=editor, t=title: self._browse(e, t))
                grid.addLayout(row(editor, browse, spacing=4), line, 1)
            else:
                grid.addWidget(editor, line, 1)
        return grid

    def _keep_one_budget(self, name: str, value: object) -> None:
        if name in BUDGETS and value is not None:
            budgets = dict.fromkeys(BUDGETS) | {name: value}
            self.conditions.set_settings(Conditions(**vars(self.conditions.settings) | budgets))

    def _browse(self, editor: QLineEdit, title: str) -> None:
        if folder := ask_folder(self, title):
            editor.setText(str(folder))

    def _add_game(self) -> None:
        if path := ask_open(self, "Add a game", "VGDL games (*.txt)"):
            self.games.add(str(path))

    def _add_agent(self) -> None:
        path = ask_open(self, "Add an agent", "Python files (*.py)")
        if path and confirm(self, "Add an agent", RUNS_CODE, "Add"):
            self.controllers.add(str(ControllerChoice(str(path), label=path.name)))

    def _add_folder(self) -> None:
        path = ask_folder(self, "Add a folder of agents")
        if path and confirm(self, "Add a folder of agents", RUNS_CODE, "Add"):
            self.controllers.add(str(path))
            self.class_added.emit()


def _titled(title: str, lines: CheckList, *buttons: Button) -> QWidget:
    return boxed(column(row(Label(title, "title"), STRETCH, *buttons, spacing=4), lines, spacing=4))
