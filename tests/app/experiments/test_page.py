"""The script in page.html, run by Node on just as much of a document as it uses."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from rollscope.app import experiments

DOCUMENT = """
const columns = JSON.parse(process.argv[1]);
const rows = columns[0].map((_, row) => ({ row, cells: columns.map(column => ({ textContent: column[row] })) }));
const body = { rows, append(...sorted) { this.rows = sorted; } };
const headings = columns.map((_, cellIndex) => ({
  cellIndex,
  closest: () => ({ tBodies: [body] }),
  get parentNode() { return { cells: headings }; },
  getAttribute(name) { return this[name]; },
  setAttribute(name, value) { this[name] = value; },
  removeAttribute(name) { delete this[name]; },
}));
const document = { querySelectorAll: () => headings };
"""
CLICKS = """
const click = heading => (heading.onclick(), body.rows.map(row => row.cells[heading.cellIndex].textContent));
console.log(JSON.stringify(headings.map(heading => [click(heading), click(heading)])));
"""


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_a_click_sorts_a_column_and_a_second_reverses_it():
    ordered = [
        ["2", "9", "10", "1,200"],
        ["", "-12.5", "-3.0", "0.0"],
        ["5 (1–24)", "50 (9–91)", "75 (30–95)", "100 (34–100)"],
        ["2 b.py", "ana2.py", "ana10.py", "Zoë.py"],
        ["9–0–0–1", "10–0–0–0", "11–0–0–0", "100–0–0–0"],
    ]
    page = Path(experiments.__file__).with_name("page.html").read_text("utf-8")
    script = DOCUMENT + page.partition("<script>")[2].partition("</script>")[0] + CLICKS
    shuffled = json.dumps([[column[row] for row in (2, 0, 3, 1)] for column in ordered])
    output = subprocess.run(["node", "-e", script, shuffled], check=True, capture_output=True).stdout
    assert json.loads(output) == [[column, column[::-1]] for column in ordered]
