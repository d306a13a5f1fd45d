"""A form made from a settings dataclass."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QWidget

from ....engine import Game, RollscopeError
from ....engine.settings import Setting, changed, describe
from .. import icons, theme
from .basics import STRETCH, ComboBox, Label, boxed, column, tooltip
from .fold import Fold

_UNITS = {"ms": "ms", "s": "s", "px": "px", "mb": "MB"}


class SettingsForm(QWidget):
    """`edited(name, value)` is emitted only for a value that passed the setting's checks.

    `groups` has titles by the name of a setting. That one and those after it are folded away under the title.
    The settings that `first` names come first, in that order.
    """

    edited = Signal(str, object)

    def __init__(
        self,
        settings: Any = None,
        *,
        leave_out: Collection[str] = (),
        first: Sequence[str] = (),
        columns: int = 1,
        groups: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__()
        self.settings: Any = None
        self.editors: dict[str, QWidget] = {}
        self._leave_out, self._columns, self._groups = leave_out, columns, groups or {}
        self._places = {name: place for place, name in enumerate(first)}
        self._fields: dict[str, Setting] = {}
        self._locks: dict[str, Label] = {}
        self._running = False
        self._players = 1
        self._grid = QWidget()
        self._error = Label(role="danger", wrap=True)
        self._error.hide()
        self._layout = column(self._error, self._grid, STRETCH)
        self.setLayout(self._layout)
        if settings is not None:
            self.set_settings(settings)

    def set_settings(self, settings: Any, game: Game | None = None) -> None:
        """Show these values, and those that `game` decides. A field that is being typed in is left alone."""
        players = game.players if game else self._players
        if (type(settings), players) != (type(self.settings), self._players):
            self._players = players
            self._build(settings)
        elif settings != self.settings:
            self._error.hide()
        self.settings = settings
        for name, editor in self.editors.items():
            if not (isinstance(editor, QLineEdit) and editor.hasFocus() and editor.isModified()):
                _show(editor, getattr(settings, name))
            if isinstance(editor, QLineEdit) and self._fields[name].optional:
                editor.setPlaceholderText(self._fields[name].unset_text(game))

    def set_running(self, running: bool) -> None:
        """While running, the settings that cannot change live are locked, and marked so."""
        self._running = running
        for name, editor in self.editors.items():
            locked = running and not self._fields[name].live
            editor.setEnabled(not locked)
            self._locks[name].setVisible(locked)

    def _build(self, settings: Any) -> None:
        fields = sorted(describe(settings), key=lambda field: self._places.get(field.name, len(self._places)))
        fitting = (field for field in fields if field.players <= self._players)
        self._fields = {field.name: field for field in fitting if field.name not in self._leave_out}
        self.editors, self._locks = {}, {}
        self._error.hide()
        grouped: dict[str, list[Setting]] = {}
        title = ""
        for name, field in self._fields.items():
            title = self._groups.get(name, title)
            grouped.setdefault(title, []).append(field)
        parts = [Fold(title, self._part(some)) if title else self._part(some) for title, some in grouped.items()]
        fresh = boxed(column(*parts, spacing=2))
        self._layout.replaceWidget(self._grid, fresh)
        self._grid.hide()
        self._grid.deleteLater()
        self._grid = fresh
        self.set_running(self._running)

    def _part(self, fields: list[Setting]) -> QWidget:
        part = QWidget()
        grid = QGridLayout(part)
        grid.setContentsMargins(0, 0, 4, 0)
        grid.setVerticalSpacing(4)
        for index, field in enumerate(fields):
            label, editor, lock = Label(title_of(field.name)), self._editor(field), Label()
            for widget in (label, editor):
                widget.setToolTip(tooltip(_help(field)))
            editor.setAccessibleName(label.text())
            lock.setPixmap(icons.icon("lock", theme.current().muted).pixmap(14, 14))
            lock.setToolTip(tooltip("This cannot change once started."))
            line, first = index // self._columns, index % self._columns * 3
            for offset, widget in enumerate((label, lock, editor)):
                grid.addWidget(widget, line, first + offset)
            grid.setColumnStretch(first + 2, 1)
            self.editors[field.name], self._locks[field.name] = editor, lock
        return part

    def _editor(self, field: Setting) -> QWidget:
        if field.kind is bool:
            box = QCheckBox()
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.clicked.connect(lambda: self._accept(field, box, box.isChecked()))
            return box
        if field.choices:
            choices = ComboBox(field.name, 4)
            choices.addItems([field.unset_text()] * field.optional + list(field.choices))
            choices.activated.connect(lambda: self._accept(field, choices, choices.currentText()))
            return choices
        line = QLineEdit()
        line.setMinimumWidth(60)
        line.editingFinished.connect(lambda: line.isModified() and self._accept(field, line, line.text().strip()))
        line.returnPressed.connect(line.clearFocus, Qt.ConnectionType.QueuedConnection)  # once Enter has been used up
        return line

    def _accept(self, field: Setting, editor: QWidget, value: Any) -> None:
        if self.editors.get(field.name) is not editor:  # it lost the focus as the form was rebuilt
            return
        before = self.settings
        try:
            self.settings = changed(before, {field.name: value})
            self._error.hide()
        except RollscopeError as error:
            self._error.setText(str(error))
            self._error.show()
        _show(editor, getattr(self.settings, field.name))
        if self.settings != before:
            self.edited.emit(field.name, getattr(self.settings, field.name))


def title_of(name: str) -> str:
    """`budget_ms` as "Budget (ms)"."""
    *words, last = name.split("_")
    text = " ".join([*words, f"({_UNITS[last]})" if words and last in _UNITS else last])
    return text[0].upper() + text[1:]


def _help(field: Setting) -> str:
    limits = f" From {field.low:,} to {field.high:,}." if field.low is not None and field.high is not None else ""
    return f"{field.help}{limits} Default: {_text(field.default) or field.unset_text()}."


def _text(value: Any) -> str:
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def _show(editor: QWidget, value: Any) -> None:
    if isinstance(editor, QCheckBox):
        editor.setChecked(bool(value))
    elif isinstance(editor, QComboBox):
        editor.setCurrentIndex(0) if value is None else editor.setCurrentText(_text(value))
    elif isinstance(editor, QLineEdit):
        editor.setText(_text(value))
