import json
import math
from dataclasses import dataclass

import numpy as np
import pytest

from rollscope.engine import RollscopeError
from rollscope.engine.stored import FileFormat

MIGRATIONS = {1: lambda old: old.update(text=old.pop("words")), 3: lambda old: old.update(loss=old["loss"] * 2)}
FORMAT = FileFormat("a note", 4, "note", MIGRATIONS)


@dataclass
class Note:
    text: str
    seed: int
    loss: float


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "note.json").write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return FORMAT.read(tmp_path / "note.json", Note, 200_000)

    return read


def test_awkward_values_come_back(read):
    found = read(FORMAT.headed(Note("é\udcff", -(10**40), np.float32("nan"))))
    assert (found.text, found.seed, math.isnan(found.loss)) == ("é\udcff", -(10**40), True)


@pytest.mark.parametrize(("version", "field", "loss"), [(1, "words", 2), (2, "text", 2), (4, "text", 1)])
def test_an_older_file_goes_through_every_later_migration(read, version, field, loss):
    assert read({"format": "note", "version": version, field: "a", "seed": 0, "loss": 1}) == Note("a", 0, loss)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ({"format": "list", "version": 9}, "holds list, not a note"),
        ({"format": "note", "version": 5}, "format 5, which needs a newer version"),
        *(({"format": "note", "version": bad}, "does not say what it is") for bad in (0, "1", True, None, 1.5)),
        ({"format": "\ud800\x1b", "version": 4}, "does not say what it is"),
        ([], "does not say what it is"),
        ({"format": "note", "version": 1}, "damaged.*words"),
        ({"format": "note", "version": 4, "text": "", "seed": True, "loss": 0}, "damaged.*seed"),
        ({"format": "note", "version": 4, "text": "", "seed": 0, "loss": 10**400}, "damaged.*loss"),
        ('{"format": "no', "damaged"),
        pytest.param("[" * 100_000, "damaged", id="deep"),
        pytest.param(" " * 200_001, "larger than the limit", id="large"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(read, content, problem):
    with pytest.raises(RollscopeError, match=rf"^\S*note\.json: .*{problem}"):
        read(content)
