"""The curves that every run writes, read back as a spreadsheet and TensorBoard read them."""

import shutil

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from rollscope.engine import load_game
from rollscope.learners import curve_files
from rollscope.learners.registry import LEARNERS
from support.dqn import TINY
from support.experiments import rows_of
from support.open_files import held_open

SMALL = {"dqn": TINY, "fvi": {"states": 200, "evaluate_every": 1, "evaluation_games": 2}}


@pytest.fixture(params=LEARNERS)
def learner(request):
    return LEARNERS[request.param]


def start(learner, folder):
    game = load_game("rapid-roll-hard")
    return learner(game, learner.preset(game, **SMALL[learner.name]), 0, folder)


def train_and_save(trainer, *goals):
    for steps in goals:
        list(trainer.run(steps))
        trainer.save()


def assert_files_hold(trainer, folder, board=None):
    board = (board or EventAccumulator(str(folder))).Reload()
    expected = [(each.steps, pytest.approx(each.score)) for each in trainer.progress.evaluations]
    rows = rows_of(folder, "evaluations.csv")
    assert [(int(row["steps"]), float(row["score"])) for row in rows] == expected
    assert [float(row["win_rate"]) for row in rows] == [e.wins / e.games for e in trainer.progress.evaluations]
    assert [(event.step, event.value) for event in board.Scalars("evaluation/score")] == expected
    assert {row["test_win_rate"] for row in rows} == {""} and "evaluation/test_win_rate" not in board.Tags()["scalars"]
    steps = [int(row["steps"]) for row in rows_of(folder, "curves.csv")]
    assert steps == sorted(set(steps)) and steps[-1] == trainer.progress.steps
    field = {"dqn": "epsilon", "fvi": "error"}[trainer.name]
    assert [(event.step, event.value) for event in board.Scalars(f"training/{field}")] == [
        (int(row["steps"]), pytest.approx(float(row[field]))) for row in rows_of(folder, "curves.csv")
    ]


def test_a_resumed_run_has_each_point_once_even_in_a_tensorboard_that_stayed_open(learner, tmp_path):
    with start(learner, tmp_path) as trainer:
        train_and_save(trainer, 200, 400, 400)
    assert_files_hold(trainer, tmp_path, board := EventAccumulator(str(tmp_path)))
    with learner.resume(tmp_path) as trainer:
        train_and_save(trainer, 600, 800)
    assert trainer.progress.evaluations[-1].steps == 800
    assert_files_hold(trainer, tmp_path)
    assert_files_hold(trainer, tmp_path, board)


def test_curves_that_are_ahead_of_the_checkpoint_go_back_with_it(learner, tmp_path):
    with start(learner, tmp_path / "run") as trainer:
        train_and_save(trainer, 200)
        shutil.copytree(tmp_path / "run", tmp_path / "earlier", ignore=shutil.ignore_patterns("*.csv", "events*", ".*"))
        train_and_save(trainer, 800)
    shutil.copytree(tmp_path / "earlier", tmp_path / "run", dirs_exist_ok=True)
    with learner.resume(tmp_path / "run") as trainer:
        train_and_save(trainer, 400)
    assert_files_hold(trainer, tmp_path / "run")


def test_later_saves_handle_only_the_new_points(learner, tmp_path, monkeypatch):
    made, point = [], curve_files._point
    with start(learner, tmp_path) as trainer:
        train_and_save(trainer, 200)
        before = sum(len(rows_of(tmp_path, name)) for name in curve_files.TABLES.values())
        monkeypatch.setattr(curve_files, "_point", lambda sample: made.append(sample) or point(sample))
        train_and_save(trainer, 400, 600, 800)
    assert 0 < len(made) == sum(len(rows_of(tmp_path, name)) for name in curve_files.TABLES.values()) - before


def test_a_file_that_is_open_or_deleted_stops_nothing_and_catches_up(learner, tmp_path, monkeypatch):
    with start(learner, tmp_path) as trainer:
        train_and_save(trainer, 200)
        held = held_open(monkeypatch, "curves.csv")
        train_and_save(trainer, 400, 600)
        assert "curves.csv is not up to date" in trainer.saved.notice
        assert learner.read(tmp_path).history[-1].steps == 600
        held.clear()
        train_and_save(trainer, 800)
        (tmp_path / "evaluations.csv").unlink()
    assert trainer.saved.notice is None
    assert_files_hold(trainer, tmp_path)


def test_a_users_file_of_the_same_name_is_left_alone(learner, tmp_path):
    (tmp_path / "curves.csv").write_text("my notes")
    with start(learner, tmp_path) as trainer:
        train_and_save(trainer, 200, 400)
    assert (tmp_path / "curves.csv").read_text() == "my notes"
    assert "another file has its name" in trainer.saved.notice


def test_dqns_closing_evaluation_is_written(tmp_path):
    with start(LEARNERS["dqn"], tmp_path) as trainer:
        list(trainer.run(300))
        list(trainer.conclude())
    assert [row["steps"] for row in rows_of(tmp_path, "evaluations.csv")] == ["0", "200", "300"]
