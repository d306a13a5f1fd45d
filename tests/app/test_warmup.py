"""The one-time compile, shared between processes."""

import pytest
from filelock import FileLock

from rollscope.app import warmup
from rollscope.engine.child_process import ChildProcess
from rollscope.engine.kernels import Entry, cache


def first(value: int) -> int:
    return value + 1


def second(value: int) -> int:
    return value + 2


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    monkeypatch.setenv("ROLLSCOPE_CACHE", str(tmp_path))
    monkeypatch.setattr(Entry, "registered", [])
    monkeypatch.setattr(Entry, "of_users", [])
    return [Entry(first), Entry(second)]


def test_an_entry_that_another_process_is_compiling_is_left_until_last(fresh):
    other = FileLock(cache.path_for(fresh[0]).with_suffix(".lock"), thread_local=False)
    other.acquire()
    was_waiting, load = [], fresh[0].load

    def load_when_released():
        was_waiting.append(fresh[1].is_cached())
        other.release()
        return load()

    fresh[0].load = load_when_released
    assert list(warmup.compile_missing(fresh))[-1] == 1
    assert was_waiting == [True] and all(entry.is_cached() for entry in fresh)


@pytest.mark.parametrize(("cores", "children"), [(1, 0), (2, 1), (64, 2)])
def test_spare_cores_get_a_process_each_and_one_that_dies_loses_nothing(fresh, monkeypatch, cores, children):
    started = []

    def start(function):
        started.append(ChildProcess(function))
        started[-1].kill()
        return started[-1]

    monkeypatch.setattr("rollscope.app.experiments.pools.usable_cores", lambda: cores)
    monkeypatch.setattr(warmup, "_WORTH_SHARING", 2)
    monkeypatch.setattr(warmup, "ChildProcess", start)
    assert list(warmup.compile_on_spare_cores(fresh)) == [0, 0.5, 1]
    assert len(started) == children and [entry(1) for entry in fresh] == [2, 3]


def test_a_later_start_imports_nothing_to_find_that_all_is_compiled_but_notices_a_lost_file(fresh, monkeypatch):
    monkeypatch.setattr(warmup, "entries", lambda: fresh)
    assert warmup.missing() == fresh == warmup.missing()
    for entry in fresh:
        cache.path_for(entry).touch()
    with monkeypatch.context() as patch:
        patch.setattr(warmup, "entries", None)
        assert warmup.missing() == []
    cache.path_for(fresh[1]).unlink()
    assert warmup.missing() == fresh[1:]


def test_the_list_of_files_is_made_again_when_the_source_changes(fresh, monkeypatch, tmp_path):
    monkeypatch.setattr(warmup, "_ROOT", tmp_path)
    monkeypatch.setattr(warmup, "entries", list)
    assert warmup.missing() == []
    monkeypatch.setattr(warmup, "entries", lambda: fresh)
    (tmp_path / "engine").mkdir()
    (tmp_path / "engine" / "new.py").touch()
    assert warmup.missing() == fresh
