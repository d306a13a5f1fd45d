"""A short tour over the real window, which goes on working under it."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QKeySequence, QPainter, QRegion, QShortcut
from PySide6.QtWidgets import QFrame, QWidget

from .. import theme
from ..widgets.basics import STRETCH, Button, IconButton, Label, column, row, timer

_WIDTH_PX, _GAP_PX, _RING_PX = 340, 12, 3
_FOLLOW_MS = 100


class TourStop(NamedTuple):
    widget: QWidget
    title: str
    text: str


class Tour(QFrame):
    """A card beside the part that it describes. It is never modal, and takes only the clicks that fall on it."""

    def __init__(self, window: QWidget, stops: Sequence[TourStop]) -> None:
        super().__init__(window)
        self.stops, self.place = stops, 0
        self._window, self._ring = window, _Ring(window)
        self.title, self._text, self._count = Label("", "heading"), Label(wrap=True), Label("", "caption")
        self.back = Button("Back", lambda: self.go_to(self.place - 1))
        self.next = Button("Next", lambda: self.go_to(self.place + 1), role="primary")
        top = row((self.title, 1), IconButton("close", "End the tour", self.end, "flat"))
        self.setLayout(column(top, self._text, row(self._count, STRETCH, self.back, self.next), spacing=8, margin=12))
        self.setProperty("role", "tour")
        self._following = timer(self, _FOLLOW_MS, self._follow, repeating=True)
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.end)
        self.end()

    def go_to(self, place: int) -> None:
        if place >= len(self.stops):
            self.end()
            return
        self.place, stop = place, self.stops[place]
        self.title.setText(stop.title)
        self._text.setText(stop.text)
        self._count.setText(f"{place + 1} of {len(self.stops)}")
        self.back.setEnabled(place > 0)
        self.next.setText("Done" if place == len(self.stops) - 1 else "Next")
        for part in (self._ring, self):
            part.show()
            part.raise_()
        self._following.start()
        self._follow()

    def end(self) -> None:
        self._following.stop()
        self._ring.hide()
        self.hide()

    def _follow(self) -> None:
        """The part may move, as a splitter is dragged, or go, as another tab is shown."""
        widget = self.stops[self.place].widget
        if not widget.isVisible():
            self.end()
            return
        part = QRect(widget.mapTo(self._window, QPoint()), widget.size())
        self._ring.surround(part)
        width = theme.zoomed(_WIDTH_PX)
        self.setGeometry(_beside(part, QRect(0, 0, width, self.heightForWidth(width)), self._window.rect()))


def _beside(part: QRect, card: QRect, room: QRect) -> QRect:
    """Where the card covers least of the part: to its right, its left, under it or over it."""
    corners = (
        (part.right() + _GAP_PX, part.top()),
        (part.left() - _GAP_PX - card.width(), part.top()),
        (part.left(), part.bottom() + _GAP_PX),
        (part.left(), part.top() - _GAP_PX - card.height()),
    )
    most_x, most_y = room.width() - card.width() - _GAP_PX, room.height() - card.height() - _GAP_PX
    places = [card.translated(max(_GAP_PX, min(x, most_x)), max(_GAP_PX, min(y, most_y))) for x, y in corners]
    return min(places, key=lambda place: (covered := place & part).width() * covered.height())


class _Ring(QWidget):
    """A frame around a part. It is masked to its outline, so the game under it is painted no more often."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def surround(self, part: QRect) -> None:
        if (place := part.adjusted(-_RING_PX, -_RING_PX, _RING_PX, _RING_PX)) != self.geometry():
            self.setGeometry(place)
            self.setMask(QRegion(self.rect()).subtracted(QRegion(QRect(QPoint(_RING_PX, _RING_PX), part.size()))))

    def paintEvent(self, event: object) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().warning))
