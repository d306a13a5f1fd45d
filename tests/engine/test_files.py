import errno
from pathlib import Path

import pytest

from rollscope.engine.files import FileInUse, replacing


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / "kept.txt").write_text("old")
    with pytest.raises(RuntimeError), replacing(tmp_path / "kept.txt") as temporary:
        temporary.write_text("half")
        raise RuntimeError
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"kept.txt": "old"}


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(OSError, match=r"table\.csv"), replacing(tmp_path / "no folder" / "table.csv") as temporary:
        temporary.write_text("text")


def refuse_replacing(monkeypatch, times):
    """As Windows does while another program has the file open."""
    replace, refusals = Path.replace, iter(range(times))

    def refusing(source, target):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr("rollscope.engine.files.time.sleep", lambda seconds: None)


def test_a_file_that_is_open_for_a_moment_is_replaced_afterwards(tmp_path, monkeypatch):
    refuse_replacing(monkeypatch, 3)
    with replacing(tmp_path / "table.csv") as temporary:
        temporary.write_text("new")
    assert (tmp_path / "table.csv").read_text() == "new"


def test_a_file_that_stays_open_is_named_and_kept(tmp_path, monkeypatch):
    (tmp_path / "table.csv").write_text("old")
    refuse_replacing(monkeypatch, 100)
    with pytest.raises(FileInUse, match=r"table\.csv.*Close it"), replacing(tmp_path / "table.csv") as temporary:
        temporary.write_text("new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"table.csv": "old"}


def test_a_full_disk_names_the_file(tmp_path):
    with pytest.raises(OSError, match=r"No space.*table\.csv"), replacing(tmp_path / "table.csv"):
        raise OSError(errno.ENOSPC, "No space left on device")
