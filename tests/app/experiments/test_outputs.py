"""Files that another program has open, and a disk that fills."""

import errno
import itertools

import pytest

from rollscope.app import cli
from rollscope.app.experiments import ExperimentResults, outputs, prepare, run, terminal
from rollscope.app.experiments.batches import Batch
from rollscope.app.experiments.episodes import Outcome
from rollscope.app.experiments.journal import Journal
from rollscope.app.experiments.report import write_report
from rollscope.engine import RollscopeError
from support.experiments import InProcess, corridor, hold_open, play, request_for, rows_of


@pytest.fixture
def asked(tmp_path):
    return request_for([corridor(tmp_path / "games")], ["random"], repeats=6)


def test_the_command_goes_on_names_the_open_files_and_writes_them_once_closed(asked, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("rollscope.app.experiments.cluster.LocalPool", lambda jobs: InProcess())
    monkeypatch.setattr(terminal, "UNATTENDED_WAIT_S", 0)
    play(asked, tmp_path, stop_after=2)
    held = hold_open(monkeypatch)
    held |= {"episodes.csv", "experiment.json", "summary.csv", "scores.png", "tables.tex"}
    command = ["eval", "--games", *asked.games, "--controllers", "random", "--repeats", "6", "--iterations", "10"]
    assert cli.main([*command, "--out", str(tmp_path)]) == 0
    during, _, last = capsys.readouterr().err.partition("Waiting for that")
    assert "episodes.csv" in during.partition("The run goes on")[0]
    assert all(name in last for name in held)
    assert (ExperimentResults.read(tmp_path).played, len(rows_of(tmp_path))) == (6, 2)
    assert (tmp_path / "report.md").exists() and (tmp_path / "win-rates.png").exists()
    names = set(held)
    held.clear()
    terminal.finish_writing(tmp_path)
    assert "All files are written" in capsys.readouterr().err
    assert len(rows_of(tmp_path)) == 6
    assert all((tmp_path / name).exists() for name in names)
    assert [path.name for path in tmp_path.glob(".*") if path.name != ".lock"] == []


def test_a_table_opened_and_closed_during_a_run_catches_up_during_it(asked, tmp_path, monkeypatch):
    monkeypatch.setattr(outputs, "RETRY_EVERY_S", 0)
    monkeypatch.setattr(outputs, "RETRY_SHARE", float("inf"))
    held, counts = hold_open(monkeypatch), []
    with ExperimentResults.claim(tmp_path, prepare(asked), asked) as results:
        for progress in run(results, InProcess()):
            counts.append(len(rows_of(tmp_path)))
            held ^= {"episodes.csv"} if progress.done in (1, 3) else set()
    assert counts == [1, 1, 1, 4, 5, 6]


def test_an_open_journal_is_named_before_anything_is_played(asked, tmp_path, monkeypatch):
    play(asked, tmp_path, stop_after=2)
    hold_open(monkeypatch).add("journal.jsonl")
    with pytest.raises(RollscopeError, match=r"journal\.jsonl could not be written.*close it"):
        play(asked, tmp_path)


def test_a_task_whose_file_is_held_is_kept_until_it_can_be_written(tmp_path, monkeypatch):
    held, batch = hold_open(monkeypatch), Batch(tmp_path, {}, 2)
    held.add("0.npz")
    list(batch.run(lambda tasks, number: {"value": tasks[number]}, [7, 8], InProcess(), ""))
    assert batch.result(0)["value"] == 7
    held.clear()
    outputs.retry(tmp_path)
    assert Batch(tmp_path, {}, 2).result(0)["value"] == 7


def test_a_full_disk_names_the_file_and_keeps_the_episode_that_found_it_full(asked, tmp_path, monkeypatch):
    def write_until_full(journal, line):
        if next(lines) >= 3 and (tmp_path / ".reserve").exists():
            write(journal, line[:20])
            raise OSError(errno.ENOSPC, "No space left on device")
        write(journal, line)

    lines, write = itertools.count(), Journal._write
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "_write", write_until_full)
        with pytest.raises(RollscopeError, match=r"journal\.jsonl could not be written: No space left"):
            play(asked, tmp_path)
    assert ExperimentResults.read(tmp_path).played == 4
    play(asked, tmp_path)
    play(asked, tmp_path / "whole")
    assert rows_of(tmp_path) == rows_of(tmp_path / "whole")


def test_what_is_unknown_is_empty_and_a_known_zero_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr("rollscope.app.experiments.figures.draw_summary", lambda *_: [])
    (tmp_path / "a.py").write_text("")
    request = request_for([corridor(tmp_path)], ["random", str(tmp_path / "a.py"), "mcts"], repeats=1, budget_ms=40)
    with ExperimentResults.claim(tmp_path, prepare(request), request) as results, results.adding({}) as add:
        for number in (0, 1):
            add(Outcome(number, "win", 6, 2, slowest_ms=0.5, actions="33"))
        add(Outcome(2, error="Its process died."))
    write_report(results)
    cells = [(row["iterations"], row["simulated_ticks"], row["slowest_ms"]) for row in rows_of(tmp_path)]
    assert cells == [("0.0", "0.0", "0.5"), ("", "", "0.5"), ("", "", "")]
    assert [row["iterations"] for row in rows_of(tmp_path, "summary.csv")] == ["0.0", "", ""]
