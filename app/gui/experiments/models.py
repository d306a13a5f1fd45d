"""The tab's tables. Each holds text or numbers, and a view asks only for the rows that it shows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor

from ...experiments import ExperimentResults
from ...experiments.documents import TextTable, number, printable, with_error, with_interval
from ...experiments.episodes import STATUSES
from ...experiments.records import ALL_GAMES
from ...experiments.summary import Cell, Summary
from .. import theme
from ..widgets.basics import Index, tooltip
from ..widgets.export import Rows

Role = Qt.ItemDataRole
_TOP = QModelIndex()


class TextModel(QAbstractTableModel):
    """Rows of text that are replaced as a run goes on, without losing the view's place or selection."""

    def __init__(self) -> None:
        super().__init__()
        self.header: Sequence[str] = ()
        self._names = 0
        self._count = 0
        self._row: Callable[[int], Sequence[str]] = lambda _: ()

    def show_rows(self, header: Sequence[str], names: int, count: int, row: Callable[[int], Sequence[str]]) -> None:
        if header != self.header or count < self._count:
            self.beginResetModel()
            self.header, self._names, self._count, self._row = header, names, count, row
            self.endResetModel()
            return
        self._row = row
        if count > self._count:
            self.beginInsertRows(_TOP, self._count, count - 1)
            self._count = count
            self.endInsertRows()
        if count:
            self.dataChanged.emit(self.index(0, 0), self.index(count - 1, len(header) - 1))

    def rows(self) -> Rows:
        return list(self.header), [self._row(index) for index in range(self._count)]

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.header)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self._row(index.row())[index.column()]
        return self._alignment(index.column()) if role == Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.header):
            return None
        text = printable(self.header[section])
        answers = {
            Role.DisplayRole: text,
            Role.ToolTipRole: tooltip(text),
            Role.TextAlignmentRole: self._alignment(section),
        }
        return answers.get(Role(role))

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignLeft if column < self._names else Qt.AlignmentFlag.AlignRight
        return side | Qt.AlignmentFlag.AlignVCenter


class SortableModel(TextModel):
    """A `TextTable`. It keeps the order that was chosen while its rows are replaced."""

    def __init__(self) -> None:
        super().__init__()
        self._table = TextTable("", (), ())
        self._order = -1, Qt.SortOrder.AscendingOrder

    def show_table(self, table: TextTable) -> None:
        self._table = table
        self.sort(*self._order)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order, table = (column, order), self._table
        rows = list(table.rows)
        if 0 <= column < len(table.header):
            rows.sort(key=lambda row: _sort_key(row[column]), reverse=order == Qt.SortOrder.DescendingOrder)
        self.show_rows(table.header, table.names, len(rows), rows.__getitem__)
        if table.header:
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(table.header) - 1)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.ToolTipRole and self._table.is_text(index.column()):
            return tooltip(super().data(index))
        return super().data(index, role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        text, (column, order) = super().headerData(section, orientation, role), self._order
        if text and role == Role.DisplayRole and section == column:
            return f"{text} {'▾' if order == Qt.SortOrder.DescendingOrder else '▴'}"
        return text

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return super()._alignment(0 if self._table.is_text(column) else column)


class GridModel(TextModel):
    """Games by controllers, shaded by the win rate."""

    def __init__(self) -> None:
        super().__init__()
        self.games: list[str | None] = []  # None is the row for all of them
        self._cells: list[list[Cell]] = []

    def show_summary(self, summary: Summary) -> None:
        lines = summary.with_totals
        self.games, self._cells = list(lines), list(lines.values())
        rows = [[game or ALL_GAMES, *(_cell_text(cell, bool(game)) for cell in cells)] for game, cells in lines.items()]
        self.show_rows(("Game", *summary.controllers), 1, len(rows), rows.__getitem__)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if index.column() and role in (Role.BackgroundRole, Role.ToolTipRole):
            cell = self._cells[index.row()][index.column() - 1]
            if not cell.episodes:
                return None
            if role == Role.ToolTipRole:
                return tooltip(_cell_details(cell))
            shade = QColor(theme.series_color(2))
            shade.setAlphaF(0.4 * cell.win_rate.value)
            return shade
        return super().data(index, role)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return Qt.AlignmentFlag.AlignCenter if column else super()._alignment(column)


class EpisodeModel(TextModel):
    HEADER = (
        *("Game", "Level", "Controller", "Result", "Score", "Ticks"),
        *("Iterations", "Sim. ticks", "Overruns", "Seed", "Episode"),
    )

    def __init__(self) -> None:
        super().__init__()
        self.numbers = np.zeros(0, int)

    def show_episodes(self, results: ExperimentResults, game: str | None, controller: int | None) -> None:
        experiment = results.experiment
        chosen = np.zeros(experiment.shape[1:], bool)
        levels = experiment.games[game] if game else slice(None)
        chosen[levels, slice(None) if controller is None else controller] = True
        numbers = self.numbers = np.flatnonzero((results.cube["status"] > 0) & chosen)
        header, names = self.HEADER, 4
        if experiment.players > 1:
            header, names = (*header[:3], "Player", "Opponent", header[3], "Its result", *header[4:]), 7
        self.show_rows(header, names, len(numbers), lambda row: _episode_row(results, int(numbers[row])))


def _sort_key(text: str) -> tuple[int, float, str]:
    """Empty cells, then those that start with a number, then text."""
    try:
        return 1, float(text.partition(" ")[0].replace(",", "").lstrip("<")), ""
    except ValueError:
        return 2 * bool(text), 0.0, text.casefold()


def _cell_text(cell: Cell, with_score: bool) -> str:
    if not cell.episodes:
        return ""
    lines = [with_interval(cell.win_rate, 100, 0).replace(" ", "% ", 1)]
    lines.append(with_error(cell.score, cell.score_error) if with_score else f"{cell.episodes:,} games")
    faults = [f"{count:,} {name}" for count, name in ((cell.crashes, "crashed"), (cell.overruns, "late")) if count]
    return "\n".join([*lines, ", ".join(faults)] if faults else lines)


def _cell_details(cell: Cell) -> str:
    counts = {"Iterations": number(cell.iterations, 0), "Simulated ticks": number(cell.simulated_ticks, 0)}
    pace = "".join(f"{name} a move: {count}\n" for name, count in counts.items() if count)
    return (
        f"Won {cell.wins:,} of {cell.episodes:,} games.\n{pace}"
        f"Crashes: {cell.crashes:,}\nMoves that overran: {cell.overruns:,}"
    )


def _episode_row(results: ExperimentResults, episode: int) -> tuple[str, ...]:
    level, entrant, _, seed = results.experiment.episode(episode)
    status, ticks, overruns, score, iterations, simulated_ticks, *_ = results.figures[episode].item()
    paces = (number(count / ticks, 0) if count and ticks else "" for count in (iterations, simulated_ticks))
    names = (level.game, level.source.level, entrant.label, STATUSES[status - 1])
    if opposition := results.opposition(episode):
        player, opponent, its_status, _, _ = opposition
        names = (*names[:3], str(player), opponent, names[3], its_status)
    return (*names, number(score, 0), f"{ticks:,}", *paces, f"{overruns:,}", str(seed), str(episode))
