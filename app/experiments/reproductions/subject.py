"""What the reproductions share."""

from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ..documents import TextTable, latex_page, markdown_page
from ..experiment import prepare
from ..outputs import write_csv, write_text
from ..pace import StageProgress
from ..pools import Pool
from ..report import write_report
from ..request import Request
from ..results import RECORD, ExperimentResults
from ..running import run


@dataclass(frozen=True)
class Findings:
    title: str
    lead: str
    tables: dict[str, TextTable]  # by the stem of the CSV file
    figures: list[tuple[str, str]]  # captions, with files that have been drawn

    def write(self, folder: Path) -> None:
        for stem, table in self.tables.items():
            write_csv(folder / f"{stem}.csv", table.header, table.rows)
        write_text(folder / "tables.tex", latex_page(self.tables.values()))
        write_text(folder / "report.md", markdown_page(self.title, self.lead, self.tables.values(), self.figures))


class Subject(Protocol):
    def run(self, pool: Pool) -> Generator[StageProgress, None, None]:
        """Do what is still missing."""
        ...

    def findings(self) -> Findings:
        """Sum up what has been done so far, and draw its figures."""
        ...


class Games:
    """The part of a reproduction that is an ordinary experiment, with the folder that `rollscope eval` would write."""

    def __init__(self, folder: Path, request: Request) -> None:
        self._folder, self._request = folder, request
        self.experiment = prepare(request)
        self.results()  # another experiment's folder is refused before any work

    def run(self, pool: Pool) -> Generator[StageProgress, None, None]:
        with ExperimentResults.claim(self._folder, self.experiment, self._request) as results:
            yield from run(results, pool)
            write_report(results)

    def results(self) -> ExperimentResults:
        if (self._folder / RECORD).exists():
            return ExperimentResults.read(self._folder, self.experiment)
        return ExperimentResults(self._folder, self.experiment, {})
