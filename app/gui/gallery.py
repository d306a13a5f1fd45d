"""A searchable gallery of the games in a folder, or of the registered games, filled in the background."""

from pathlib import Path
from typing import cast

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPen
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QDialog,
    QLineEdit,
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from ..catalogue import Catalogue, CatalogueEntry
from ..problems import counted
from . import theme
from .jobs import Job
from .placement import room_for
from .widgets.banner import Banner
from .widgets.basics import Button, Card, Index, Label, ShortLabel, column, image_of, row, timer, tooltip

_PICTURE = QSize(216, 128)
_CARD = QSize(_PICTURE.width() + 20, _PICTURE.height() + 56)
_DRAWN_PX = (2 * _PICTURE.width(), 2 * _PICTURE.height())  # sharp on dense screens too
_REFRESH_MS = 100


class GalleryDialog(QDialog):
    """`chosen` gives what `load_game` takes."""

    chosen = Signal(object)

    def __init__(self, folder: Path | None, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Games in {folder.name or folder}" if folder else "Installed games")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.catalogue = catalogue = Catalogue(folder, _DRAWN_PX)
        self.is_filled = False
        self.games = _Games()
        self.search = QLineEdit(placeholderText="Search names and rules: zelda, contphysics, teleportToExit…")
        self.search.setClearButtonEnabled(True)
        self.count = Label("Looking for games…", "muted")
        self.unplayable = QCheckBox()
        self.unplayable.hide()
        self.banner = Banner()
        self._path = ShortLabel("", "muted")
        self._play = Button("Play", self._choose, role="primary")
        self._play.setDefault(True)
        top = row((self.search, 1), self.count, self.unplayable, spacing=12)
        bottom = row((self._path, 1), Button("Close", self.reject), self._play)
        self.setLayout(column(top, Card(column(self.games, margin=4)), self.banner, bottom, spacing=8, margin=10))
        self.resize(4 * _CARD.width() + 56, min(660, room_for(self).height()))

        self.search.textChanged.connect(self._search)
        self.unplayable.toggled.connect(self._refresh)
        self.games.currentRowChanged.connect(self._describe)
        self.games.doubleClicked.connect(self._choose)
        self.destroyed.connect(lambda: catalogue.stop())
        cast(QApplication, QApplication.instance()).aboutToQuit.connect(self.reject)
        self.finished.connect(lambda: catalogue.stop())
        self._timer = timer(self, _REFRESH_MS, self._refresh, repeating=True)
        self._timer.start()
        self._describe()
        Job(self, catalogue.fill, self._filled, self._failed)

    def current(self) -> CatalogueEntry | None:
        return self.games.entries[self.games.currentRow()] if self.games.currentRow() >= 0 else None

    def _filled(self, _: object = None) -> None:
        self._timer.stop()
        self.is_filled = True
        self._refresh()
        if not self.catalogue.entries:
            advice = "A game is a .txt file that starts with BasicGame, in this folder or up to three levels below it."
            self.banner.report(f"There are no VGDL games here. {advice}", "warning")
        elif all(entry.problem for entry in self.catalogue.entries):
            self.unplayable.setChecked(True)  # or there would be nothing to see, and no reason for it

    def _failed(self, error: Exception) -> None:
        self._filled()
        self.banner.report(error)

    def _search(self) -> None:
        self._refresh()
        self.games.setCurrentRow(0)
        self.games.scrollToTop()

    def _refresh(self) -> None:
        before, entries = self.current(), self.catalogue.entries
        found = self.catalogue.search(self.search.text())
        refused = sum(bool(entry.problem) for entry in found)
        self.unplayable.setText(f"Show {refused} that cannot be played")
        self.unplayable.setVisible(bool(refused))
        self.games.show_entries([entry for entry in found if self.unplayable.isChecked() or not entry.problem])
        paths = [entry.location for entry in self.games.entries]
        top = max(0, self.games.indexAt(QPoint(8, 8)).row())
        self.catalogue.wanted = paths[top:]
        if self.current() is None:
            self.games.mark(paths.index(before.location) if before and before.location in paths else 0)
        if self.current() is not before:
            self._describe()
        notes = [f"{len(paths)} of {len(entries)} games" if len(paths) < len(entries) else counted(len(paths), "game")]
        if not self.is_filled:
            notes.append(f"drawing {self.catalogue.loaded + 1}…")
        if entries or self.is_filled:
            self.count.setText(" · ".join(notes))

    def _describe(self) -> None:
        entry = self.current()
        self._path.setText(str(entry.location if entry else self.catalogue.folder or ""))
        self._play.setEnabled(entry is not None and not entry.problem)
        self.banner.report(entry.problem) if entry and entry.problem else self.banner.dismiss()

    def _choose(self) -> None:
        if (entry := self.current()) is not None and not entry.problem:
            self.accept()
            self.chosen.emit(entry.location)


class _Games(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[CatalogueEntry] = []
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setMovement(QListWidget.Movement.Static)
        self.setItemDelegate(_Cards(self))
        self.verticalScrollBar().setSingleStep(24)

    def show_entries(self, entries: list[CatalogueEntry]) -> None:
        if [entry.location for entry in entries] != [entry.location for entry in self.entries]:
            scrolled_px = self.verticalScrollBar().value()  # games leave the list as they fail to load
            self.clear()
            self.addItems([entry.name for entry in entries])
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled_px)
        self.entries = entries
        for place, entry in enumerate(entries):
            self.item(place).setToolTip(tooltip(entry.problem[:1000] or str(entry.location)))
        self.viewport().update()

    def mark(self, place: int) -> None:
        """Choose a game without scrolling to it."""
        self.setAutoScroll(False)
        self.setCurrentRow(place)
        self.setAutoScroll(True)


class _Cards(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(_CARD.width(), _PICTURE.height() + 20 + theme.zoomed(36))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry = cast(_Games, self.parent()).entries[index.row()]
        colors, card = theme.current(), option.rect.adjusted(4, 4, -4, -4)
        is_chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colors.accent if is_chosen else colors.border), 2 if is_chosen else 1))
        painter.setBrush(QColor(colors.selected if is_chosen else colors.field))
        painter.drawRoundedRect(card, 8, 8)
        picture = QRect(card.left() + 6, card.top() + 6, _PICTURE.width(), _PICTURE.height())
        painter.fillRect(picture, QColor(colors.stage))
        painter.setFont(theme.font(11))
        if entry.thumbnail is not None:
            self._paint_thumbnail(painter, picture, image_of(entry.thumbnail))
        else:
            painter.setPen(colors.danger if entry.problem else colors.muted)
            reason = " ".join(entry.problem[:400].split())
            reason = painter.fontMetrics().elidedText(reason, Qt.TextElideMode.ElideRight, 5 * picture.width())
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(picture.adjusted(8, 4, -8, -4), flags, reason or "…")
        facts = "cannot be played" if entry.problem else counted(len(entry.levels), "level") if entry.levels else ""
        players = "two players" * (entry.players > 1)
        for text, top, font, color in (
            (entry.name, 5, theme.font(13, bold=True), colors.text),
            (
                " · ".join(filter(None, (entry.folder, facts, players))),
                5 + theme.zoomed(18),
                theme.font(11),
                colors.muted,
            ),
        ):
            painter.setFont(font)
            painter.setPen(color)
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, picture.width())
            painter.drawText(QRect(picture.left(), picture.bottom() + top, picture.width(), theme.zoomed(18)), 0, text)
        painter.restore()

    def _paint_thumbnail(self, painter: QPainter, room: QRect, image: QImage) -> None:
        place = QRect(room.topLeft(), image.size().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
        place.moveCenter(room.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(place, image)
