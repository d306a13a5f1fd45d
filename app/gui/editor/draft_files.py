"""The draft that the editor holds: opening, saving and backing it up, and asking before anything is lost."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from ....engine import RollscopeError
from ....engine.files import data_folder
from ...editing.draft import Draft
from ...editing.recovery import Recovery
from ..widgets import dialogs
from ..widgets.basics import confirm, timer

BACKUP_MS = 500
_KINDS = "VGDL games (*.txt);;All files (*)"
_Button = QMessageBox.StandardButton


class DraftFiles(QObject):
    opened = Signal()  # `draft` is another one
    saved = Signal()

    def __init__(self, parent: QWidget, report: Callable[..., None]) -> None:
        super().__init__(parent)
        self.draft = Draft.new()
        self._parent, self._report = parent, report
        self._recovery = Recovery()
        self._is_given_up = False  # whether the user chose to discard the draft as it is now
        self._backup = timer(self, BACKUP_MS, self.back_up)

    def recover(self) -> bool:
        """Open the unsaved work that a crash left, if there is any."""
        try:
            draft = self._recovery.adopt()
        except RollscopeError as error:
            self._report(error, "warning")
            return False
        if draft is not None:
            self.draft = draft
            self.opened.emit()
            self._report(f"Your unsaved changes to {draft.name} were recovered. Save them to keep them.", "warning")
        return draft is not None

    def open(self, make: Callable[[], Draft]) -> None:
        """Replace the draft, once its changes are saved or given up."""
        try:
            make()  # refuse a bad file before asking anything
            if not self.may_leave():
                return
            self.draft = make()
        except RollscopeError as error:
            self._report(error)
            return
        self.back_up()
        self.opened.emit()

    def open_file(self) -> None:
        if path := dialogs.ask_open(self._parent, "Edit a game", _KINDS, self._folder()):
            self.open(lambda: Draft.open(path))

    def note_change(self) -> None:
        self._is_given_up = False
        if not self._backup.isActive():
            self._backup.start()

    def back_up(self) -> None:
        self._backup.stop()
        try:
            self._recovery.keep(self.draft)
        except RollscopeError as error:
            self._report(error, "warning")

    def save(self) -> bool:
        return self.save_to(self.draft.path) if self.draft.path else self.save_as()

    def save_as(self) -> bool:
        path = dialogs.ask_save(self._parent, "Save the game", f"{self.draft.name}.txt", _KINDS, self._folder())
        return path is not None and self.save_to(path, confirmed=path)

    def save_to(self, path: Path, confirmed: Path | None = None) -> bool:
        """`confirmed` is a file that the user has already agreed to replace."""
        names = [file.name for file in self.draft.overwritten(path) if file != confirmed]
        text = f"These files hold something else, or were changed by another program:\n\n{', '.join(names[:12])}"
        if names and not confirm(self._parent, "Replace files?", text, "Replace them"):
            return False
        try:
            self.draft.save(path)
        except RollscopeError as error:
            self._report(error)
            return False
        self.back_up()
        self.saved.emit()
        return True

    def may_leave(self) -> bool:
        if not self.draft.is_edited:
            return True
        self.back_up()
        buttons = _Button.Save | _Button.Discard | _Button.Cancel
        text = f"Save your changes to {self.draft.name}?"
        box = QMessageBox(QMessageBox.Icon.Warning, "Unsaved changes", text, buttons, self._parent)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(_Button.Save)
        answer = box.exec()
        box.deleteLater()
        self._is_given_up = answer == _Button.Discard
        return self._is_given_up or (answer == _Button.Save and self.save())

    def close(self) -> None:
        """Unsaved work stays backed up unless the user gave it up: a signal closes the window without asking."""
        self.back_up()
        if self._is_given_up:
            self._recovery.discard()
        self._recovery.release()

    def _folder(self) -> Path:
        return self.draft.path.parent if self.draft.path else data_folder() / "games"
