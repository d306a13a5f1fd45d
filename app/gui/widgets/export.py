"""Saving any widget as a picture, and its raw data as CSV."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QPoint, Qt
from PySide6.QtGui import QColor, QImage, QRegion
from PySide6.QtWidgets import QAbstractItemView, QAbstractScrollArea, QMenu, QScrollArea, QTableView, QTreeView, QWidget

from ....engine import RollscopeError
from ....engine.tables import write_csv
from ....learners.run_files import write_file
from .. import theme
from . import dialogs
from .basics import literal

Rows = tuple[Sequence[str], Sequence[Sequence[Any]]]
"""A header and the rows under it."""

Tables = dict[str, Callable[[], Rows]]
"""What a widget can export as CSV, by name."""

_PICTURE_SCALE = 2
_LONGEST_SIDE = 16_000  # of a picture, before scaling
_MOST_PIXELS = 25_000_000
_GROWTH_STEPS = 6  # a layout may share out the room that one of its tables needs


def picture_of(widget: QWidget) -> QImage:
    """All of the widget, with nothing scrolled away, at twice its size on screen, which is sharp enough for print."""
    with _unscrolled(widget):
        image = QImage(widget.size() * _PICTURE_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_PICTURE_SCALE)
        image.fill(QColor(theme.current().card))
        widget.render(image, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    return image


@contextlib.contextmanager
def _unscrolled(widget: QWidget) -> Iterator[None]:
    """Enlarge the widget for a moment, until its tables and scrolling pages fit."""
    areas = [
        area
        for area in (widget, *widget.findChildren(QAbstractScrollArea))
        if isinstance(area, QTableView | QTreeView | QScrollArea) and (area is widget or area.isVisibleTo(widget))
    ]
    with contextlib.ExitStack() as undo:
        for area in areas:
            _hide_scroll_bars(area, undo)
        undo.callback(widget.resize, widget.size())
        for _ in range(_GROWTH_STEPS if areas else 0):
            across = max(area.horizontalScrollBar().maximum() for area in areas)
            down = max(area.verticalScrollBar().maximum() for area in areas)
            width, height = widget.width() + across, widget.height() + down
            if max(width, height) > _LONGEST_SIDE or width * height > _MOST_PIXELS:
                raise RollscopeError("This is too large for one picture. Save it as CSV instead.")
            widget.resize(width, height)
        yield


def _hide_scroll_bars(area: QAbstractScrollArea, undo: contextlib.ExitStack) -> None:
    """Their ranges are then the pixels that are out of sight."""
    for bar in (area.horizontalScrollBar(), area.verticalScrollBar()):
        undo.callback(bar.setValue, bar.value())
    undo.callback(area.setHorizontalScrollBarPolicy, area.horizontalScrollBarPolicy())
    undo.callback(area.setVerticalScrollBarPolicy, area.verticalScrollBarPolicy())
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    if isinstance(area, QAbstractItemView):
        undo.callback(area.setHorizontalScrollMode, area.horizontalScrollMode())
        undo.callback(area.setVerticalScrollMode, area.verticalScrollMode())
        area.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        area.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        area.doItemsLayout()


def save_png(image: QImage, path: Path) -> None:
    """Python writes the file, since Qt does not say why a write failed."""
    encoded = QBuffer()
    if not image.save(encoded, "PNG"):  # pyright: ignore[reportCallIssue, reportArgumentType]
        raise RollscopeError(f"{path}: there is no picture to save.")
    write_file(path, bytes(encoded.data().data()))


def export_picture(widget: QWidget, name: str) -> None:
    image = picture_of(widget)
    if path := dialogs.ask_save(widget, "Save picture", f"{name.lower()}.png", "PNG pictures (*.png)"):
        save_png(image, path)


def fill_export_menu(menu: QMenu, widget: QWidget, name: str, tables: Tables) -> None:
    """Offer the picture and each of `tables`. Both are taken before the dialog opens, since a game plays on."""

    def export_table(title: str) -> None:
        header, rows = tables[title]()
        if path := dialogs.ask_save(widget, "Save data", f"{title.lower()}.csv", "CSV tables (*.csv)"):
            write_csv(path, header, rows)

    menu.clear()
    menu.addAction("Save picture as PNG…", lambda: export_picture(widget, name))
    for title in tables:
        menu.addAction(f"Save {literal(title)} as CSV…", lambda title=title: export_table(title))
