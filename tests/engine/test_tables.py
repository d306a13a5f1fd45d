import csv
import io
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rollscope.engine.tables import cell, csv_text, write_csv


@pytest.mark.parametrize("text", ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1", "-"])
def test_a_formula_becomes_text(text):
    assert cell(text) == "'" + text


def test_numbers_stay_numbers():
    values = [-3, -0.5, np.int64(-7), np.float32(-0.1), "-12", "-1e-05", 10**400, None, float("nan")]
    assert list(map(cell, values)) == ["-3", "-0.5", "-7", "-0.1", "-12", "-1e-05", str(10**400), "", ""]


def original_text(escaped):
    return re.sub(r"\A'(?='*([\t\r\n]|\s*[-=+@]))", "", escaped)


@given(st.text("'=-+@ \t\r\n\",1aé"))
def test_any_text_can_be_read_back(text):
    header, row = csv.reader(io.StringIO(csv_text([text, "n"], [[text, 1]]), newline=""))
    assert original_text(header[0]) == original_text(row[0]) == text


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "table.csv"
    write_csv(path, ["name", "score"], [["é", -1]])
    with pytest.raises(ZeroDivisionError):
        write_csv(path, ["name"], ([1 / 0] for _ in range(1)))
    assert path.read_bytes() == "name,score\r\né,-1\r\n".encode()
    assert list(tmp_path.iterdir()) == [path]
