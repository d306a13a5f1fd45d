"""Rows that are too long for their room: a layout that wraps like words, and leaving out what can go."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtWidgets import QLayout, QLayoutItem, QWidget


class Flow(QLayout):
    def __init__(self, gap_x: int = 6, gap_y: int = 4) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self._gap_x, self._gap_y = gap_x, gap_y
        self.one_a_line = False
        self.setContentsMargins(0, 0, 0, 0)

    def replace(self, widgets: list[QWidget]) -> None:
        """Delete the widgets that are here, and hold these instead."""
        while self._items:
            if (old := self._items.pop().widget()) is not None:
                old.hide()
                old.deleteLater()
        for widget in widgets:
            self.addWidget(widget)
        self.invalidate()

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for _, place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def minimumSize(self) -> QSize:
        return QSize(0, max((item.sizeHint().height() for item in self._items), default=0))

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        for item, place in self._places(area.width()):
            item.setGeometry(place.translated(area.topLeft()))

    def _places(self, width: int) -> list[tuple[QLayoutItem, QRect]]:
        places, x, y, line_height = [], 0, 0, 0
        for item in self._items:
            if item.isEmpty():
                continue
            size = item.sizeHint()
            if x and (self.one_a_line or x + size.width() > width):
                x, y, line_height = 0, y + line_height + self._gap_y, 0
            places.append((item, QRect(QPoint(x, y), size)))
            x += size.width() + self._gap_x
            line_height = max(line_height, size.height())
        return places


def shed(layout: QLayout, width: int, dispensable: Sequence[QWidget]) -> None:
    """Show all of these widgets of a row, but for as many, from the first, as must go for it to fit `width`."""
    shown = [widget for widget in dispensable if not widget.isHidden()]
    needed = layout.sizeHint().width() - sum(widget.sizeHint().width() + layout.spacing() for widget in shown)
    for widget in reversed(dispensable):
        needed += widget.sizeHint().width() + layout.spacing()
        widget.setVisible(needed <= width)
