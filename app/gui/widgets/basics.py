"""Labels, buttons and layouts. Qt reads anything that looks like HTML as HTML, so all text goes through these."""

import html
import math
import re
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QModelIndex, QObject, QPersistentModelIndex, QSize, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSlider,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from .. import icons, theme

Index = QModelIndex | QPersistentModelIndex

STRETCH = None
"""In `row` and `column`: the space that is left over."""
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""What a row or a column holds. A pair gives its share of the spare room."""


Margin = int | tuple[int, int, int, int]
"""All round, or else left, top, right and bottom."""


def tooltip(text: str) -> str:
    """`text` as a tooltip that wraps and shows it letter for letter."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def literal(text: str) -> str:
    """`text` for a button, menu or tab, which would take an ampersand for a shortcut."""
    return text.replace("&", "&&")


def number(value: float, digits: int = 3) -> str:
    """A short form for a narrow cell: 0.123, 45.6, 7.89k, 1.2M."""
    if math.isnan(value):
        return "–"
    if math.isinf(value) or abs(value) >= 1e12:
        return f"{value:.0e}"
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size * 0.9995:
            return f"{value / size:.3g}{suffix}"
    if abs(value) >= 1:
        return f"{value:.{max(digits, len(f'{abs(value):.0f}'))}g}"
    if value and abs(value) < 10**-digits:
        return f"{value:.0e}".replace("e-0", "e-")
    return f"{value + 0.0:.{digits}f}".rstrip("0").rstrip(".")


def image_of(pixels: np.ndarray, *, copy: bool = True) -> QImage:
    """A copy of grey [h, w], RGB [h, w, 3] or RGBA [h, w, 4] bytes. Without `copy`, keep `pixels` alive."""
    pixels = np.ascontiguousarray(pixels, np.uint8)
    formats = {1: QImage.Format.Format_Grayscale8, 3: QImage.Format.Format_RGB888, 4: QImage.Format.Format_RGBA8888}
    height, width = pixels.shape[:2]
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    image = QImage(pixels.data, width, height, width * channels, formats[channels])
    return image.copy() if copy else image


class Label(QLabel):
    """Plain text. Roles: muted, caption, title, heading, danger, key."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        self.setText(text)


class ShortLabel(Label):
    """One line that ends in an ellipsis instead of widening its window."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.shown_text()
        self.setToolTip("" if text == self.text() else tooltip(self.text()))
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)

    def shown_text(self) -> str:
        return self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())


class SentencesLabel(ShortLabel):
    """One line with as many whole sentences as fit. Its tooltip then has them all."""

    def shown_text(self) -> str:
        text, width_of = self.text(), self.fontMetrics().horizontalAdvance
        ends = [len(text), *reversed([stop.end() for stop in re.finditer(r"[.!?](?= )", text)])]
        return next((text[:end] for end in ends if width_of(text[:end]) <= self.width()), super().shown_text())


class Button(QPushButton):
    """A button that a click does not give the focus to. Roles: primary, offer, flat, small and chip (checkable)."""

    def __init__(self, text: str, act: Callable[[], object] | None = None, tip: str = "", role: str = "") -> None:
        super().__init__(literal(text))
        self.setProperty("role", role)
        self.setToolTip(tooltip(tip))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCheckable(role == "chip")
        if act is not None:
            self.clicked.connect(lambda: act())


class IconButton(QToolButton):
    """A button with a picture from `assets/icons`, which follows the theme. Roles: primary, flat."""

    def __init__(self, name: str, tip: str, act: Callable[[], object] | None = None, role: str = "") -> None:
        super().__init__()
        self._name = ""
        self.setProperty("role", role)
        self.setIconSize(QSize(16, 16))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.show_as(name, tip)
        theme.changed.connect(self.recolor)
        if act is not None:
            self.clicked.connect(lambda: act())

    def show_as(self, name: str, tip: str) -> None:
        self.setToolTip(tooltip(tip))
        self.setAccessibleName(tip)
        if name != self._name:
            self._name = name
            self.recolor()

    def recolor(self) -> None:
        self.setIcon(icons.icon(self._name, "#ffffff" if self.property("role") == "primary" else None))


class ComboBox(QComboBox):
    """A combo box as wide as `letters`, which neither takes the keys when clicked nor turns with the wheel."""

    def __init__(self, name: str, letters: int, tip: str = "") -> None:
        super().__init__(maxVisibleItems=24, minimumContentsLength=letters)
        self.setItemDelegate(QStyledItemDelegate(self))  # which, unlike the default, follows the style sheet
        self.setAccessibleName(name)
        self.setToolTip(tooltip(tip))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        """As Qt's, but a text that is too long ends in an ellipsis and not in half a letter."""
        option, control = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        room = self.style().subControlRect(control, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        room -= 0 if option.currentIcon.isNull() else option.iconSize.width() + 4
        option.currentText = self.fontMetrics().elidedText(option.currentText, Qt.TextElideMode.ElideRight, room)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(control, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)


class Slider(QSlider):
    """A horizontal slider that does not take the keys when clicked."""

    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setToolTip(tooltip(tip))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)


class Card(QFrame):
    """A rounded surface."""

    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__()
        self.setProperty("role", "card")
        if layout is not None:
            self.setLayout(layout)


def make_primary(chosen: QAbstractButton, *among: QAbstractButton) -> None:
    """Mark one of these buttons as the next step. A tab shows one such button at a time."""
    for button in among:
        if button.property("role") != (role := "primary" if button is chosen else ""):
            button.setProperty("role", role)
            button.style().polish(button)
            button.recolor() if isinstance(button, IconButton) else button.update()


def timer(parent: QObject, ms: int, act: Callable[[], object], *, repeating: bool = False) -> QTimer:
    """It is not started yet."""
    made = QTimer(parent, singleShot=not repeating, interval=ms)
    made.timeout.connect(act)
    return made


def divider() -> QFrame:
    """A short upright line between groups of controls."""
    line = QFrame()
    line.setProperty("role", "rule")
    line.setFixedSize(1, 18)
    return line


def row(*items: Item, spacing: int = 6, margin: Margin = 0) -> QBoxLayout:
    return _fill(QHBoxLayout(), items, spacing, margin)


def column(*items: Item, spacing: int = 6, margin: Margin = 0) -> QBoxLayout:
    return _fill(QVBoxLayout(), items, spacing, margin)


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def flat_table(columns: int, stretched: int) -> QTreeWidget:
    table = QTreeWidget(columnCount=columns)
    table.setRootIsDecorated(False)
    table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    fit_columns(table.header(), stretched)
    return table


def fit_columns(header: QHeaderView, stretched: int) -> None:
    """The columns fit their contents, and the one at `stretched` takes the rest."""
    header.setStretchLastSection(False)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(stretched, QHeaderView.ResizeMode.Stretch)


def confirm(parent: QWidget, title: str, text: str, yes: str) -> bool:
    """Ask before doing something. `yes` names the deed, and Cancel is the default."""
    box = QMessageBox(QMessageBox.Icon.Warning, title, text, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    accept = box.addButton(literal(yes), QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    return box.clickedButton() is accept


def _fill(layout: QBoxLayout, items: tuple[Item, ...], spacing: int, margin: Margin) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*((margin,) * 4 if isinstance(margin, int) else margin))
    for each in items:
        item, stretch = each if isinstance(each, tuple) else (each, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item, stretch)
        else:
            layout.addLayout(item, stretch)
    return layout
