"""The list of stored runs: tick one of this game to lay it over the plots, or resume it."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from ....engine import Game
from ...problems import counted
from ...training.runs import StoredRun, list_runs, read_stored_run
from ..jobs import Job
from ..widgets import dialogs
from ..widgets.basics import STRETCH, Button, Label, column, flat_table, number, row, tooltip
from ..widgets.panel import Page
from ..widgets.settings_form import title_of


class RunList(QWidget):
    overlays_changed = Signal(object)  # the ticked runs
    resume_asked = Signal(object)
    failed = Signal(object)

    def __init__(self, others: tuple[Path, ...] = ()) -> None:
        super().__init__()
        self.runs: list[StoredRun] = []
        self._ticked: list[Path] = []
        self.others = others  # the folders that were added from elsewhere
        self._can_resume = True
        self._listings = 0
        self._identity: str | None = None  # of the game that is chosen
        self.tree = flat_table(2, 0)
        self.tree.setStyleSheet("QTreeView::item { padding: 6px 2px; }")
        self.tree.setHeaderHidden(True)
        self.tree.itemChanged.connect(self._tick)
        self.tree.itemSelectionChanged.connect(self._enable)
        self._page = Page(self.tree, "Every run is saved, and is listed here.")
        self._problems = Label(role="danger", wrap=True)
        self._problems.hide()
        self.resume = Button("Resume", self._resume, "Go on with the selected run from its last checkpoint.")
        add = Button("Add a folder…", self._ask, "List a run from elsewhere, such as one made by rollscope train.")
        hint = Label("Tick a run of this game to lay it over the plots.", "caption")
        self.setLayout(column((self._page, 1), self._problems, row(self.resume, add, STRETCH, hint)))
        self._enable()

    def reload(self) -> None:
        self._listings += 1
        others, listing = self.others, self._listings
        Job(self, lambda: list_runs(others), lambda found: self._show(listing, *found), self.failed.emit)

    def add_folder(self, folder: Path) -> None:
        def added(run: StoredRun) -> None:
            self.others = tuple(dict.fromkeys((*self.others, run.folder)))
            self._ticked += [] if run.folder in self._ticked else [run.folder]
            self.reload()

        Job(self, lambda: read_stored_run(folder.absolute()), added, self.failed.emit)

    def show_game(self, game: Game | None) -> None:
        """Only its runs can be laid over the plots, and they are listed first."""
        if (identity := game and game.identity) != self._identity:
            self._identity = identity
            self._list(self.runs)

    def set_can_resume(self, can_resume: bool) -> None:
        self._can_resume = can_resume
        self._enable()

    def _ask(self) -> None:
        if folder := dialogs.ask_folder(self, "A run's folder"):
            self.add_folder(folder)

    def _show(self, listing: int, runs: list[StoredRun], problems: list[str]) -> None:
        if listing != self._listings:
            return
        self._list(runs)
        self._problems.setText(f"Unreadable runs: {len(problems)}. Point here to see why.")
        self._problems.setToolTip(tooltip("\n".join(problems[:20])))
        self._problems.setVisible(bool(problems))

    def _list(self, runs: list[StoredRun]) -> None:
        selected = self._selected()
        self.tree.clear()
        self.runs = sorted(runs, key=lambda run: (self._is_of_this_game(run), run.saved), reverse=True)
        for run in self.runs:
            item = QTreeWidgetItem([describe(run), _results(run)])
            if self._is_of_this_game(run):
                item.setCheckState(0, Qt.CheckState.Checked if run.folder in self._ticked else Qt.CheckState.Unchecked)
            item.setToolTip(0, tooltip(f"{describe(run)}\nSaved {run.saved:%Y-%m-%d %H:%M}\n{run.folder}"))
            self.tree.addTopLevelItem(item)
            if run.folder == (selected or self.runs[0]).folder:
                self.tree.setCurrentItem(item)
        self._page.set_reason("" if runs else "Every run is saved, and is listed here.")
        self._announce()

    def _is_of_this_game(self, run: StoredRun) -> bool:
        return run.identity is not None and run.identity == self._identity

    def _selected(self) -> StoredRun | None:
        items = self.tree.selectedItems()
        return self.runs[self.tree.indexOfTopLevelItem(items[0])] if items else None

    def _tick(self, item: QTreeWidgetItem) -> None:
        folder = self.runs[self.tree.indexOfTopLevelItem(item)].folder
        self._ticked = [each for each in self._ticked if each != folder]
        if item.checkState(0) is Qt.CheckState.Checked:
            self._ticked.append(folder)
        self._announce()

    def _announce(self) -> None:
        by_folder = {run.folder: run for run in self.runs if self._is_of_this_game(run)}
        self.overlays_changed.emit([by_folder[folder] for folder in self._ticked if folder in by_folder])

    def _enable(self) -> None:
        self.resume.setEnabled(self._can_resume and bool(self.tree.selectedItems()))

    def _resume(self) -> None:
        if run := self._selected():
            self.resume_asked.emit(run)


def describe(run: StoredRun) -> str:
    """Three lines: its name, its game and levels, and what sets it apart."""
    levels = f"level {run.level} alone"
    if run.levels:
        levels = f"level{'s' * (len(run.levels) > 1)} {', '.join(run.levels)} with variations"
    tests = f"; tested on {', '.join(run.test_levels)}" * bool(run.test_levels)
    steps = run.demonstration_steps
    details = [
        "demonstrations" if steps is None else counted(steps, "demonstrated step") if steps else "no demonstrations",
        *[f"taught by {run.teacher}"] * bool(run.teacher),
        f"seed {run.seed}",
        *[f"{run.preset} preset"] * (run.preset != run.learner.presets[0]),
        *(f"{title_of(name).lower()} {str(value).lower()}" for name, value in run.changes.items()),
    ]
    return f"{run.folder.name}\n{run.learner.label} on {run.game}, {levels}{tests}\n{', '.join(details)}"


def _results(run: StoredRun) -> str:
    best = run.progress.best
    results = [f"best: won {best.wins} of {best.games}", f"score {number(best.score)}"] if best else []
    return "\n".join([f"{number(run.progress.steps)} steps", *results])
