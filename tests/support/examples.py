"""The files that the architecture page shows."""

import os
import re
import sys
from pathlib import Path

import pytest

from rollscope.engine import load_game

DOCS = Path(__file__).parents[2] / "docs"


def example(name, folder, page="architecture.md"):
    text = (DOCS / page).read_text("utf-8")
    (folder / name).write_text(re.search(rf"^# {name}\n.*?(?=^```)", text, re.S | re.M)[0], "utf-8")
    return folder / name


@pytest.fixture
def catch(tmp_path_factory, monkeypatch):
    """The page's game, installed as pip would, for child processes too."""
    site = tmp_path_factory.mktemp("site")
    example("catch.py", site)
    (site / "catch-1.dist-info").mkdir()
    (site / "catch-1.dist-info" / "METADATA").write_text("Name: catch\nVersion: 1\n")
    (site / "catch-1.dist-info" / "entry_points.txt").write_text("[rollscope.games]\ncatch = catch:Catch\n")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")])))
    yield load_game("catch")
    sys.modules.pop("catch", None)
