"""The form, the run and the tables, put together."""

import contextlib
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QProgressBar

from ....controllers import RUNS_CODE
from ....controllers.registry import is_agent_file
from ....engine import RollscopeError
from ....engine.recording import Recording
from ....learners.run_files import write_file
from ...experiments import ExperimentResults, Request, outputs, read_request
from ...experiments.background import BackgroundRun
from ...experiments.report import ExperimentReport, describe_submissions, make_report
from ...experiments.request import is_agent_folder, request_from
from ..jobs import Job
from ..recent_files import FileKind
from ..shell import Workbench
from ..tabs import Tab
from ..widgets.banner import Banner
from ..widgets.basics import Button, Card, ShortLabel, column, divider, row, scrolling, timer
from ..widgets.dialogs import ask_folder, ask_open, ask_save
from ..widgets.environments import may_import
from .form import ExperimentForm
from .tables import ResultsView

TOML_FILES = "Experiments (*.toml)"
PREFERENCE = "experiment"
FILE_CHECK_MS = 1000
CLASS_SIM_TICKS = 900
_BUDGET_CHANGED = (
    f"An agent may ignore Iterations, so the budget is now {CLASS_SIM_TICKS} Sim ticks. Each agent gets that many "
    "forward-model calls a move, and loses a game in which it takes more."
)


class ExperimentsTab(Tab):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.run: BackgroundRun | None = None
        self._shown: tuple[ExperimentResults, ExperimentReport] | None = None
        self._opened: tuple[Request, Path] | None = None  # while the form is unchanged, Run resumes this folder
        self._replaying: Job | None = None
        self._retrying: Job | None = None
        self._folders: set[Path] = set()  # that runs have written to
        self._file_timer = timer(self, FILE_CHECK_MS, self._check_files, repeating=True)
        self.files_banner = Banner()
        self._notice = ""

        self.form, self.view, self.banner = ExperimentForm(), ResultsView(), Banner()
        self.view.chosen.connect(self._replay)
        self.form.class_added.connect(self._make_budget_fair)
        self.run_button = Button(
            "Run", self.start, "Play the experiment, or go on from where it was stopped.", "primary"
        )
        self.stop_button = Button("Stop", self.stop, "The games that have ended are kept, and Run goes on from them.")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedSize(160, 10)
        self.status = ShortLabel(role="muted")
        self._file_buttons = (
            Button("Load…", self._ask_load, "Fill the form from a TOML file."),
            Button("Save…", self._ask_save, "Save the form as a TOML file, which rollscope eval also runs."),
            Button("Open results…", self._ask_results, "Show an earlier experiment, from here or the command line."),
        )
        self._reveal = Button(
            "Show files", self._show_files, "Open the folder with the tables, figures and students' pages."
        )
        self._lay_out()
        with contextlib.suppress(RollscopeError):
            if remembered := workbench.preferences.get(PREFERENCE, {}):
                self.form.set_request(request_from(remembered))
        self._set_running(False)

    def start(self) -> None:
        self.run_button.setFocus()  # so that a field that is being typed in is taken
        try:
            request, folder = self.form.request(), self.form.chosen_folder()
        except (RollscopeError, RuntimeError) as error:
            self.banner.report(error)
            return
        if not all(may_import(self, game) for game in request.games):  # the form may have been filled from a file
            return
        if folder is None and self._opened and self._opened[0] == request:
            folder = self._opened[1]
        self.workbench.preferences.set(PREFERENCE, request.as_data())
        self.banner.dismiss()
        self.run = BackgroundRun(request, folder, self.form.jobs.value(), self.form.scheduler.text().strip() or None)
        self._set_running(True)
        self._file_timer.start()

    def stop(self) -> None:
        if self.run:
            self.run.stop()

    def load(self, path: Path) -> None:
        try:
            self._fill_form(read_request(path))
            self.workbench.recent_files.note(FileKind.EXPERIMENT, path)
        except RollscopeError as error:
            self.banner.report(error)

    def open_results(self, folder: Path) -> None:
        def read() -> tuple[ExperimentResults, ExperimentReport, Request]:
            results = ExperimentResults.read(folder)
            return results, make_report(results), request_from(results.record["request"])

        def show(found: tuple[ExperimentResults, ExperimentReport, Request]) -> None:
            if self.run is None:
                self._fill_form(found[2])
                self.form.folder.clear()
                self._opened = self.form.request(), folder
                self._show(found[:2])
                self._set_running(False)
                if found[1].warning:
                    self.banner.report(f"{found[1].warning} {self.banner.text}".strip(), "warning")

        Job(self, read, show, self.banner.report)

    def open_recent(self, path: Path) -> None:
        if self.run is not None:
            self.banner.report("Stop the experiment that is running before you open another.", "info")
        else:
            self.open_results(path) if path.is_dir() else self.load(path)

    def subject(self) -> str:
        return self._shown[0].folder.name if self._shown else ""

    def refresh(self) -> None:
        if (run := self.run) is None:
            return
        is_running, progress = run.is_running, run.progress
        if run.latest is not None and run.latest is not self._shown:
            self._show(run.latest)
        if is_running:
            self.bar.setRange(0, progress.total)
            self.bar.setValue(progress.done)
            count = f": {progress.done:,} of {progress.total:,}" if progress.total else "…"
            self.status.setText(", ".join(filter(None, (progress.stage + count, progress.time_left))))
            return
        self._check_files()
        self.run = None
        self._set_running(False)
        if run.error:
            self.banner.report(run.error)
        elif run.latest:
            self._report_faults(*run.latest)

    def shut_down(self) -> None:
        self._file_timer.stop()
        self.stop()

    def has_shut_down(self) -> bool:
        return self.run is None or not self.run.is_running

    def _make_budget_fair(self) -> None:
        conditions = self.form.conditions.settings
        if conditions.iterations is not None:
            self.form.conditions.set_settings(replace(conditions, iterations=None, sim_ticks=CLASS_SIM_TICKS))
            self.banner.report(_BUDGET_CHANGED, "warning")

    def _report_faults(self, results: ExperimentResults, report: ExperimentReport) -> None:
        """A class's crashes are on its leaderboard."""
        experiment = results.experiment
        if experiment.is_class:
            faults = describe_submissions(experiment) if experiment.left_out else ""
        else:
            faults = results.describe_crashes()
        if text := f"{report.warning} {faults}".strip():
            self.banner.report(text, "warning")

    def _check_files(self) -> None:
        """Say which files to close, and write them once they are. A run does its own retrying."""
        if self.run and self.run.latest:
            self._folders.add(self.run.latest[0].folder)
        notice = " ".join(filter(None, map(outputs.notice, sorted(self._folders))))
        if notice != self._notice:
            self._notice = notice
            self.files_banner.report(notice, "warning") if notice else self.files_banner.dismiss()
        if (self.run and self.run.is_running) or (self._retrying and self._retrying.is_running):
            return
        if notice:
            folders = tuple(self._folders)
            self._retrying = Job(self, lambda: outputs.retry(*folders), lambda _: None, self.banner.report)
        elif self.run is None:
            self._file_timer.stop()

    def _lay_out(self) -> None:
        running = (self.run_button, self.stop_button, self.bar, (self.status, 1))
        top = row(*running, *self._file_buttons, divider(), self._reveal)
        form = Card(column(scrolling(self.form), margin=9))
        form.setMinimumWidth(self.form.minimumSizeHint().width() + 36)
        halves = self.workbench.splitter("experiments", Qt.Orientation.Horizontal, (form, 3), (self.view, 7))
        self.setLayout(column(top, self.banner, self.files_banner, (halves, 1), spacing=8))

    def _set_running(self, running: bool) -> None:
        for widget in (self.form, self.run_button, *self._file_buttons):
            widget.setEnabled(not running)
        self.stop_button.setEnabled(running)
        self._reveal.setEnabled(self._shown is not None)
        self.bar.setVisible(running)
        self.status.setText(self._shown[1].lead if self._shown else "")

    def _show(self, latest: tuple[ExperimentResults, ExperimentReport]) -> None:
        self._shown = latest
        self.workbench.recent_files.note(FileKind.EXPERIMENT, latest[0].folder)
        self.view.show_report(*latest)
        self._reveal.setEnabled(True)

    def _fill_form(self, request: Request) -> None:
        self.form.set_request(request)
        self.banner.dismiss()
        names = (choice.name for choice in request.controllers)
        if agents := [name for name in names if is_agent_file(name) or is_agent_folder(name)]:
            self.banner.report(f"Run will load {', '.join(agents)}. {RUNS_CODE}", "warning")

    def _replay(self, results: ExperimentResults, number: int) -> None:
        """A double click, or a click that also activates, opens it once."""

        def read() -> tuple[Recording, str]:
            outcome = results.outcome(number)
            return results.recording(number), f"{outcome.error}\n{outcome.traceback}".strip()

        game = results.experiment.episode(number).level.source.name
        if not (self._replaying and self._replaying.is_running) and may_import(self, game):
            self._replaying = Job(self, read, lambda found: self.workbench.open_recording(*found), self.banner.report)

    def _ask_load(self) -> None:
        if path := ask_open(self, "Load an experiment", TOML_FILES):
            self.load(path)

    def _ask_save(self) -> None:
        try:
            text = self.form.request().within(Path.cwd()).as_toml()
            if path := ask_save(self, "Save the experiment", "experiment.toml", TOML_FILES):
                write_file(path, text.encode(errors="replace"))
                self.workbench.recent_files.note(FileKind.EXPERIMENT, path)
                self.banner.dismiss_error()
        except (RollscopeError, OSError) as error:
            self.banner.report(error)

    def _ask_results(self) -> None:
        if folder := ask_folder(self, "Open a folder of results"):
            self.open_results(folder)

    def _show_files(self) -> None:
        if self._shown:
            QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._shown[0].folder.absolute())))
