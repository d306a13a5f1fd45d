"""The branches of a game, compared by score."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from ....engine.recording import Branch, History
from ...session import Session
from .. import icons, theme
from ..widgets.basics import column, flat_table, timer
from ..widgets.export import Tables
from ..widgets.plot import StreamPlot
from ..widgets.search_panel import label_of

_COLUMNS = ("Branch", "From tick", "Played by", "Ticks", "Score", "Outcome")
_MOST_CURVES = 10


class Branches(QWidget):
    """A table, best first, where a click shows that branch; and the score of each, tick by tick."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._history: History | None = None
        self._tick = self._player = 0
        self.table = flat_table(len(_COLUMNS), stretched=2)
        self.table.setHeaderLabels(list(_COLUMNS))
        for signal in (self.table.itemClicked, self.table.itemActivated):
            signal.connect(lambda item: session.switch_branch(item.data(0, Qt.ItemDataRole.UserRole)))
        self.plot = StreamPlot("tick", "score")
        self.setLayout(column(self.table, self.plot))
        self._timer = timer(self, 200, self.redraw)

    def show_history(self, history: History | None, tick: int, player: int = 0) -> None:
        """With two players, the scores and outcomes are this one's."""
        self._history, self._tick, self._player = history, tick, player
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def tables(self) -> Tables:
        ranked = self._history.ranked(self._player) if self._history else []
        return {
            "branches": lambda: (_COLUMNS, [_cells(branch) for branch in ranked]),
            "scores": lambda: (
                ("branch", "tick", "score"),
                [(branch.name, *point) for branch in ranked for point in enumerate(branch.scores.tolist())],
            ),
        }

    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()

    def redraw(self) -> None:
        if (history := self._history) is None:
            return
        ranked = history.ranked(self._player)
        if self.table.topLevelItemCount() != len(ranked):
            self.table.clear()
            self.table.addTopLevelItems([QTreeWidgetItem() for _ in ranked])
        for place, branch in enumerate(ranked):
            item = self.table.topLevelItem(place)
            assert item is not None
            item.setData(0, Qt.ItemDataRole.UserRole, branch.number)
            item.setIcon(0, icons.badge(theme.series_color(branch.number)))
            item.setSelected(branch.number == history.current)
            for index, cell in enumerate(_cells(branch)):
                item.setText(index, f"{cell:,}" if isinstance(cell, int) else cell)
        rows_px = self.table.sizeHintForRow(0) * min(len(ranked), 4)
        self.table.setFixedHeight(self.table.header().sizeHint().height() + rows_px + 4)
        drawn = {branch.name: branch for branch in (*ranked[: _MOST_CURVES - 1], history.branch.sides[self._player])}
        self.plot.clear(keep=drawn)
        for name, branch in drawn.items():
            ticks = np.arange(branch.ticks + 1)
            start = 0 if branch.parent is None or len(drawn) < len(ranked) else branch.fork_tick
            self.plot.set_series(name, ticks[start:], branch.scores[start:], branch.number)
        self.plot.set_cursor(self._tick)
        self.plot.redraw()


def _played_by(branch: Branch) -> str:
    return ", ".join(dict.fromkeys(label_of(span.controller) for span in branch.spans if span.end > branch.fork_tick))


def _cells(branch: Branch) -> tuple[str | int, ...]:
    sides = sorted(branch.sides, key=lambda side: side.player != branch.player)
    players = " / ".join(map(_played_by, sides))
    outcome = "unfinished" if branch.status == "running" else branch.status
    return branch.name, branch.fork_tick, players, branch.ticks, branch.score, outcome
