import csv

import pytest

from rollscope.app.cli import main
from rollscope.app.commands import review
from rollscope.engine import Game, GameSource, State
from rollscope.engine.recording import Recording, save_recording, write_action_file
from support import experiments
from support.reviews import dead_end, played


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(review, "compile_with_progress", lambda only_imported: None)
    save_recording(played(dead_end(), "RRRRRRR....").snapshot(), "game.rollscope")


def printed(capsys, *words):
    assert main(["review", *words, "--effort", "0.2"]) == 0
    return capsys.readouterr().out.splitlines()


def test_it_prints_the_death_first_and_then_each_move(capsys):
    lines = printed(capsys, "game.rollscope")
    assert lines[3] == "Tick 2, blunder: RIGHT missed the last way to avoid the death at tick 9."
    assert lines[4].startswith("  Better: UP") and lines[5].startswith("  Proved: ")
    assert [line.split()[:2] for line in lines if line[:6].strip().isdigit()][6:] == [
        ["6", "RIGHT"],
        ["7", "NIL"],
        ["8", "NIL"],
    ]
    assert lines[-1].endswith("1 blunder, 6 already lost.")
    assert not any(line[:6].strip().isdigit() for line in printed(capsys, "game.rollscope", "--brief"))


def test_csv_has_a_row_for_each_move(capsys):
    rows = list(csv.DictReader(printed(capsys, "game.rollscope", "--csv")))
    assert (len(rows), rows[2]["grade"], rows[2]["best"], rows[3]["danger"]) == (9, "blunder", "UP", "1.0")


def test_an_action_file(capsys, tmp_path):
    branch = played(dead_end(), "RRRRRRR....").branch
    write_action_file(branch, "moves.txt")
    (tmp_path / "cave.txt").write_text(branch.game.source.rules)
    (tmp_path / "cave_lvl0.txt").write_text(branch.game.source.layout)
    assert printed(capsys, "moves.txt", "--game", "cave.txt")[3].startswith("Tick 2, blunder")


def test_an_episode_of_an_experiment(capsys, tmp_path):
    experiments.play(experiments.request_for([experiments.corridor(tmp_path)], ["random"], repeats=1), tmp_path / "out")
    ticks = experiments.rows_of(tmp_path / "out")[0]["ticks"]
    assert printed(capsys, "out", "--episode", "0")[-1].startswith(f"{ticks} move")
    assert main(["review", "out"]) == 1
    assert "--episode N" in capsys.readouterr().err
    assert main(["replay", "out", "--episode", "0", "--verify"]) == 0
    assert f"after {ticks} tick" in capsys.readouterr().out


class Still(State):
    def advance(self, action):
        pass

    def draw(self):
        raise NotImplementedError


class Plain(Game):
    actions = ("NIL",)

    def start(self, seed=0):
        return Still(self, seed)


def test_a_game_without_a_compiled_model_is_told_so(capsys, monkeypatch):
    monkeypatch.setattr(review, "_open", lambda arguments: Recording(Plain(GameSource("python", "plain", "0")), 0))
    assert main(["review", "game.rollscope"]) == 1
    assert "compiled model of the game, and plain has none" in capsys.readouterr().err
