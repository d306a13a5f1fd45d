"""The table of demonstrations."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor

from ....learners.demonstrations import LibraryEntry
from .. import theme
from ..widgets.basics import Index, tooltip
from ..widgets.export import Rows

Role = Qt.ItemDataRole
COLUMNS = ("Use", "Recorded", "Game", "Level", "Played by", "Moves", "Score", "Outcome")
USE, RECORDED, GAME, MOVES, SCORE = (COLUMNS.index(name) for name in ("Use", "Recorded", "Game", "Moves", "Score"))
SORT_ROLE = Role.UserRole


def values_of(entry: LibraryEntry) -> tuple[Any, ...]:
    """A row, as it is sorted and exported."""
    found = entry.demonstration
    if found is None:
        return (False, "", entry.path.name, "", "", 0, 0, "unreadable")
    players, (_, side) = found.players, found.source.split_side()
    return (
        entry.included,
        f"{found.created.astimezone():%Y-%m-%d %H:%M:%S}",
        found.source.name[:60] + ("" if side is None else f", player {side}"),
        found.source.level[:40],
        ", ".join(players)[:60],
        sum(players.values()),
        found.score,
        found.outcome,
    )


class DemonstrationTable(QAbstractTableModel):
    include_asked = Signal(object, bool)

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[LibraryEntry] = []
        self._values: list[tuple[Any, ...]] = []

    def show_entries(self, entries: list[LibraryEntry]) -> None:
        """Rows that stay keep their place, and so their selection."""
        fresh: dict[Path, LibraryEntry] = {entry.path: entry for entry in entries}
        for line in reversed(range(len(self.entries))):
            old, new = self.entries[line], fresh.pop(self.entries[line].path, None)
            if new is None:
                self.beginRemoveRows(QModelIndex(), line, line)
                del self.entries[line], self._values[line]
                self.endRemoveRows()
            elif new != old:
                self.entries[line], self._values[line] = new, values_of(new)
                self.dataChanged.emit(self.index(line, 0), self.index(line, len(COLUMNS) - 1))
        if fresh:
            self.beginInsertRows(QModelIndex(), len(self.entries), len(self.entries) + len(fresh) - 1)
            self.entries += fresh.values()
            self._values += map(values_of, fresh.values())
            self.endInsertRows()

    def rows(self) -> Rows:
        rows = [(*values, entry.path.name) for entry, values in zip(self.entries, self._values, strict=True)]
        return (*COLUMNS, "File"), rows

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008 - Qt's signature
        return 0 if parent.isValid() else len(self.entries)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return _alignment(section)
        return COLUMNS[section] if role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() == USE else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        entry, place = self.entries[index.row()], index.column()
        value = self._values[index.row()][place]
        if role == SORT_ROLE:
            return value if isinstance(value, str) else float(value)
        if role == Role.DisplayRole and place != USE:
            return value if isinstance(value, str) else f"{value:,}" if entry.demonstration else ""
        if role == Role.CheckStateRole and place == USE and entry.demonstration:
            return Qt.CheckState.Checked if value else Qt.CheckState.Unchecked
        if role == Role.TextAlignmentRole:
            return _alignment(place)
        if role == Role.ForegroundRole and (entry.problem or not entry.included):
            return QColor(theme.current().danger if entry.problem else theme.current().muted)
        return tooltip(entry.problem or str(entry.path)) if role == Role.ToolTipRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role == Role.CheckStateRole:
            self.include_asked.emit(self.entries[index.row()], Qt.CheckState(value) is Qt.CheckState.Checked)
        return role == Role.CheckStateRole


def _alignment(place: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if place in (MOVES, SCORE) else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter
