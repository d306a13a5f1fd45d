"""An experiment that grows, and the Python interface."""

import json
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from rollscope.app.experiments import ExperimentResults, evaluate, open_results, prepare
from rollscope.app.experiments.background import automatic_folder
from rollscope.app.experiments.report import write_report
from rollscope.engine import RollscopeError
from support.experiments import InProcess, corridor, hold_open, play, request_for, rows_of

HERE = Path(__file__).parent
TABLES = ("episodes.csv", "summary.csv", "levels.csv", "leaderboard.csv", "comparisons.csv", "report.md")


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr("rollscope.app.experiments.figures.draw_summary", lambda *_: [])
    monkeypatch.setattr("rollscope.app.experiments.cluster.LocalPool", lambda jobs: InProcess())


def lines(folder):
    return (folder / "journal.jsonl").read_bytes().count(b"\n")


@pytest.mark.parametrize("seed", range(3))
def test_an_experiment_grown_in_any_steps_equals_one_run_whole_and_plays_nothing_twice(tmp_path, seed):
    rng, grown, whole = random.Random(seed), tmp_path / "grown", tmp_path / "whole"
    more = [[corridor(tmp_path, name) for name in "abc"], ["random", "mcts:depth=2,3", "mcts-q"], ["0", "1"]]
    parts, repeats = [[each.pop()] for each in more], 1
    while any(more):
        play(request_for(*parts, repeats=repeats), grown, stop_after=rng.choice([None, 3, 9]))
        axis = rng.choice([axis for axis in range(3) if more[axis]])
        parts[axis].append(more[axis].pop())
        rng.shuffle(parts[axis])
        repeats += repeats < 3 and rng.random() < 0.5
    for folder in (grown, whole):
        write_report(play(request_for(*parts, repeats=repeats), folder))
    assert [(grown / name).read_bytes() for name in TABLES] == [(whole / name).read_bytes() for name in TABLES]
    assert lines(grown) == lines(whole)
    assert open_results(grown).episodes == open_results(whole).episodes


def test_another_order_is_stored_though_nothing_is_played(tmp_path):
    for controllers in (["random", "mcts"], ["mcts", "random"]):
        play(request_for([corridor(tmp_path)], controllers, repeats=2), tmp_path)
    assert [(row["controller"], row["iterations"]) for row in open_results(tmp_path).episodes[:2]] == [
        ("mcts", 10),
        ("random", 0),
    ]
    assert lines(tmp_path) == 4


def test_nothing_is_played_under_a_plan_that_could_not_be_stored(tmp_path, monkeypatch):
    play(request_for([corridor(tmp_path)], ["random"], repeats=2), tmp_path)
    hold_open(monkeypatch).add("experiment.json")
    with pytest.raises(OSError, match=r"experiment\.json"):
        play(request_for([corridor(tmp_path)], ["mcts", "random"], repeats=2), tmp_path)
    assert lines(tmp_path) == 2


def test_redo_plays_a_changed_controller_again_and_forgets_one_that_has_gone(tmp_path):
    def run(*controllers, folder="out", **more):
        return evaluate(corridor(tmp_path), controllers, tmp_path / folder, repeats=3, iterations=5, **more)

    run("mcts:depth=1:label=mine", "mcts-q", "random")
    wanted = "random", "mcts:depth=4:label=mine"
    with pytest.raises(RollscopeError, match=r"mine has depth = 1\. --redo"):
        run(*wanted)
    with pytest.raises(RollscopeError, match="also has the controller mcts-q"):
        run(*wanted, redo=["mine"])
    assert run(*wanted, redo=[]).episodes == run(*wanted, folder="whole").episodes == run(*wanted).episodes
    assert lines(tmp_path / "out") == 12


@pytest.mark.parametrize("sample", ["sample", "sample_format_2", "sample_format_3"])
def test_stored_results_of_each_format_grow(tmp_path, sample):
    shutil.copytree(HERE / sample, tmp_path / "old")
    before = lines(tmp_path / "old")
    assert ExperimentResults.read(tmp_path / "old").played == before
    search = "mcts:depth=10:label=mcts" if sample == "sample" else "mcts"
    request = request_for([corridor(tmp_path)], ["mcts-q", "random", search], ["all"], repeats=3)
    play(request, tmp_path / "old"), play(request, tmp_path / "whole")
    assert rows_of(tmp_path / "old") == rows_of(tmp_path / "whole")
    assert lines(tmp_path / "old") == 18
    assert ("Played by Rollscope 0.1.0 and" in repr(open_results(tmp_path / "old"))) == (sample == "sample")


def test_another_versions_results_do_not_grow_if_it_played_otherwise(tmp_path):
    shutil.copytree(HERE / "sample", tmp_path / "old")
    journal = tmp_path / "old" / "journal.jsonl"
    episodes = [json.loads(line) for line in journal.read_text().splitlines()]
    episodes[1] |= {"actions": "033", "ticks": 3}  # the same result by other moves
    journal.write_text("".join(json.dumps(episode) + "\n" for episode in episodes))
    with pytest.raises(RollscopeError, match=r"mcts played corridor otherwise in Rollscope 0\.1\.0"):
        play(request_for([corridor(tmp_path)], ["random", "mcts:depth=10:label=mcts"], repeats=3), tmp_path / "old")
    assert json.loads((tmp_path / "old" / "experiment.json").read_text())["format"] == 1


def test_an_older_folder_keeps_a_users_file_that_has_the_name_of_a_newer_table(tmp_path):
    shutil.copytree(HERE / "sample_format_2", tmp_path / "old")
    (tmp_path / "old" / "leaderboard.csv").write_text("mine")
    with pytest.raises(RollscopeError, match=r"leaderboard\.csv is there already"):
        play(request_for([corridor(tmp_path)], ["random", "mcts"], ["all"], repeats=2), tmp_path / "old")


def test_the_automatic_folder_grows_and_a_smaller_experiment_then_gets_its_own(tmp_path):
    small, large = (request_for([corridor(tmp_path)], ["random"], repeats=repeats) for repeats in (1, 2))
    folder = play(small, automatic_folder(prepare(small))).folder
    assert play(large, automatic_folder(prepare(large))).folder == folder
    assert play(small, automatic_folder(prepare(small))).folder != folder


def test_the_tables_have_levels_swept_settings_and_simulated_ticks(tmp_path):
    controllers = ["random", {"name": "mcts", "depth": np.array([2, 3])}, "mcts-q:iterations=2,3"]
    results = evaluate(Path(corridor(tmp_path)), controllers, tmp_path, levels=range(2), repeats=2, sim_ticks=60)
    assert "60 simulated ticks a move" in repr(results)
    for name in ("episodes", "summary", "levels", "leaderboard"):
        rows = getattr(results, name)
        assert [list(row) for row in rows] == [list(row) for row in rows_of(tmp_path, f"{name}.csv")]
        settings = {(row["depth"], row["setting_iterations"]) for row in rows}
        assert settings == {(None, None), (2, None), (3, None), (None, 2), (None, 3)}
    for row in results.levels:
        own = [e for e in results.episodes if (e["level"], e["controller"]) == (row["level"], row["controller"])]
        assert (row["episodes"], row["wins"]) == (2, sum(each["status"] == "win" for each in own))
        assert row["score"] == sum(each["score"] for each in own) / 2
        assert 50 < row["simulated_ticks"] <= 60 or row["depth"] is None
    assert {row["slowest_ms"] for row in results.episodes} == {None}
    assert results.recording(3).branch.score == results.episodes[3]["score"]
    assert "## By level" in (tmp_path / "report.md").read_text("utf-8")


def test_the_manuals_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (HERE.parents[2] / "docs" / "experiments.md").read_text("utf-8")
    exec(re.search(r"^from rollscope.app.experiments import .*?(?=^```)", page, re.S | re.M)[0], {})
    assert len(capsys.readouterr().out.splitlines()) == 2
