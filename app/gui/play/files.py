"""Everything that the Play tab opens and saves."""

import contextlib
import re
from collections.abc import Callable
from pathlib import Path

from ....controllers import HUMAN, RUNS_CODE
from ....controllers.registry import is_agent_file
from ....engine import RollscopeError, list_levels, load_game
from ....engine import recording as records
from ....engine.external import EnvironmentGame
from ....engine.files import read_text
from ....engine.loading import Location
from ....engine.recording import History, Recording
from ....engine.vgdl.dialect import IN_PYTHON, line_of_game_in_python
from ....engine.vgdl.files import MAX_FILE_BYTES, game_of_level
from ....learners import demonstrations
from ....learners.tensor_files import kind_of
from ...session.recent import PEOPLE
from ..demonstrations.record_button import record_button_of
from ..gallery import GalleryDialog
from ..recent_files import FileKind
from ..shell import Workbench
from ..widgets import dialogs
from ..widgets.basics import confirm
from ..widgets.choosers import location_of
from ..widgets.environments import KeysDialog, ask_environment_name, may_import
from ..widgets.weights_menu import ask_weights_file
from .transfers import Transfers

_TEXT = "Text files (*.txt);;All files (*)"
_RECORDINGS = f"Rollscope recordings (*{records.SUFFIX})"
_REPLAYABLE = f"Recordings and demonstrations (*{records.SUFFIX} *{demonstrations.SUFFIX})"


class PlayFiles:
    """The `ask_` methods show a file dialog, and then call the method that takes its path."""

    def __init__(self, workbench: Workbench, transfers: Transfers) -> None:
        self.agent: str | None = None  # the path of the user's agent that played last
        self._workbench, self._session, self._transfers = workbench, workbench.session, transfers

    def open_path(self, path: Path) -> None:
        """Open whatever this is."""
        if path.is_dir():
            self.open_gallery(path)
        elif path.suffix.lower() == records.SUFFIX:
            self.open_recording(path)
        elif path.suffix.lower() == demonstrations.SUFFIX:
            self.open_demonstration(path)
        elif is_agent_file(path):
            text = path.read_text("utf-8", errors="replace")
            if line_of_game_in_python(text) and "def decide" not in text:
                raise RollscopeError(f"{path}: {IN_PYTHON}")
            self.open_agent(path)
        elif path.suffix.lower() == ".safetensors":
            self.open_weights("fvi" if kind_of(path).startswith("FVI") else "dqn", path)
        elif records.is_action_file(path):
            self.open_actions(path)
        elif rules := game_of_level(path):
            self.open_game(rules, path)
        elif re.search("BasicGame|SpriteSet", read_text(path, MAX_FILE_BYTES)):
            self.open_first_level(path)
        else:
            self.open_level(path)

    def open_game(self, game: Location, level: int | Location = 0) -> None:
        """The seed and the controller stay as they are."""
        history = self._session.snapshot.history
        self._session.load(game, level, history.seed if history else 0)

    def open_environment(self, name: str) -> None:
        """A person plays first. Importing it may take seconds."""
        self._transfers.start(
            f"Opening {name}",
            lambda progress: load_game(name),
            lambda game: self._session.load(game, controller=HUMAN, play=True),
        )

    def open_first_level(self, game: str | Path) -> None:
        if levels := list_levels(game):
            self.open_game(game, levels[0])
        elif level := dialogs.ask_open(self._workbench, "Choose a level for this game", _TEXT, Path(game).parent):
            self.open_game(game, level)

    def open_level(self, level: int | Path) -> None:
        game = self._history().game
        if (location := location_of(game)) is None:
            raise RollscopeError(f"This {game.name} has no file, so it has no other levels. Open its game file first.")
        self.open_game(location, level)

    def open_gallery(self, folder: Path | None = None, then_play: bool = False) -> None:
        """Show a folder's games, or the registered ones. Meanwhile an agent waits, or it would slow the gallery."""
        gallery = GalleryDialog(folder, self._workbench)
        if folder is not None and folder.is_dir():
            self._workbench.recent_files.note(FileKind.FOLDER, folder)
        gallery.chosen.connect(self.open_first_level)
        snapshot = self._session.snapshot
        if then_play or (snapshot.phase.is_moving and not snapshot.is_human):
            self._session.pause()
            gallery.finished.connect(lambda: self._session.toggle())
        gallery.open()

    def open_recording(self, recording: Recording | Path, message: str | None = None) -> None:
        if isinstance(recording, Recording):
            self._show_recording(recording)
            if message:
                self._workbench.report(message, "warning")
        else:
            self._load_recording(recording, message)

    def open_demonstration(self, path: Path) -> None:
        """Replay it. Only the Demonstrations tab gives a file to learners."""
        recorder = record_button_of(self._workbench).recording.recorder

        def show(recording: Recording) -> None:
            self._show_recording(recording)
            self._workbench.report(f"To let learners use {path.name}, add it in the Demonstrations tab.", "info")

        self._transfers.start(
            f"Opening {path.name}", lambda progress: recorder.reopen(demonstrations.read_demonstration(path)), show
        )

    def open_actions(self, path: Path) -> None:
        """An action file names no game, so it is played on the one that is open."""
        game = self._history().game

        def show(read: records.ActionFile) -> None:
            self._session.open(read.recording)
            played = f"{path.name}, played on {game.name} level {game.level}, gives {read.result}."
            self._workbench.report(f"{played} {read.message or ''}", "warning" if read.message else "info")

        self._transfers.start(f"Opening {path.name}", lambda progress: records.read_action_file(path, game), show)

    def open_agent(self, path: Path) -> None:
        if confirm(self._workbench, "Load an agent", f"{RUNS_CODE}\n\n{path}", "Run this file"):
            self.agent = str(path.absolute())
            self._run_agent(self.agent)

    def reload_agent(self) -> None:
        """One that has a side keeps it, whichever is chosen."""
        if self.agent is not None:
            controllers = self._session.snapshot.controllers
            self._run_agent(self.agent, controllers.index(self.agent) if self.agent in controllers else None)

    def _run_agent(self, agent: str, player: int | None = None) -> None:
        self._workbench.banner.dismiss()
        self._session.reload(agent)
        self._session.switch(agent, player)

    def open_weights(self, controller: str, path: Path) -> None:
        self._session.switch(controller, weights=str(path))

    def save_recording(self, path: Path) -> None:
        history = self._history()
        self._save(path, lambda progress: records.save_recording(history, path))

    def save_actions(self, path: Path) -> None:
        branch = self._history().branch
        self._save(path, lambda progress: records.write_action_file(branch, path))

    def save_moves(self, path: Path) -> None:
        from ....engine.recording.export import export_moves

        branch = self._history().branch
        self._save(path, lambda progress: export_moves(branch, path))

    def save_video(self, path: Path) -> None:
        from ....engine.recording.export import export_video

        def work(progress: Callable[[float], None]) -> None:
            with contextlib.closing(export_video(branch, path)) as shares:
                for share in shares:
                    progress(share)

        branch = self._history().branch
        self._save(path, work, is_slow_save=True)

    def ask_game(self) -> None:
        self._ask_open("Open a VGDL game", _TEXT, self.open_first_level)

    def ask_environment(self) -> None:
        if name := ask_environment_name(self._workbench):
            self.open_environment(name)

    def ask_keys(self) -> None:
        if not isinstance(game := self._history().game, EnvironmentGame):
            raise RollscopeError(f"Only a Gymnasium environment has keys to set, and {game.name} is not one.")
        dialog = KeysDialog(self._workbench, game)
        dialog.finished.connect(lambda: self._session.pause())  # which also shows the new keys
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def ask_level(self) -> None:
        self._ask_open("Open a level for this game", "All files (*)", self.open_level)

    def ask_folder(self) -> None:
        if folder := dialogs.ask_folder(self._workbench, "Open a folder of VGDL games"):
            self.open_gallery(folder)

    def ask_recording(self) -> None:
        self._ask_open("Open a recording", _REPLAYABLE, self.open_path, records.recordings_folder())

    def ask_recent(self) -> None:
        folder = self._workbench.recent.folder / PEOPLE.folder
        self._ask_open("Open a recent game", f"Recent games (*{records.SUFFIX})", self.open_recording, folder)

    def ask_actions(self) -> None:
        self._ask_open("Open a GVGAI action file of this game and level", _TEXT, self.open_actions)

    def ask_agent(self) -> None:
        self._ask_open("Load an agent, which runs its code", "Python files (*.py)", self.open_agent)

    def ask_weights(self, controller: str) -> None:
        if path := ask_weights_file(self._workbench):
            self.open_weights(controller, path)

    def ask_save_recording(self) -> None:
        self._ask_save(records.SUFFIX, _RECORDINGS, self.save_recording, records.recordings_folder())

    def ask_save_actions(self) -> None:
        self._ask_save("-actions.txt", _TEXT, self.save_actions)

    def ask_save_moves(self) -> None:
        self._ask_save("-moves.csv", "CSV tables (*.csv)", self.save_moves)

    def ask_save_video(self, suffix: str) -> None:
        self._ask_save(suffix, f"{suffix[1:].upper()} videos (*{suffix})", self.save_video)

    def _ask_open(self, title: str, kinds: str, then: Callable[[Path], None], folder: Path | None = None) -> None:
        if path := dialogs.ask_open(self._workbench, title, kinds, folder):
            then(path)

    def _ask_save(self, ending: str, kinds: str, then: Callable[[Path], None], folder: Path | None = None) -> None:
        history = self._history()
        self._session.pause()
        name = f"{history.game.name}-level-{history.game.level}-seed-{history.seed}{ending}"
        if path := dialogs.ask_save(self._workbench, "Save", name, kinds, folder):
            then(path)

    def _save(self, path: Path, work: Callable[[Callable[[float], None]], object], is_slow_save: bool = False) -> None:
        self._transfers.start(
            f"Saving {path.name}", work, lambda _: self._workbench.report(f"Saved {path}", "info"), is_slow_save
        )

    def _load_recording(self, path: Path, message: str | None) -> None:
        def show(recording: Recording) -> None:
            if not recording.game.is_external:
                self._workbench.report(f"{path.name} replays to the result that it records.", "info")
            self.open_recording(recording, message)

        self._transfers.start(f"Opening {path.name}", lambda progress: records.load_recording(path, progress), show)

    def _show_recording(self, recording: Recording) -> None:
        """An environment's can be watched as it is. If that may run, it then checks the moves."""
        game, history = recording.game, recording.snapshot()
        is_checked = game.is_external and may_import(self._workbench, game.name) and not game.why_no_rewinding
        self._session.open(recording)
        if is_checked:
            self._transfers.start(
                f"Replaying {game.name}",
                lambda progress: records.check_replays(history),
                lambda _: self._workbench.report(f"{game.name} replays this exactly as it was played.", "info"),
            )

    def _history(self) -> History:
        if (history := self._session.snapshot.history) is None:
            raise RollscopeError("Open a game first.")
        return history
