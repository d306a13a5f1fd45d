"""An experiment in a thread, for a window to watch."""

import contextlib
import itertools
import threading
import time
from pathlib import Path

from ...engine import RollscopeError
from ...engine.files import data_folder
from .. import warmup
from .cluster import open_pool
from .experiment import Experiment, prepare
from .machine import VERSION
from .pace import StageProgress
from .plans import identity_of
from .pools import Pool
from .report import ExperimentReport, make_report, write_report
from .request import Request
from .results import RECORD, ExperimentResults
from .running import run

REPORT_EVERY_S = 0.5
REPORT_SHARE = 0.05  # of the time, at most, goes on summing up


def automatic_folder(experiment: Experiment) -> Path:
    """The folder that holds the largest part of this experiment, so that it resumes or grows. Else a new one."""
    home = data_folder() / "experiments"
    parts = {}
    for record in sorted(home.glob(f"*/{RECORD}")):
        with contextlib.suppress(RollscopeError):
            results = ExperimentResults.read(record.parent, experiment)
            if results.versions == [VERSION]:
                parts[record.parent] = results.played
    if parts:
        return max(parts, key=parts.__getitem__)
    name = f"{experiment.levels[0].source.name[:40]}-{identity_of(experiment)[:10]}"
    names = (f"{name}-{count}" if count > 1 else name for count in itertools.count(1))
    return next(home / name for name in names if not (home / name / RECORD).exists())


class BackgroundRun:
    """Any thread may read its attributes, each of which is replaced whole."""

    def __init__(self, request: Request, folder: Path | None, jobs: int | None, scheduler: str | None) -> None:
        self.progress = StageProgress("Preparing", 0, 0)
        self.latest: tuple[ExperimentResults, ExperimentReport] | None = None
        self.error: Exception | None = None
        self._stopping = threading.Event()
        self._compile = warmup.ChildCompile()
        arguments = (request, folder, jobs, scheduler)
        self._thread = threading.Thread(target=self._serve, args=arguments, name="experiment", daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        """Abandon the episodes that are under way, without waiting. All the others are already stored."""
        self._stopping.set()
        self._compile.cancel()

    def _serve(self, request: Request, folder: Path | None, jobs: int | None, scheduler: str | None) -> None:
        try:
            for share in self._compile:
                self.progress = StageProgress("Compiling, once", round(100 * share), 100)
            if self._stopping.is_set():
                return
            experiment = prepare(request)
            folder = folder or automatic_folder(experiment)
            with (
                open_pool(jobs or experiment.most_jobs(), scheduler) as pool,
                ExperimentResults.claim(folder, experiment, request) as results,
            ):
                self._play(results, pool)
        except Exception as error:  # the window shows it
            self.error = error

    def _play(self, results: ExperimentResults, pool: Pool) -> None:
        self._sum_up(results)  # the first is slow, since it imports
        due = 0.0
        try:
            with contextlib.closing(run(results, pool)) as work:
                for progress in work:
                    self.progress = progress
                    if self._stopping.is_set():
                        return
                    if time.perf_counter() > due:
                        due = self._sum_up(results)
        finally:
            self._sum_up(results)
        self.progress = StageProgress("Writing the report", 0, 0)
        write_report(results)

    def _sum_up(self, results: ExperimentResults) -> float:
        """Return when it is next due."""
        began = time.perf_counter()
        self.latest = results, make_report(results)
        now = time.perf_counter()
        return now + min(10.0, max(REPORT_EVERY_S, (now - began) / REPORT_SHARE))
