from pathlib import Path

import pytest

from rollscope.app.training.correction_files import FILE, read_corrections, write_corrections
from rollscope.engine import RollscopeError


def test_version_1_opens_and_is_written_alike_and_damage_is_named(tmp_path):
    (stored,) = read_corrections(Path(__file__).with_name("corrections-1"))
    assert (stored.seed, stored.actions, stored.tick, stored.before) == (
        7,
        ("NIL", "LEFT"),
        1,
        ("loss", 90, False, 512),
    )
    assert read_corrections(tmp_path) == ()
    write_corrections(tmp_path, [stored])
    assert read_corrections(tmp_path) == (stored,)
    (tmp_path / FILE).write_text((tmp_path / FILE).read_text()[:-9])
    with pytest.raises(RollscopeError, match="damaged"):
        read_corrections(tmp_path)
