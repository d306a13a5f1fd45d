"""List, replay, include, exclude and delete demonstrations."""

import dataclasses
import math
import time
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QSortFilterProxyModel, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QTreeView

from ....controllers import HUMAN
from ....engine import RollscopeError
from ....learners.demonstrations import (
    SUFFIX,
    Demonstration,
    Library,
    LibraryEntry,
    counted_moves,
    demonstrations_folder,
)
from ..jobs import Job
from ..key_layouts import key_name
from ..shell import Workbench
from ..tabs import Tab
from ..widgets import dialogs
from ..widgets.basics import STRETCH, Button, ShortLabel, boxed, column, divider, fit_columns, make_primary, row
from ..widgets.export import Tables
from ..widgets.panel import Page, Panel
from .preview import Preview
from .record_button import record_button_of
from .table import GAME, RECORDED, SORT_ROLE, DemonstrationTable

if TYPE_CHECKING:
    from ..train.tab import TrainTab

_RELIST_S = 1.0
_EMPTY = (
    "A demonstration is play that DQN learns from. There are none yet.\n\n"
    "Press Record a game, and play. Your moves in the Train tab are kept here too."
)


class TableView(QTreeView):
    def __init__(self, table: DemonstrationTable) -> None:
        super().__init__(rootIsDecorated=False, uniformRowHeights=True, allColumnsShowFocus=True)
        self._table = table
        self._sorted = QSortFilterProxyModel(self, sortRole=SORT_ROLE)
        self._sorted.setSourceModel(table)
        self.setModel(self._sorted)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setSortingEnabled(True)
        self.sortByColumn(RECORDED, Qt.SortOrder.DescendingOrder)
        self.setStyleSheet("QTreeView::item { padding: 4px 6px; }")
        self.header().setResizeContentsPrecision(0)  # only the rows in view
        fit_columns(self.header(), GAME)

    def selected(self) -> list[LibraryEntry]:
        lines = self.selectionModel().selectedRows()
        return [self._table.entries[self._sorted.mapToSource(line).row()] for line in lines]

    def tables(self) -> Tables:
        return {"demonstrations": self._table.rows}


class DemonstrationsTab(Tab):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.library = Library(demonstrations_folder())
        self.table, self.preview = DemonstrationTable(), Preview()
        self.view = TableView(self.table)
        self.include = Button("Include", lambda: self._include(self.view.selected(), True), "Give these to new runs.")
        self.exclude = Button(
            "Exclude",
            lambda: self._include(self.view.selected(), False),
            "Keep these from new runs. A run that already holds them keeps them.",
        )
        self.delete = Button(
            "Delete", self._delete, f"Move these to a bin, where they stay for 30 days ({key_name('Delete')})."
        )
        self.undo = Button("Undo delete", self._undo, f"Bring back what was deleted last ({key_name('Ctrl+Z')}).")
        self.open = Button("Open in Play", self._open_in_play, "Rewind it there, branch from it, or export a video.")
        self.record = Button("Record a game", self._record, "Play the Play tab's game yourself, with Record on.")
        self.train = Button("Train on these", self._train, "Set up DQN on the selected one's game, in the Train tab.")
        self.summary = ShortLabel(role="muted")
        self._page = Page(self.view, "Reading…")
        self._deleted: list[list[Path]] = []
        self._listed_at: float | None = 0.0  # None while a listing is under way
        self._edits = 0
        self._included: list[Demonstration] = []
        self._moves: Counter[str] = Counter()  # of those, without repeats
        self._lay_out()
        self.setAcceptDrops(True)
        self.table.include_asked.connect(lambda entry, included: self._include([entry], included))
        self.view.selectionModel().selectionChanged.connect(self._show_selection)
        self.view.doubleClicked.connect(self._open_in_play)
        QShortcut(QKeySequence.StandardKey.Undo, self, self._undo)
        self._show_selection()

    def add_file(self, *paths: Path) -> None:
        """Copy demonstrations from elsewhere into the user's own. One that is refused does not hold up the others."""

        def add() -> list[str]:
            refusals = []
            for path in paths:
                try:
                    self.library.add(path)
                except RollscopeError as error:
                    refusals.append(str(error))
            return refusals

        def added(refusals: list[str]) -> None:
            self._relist_soon()
            if refusals:
                self.workbench.report("\n".join(refusals))
            else:
                self.workbench.banner.dismiss_error()

        Job(self, add, added, self.workbench.report)

    def refresh(self) -> None:
        self.preview.refresh()
        if self._listed_at is not None and time.perf_counter() - self._listed_at > _RELIST_S:
            self._listed_at, edits = None, self._edits
            Job(self, self.library.entries, lambda entries: self._listed(entries, edits), self._listing_failed)

    def entered(self) -> None:
        (self.view if self.table.entries else self).setFocus()
        self._relist_soon()

    def left(self) -> None:
        self.preview.session.pause()

    def hotkeys(self) -> Mapping[Qt.Key, Callable[[], object]]:
        return {Qt.Key.Key_Delete: self._delete, Qt.Key.Key_P: self.preview.toggle.click}

    def shut_down(self) -> None:
        self.preview.session.close()

    def has_shut_down(self) -> bool:
        return self.preview.session.is_closed

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_dragged_files(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.add_file(*_dragged_files(event))

    def _lay_out(self) -> None:
        add = Button("Add a file…", self._ask_for_file, "Copy in a demonstration that someone else recorded.")
        folder = Button("Show the folder", self._show_folder, str(self.library.folder))
        self._of_selection = boxed(
            row(self.train, divider(), self.include, self.exclude, self.delete, divider(), self.open, spacing=8)
        )
        bar = row(self.record, self._of_selection, self.undo, spacing=8)
        bar.addLayout(row(STRETCH, add, folder, spacing=8))
        panel = Panel("Demonstrations", self._page)
        panel.add_control(self.summary)
        halves = self.workbench.splitter("demonstrations", Qt.Orientation.Horizontal, (panel, 62), (self.preview, 38))
        self.setLayout(column(bar, (halves, 1), spacing=8))

    def _relist_soon(self) -> None:
        self._edits += 1
        self._listed_at = None if self._listed_at is None else 0.0

    def _listed(self, entries: list[LibraryEntry], edits: int) -> None:
        """A listing that began before the last edit is out of date."""
        self._listed_at = time.perf_counter() if edits == self._edits else 0.0
        if edits == self._edits:
            self._show(entries)

    def _listing_failed(self, error: Exception) -> None:
        """The next try is at an edit or a return to the tab, so that the error is not reported every second."""
        self._listed_at = math.inf
        self.workbench.report(error)

    def _show(self, entries: list[LibraryEntry]) -> None:
        self.table.show_entries(entries)
        self._page.set_reason("" if entries else _EMPTY)
        included = [entry.demonstration for entry in entries if entry.demonstration and entry.included]
        if included != self._included:
            self._included, self._moves = included, counted_moves(included)
        totals = ", ".join(f"{count:,} {player}" for player, count in self._moves.most_common(3))
        self.summary.setText(f"Included moves: {totals or 'none'}" if entries else "")
        if entries and not self.view.currentIndex().isValid():
            self.view.setCurrentIndex(self.view.model().index(0, 0))
        self._show_selection()

    def _show_selection(self) -> None:
        selected = self.view.selected()
        readable = [entry for entry in selected if entry.demonstration]
        self.include.setEnabled(any(not entry.included for entry in readable))
        self.exclude.setEnabled(any(entry.included for entry in readable))
        self.delete.setEnabled(bool(selected))
        self.undo.setEnabled(bool(self._deleted))
        self.undo.setVisible(bool(self._deleted or self.table.entries))
        self.train.setEnabled(bool(readable))
        make_primary(self.train if readable else self.record, self.record, self.train)
        for part in (self._of_selection, self.preview):
            part.setVisible(bool(self.table.entries))
        self.open.setEnabled(len(selected) == len(readable) == 1)
        self.preview.show_entry(selected[0] if selected else None)

    def _include(self, entries: list[LibraryEntry], included: bool) -> None:
        self._relist_soon()
        for entry in entries:
            self.library.include(entry.path, included)
        paths = {entry.path for entry in entries}
        self._show([dataclasses.replace(e, included=included) if e.path in paths else e for e in self.table.entries])

    def _delete(self) -> None:
        paths, binned = {entry.path for entry in self.view.selected()}, []
        self._relist_soon()
        try:
            for path in paths:
                binned.append(self.library.delete(path))
        finally:
            self._deleted += [binned] if binned else []
        self._show([entry for entry in self.table.entries if entry.path not in paths])

    def _undo(self) -> None:
        self._relist_soon()
        while self._deleted and self._deleted[-1]:
            self.library.restore(self._deleted[-1].pop())
        del self._deleted[-1:]
        self._show_selection()

    def _record(self) -> None:
        """It carries on from the position that the Play tab shows, or starts afresh if that game is over."""
        session = self.workbench.session
        self.workbench.show_tab("Play")
        record_button_of(self.workbench).setChecked(True)
        if (state := session.snapshot.state) is not None and state.status != "running":
            session.restart()
        session.switch(HUMAN)
        session.play()

    def _train(self) -> None:
        if found := next((entry.demonstration for entry in self.view.selected() if entry.demonstration), None):
            cast("TrainTab", self.workbench.show_tab("Train")).offer_game(found.source.name)

    def _open_in_play(self) -> None:
        if self.open.isEnabled() and (found := self.view.selected()[0].demonstration):
            recorder = record_button_of(self.workbench).recording.recorder
            Job(self, lambda: recorder.reopen(found), self.workbench.open_recording, self.workbench.report)

    def _ask_for_file(self) -> None:
        if path := dialogs.ask_open(self, "Add a demonstration", f"Demonstrations (*{SUFFIX})"):
            self.add_file(path)

    def _show_folder(self) -> None:
        self.library.folder.mkdir(parents=True, exist_ok=True)
        QDesktopServices.openUrl(QUrl.fromLocalFile(self.library.folder))


def _dragged_files(event: QDropEvent) -> list[Path]:
    paths = (Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
    return [path for path in paths if path.suffix.lower() == SUFFIX]
