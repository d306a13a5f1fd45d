"""Saving any widget as a picture, and its raw data as CSV."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QPoint
from PySide6.QtGui import QColor, QImage, QRegion
from PySide6.QtWidgets import QMenu, QWidget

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


def picture_of(widget: QWidget) -> QImage:
    """The widget at twice its size on screen, which is sharp enough for print."""
    image = QImage(widget.size() * _PICTURE_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PICTURE_SCALE)
    image.fill(QColor(theme.current().card))
    widget.render(image, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    return image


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
