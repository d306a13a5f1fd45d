"""The list of stored runs: tick one to lay it over the plots, or resume it."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from ...training.runs import StoredRun, list_runs, read_stored_run
from ..jobs import Job
from ..widgets import dialogs
from ..widgets.basics import STRETCH, Button, Label, column, number, row, tooltip
from ..widgets.panel import Page


class RunList(QWidget):
    overlays_changed = Signal(object)  # the ticked runs
    resume_asked = Signal(object)
    failed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.runs: list[StoredRun] = []
        self._ticked: list[Path] = []
        self._others: tuple[Path, ...] = ()
        self._can_resume = True
        self._listings = 0
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setStyleSheet("QTreeView::item { padding: 3px 0; }")
        self.tree.setHeaderLabels(["Run", "Best", "Steps"])
        self.tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header = self.tree.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.itemChanged.connect(self._tick)
        self.tree.itemSelectionChanged.connect(self._enable)
        self._page = Page(self.tree, "Every run is saved, and is listed here.")
        self._problems = Label(role="danger", wrap=True)
        self._problems.hide()
        self.resume = Button("Resume", self._resume, "Go on with the selected run from its last checkpoint.")
        add = Button("Add a folder…", self._ask, "List a run from elsewhere, such as one made by rollscope train.")
        hint = Label("Tick a run to lay it over the plots.", "caption", wrap=True)
        self.setLayout(column(hint, self._page, self._problems, row(self.resume, add, STRETCH)))
        self._enable()

    def reload(self) -> None:
        self._listings += 1
        others, listing = self._others, self._listings
        Job(self, lambda: list_runs(others), lambda found: self._show(listing, *found), self.failed.emit)

    def add_folder(self, folder: Path) -> None:
        def added(run: StoredRun) -> None:
            self._others += (run.folder,)
            self._ticked += [] if run.folder in self._ticked else [run.folder]
            self.reload()

        Job(self, lambda: read_stored_run(folder), added, self.failed.emit)

    def set_can_resume(self, can_resume: bool) -> None:
        self._can_resume = can_resume
        self._enable()

    def _ask(self) -> None:
        if folder := dialogs.ask_folder(self, "A run's folder"):
            self.add_folder(folder)

    def _show(self, listing: int, runs: list[StoredRun], problems: list[str]) -> None:
        if listing != self._listings:
            return
        selected = self._selected()
        self.tree.clear()
        self.runs = runs
        for run in runs:
            best = run.progress.best
            item = QTreeWidgetItem([run.folder.name, number(best.score) if best else "–", number(run.progress.steps)])
            item.setCheckState(0, Qt.CheckState.Checked if run.folder in self._ticked else Qt.CheckState.Unchecked)
            about = (
                f"{run.learner.label} on {run.game}, seed {run.seed}\nSaved {run.saved:%Y-%m-%d %H:%M}\n{run.folder}"
            )
            item.setToolTip(0, tooltip(about))
            self.tree.addTopLevelItem(item)
            if run.folder == (selected or runs[0]).folder:
                self.tree.setCurrentItem(item)
        self._page.set_reason("" if runs else "Every run is saved, and is listed here.")
        self._problems.setText(f"Unreadable runs: {len(problems)}. Point here to see why.")
        self._problems.setToolTip(tooltip("\n".join(problems[:20])))
        self._problems.setVisible(bool(problems))
        self._announce()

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
        by_folder = {run.folder: run for run in self.runs}
        self.overlays_changed.emit([by_folder[folder] for folder in self._ticked if folder in by_folder])

    def _enable(self) -> None:
        self.resume.setEnabled(self._can_resume and bool(self.tree.selectedItems()))

    def _resume(self) -> None:
        if run := self._selected():
            self.resume_asked.emit(run)
