"""Real worker processes, and the real command."""

import itertools
import os
import signal
import subprocess
import sys

import psutil
import pytest

from rollscope.app import cli
from rollscope.app.experiments import LocalPool, pools, prepare
from rollscope.engine import RollscopeError
from rollscope.engine.recording import load_recording
from support.experiments import (
    ROLLSCOPE,
    InProcess,
    Unloadable,
    corridor,
    crowded_work,
    faulty_work,
    patient_work,
    play,
    request_for,
    rows_of,
    uneven_work,
    wait_until,
)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
def test_ctrl_c_and_a_kill_lose_nothing_and_parallel_rows_equal_serial_ones(tmp_path):
    game, out = corridor(tmp_path), tmp_path / "out"
    command = [*ROLLSCOPE, "eval", "--games", game, "zelda", "--controllers", "random", "mcts-es:depth=3,4"]
    command += ["--levels", "0", "1", "--repeats", "8", "--iterations", "5", "--out", str(out), "--jobs"]

    def lines():
        return (out / "journal.jsonl").read_bytes().count(b"\n") if (out / "journal.jsonl").exists() else 0

    for stop, status in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        before = lines()
        with subprocess.Popen([*command, "1"], stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
            wait_until(lambda before=before: lines() > before + 3)
            children = psutil.Process(process.pid).children(recursive=True)
            (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
            errors = process.communicate()[1]
        assert process.returncode == status
        assert "Traceback" not in errors
        assert ("the same command resumes" in errors) == (stop == signal.SIGINT)
        wait_until(lambda children=children: not any(map(is_alive, children)))
    assert lines() < 96

    assert cli.main([*command[len(ROLLSCOPE) :], "2"]) == 0
    assert lines() == 96
    request = request_for([game, "zelda"], ["random", "mcts-es:depth=3,4"], ["0", "1"], repeats=8, iterations=5)
    play(request, tmp_path / "serial")
    assert (out / "episodes.csv").read_bytes() == (tmp_path / "serial" / "episodes.csv").read_bytes()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_item_is_tried_again_when_its_worker_dies_and_given_up_if_that_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(pools, "ATTEMPTS", 2)
    results = dict(filter(None, LocalPool(1).map(faulty_work, tmp_path, range(3))))
    assert results == {0: "second try", 1: pools.Lost("Its process died 2 times (exit code 9)."), 2: "fine"}


def test_items_are_drawn_as_workers_come_free_and_an_exception_is_raised(tmp_path):
    items = itertools.chain([2, 3], itertools.count(4))
    with pytest.raises(RollscopeError, match="item 3"):
        list(LocalPool(1).map(faulty_work, tmp_path, items))
    assert next(items) <= 5


def test_an_item_that_dies_beside_others_is_tried_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(pools, "ATTEMPTS", 1)
    assert dict(filter(None, LocalPool(2).map(crowded_work, tmp_path, range(2)))) == {0: 0, 1: 1}


def test_a_death_does_not_disturb_the_other_workers(tmp_path):
    assert dict(filter(None, LocalPool(2).map(patient_work, tmp_path, range(2)))) == {0: 0, 1: "x"}


def test_short_items_go_in_batches_and_only_the_one_that_kills_is_lost(monkeypatch):
    def submit(worker, batch, when_done):
        sizes.append(len(batch))
        original(worker, batch, when_done)

    sizes, original = [], pools._Worker.submit
    monkeypatch.setattr(pools._Worker, "submit", submit)
    monkeypatch.setattr(pools, "ATTEMPTS", 1)
    arrivals = sorted(filter(None, LocalPool(1).map(uneven_work, 5, range(1000))))
    assert isinstance(arrivals.pop(5)[1], pools.Lost)
    assert arrivals == [(item, -item) for item in range(1000) if item != 5]
    assert max(sizes) > 8


def test_a_worker_that_dies_on_loading_the_work_blames_no_item(monkeypatch):
    monkeypatch.setattr(pools, "ATTEMPTS", 1)
    with pytest.raises(RollscopeError, match=r"cannot start \(exit code 7\)"):
        list(LocalPool(1).map(faulty_work, Unloadable(), range(2)))


def test_the_default_is_no_more_jobs_or_timed_threads_than_cores(tmp_path, monkeypatch):
    assert 1 <= LocalPool().jobs <= os.cpu_count()
    monkeypatch.setattr(pools, "CPU_QUOTA", tmp_path / "cpu.max")
    pools.CPU_QUOTA.write_text("150000 100000\n")
    assert LocalPool().jobs == 1
    monkeypatch.setattr("rollscope.app.experiments.experiment.usable_cores", lambda: 8)
    assert prepare(request_for(["zelda"], ["random", "mcts:threads=3"], budget_ms=40)).most_jobs() == 2
    with pytest.raises(RollscopeError, match="from 1"):
        LocalPool(0)


def test_the_command_takes_a_file_with_overrides_then_shows_and_exports_it(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("rollscope.app.experiments.cluster.LocalPool", lambda jobs: InProcess())
    monkeypatch.setattr("rollscope.app.experiments.figures.draw_summary", lambda *_: [])
    corridor(tmp_path)
    (tmp_path / "plan.toml").write_text('games = "corridor.txt"\ncontrollers = ["random", "mcts"]\nbudget_ms = 9')
    out = ["--out", str(tmp_path / "out")]
    assert cli.main(["eval", str(tmp_path / "plan.toml"), "--iterations", "8", "--repeats", "2", *out]) == 0
    printed = capsys.readouterr().out
    assert "4 episodes" in printed and "8 iterations a move" in printed and "Formula-1" in printed
    assert cli.main(["eval", *out, "--show"]) == 0
    assert capsys.readouterr().out == printed
    assert cli.main(["eval", *out, "--recording", "3"]) == 0
    saved = load_recording(tmp_path / "out" / "episode-3.rollscope").branch
    assert str(saved.score) == rows_of(tmp_path / "out")[3]["score"]
    assert cli.main(["eval", str(tmp_path / "plan.toml"), *out]) == 1
    assert "different experiment" in capsys.readouterr().err
