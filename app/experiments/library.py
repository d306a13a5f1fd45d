"""Experiments from Python: what `rollscope eval` does, with the tables as lists that pandas takes."""

import contextlib
import functools
import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from ...engine.recording import Recording
from .cluster import open_pool
from .experiment import prepare
from .pace import StageProgress
from .records import Records
from .report import ExperimentReport, make_report, write_report
from .request import request_from
from .results import ExperimentResults
from .running import run

Name = str | os.PathLike[str]
Rows = list[dict[str, Any]]


class Results:
    """The results in a folder. Each table has a dict for each row of the CSV file of its name."""

    def __init__(self, results: ExperimentResults, report: ExperimentReport) -> None:
        self._results = results
        self.folder = results.folder
        self.is_complete = results.is_complete
        self.warning = report.warning
        self._lead = report.lead
        tables = {stem: table.as_dicts() for stem, table in report.records().items()}
        self.summary: Rows = tables["summary"]
        self.levels: Rows = tables["levels"]
        self.leaderboard: Rows = tables["leaderboard"]
        self.comparisons: Rows = tables["comparisons"]
        self.cross_table: Rows = tables.get("cross-table", [])

    def __repr__(self) -> str:
        return f"<Results in {self.folder}: {self._lead}>"

    @functools.cached_property
    def episodes(self) -> Rows:
        return Records(self._results.columns, self._results.rows()).as_dicts()

    def recording(self, episode: int) -> Recording:
        """The game of the row that has this `episode`."""
        return self._results.recording(int(episode))


def evaluate(
    games: Name | Sequence[Name],
    controllers: Name | Sequence[Name | dict[str, Any]],
    out: Name,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    redo: Collection[str] | None = None,
    progress: Callable[[StageProgress], object] | None = None,
    **options: Any,
) -> Results:
    """Play what `out` lacks of this experiment, and write its report. `options` are the keys of an experiment file.

    Naming a `.py` file or a folder of agents **runs their code**.
    """
    request = request_from(_as_toml_data({"games": games, "controllers": controllers, **options}))
    experiment = prepare(request)
    with (
        open_pool(experiment.most_jobs() if jobs is None else jobs, scheduler) as pool,
        ExperimentResults.claim(Path(out), experiment, request, [redo] if isinstance(redo, str) else redo) as results,
        contextlib.closing(run(results, pool)) as work,
    ):
        for now in work:
            if progress:
                progress(now)
        return Results(results, write_report(results))


def open_results(folder: Name) -> Results:
    """What has been played so far. This changes nothing, and runs no agent."""
    results = ExperimentResults.read(Path(folder))
    return Results(results, make_report(results))


def _as_toml_data(value: Any) -> Any:
    """Paths as text, ranges and arrays as lists, and NumPy's numbers as Python's."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {key: _as_toml_data(each) for key, each in value.items() if each is not None}
    if isinstance(value, list | tuple | range):
        return ["none" if each is None else _as_toml_data(each) for each in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value
