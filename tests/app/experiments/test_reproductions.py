import contextlib
import math

import numpy as np
import pytest
from PIL import Image

from rollscope.app import cli
from rollscope.app.controller_choices import ControllerChoice
from rollscope.app.experiments import training
from rollscope.app.experiments.batches import Batch
from rollscope.app.experiments.reproductions import demonstrations, features, honey, published, rapid_roll, rollout_bias
from rollscope.controllers import make_controller
from rollscope.engine import Action, RollscopeError, load_game
from rollscope.engine.loading import VGDL_GAMES
from rollscope.engine.recording import Recording
from rollscope.learners.demonstrations import Recorder, demonstrations_folder
from support.experiments import InProcess, corridor, rows_of


@pytest.fixture
def reproduce(monkeypatch, tmp_path):
    """The command, without worker processes or the figures of an ordinary experiment, which are tested elsewhere."""
    monkeypatch.setattr("rollscope.app.experiments.cluster.LocalPool", lambda jobs: InProcess())
    monkeypatch.setattr("rollscope.app.experiments.figures.draw_summary", lambda *_: [])
    monkeypatch.setattr(training, "EVALUATIONS", 2)
    return lambda *words, out="out": cli.main(["reproduce", *map(str, words), "--out", str(tmp_path / out)])


def record_as_human(game_name, seed):
    """A game as the window records it, of someone who holds the left key."""
    recording = Recording(load_game(game_name), seed)
    with contextlib.closing(Recorder(demonstrations_folder())) as recorder:
        while recording.branch.status == "running":
            recording.play(recording.branch.ticks, Action.LEFT, "human")
            recorder.note(recording)
    return recording.branch


def has_ink(path):
    return np.asarray(Image.open(path).convert("L")).min() < 50


def test_the_published_figures_give_the_published_totals():
    assert rollout_bias.win_count(published.CHU_TABLE) == ["3 (2 draws)", "3 (1 draw)", "2 (2 draws)"]
    assert np.array(list(published.CHU_TABLE.values()))[:, :, 0].mean(axis=0).tolist() == [36, 38, 34]
    assert np.array(list(published.PEREZ_TABLE.values()))[:, :, 0].mean(axis=0).tolist() == [21.6, 23.6, 22, 49.2]


def test_fluctuation_ignores_scale_and_sees_a_swap():
    growing = np.outer(np.arange(1, 61), [3, -1])
    swapping = np.array([[1, 0], [0, 5]] * 30)
    settling = np.vstack([swapping[:20], [[0, 5]] * 40])
    assert honey.normalised(growing[4:5]).tolist() == [[0.75, -0.25]]
    assert honey.fluctuation(growing) == (0, 0, 0, 0)
    assert honey.fluctuation(swapping) == (2, 2, 2, 100)
    assert honey.fluctuation(settling) == (2 * 19 / 25, 0, 0, 0)
    assert math.isnan(honey.fluctuation(np.zeros((3, 2)))[1])


def test_rollout_bias_plays_the_games_of_a_gvgai_folder_beside_the_papers(reproduce, tmp_path, capsys):
    for name in VGDL_GAMES:
        corridor(tmp_path / "gvgai" / "gridphysics", name)
    zombies = tmp_path / "gvgai" / "gridphysics" / "survivezombies.txt"
    zombies.write_text(zombies.read_text().replace("coin > Immovable", "coin > Resource").replace("coin", "honey"))
    command = ("rollout-bias", "--quick", "--gvgai", tmp_path / "gvgai")
    assert reproduce(*command) == 0
    assert "official games, 2 games a cell" in capsys.readouterr().out
    episodes, table = rows_of(tmp_path / "out" / "games"), rows_of(tmp_path / "out", "table-1.csv")
    assert [row["Game"] for row in table] == [*VGDL_GAMES, "Win %, all games", "Win Count"]
    own = [row for row in episodes if (row["game"], row["controller"]) == ("zelda", "ES")]
    wins, score = np.mean([(row["status"] == "win", int(row["score"])) for row in own], axis=0)
    assert (table[9]["ES"], table[9]["ES: paper"]) == (f"{100 * wins:.0f} ({score:.1f})", "0 (3.4)")
    assert rows_of(tmp_path / "out", "ablation.csv")[-1]["ES: paper"] == "49.2"
    assert len({row["learner"] for row in rows_of(tmp_path / "out", "figure-1.csv")}) == 4
    assert has_ink(tmp_path / "out" / "figure-1.png")

    assert reproduce(*command, "--no-ablation", out="five") == 0
    five = rows_of(tmp_path / "five", "controllers.csv")
    assert list(five[0]) == ["Game", "Vanilla", "ES", "ES 4+1", "Q-learning", "Linear Q"]
    assert rows_of(tmp_path / "five", "table-1.csv") == table
    assert len(rows_of(tmp_path / "five", "questions.csv")) == 6
    assert not (tmp_path / "five" / "ablation.csv").exists()

    assert reproduce(*command, "--iterations", 7) == 1
    assert reproduce("rapid-roll") == 1
    assert capsys.readouterr().err.count("different experiment") == 2
    (tmp_path / "out" / "reproduction.json").unlink()
    assert reproduce(*command) == 1
    assert "could be replaced" in capsys.readouterr().err
    assert reproduce(*command, out="out/report.md") == 1
    assert "is a file" in capsys.readouterr().err


def test_features_sets_the_es_against_q_learning_in_each_setup(reproduce, tmp_path, monkeypatch):
    monkeypatch.setattr(features, "VGDL_GAMES", ("zelda", "chase"))
    monkeypatch.setattr(features, "SETUPS", features.SETUPS[::4])
    for name in "zelda", "chase":
        corridor(tmp_path / "gvgai" / "gridphysics", name)
    assert reproduce("features", "--iterations", 2, "--repeats", 1, "--gvgai", tmp_path / "gvgai") == 0
    episodes = rows_of(tmp_path / "out" / "games")

    def wins(label):
        return 100 * np.mean([row["status"] == "win" for row in episodes if row["controller"] == label])

    table, questions = rows_of(tmp_path / "out", "wins.csv"), rows_of(tmp_path / "out", "questions.csv")
    assert {row["Features"] for row in table} == {"distances", "path"}
    for row, question in zip(table, questions, strict=True):
        es, q = (wins(f"{learner}, {row['Features']}, {row['Reward']}") for learner in ("ES", "Q-learning"))
        assert [float(row[learner].split()[0]) for learner in ("ES", "Q-learning")] == [es, q]
        assert float(question["Q-learning - ES (95%)"].lstrip("'").split()[0]) == q - es


def test_the_human_column_is_empty_until_there_are_recordings(reproduce, tmp_path, monkeypatch):
    players = [
        ControllerChoice("random", {}, label) for label in ("Random", "Scripted", "FVI", "DQN")
    ]  # games of 10,000 ticks
    monkeypatch.setattr(rapid_roll, "PLAYERS", tuple(players))
    command = ("rapid-roll", "--repeats", 2, "--seeds", 1, "--steps", 512)
    assert reproduce(*command) == 0
    assert [row["Human"] for row in rows_of(tmp_path / "out", "table-1.csv")] == ["", "", "Inf", "", "", "314.7"]
    assert has_ink(tmp_path / "out" / "learning-curve.png")
    played = record_as_human("rapid-roll-hard", 1)
    assert reproduce(*command, "--show") == 0
    human = [row["Human"] for row in rows_of(tmp_path / "out", "table-1.csv")]
    assert human == ["", "", "Inf", f"{played.score:.1f}", "0 of 1", "314.7"]


def test_demonstrations_are_labelled_scripted_unless_they_are_the_users(reproduce, tmp_path, monkeypatch, capsys):
    def train(tasks, number):
        task = tasks[number]
        taught.append((bool(task.demonstrations) and task.settings.demonstration_method, task.seed))
        scores = np.array([0, 10.0 * (number % 3) + task.seed])
        return {
            "steps": np.array([0, 9]),
            "seconds": scores,
            "scores": scores,
            "test_scores": scores,
            "test_wins": scores > 0,
        }

    taught = []
    monkeypatch.setattr(training, "_train", train)
    monkeypatch.setattr(demonstrations, "SCRIPTED_TICKS", 50)
    assert reproduce("demonstrations", "--quick") == 0
    assert taught == [(method, seed) for seed in range(5) for method in (False, "injection", "dqfd")]
    assert "scripted play, not a person's: 50 ticks" in capsys.readouterr().out
    differences = [row["A - B (95%)"] for row in rows_of(tmp_path / "out", "differences.csv")]
    assert differences == ["'+5 (+4 to +6)", "'+10 (+9 to +11)", "'+5 (+4 to +6)"]
    assert has_ink(tmp_path / "out" / "figure-2.png")

    record_as_human("rapid-roll-hard", 1)
    assert reproduce("demonstrations", "--quick") == 1
    assert "its demonstrations are not the same" in capsys.readouterr().err
    assert reproduce("demonstrations", "--quick", out="own") == 0
    assert "your own play" in capsys.readouterr().out


@pytest.mark.usefixtures("reproduce")
def test_train_on_several_seeds_gives_weights_that_play_and_keeps_earlier_runs(tmp_path, capsys):
    command = ["train", "dqn", "rapid-roll-hard", "--seeds", "2", "--seed", "7", "--out", str(tmp_path), "--steps"]
    assert cli.main([*command, "256"]) == 0
    game = load_game("rapid-roll-hard")
    agent = make_controller("dqn", game, weights=str(tmp_path / "seed-8" / "weights.safetensors"))
    assert agent.decide(game.start(0)).action in game.actions
    assert {row["seed"] for row in rows_of(tmp_path, "learning-curve.csv")} == {"7", "8"}
    assert cli.main([*command, "512"]) == 1
    assert "steps = 256" in capsys.readouterr().err


def test_a_batch_resumes_where_it_stopped_and_names_a_damaged_file(tmp_path):
    def work(tasks, number):
        done.append(number)
        return {"value": np.array(tasks[number])}

    done = []
    first = Batch(tmp_path, {"steps": 5}, 3).run(work, [7, 8, 9], InProcess(), "Working")
    next(first)
    first.close()
    batch = Batch(tmp_path, {"steps": 5}, 3)
    assert batch.result(1) is None
    list(batch.run(work, [7, 8, 9], InProcess(), "Working"))
    assert done == [0, 1, 2]
    assert [batch.result(number)["value"] for number in range(3)] == [7, 8, 9]
    with pytest.raises(RollscopeError, match="steps = 5"):
        Batch(tmp_path, {"steps": 6}, 3)
    (tmp_path / "1.npz").write_bytes((tmp_path / "1.npz").read_bytes()[:40])
    with pytest.raises(RollscopeError, match=r"1\.npz is damaged"):
        batch.result(1)
