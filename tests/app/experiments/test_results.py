import dataclasses
import json
import shutil
from pathlib import Path

import pytest

from rollscope.app.experiments import ExperimentResults, prepare
from rollscope.app.experiments.report import make_report
from rollscope.controllers import make_controller
from rollscope.controllers.base import UNLIMITED, Budget, Limits
from rollscope.controllers.mcts import Mcts
from rollscope.engine import RollscopeError, load_game
from support.experiments import corridor, play, request_for, rows_of

SAMPLE = Path(__file__).parent / "sample"


@pytest.fixture
def asked(tmp_path):
    return request_for([corridor(tmp_path / "games")], ["random", "mcts-q"], ["all"], repeats=5)


def test_a_row_is_the_game_that_the_library_plays_from_its_seed(asked, tmp_path):
    play(asked, tmp_path)
    rows = rows_of(tmp_path)
    assert len(rows) == 20
    assert {row["status"] for row in rows} == {"win", "loss"}
    for row in rows:
        game, seed = load_game(asked.games[0], int(row["level"])), int(row["seed"])
        budget = {"iterations": 10} if row["controller"] != "random" else {}
        state, agent = game.start(seed), make_controller(row["controller"], game, seed, **budget)
        while state.status == "running":
            state.step(agent.decide(state).action)
        assert (state.status, str(state.score), str(state.tick)) == (row["status"], row["score"], row["ticks"])
        assert float(row["iterations"]) == budget.get("iterations", 0)


def test_each_episode_is_written_as_it_ends(asked, tmp_path):
    play(asked, tmp_path, stop_after=7)
    assert len(rows_of(tmp_path)) == 7
    assert make_report(ExperimentResults.read(tmp_path)).lead.startswith("7 of 20 episodes")


def test_a_journal_cut_at_any_point_resumes_to_the_same_rows(asked, tmp_path):
    play(asked, tmp_path)
    whole, journal = (tmp_path / "episodes.csv").read_bytes(), (tmp_path / "journal.jsonl").read_bytes()
    line = journal.index(b"\n") + 1
    damages = [journal[:size] for size in (0, 1, line - 1, line, line + 1, len(journal) // 2, len(journal) - 1)]
    damages += [journal[:line] + b"\0" * 300 + journal[line + 300 :], journal + journal[:line]]
    damages += [journal.replace(b'"ticks":', b'"ticks":9', 1), journal.replace(b'"episode":3,', b'"episode":-1,')]
    for damaged in damages:
        (tmp_path / "journal.jsonl").write_bytes(damaged)
        (tmp_path / "episodes.csv").write_text("saved;by;a;spreadsheet")
        assert play(asked, tmp_path).played == 20
        assert (tmp_path / "episodes.csv").read_bytes() == whole
        assert ExperimentResults.read(tmp_path).played == 20


@pytest.mark.parametrize(
    ("controllers", "more", "reason"),
    [
        (["random", "mcts-q"], {"repeats": 4}, "repeats = 5, not 4"),
        (["random", "mcts-q"], {"seed": 1}, "seed = 0, not 1"),
        (["random", "mcts-q"], {"iterations": 11}, "iterations = 10, not 11"),
        (["random", "mcts-q"], {"levels": ["0"]}, "levels are 0, 1"),
        (["random", "mcts"], {}, "also has the controller mcts-q"),
        (["random", "mcts:label=mcts-q"], {}, "its mcts-q is mcts-q"),
        (["random", "mcts-q:depth=4:label=mcts-q"], {}, "depth = none"),
    ],
)
def test_a_different_experiment_is_refused_and_nothing_is_touched(asked, tmp_path, controllers, more, reason):
    play(asked, tmp_path / "out", stop_after=3)
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    with pytest.raises(RollscopeError, match=f"different experiment: .*{reason}"):
        play(request_for(asked.games, controllers, **{"levels": ["all"], "repeats": 5} | more), tmp_path / "out")
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_an_edited_game_is_another_experiment_but_a_moved_one_is_not(asked, tmp_path):
    play(asked, tmp_path / "out", stop_after=3)
    moved = dataclasses.replace(asked, games=(corridor(tmp_path / "elsewhere"),))
    play(moved, tmp_path / "out", stop_after=5)
    (tmp_path / "elsewhere" / "corridor_lvl1.txt").write_text("wAgw")
    with pytest.raises(RollscopeError, match="level 1 of corridor"):
        play(moved, tmp_path / "out")


def test_two_runs_cannot_share_a_folder(asked, tmp_path):
    with (
        ExperimentResults.claim(tmp_path, prepare(asked), asked),
        pytest.raises(RollscopeError, match="in use by another run"),
    ):
        play(asked, tmp_path)


def test_a_controller_that_cannot_play_leaves_the_folder_free(asked, tmp_path):
    with pytest.raises(RollscopeError, match="scripted cannot play corridor"):
        play(request_for(asked.games, ["random", "scripted"]), tmp_path)
    assert play(asked, tmp_path).is_complete


def test_a_crash_is_a_column_and_never_a_score(asked, tmp_path, monkeypatch):
    def decide(self, state):
        if self.seed % 2 and state.tick == 1:
            raise ZeroDivisionError("oops")
        return search(self, state)

    search = Mcts.decide
    monkeypatch.setattr(Mcts, "decide", decide)
    results = play(asked, tmp_path)
    rows = [row for row in rows_of(tmp_path) if row["controller"] == "mcts-q"]
    crashed = [row for row in rows if int(row["seed"]) % 2]
    scores = [int(row["score"]) for row in rows if row not in crashed]
    assert {(r["status"], r["score"], r["crashed"], r["ticks"], r["error"]) for r in crashed} == {
        ("crash", "", "1", "1", "ZeroDivisionError: oops")
    }
    cell = make_report(results).summary.cells["corridor"][1]
    assert (cell.episodes, cell.crashes, cell.score) == (10, len(crashed), pytest.approx(sum(scores) / len(scores)))
    assert cell.win_rate.value == sum(row["status"] == "win" for row in rows) / 10
    assert results.recording(int(crashed[0]["episode"])).branch.ticks == 1


@pytest.mark.parametrize("disqualify", [False, True])
def test_a_late_move_is_counted_or_disqualifies(asked, tmp_path, monkeypatch, disqualify):
    def decide(self, state):
        now[0] += 0.051 if state.tick == 1 else 0.049
        return search(self, state)

    now, search = [0.0], Mcts.decide
    monkeypatch.setattr(Mcts, "decide", decide)
    monkeypatch.setattr(Budget, "limits", lambda *_: Limits(10, UNLIMITED, UNLIMITED))
    monkeypatch.setattr("time.perf_counter", lambda: now[0])
    play(request_for(asked.games, ["mcts"], budget_ms=40, repeats=1, disqualify=disqualify), tmp_path)
    (row,) = rows_of(tmp_path)
    assert (row["overruns"], row["slowest_ms"], row["iterations"]) == ("1", "51.0", "10.0")
    assert (row["status"] == "overrun", row["score"] == "") == (disqualify, disqualify)


def test_an_agent_that_never_answers_is_an_overrun(asked, tmp_path):
    agent = tmp_path / "stuck.py"
    agent.write_text("import time\nclass Agent:\n    def decide(self, state):\n        time.sleep(999)\n")
    play(request_for(asked.games, [f"{agent}:timeout_s=0.5"], repeats=1), tmp_path)
    (row,) = rows_of(tmp_path)
    assert (row["status"], row["score"], row["overruns"], row["crashed"]) == ("overrun", "", "1", "0")


def test_every_episode_replays_exactly_without_the_games_files(asked, tmp_path):
    play(asked, tmp_path)
    shutil.rmtree(tmp_path / "games")
    results = ExperimentResults.read(tmp_path)
    for row in rows_of(tmp_path):
        end = results.recording(int(row["episode"])).branch
        assert (end.status, end.score, end.ticks) == (row["status"], int(row["score"]), int(row["ticks"]))
    journal = tmp_path / "journal.jsonl"
    journal.write_text(journal.read_text().replace('"score":', '"score":7', 1))
    with pytest.raises(RollscopeError, match="does not replay"):
        ExperimentResults.read(tmp_path).recording(0)


@pytest.mark.parametrize(
    "change",
    [
        {"format": 4},
        {"levels": []},
        {"levels": [1]},
        {"conditions": {"repeats": 10**9}},
        {"controllers": "x"},
        {"earlier_plans": [{"levels": [0], "controllers": [2]}]},
    ],
)
def test_a_damaged_or_later_record_is_refused_by_name(tmp_path, change):
    record = json.loads((SAMPLE / "experiment.json").read_text())
    (tmp_path / "experiment.json").write_text(json.dumps(record | change))
    with pytest.raises(RollscopeError, match=r"experiment\.json"):
        ExperimentResults.read(tmp_path)


def test_results_of_format_1_still_open():
    results = ExperimentResults.read(SAMPLE)
    assert results.is_complete
    assert [results.recording(number).branch.score for number in range(4)] == results.figures["score"].tolist()
    assert make_report(results).summary.controllers == ("random", "mcts")
