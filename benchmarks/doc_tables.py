"""Rewrite the docs' tables of results from the folders that `rollscope reproduce` or `rollscope eval` wrote.

python benchmarks/doc_tables.py                         list the runs that the docs take tables from
python benchmarks/doc_tables.py generalisation=DIR      rewrite the tables of that run from DIR/report.md

A table in the docs belongs to a run if the line above it is <!-- table: RUN / TITLE -->. TITLE is its heading in the
run's report. The text around a table is not touched, so read it again afterwards.
"""

import argparse
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from rollscope.app.experiments.documents import markdown
from rollscope.engine import RollscopeError
from rollscope.engine.errors import unknown
from rollscope.engine.files import read_text

DOCS = Path(__file__).parents[1] / "docs"
MAX_BYTES = 100_000_000
MARKED = re.compile(r"^(?P<mark><!-- table: (?P<run>\S+) / (?P<title>.+) -->\n)(?:\|.*\n)*", re.MULTILINE)
REPORTED = re.compile(r"^## (.+)\n\n((?:\|.*\n)+)", re.MULTILINE)


def rewritten(page: str, reports: Mapping[str, str]) -> str:
    """`reports` has the text of each run's report. Other runs' tables are kept."""

    def replacement(marked: re.Match[str]) -> str:
        if marked["run"] not in reports:
            return marked[0]
        tables, title = dict(REPORTED.findall(reports[marked["run"]])), markdown(marked["title"])
        if title not in tables:
            raise unknown(f"table of {marked['run']}", title, tables)
        return marked["mark"] + tables[title]

    return MARKED.sub(replacement, page)


def main(assignments: list[str], docs: Path = DOCS) -> None:
    """Nothing is written unless every table is found."""
    pages = {path: read_text(path, MAX_BYTES) for path in sorted(docs.glob("*.md"))}
    runs = {marked["run"]: path.name for path, page in pages.items() for marked in MARKED.finditer(page)}
    if not assignments:
        print("\n".join(f"{run}: {page}" for run, page in runs.items()))
    reports = {}
    for run, _, folder in (assignment.partition("=") for assignment in assignments):
        if run not in runs:
            raise unknown("run", run, runs)
        reports[run] = read_text(Path(folder, "report.md"), MAX_BYTES)
    for path, page in {path: rewritten(page, reports) for path, page in pages.items()}.items():
        if page != pages[path]:
            path.write_text(page, encoding="utf-8", newline="\n")
            print(f"Rewrote {path.name}. Check that its text still agrees with its tables.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", nargs="*", metavar="RUN=DIR")
    try:
        main(parser.parse_args().runs)
    except RollscopeError as error:
        sys.exit(str(error))
