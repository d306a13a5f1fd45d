"""The project's CSV writer. Users' text stays text in a spreadsheet, and numbers stay numbers."""

import csv
import io
import math
import numbers
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from .files import replacing

_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_FORMULA = re.compile(r"'*([\t\r\n]|\s*[-=+@＝＋－＠])")  # apostrophes count, so that the escape can be undone


def cell(value: object) -> str:
    """`value` as a cell. Text that a spreadsheet would run gets an apostrophe first; None and NaN are empty."""
    if value is None:
        return ""
    if isinstance(value, numbers.Real):
        return "" if not isinstance(value, numbers.Integral) and math.isnan(value) else str(value)
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def csv_text(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    _write(text, header, rows)
    return text.getvalue()


def write_csv(path: Path, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    """Write UTF-8 CSV, a row at a time. An earlier file stays until the new one is whole."""
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", errors="replace", newline="") as file:
        _write(file, header, rows)


def _write(file: TextIO, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(file)
    writer.writerow(map(cell, header))
    writer.writerows(map(cell, row) for row in rows)
