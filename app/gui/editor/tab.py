"""The Editor tab."""

import functools
from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QTextDocument
from PySide6.QtWidgets import QComboBox, QMenu, QPlainTextDocumentLayout, QTabWidget

from ....controllers.human import Keys
from ....engine import Game
from ....engine.drawing.images import picture_files
from ....engine.loading import VGDL_FILES
from ....engine.vgdl import VgdlGame
from ....engine.vgdl.files import game_file
from ...editing.checking import Checked, Finding, check
from ...editing.draft import Draft
from ...session import Snapshot
from ..jobs import Job
from ..key_layouts import key_name
from ..recent_files import FileKind
from ..shell import Workbench
from ..tabs import Tab
from ..widgets.basics import STRETCH, Button, Card, IconButton, Label, ShortLabel, boxed, column, divider, row, timer
from ..widgets.choosers import location_of
from .debugger import Debugger
from .draft_files import DraftFiles
from .level import LevelPainter
from .problems import ProblemList
from .rules import RulesEditor
from .text import TextEditor
from .trials import TrialStrip
from .variations import VariationStrip

CHECK_MS = 200  # after the last change


class EditorTab(Tab):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.files = DraftFiles(self, workbench.report)
        self.checked: Checked | None = None
        self.rules, self.level_text = RulesEditor(), TextEditor("The level as text", font_px=17)
        self.painter = LevelPainter(self.level_text)
        self.variations, self.trials = VariationStrip(self.playable), TrialStrip(self.playable)
        self.debugger = Debugger(workbench.session)
        self.problems = ProblemList()
        self.levels = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.pages = QTabWidget()
        self.title, self.place = Label("", "heading"), ShortLabel("", "muted")
        self._documents: dict[str, QTextDocument] = {}  # each level keeps its own undo history
        self._active: TextEditor = self.rules  # what Undo and Redo act on
        self._followed: Game | None = None  # the session's game, when the editor last saw or set it
        self._played: tuple[Draft, VgdlGame] | None = None  # a game in the session that has only this draft for a file
        self._snapshot = Snapshot()
        self._is_loading = False
        self._checking: Job | None = None
        self._check_timer = timer(self, CHECK_MS, self._check)
        self._lay_out()
        self._connect()
        if not self.files.recover():
            self._show_draft()

    @property
    def draft(self) -> Draft:
        return self.files.draft

    def apply(self) -> None:
        """Restart the session on the text as it is now, with the same controller and seed."""
        if (game := self.playable()) is not None:
            history = self.workbench.session.snapshot.history
            self._followed, self._played = game, (self.draft, game)
            self.workbench.banner.dismiss_error(self)
            self.workbench.session.load(game, seed=history.seed if history else 0, play=True)
            self.pages.setCurrentWidget(self.debugger)
            if self.workbench.session.snapshot.is_human:
                self.debugger.view.setFocus()

    def playable(self) -> VgdlGame | None:
        """The game as it is written now. If it has an error, the user is taken to it."""
        if self.checked is None or self.checked.source != self.draft.source():
            self._show_checked(self._checker()())
        assert self.checked is not None
        if self.checked.game is None:
            self.workbench.report(f"The game cannot be played yet. {self.checked.findings[0].message}", "info")
            self._go_to(self.checked.findings[0])
        return self.checked.game

    def add_level(self, text: str) -> None:
        self.draft.add_level(text)
        self._show_level()

    def subject(self) -> str:
        return self.draft.name

    def refresh(self) -> None:
        if self.trials.is_running:
            self.trials.refresh()
        if self.variations.is_running:
            self.variations.refresh()
        snapshot = self.workbench.session.snapshot
        if snapshot is not self._snapshot:
            if snapshot.problem is not None and snapshot.problem is not self._snapshot.problem:
                self.workbench.report(snapshot.problem)
            self._snapshot = snapshot
            self.debugger.show_snapshot(snapshot)
            self._mark_fired()

    def entered(self) -> None:
        """Follow the Play tab to another game, unless that would drop unsaved work."""
        snapshot = self._snapshot = self.workbench.session.snapshot
        game = snapshot.game
        if isinstance(game, VgdlGame) and game is not self._followed and not self.draft.is_edited:
            self._open_copy_of(game)
        self._followed = game
        for controller in snapshot.controllers:
            self.trials.offer_agent(controller)
        self.debugger.show_snapshot(snapshot)
        self._mark_fired()

    def left(self) -> None:
        self.workbench.session.pause()

    def game_keys(self) -> Keys | None:
        is_playing = self._snapshot.is_human and self.debugger.isVisible()
        return self.workbench.session.keys if is_playing else None

    def second_keys(self) -> Keys | None:
        return self.workbench.session.second_keys if len(self._snapshot.people) > 1 and self.game_keys() else None

    def hotkeys(self) -> Mapping[Qt.Key, Callable[[], object]]:
        session = self.workbench.session
        keys = {
            Qt.Key.Key_P: session.toggle,
            Qt.Key.Key_Space: session.toggle,
            Qt.Key.Key_Comma: lambda: session.seek_by(-1),
            Qt.Key.Key_Period: self.debugger.step,
        }
        return keys if self.debugger.isVisible() else {}

    def focus_lost(self) -> None:
        self.workbench.session.pause_human()

    def may_close(self) -> bool:
        if self.draft.is_edited:
            self.workbench.show_tab("Editor")
        return self.files.may_leave()

    def shut_down(self) -> None:
        self._check_timer.stop()
        self.trials.stop()
        self.variations.clear()
        self.files.close()

    def has_shut_down(self) -> bool:
        return self.trials.is_idle and self.variations.is_idle

    def _lay_out(self) -> None:
        painting = column((self.painter, 1), self.variations, self.trials, margin=4, spacing=8)
        self.pages.addTab(boxed(painting), "Paint the level")
        self.pages.addTab(self.level_text, "Level as text")
        self.pages.addTab(self.debugger, "Run")
        self.levels.setAccessibleName("The level")
        opener, adder = Button("Open"), IconButton("add", "Add a level")
        opener.setMenu(self._open_menu())
        adder.setMenu(menu := QMenu(adder))
        adder.setPopupMode(IconButton.ToolButtonPopupMode.InstantPopup)
        menu.addAction("New empty level", lambda: self.add_level(self.painter.blank_level()))
        menu.addAction("Copy of this level", lambda: self.add_level(self.draft.layout.text))
        self.undo = Button("Undo", lambda: self._active.undo(), "In the rules or the level, whichever you used last")
        self.redo = Button("Redo", lambda: self._active.redo())
        apply_tip = f"Restart the game with these rules and this level ({key_name('Ctrl+Enter')})"
        bar = row(
            opener,
            Button("Save", self.files.save, f"Save the rules and every level ({key_name('Ctrl+S')})"),
            Button("Save as…", self.files.save_as),
            divider(),
            self.undo,
            self.redo,
            divider(),
            self.title,
            self.place,
            STRETCH,
            self.levels,
            adder,
            Button("Apply", self.apply, apply_tip, "primary"),
        )
        left = Card(column((self.rules, 1), self.problems, margin=8))
        right = Card(column(self.pages, margin=8))
        body = self.workbench.splitter("editor", Qt.Orientation.Horizontal, (left, 46), (right, 54))
        self.setLayout(column(bar, (body, 1), spacing=8))

    def _open_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.addAction("A game file…", self.files.open_file)
        menu.addAction("The game that is being played", self._open_played)
        bundled = menu.addMenu("A copy of a bundled game")
        for name in VGDL_FILES:
            bundled.addAction(name, lambda name=name: self.files.open(lambda: Draft.open(game_file(name))))
        menu.addAction("A new game", lambda: self.files.open(Draft.new))
        return menu

    def _connect(self) -> None:
        self.rules.pictures = lambda: picture_files(self.draft.path)
        self.files.opened.connect(self._show_draft)
        self.files.saved.connect(self._saved)
        self.levels.activated.connect(self._choose_level)
        self.problems.chosen.connect(self._go_to)
        self.debugger.line_chosen.connect(self._go_to_played_line)
        self.trials.deaths_changed.connect(self.painter.canvas.show_deaths)
        self.trials.failed.connect(self.workbench.report)
        self.variations.made.connect(self.level_text.replace_text)
        self.variations.failed.connect(self.workbench.report)
        self.pages.currentChanged.connect(lambda: self.debugger.isVisible() or self.focus_lost())
        for editor in (self.rules, self.level_text):
            editor.textChanged.connect(functools.partial(self._edited, editor))
            editor.cursorPositionChanged.connect(functools.partial(self._activate, editor))
        QShortcut(QKeySequence.StandardKey.Save, self, self.files.save)
        QShortcut(QKeySequence.StandardKey.Undo, self, self.undo.click)
        QShortcut(QKeySequence.StandardKey.Redo, self, self.redo.click)
        QShortcut(QKeySequence("Ctrl+Return"), self, self.apply)

    def _open_played(self) -> None:
        if (state := self.workbench.session.snapshot.state) is not None:
            self._open_copy_of(state.game)

    def _open_copy_of(self, game: Game) -> None:
        before = self.draft
        self.files.open(lambda: Draft.of(game))
        if self.draft is not before and isinstance(game, VgdlGame) and location_of(game) is None:
            self._played = self.draft, game

    def _show_draft(self) -> None:
        self.workbench.banner.dismiss_error(self)
        self._is_loading = True
        self.rules.setPlainText(self.draft.rules.text)
        old, self._documents, self.checked = self._documents, {}, None
        self.painter.show_palette(None)
        self._show_level()
        for document in old.values():
            document.deleteLater()

    def _show_level(self) -> None:
        label = self.draft.level
        if label not in self._documents:
            document = self._documents[label] = QTextDocument(self)
            document.setDocumentLayout(QPlainTextDocumentLayout(document))
            document.setPlainText(self.draft.layout.text)
        self._is_loading = True
        self.level_text.show_findings(())
        self._documents[label].setDefaultFont(self.level_text.font())
        self.level_text.setDocument(self._documents[label])
        self.level_text.textChanged.emit()
        self._is_loading = False
        self.levels.clear()
        for each in self.draft.levels:
            self.levels.addItem(f"Level {each}" if each.isdecimal() else each, each)
        self.levels.setCurrentIndex(self.levels.findData(label))
        self._changed()
        self._check_timer.start(0)

    def _choose_level(self) -> None:
        self.draft.level = self.levels.currentData()
        self._show_level()

    def _edited(self, editor: TextEditor) -> None:
        sheet = self.draft.rules if editor is self.rules else self.draft.layout
        if not self._is_loading and sheet.text != (text := editor.text()):
            self._active, sheet.text = editor, text
            self.workbench.banner.dismiss_error(self)
            self._changed()
            self._check_timer.start(CHECK_MS)

    def _changed(self) -> None:
        self.files.note_change()
        self.trials.clear()
        self.variations.clear()
        self._mark_fired()
        self._show_status()

    def _activate(self, editor: TextEditor) -> None:
        if editor.hasFocus():
            self._active = editor
            self._show_status()

    def _saved(self) -> None:
        self._show_status()
        self._show_checked(self._checker()())  # the folder, and so the images, may be others now
        self._play_saved()
        if self.draft.path:
            self.workbench.recent_files.note(FileKind.GAME, self.draft.path)
        self.workbench.report(f"Saved {self.draft.path} and its levels.", "info")

    def _play_saved(self) -> None:
        """If the session plays this draft under another name or none, give it the file, and so its other levels."""
        history, saved = self.workbench.session.snapshot.history, self.checked and self.checked.game
        if not (self._played and history and saved):
            return
        draft, game = self._played
        if (
            draft is self.draft
            and game is history.game
            and (game.path, game.level_path) != (saved.path, saved.level_path)
        ):
            self._followed, self._played = saved, (draft, saved)
            self.workbench.session.load(saved, seed=history.seed, play=False)

    def _show_status(self) -> None:
        draft, document = self.draft, self._active.document()
        self.title.setText(draft.name[:40])
        place = str(draft.path) if draft.path else "a copy with no file yet"
        self.place.setText(f"unsaved changes · {place}" if draft.is_edited else place)
        self.undo.setEnabled(document.isUndoAvailable())
        self.redo.setEnabled(document.isRedoAvailable())

    def _checker(self) -> Callable[[], Checked]:
        return functools.partial(check, self.draft.source(), self.draft.path, self.draft.layout.path, self.draft.images)

    def _check(self) -> None:
        """Check in the background, one text at a time."""
        if self._checking and self._checking.is_running:
            self._check_timer.start(CHECK_MS)
        else:
            self._checking = Job(self, self._checker(), self._show_checked, self.workbench.report)

    def _show_checked(self, checked: Checked) -> None:
        is_elsewhere = checked.game is not None and checked.game.path != self.draft.path
        if is_elsewhere or checked.source != self.draft.source():  # it was edited or saved during the check
            return
        self.checked = checked
        self.rules.description = checked.description or self.rules.description
        self.rules.show_findings([finding for finding in checked.findings if not finding.in_level])
        self.level_text.show_findings([finding for finding in checked.findings if finding.in_level])
        self.problems.show_findings(checked.findings)
        if checked.description is not None:
            self.variations.show_players(checked.description.players)
        if checked.palette is not None:
            self.painter.show_palette(checked.palette)

    def _go_to(self, finding: Finding) -> None:
        if finding.in_level:
            self.pages.setCurrentWidget(self.level_text)
        (self.level_text if finding.in_level else self.rules).go_to(finding.line)

    def _is_played(self) -> bool:
        """Whether the lines of the session's game are those in the editor."""
        state = self._snapshot.state
        return state is not None and state.game.source.rules == self.draft.rules.text

    def _go_to_played_line(self, line: int) -> None:
        if self._is_played():
            self.rules.go_to(line)

    def _mark_fired(self) -> None:
        if (state := self._snapshot.state) is not None:
            is_current = self._is_played() and state.game.source.layout == self.draft.layout.text
            note = "" if is_current else " · not what is in the editor: press Apply"
            self.debugger.status.setText(f"{state.game.name}, level {state.game.level}{note}")
        self.rules.show_fired(frozenset(firing.line for firing in self.debugger.fired if self._is_played()))
