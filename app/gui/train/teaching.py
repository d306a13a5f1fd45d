"""The games that the policy has just lost, and how it now fares from where a person corrected it."""

import math
import time
from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from ....engine import GameSource
from ....engine.recording import Recording
from ....learners.reports import LostGame
from ...training.corrections import Correction, timeline_of
from ...training.live_game import LiveGame
from ...training.worker import TrainingWorker
from .. import theme
from ..jobs import Job
from ..widgets.basics import Label, column, flat_table, row, tooltip
from ..widgets.panel import Page

_REST_S = 0.7  # between checks, which leaves the processor to training and to the game


def level_title(source: GameSource) -> str:
    return "Variation" if source.level.startswith("variation ") else f"Level {source.level[:24]}"


class TeachingPage(QWidget):
    opened = Signal()
    failed = Signal(object)

    def __init__(self, live_game: LiveGame) -> None:
        super().__init__()
        self._live_game = live_game
        self._worker: TrainingWorker | None = None
        self._listed: tuple[LostGame, ...] | None = None
        self._lost: list[LostGame] = []
        self._corrections: tuple[Correction, ...] = ()
        self._failed_for: TrainingWorker | None = None
        self._opening = 0
        self.lost = _table(["Lost on", "Tick", "Score"], self._open_lost, "Click a game to see it and correct it.")
        self.corrections = _table(
            ["From", "Before", "Now"], self._open_correction, "Click one to watch the agent try from there."
        )
        self.corrections.header().setStretchLastSection(True)
        self.corrections.header().setSectionResizeMode(0, self.corrections.header().ResizeMode.ResizeToContents)
        self._lost_page, self._corrections_page = Page(self.lost), Page(self.corrections)
        lists = (("Games that it just lost", self._lost_page, 36), ("Your corrections", self._corrections_page, 64))
        self.setLayout(row(*((column(Label(title, "muted"), (page, 1)), share) for title, page, share in lists)))
        self._check_at = 0.0  # by `perf_counter`; never, while one is under way
        self.show_run(None)

    def show_run(self, worker: TrainingWorker | None) -> None:
        """Call this often."""
        self._worker = worker
        lost = worker.snapshot.lost_games if worker else ()
        if worker is not None and lost is not self._listed:
            self._listed, longest = lost, worker.snapshot.game.max_ticks if worker.snapshot.game else 0
            self._lost = list({(game.source, game.actions): game for game in lost}.values())
            _fill(self.lost, [_lost_cells(game, longest) for game in self._lost])
            self.lost.clearSelection()
        self._lost_page.set_reason("" if lost else _why_none_lost(worker))
        self._corrections = self._live_game.corrections.latest
        _fill(self.corrections, [_correction_cells(each) for each in self._corrections])
        colors = theme.current()
        for index, each in enumerate(self._corrections):
            if item := self.corrections.topLevelItem(index):
                item.setForeground(2, QColor(colors.good if each.now and each.now.gets_through else colors.text))
        none_yet = "Once you take over, this shows whether the agent gets through from there."
        if self._live_game.opponent:
            none_yet = (
                "It learns from your moves. They are not tried again, since the opponent need not repeat its own."
            )
        self._corrections_page.set_reason("" if self._corrections else none_yet)

    def check_if_due(self) -> None:
        """Have the newest policy try the corrections, away from the window's thread."""
        is_due = time.perf_counter() >= self._check_at and self._worker is not self._failed_for
        if is_due and self._live_game.corrections.needs_check:
            self._check_at = math.inf
            Job(self, self._live_game.corrections.check, self._rest, self._check_failed)

    def _open_lost(self, index: int) -> None:
        def show(recording: Recording) -> None:
            if opening == self._opening and worker is self._worker:
                self._live_game.review(recording, recording.branch.ticks)
                self.opened.emit()

        self._opening += 1
        if worker := self._worker:
            lost, opening = self._lost[index], self._opening
            Job(self, lambda: timeline_of(lost, worker), show, self.failed.emit)

    def _open_correction(self, index: int) -> None:
        correction = self._corrections[index]
        self._live_game.review(Recording.of_branch(correction.branch), correction.state.tick, play=True)
        self.opened.emit()

    def _rest(self, _: None = None) -> None:
        self._check_at = time.perf_counter() + _REST_S

    def _check_failed(self, error: Exception) -> None:
        self._failed_for = self._worker  # or it would fail again
        self._rest()
        self.failed.emit(error)


def _table(titles: list[str], open_row: Callable[[int], None], tip: str) -> QTreeWidget:
    """A row opens as it is pressed, since it may have changed by the release. So does the Enter key."""
    table = flat_table(len(titles), 0)
    table.setHeaderLabels(titles)
    table.setToolTip(tooltip(tip))
    table.setStyleSheet("QTreeView::item { padding: 3px 4px 3px 1px; }")
    table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
    table.pressed.connect(lambda index: open_row(index.row()))
    table.activated.connect(lambda index: table.hasFocus() and open_row(index.row()))
    return table


def _fill(table: QTreeWidget, rows: Sequence[Sequence[str]]) -> None:
    """The rows that are there are kept, so the list does not scroll."""
    while table.topLevelItemCount() > len(rows):
        table.takeTopLevelItem(len(rows))
    for index, cells in enumerate(rows):
        item = table.topLevelItem(index) or QTreeWidgetItem(table)
        for position, text in enumerate(cells):
            item.setText(position, text)


def _lost_cells(game: LostGame, longest: int) -> list[str]:
    ticks = len(game.actions)
    return [level_title(game.source), "time up" if ticks >= longest else f"{ticks:,}", f"{game.score:,}"]


def _correction_cells(correction: Correction) -> list[str]:
    place = f"{level_title(correction.state.game.source)}, tick {correction.state.tick:,}"
    before = correction.before or ("trying…" if correction.untaught else "not tried")
    return [place, str(before), str(correction.now or "trying…")]


def _why_none_lost(worker: TrainingWorker | None) -> str:
    if worker is None:
        return "Listed once it trains."
    if worker.opponent:
        return "The opponent need not repeat its moves, so lost games cannot be played again."
    if worker.snapshot.game and worker.snapshot.game.why_no_rewinding:
        return "This environment does not repeat itself, so its games cannot be played again."
    if evaluations := worker.snapshot.progress.evaluations:
        last = evaluations[-1]
        if (last.wins, last.varied_wins) == (last.games, last.varied_games):
            apart = ", test levels apart" if worker.snapshot.test_levels else ""
            return f"It won every game of its latest evaluation{apart}."
    return "Listed after its next evaluation."
