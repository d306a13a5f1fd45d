"""Experiments on two-player games."""

import itertools
import math
import shutil

import numpy as np
import pytest

from rollscope.app.experiments import ExperimentResults, prepare, statistics
from rollscope.app.experiments.pairing import Schedule
from rollscope.app.experiments.plans import why_not_part
from rollscope.app.experiments.report import make_report, write_report
from rollscope.app.experiments.student_pages import WORST_GAME, folder_name
from rollscope.controllers import make_controller
from rollscope.engine import RollscopeError, load_game
from rollscope.engine.recording import load_recording
from rollscope.learners.dqn import Trainer, preset_settings
from support.duels import duel_file
from support.experiments import corridor, play, request_for, rows_of, write_files

WALKER = "class Walker:\n  def decide(self, state):\n    {fault}\n    return ['RIGHT', 'LEFT'][state.game.player]\n"


@pytest.fixture(autouse=True)
def without_figures(monkeypatch):
    monkeypatch.setattr("rollscope.app.experiments.figures.draw_summary", lambda *_: [])


@pytest.mark.parametrize("controllers", [1, 2, 5])
def test_everyone_meets_everyone_else_from_both_sides_on_every_level(controllers):
    schedule = Schedule(3, controllers, 2)
    numbers = range(2 * schedule.opponents * 2 * 3 * controllers)
    pairs = list(itertools.permutations(range(controllers), 2)) or [(0, 0)]
    wanted = [(r, level, *pair, side) for r in range(2) for level in range(3) for pair in pairs for side in (0, 1)]
    assert sorted(map(schedule.fixture, numbers)) == wanted
    for number in numbers:
        first, second = map(schedule.fixture, schedule.match(number))
        assert schedule.number(schedule.fixture(number)) == number and number in schedule.match(number)
        assert (first.player, first.from_other_side()) == (0, second)


def test_two_ratings_are_the_log_odds_with_one_added_draw():
    better, worse = statistics.bradley_terry(np.array([[0, 20], [0, 0]]))
    half_gap, error = math.log(20.5 / 0.5) / 2, math.sqrt(1 / 20.5 + 1 / 0.5) / 2
    expected = [1500 + 400 / math.log(10) * (half_gap + 1.959964 * sign * error) for sign in (0, -1, 1)]
    assert better == pytest.approx(expected, abs=0.01) and worse.value == pytest.approx(3000 - better.value)


def test_the_intervals_cover_the_true_ratings():
    rng, true = np.random.default_rng(0), np.array([1300, 1450, 1550, 1700])
    chances, covered = 1 / (1 + 10 ** ((true - true[:, None]) / 400)), []
    for _ in range(100):
        wins = np.triu(rng.binomial(20, chances), 1)
        ratings = statistics.bradley_terry(wins + np.tril(20 - wins.T, -1))
        covered += [each.low <= rating <= each.high for each, rating in zip(ratings, true, strict=True)]
    assert 0.92 < np.mean(covered) < 0.985


def test_the_tables_agree_with_the_replayed_matches(tmp_path):
    results = play(
        request_for([duel_file(tmp_path)], ["random", "mcts", "random:label=b"], repeats=3), tmp_path / "out"
    )
    write_report(results)
    episodes, counts = rows_of(results.folder), {}
    assert len(episodes) == 2 * 3 * 6
    for row in episodes:
        sides = results.recording(int(row["episode"])).branch.sides
        own, other = sides[int(row["player"])], sides[1 - int(row["player"])]
        stored = row["status"], int(row["score"]), row["opponent_status"], int(row["opponent_score"])
        assert stored == (own.status, own.score, other.status, other.score)
        counts.setdefault((row["controller"], row["opponent"]), []).append((own.status, other.status))
    kinds = {"won_alone": "win loss", "lost_alone": "loss win", "both_won": "win win", "both_lost": "loss loss"}
    for row in rows_of(results.folder, "cross-table.csv"):
        seen = counts.pop((row["controller"], row["opponent"]))
        assert all(int(row[name]) == seen.count(tuple(kind.split())) for name, kind in kinds.items())
    assert not counts
    best = rows_of(results.folder, "leaderboard.csv")[0]
    assert (best["controller"], best["games"]) == ("mcts", "12")
    assert 1500 < float(best["rating_low"]) < float(best["rating"]) < float(best["rating_high"])


def test_a_round_robin_that_is_stopped_and_grown_equals_one_that_is_run_whole(tmp_path):
    game = duel_file(tmp_path)
    small, large = (
        request_for([game], ["random", "mcts"], repeats=1),
        request_for([game], ["random:label=b", "mcts", "random"], ["1", "0"], repeats=2),
    )
    play(small, tmp_path / "grown")
    assert play(large, tmp_path / "grown", stop_after=10).played == 10
    journal = tmp_path / "grown" / "journal.jsonl"
    journal.write_bytes(journal.read_bytes()[:-20])
    assert ExperimentResults.read(tmp_path / "grown").played == 8
    play(large, tmp_path / "grown")
    play(large, tmp_path / "whole")
    assert rows_of(tmp_path / "grown") == rows_of(tmp_path / "whole")
    assert len(journal.read_bytes().splitlines()) == 2 * 2 * 6
    assert ExperimentResults.read(tmp_path / "grown", prepare(large), ["mcts"]).played == 2 * 2 * 2 * 2


def test_a_lone_controller_plays_a_copy_that_has_its_own_luck(tmp_path):
    game = duel_file(tmp_path)
    results = play(request_for([game], ["random"], repeats=2), tmp_path / "out")
    assert make_report(results).matches.counts.sum() == 2
    assert len({results.outcome(number).actions for number in range(4)}) == 4
    with pytest.raises(RollscopeError, match="plays a copy of itself"):
        play(request_for([game], ["random", "mcts"], repeats=2), tmp_path / "out")


def test_a_fault_costs_only_its_own_side_and_a_students_page_names_no_classmate(tmp_path):
    agents = {
        "ada.py": WALKER.format(fault="pass"),
        "bob.py": WALKER.format(fault="1 / (1 - state.tick)"),
        "cy.py": "(",
    }
    write_files(tmp_path / "class", agents)
    games = [duel_file(tmp_path), duel_file(tmp_path, "team", "Timeout limit=1 win=False,False")]
    results = play(request_for(games, [str(tmp_path / "class")], repeats=1), tmp_path / "out")
    write_report(results)
    ends = {(r["game"], r["controller"], r["opponent"], r["status"], r["score"]) for r in rows_of(results.folder)}
    assert {end for end in ends if end[1] == "ada.py"} == {
        *(("duel", "ada.py", name, "win", "") for name in ("bob.py", "cy.py")),  # by forfeit
        *(("team", "ada.py", name, "loss", "1") for name in ("bob.py", "cy.py")),  # it plays on alone
    }
    board = [(r["controller"], r["wins"], r["crashes"]) for r in rows_of(results.folder, "leaderboard.csv")]
    assert board == [("ada.py", "4", "0"), ("bob.py", "2", "6"), ("cy.py", "0", "8")]
    for number in range(results.experiment.size):
        results.recording(number)
    folder = results.folder / "students" / folder_name("ada.py")
    sides = load_recording(folder / WORST_GAME).branch.sides
    assert {side.controller_at(0) for side in sides} == {"ada.py", "opponent"}
    assert "bob" not in (folder / "index.html").read_text(encoding="utf-8")
    assert "2–0–0–2" in (results.folder / "leaderboard.html").read_text(encoding="utf-8")


def test_an_agent_that_hangs_forfeits_to_a_rival_and_leaves_a_partner_to_play_on(tmp_path):
    write_files(tmp_path, {"stuck.py": WALKER.format(fault="__import__('time').sleep(999)")})
    games = [duel_file(tmp_path), duel_file(tmp_path, "team", "Timeout limit=3 win=True,True")]
    controllers = [f"{tmp_path / 'stuck.py'}:timeout_s=0.3:label=stuck", "random"]
    rows = rows_of(play(request_for(games, controllers, repeats=1), tmp_path / "out").folder)
    assert [row["status"] for row in rows if row["controller"] == "stuck"] == ["overrun"] * 4
    ends = sorted((r["game"], r["status"], r["ticks"], r["score"] != "") for r in rows if r["controller"] == "random")
    assert ends == [("duel", "win", "0", False)] * 2 + [("team", "win", "4", True)] * 2


def test_dqn_plays_each_side_with_its_own_weights_from_a_folder(tmp_path):
    path, runs = duel_file(tmp_path), tmp_path / "runs"
    game, request = load_game(path), request_for([path], [f"dqn:weights={runs}:label=dqn", "random"], repeats=1)
    for player in (0, 1):
        side = game.side(player)
        settings = preset_settings(side, games=1, memory=100, demonstration_limit=0, teacher_memory=100, width=32)
        with Trainer(side, settings, seed=player) as trainer:
            (runs / str(player)).mkdir(parents=True)
            (runs / str(player) / "weights.safetensors").write_bytes(trainer.pack_best())
        if not player:
            with pytest.raises(RollscopeError, match="holds no DQN weights for player 1 of duel"):
                prepare(request)
    with pytest.raises(RollscopeError, match="give as 'weights' a folder"):
        prepare(request_for([path], [f"dqn:weights={runs}/0/weights.safetensors"])).try_controllers()

    results = play(request, tmp_path / "out")
    rows = [row for row in rows_of(results.folder) if row["controller"] == "dqn"]
    assert sorted((row["player"], row["ticks"], row["error"]) for row in rows) == [("0", "6", ""), ("1", "6", "")]
    assert make_controller("dqn", game, player=1, weights=str(runs)).decide(game.start()).action in game.side(1).actions

    shutil.copytree(runs / "1", runs / "again")
    with pytest.raises(RollscopeError, match=r"Both .* fit player 1 of duel"):
        prepare(request)


def test_a_game_can_be_added_with_its_weights():
    small, large = (prepare(request_for(games, ["dqn"])) for games in (["sokoban"], ["sokoban", "frogs"]))
    assert why_not_part(small, large, {}, ()) is None


def test_games_for_one_player_and_for_two_do_not_mix(tmp_path):
    with pytest.raises(RollscopeError, match="corridor has one player and duel has two"):
        prepare(request_for([duel_file(tmp_path), corridor(tmp_path)], ["random"]))
