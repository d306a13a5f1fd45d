import pytest

from rollscope.engine.files import replacing


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / "kept.txt").write_text("old")
    with pytest.raises(RuntimeError), replacing(tmp_path / "kept.txt") as temporary:
        temporary.write_text("half")
        raise RuntimeError
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"kept.txt": "old"}


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(OSError, match=r"table\.csv"), replacing(tmp_path / "no folder" / "table.csv") as temporary:
        temporary.write_text("text")
