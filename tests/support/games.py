"""Games for tests: tiny ones written in place, and GVGAI's, read where they lie."""

import os
from pathlib import Path
from textwrap import dedent

import pytest

from rollscope.engine import GameSource, load_game, load_source

GVGAI = Path(os.environ.get("ROLLSCOPE_GVGAI") or Path(__file__).parents[3] / "shared" / "gvgai")
needs_gvgai = pytest.mark.skipif(
    not (GVGAI / "traces").is_dir(), reason="set ROLLSCOPE_GVGAI to a folder with GVGAI's games and traces"
)


def official_file(name):
    return next(GVGAI.glob(f"games/*physics/{name}.txt"))


def official(name, level=0):
    return load_game(official_file(name), level)


def tiny_game(rules, level, verbatim=False):
    if not verbatim:
        rules, level = dedent(rules), dedent(level).strip("\n")
    return load_source(GameSource("vgdl", "tiny", "0", rules, level))
