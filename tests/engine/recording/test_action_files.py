import pytest

from rollscope.engine import RollscopeError, load_game
from rollscope.engine.recording import Recording, is_action_file, read_action_file, write_action_file
from support.games import GVGAI, needs_gvgai, official
from support.recordings import corridor


@pytest.fixture
def path(tmp_path):
    return tmp_path / "actions.txt"


def written(path, moves, level="t Ac g", seed=5):
    recording = Recording(corridor(level), seed)
    for tick, move in enumerate(moves.split()):
        recording.play(tick, move, "human")
    write_action_file(recording.branch, path)
    assert read_action_file(path, recording.game).message is None
    return path.read_text().replace("ACTION_", "").splitlines()


@needs_gvgai
def test_gvgais_own_file_wins_although_its_header_says_otherwise(path):
    read = read_action_file(GVGAI / "actionsFile_aliens_lvl0.txt", official("aliens"))
    assert read.result == ("win", 72, 608)
    assert (
        "claims a loss with 56 points at tick 676, but its actions give a win with 72 points at tick 608"
        in read.message
    )
    write_action_file(read.recording.branch, path)
    theirs = (GVGAI / "actionsFile_aliens_lvl0.txt").read_text().splitlines()
    assert path.read_text().splitlines() == ["-1789618577 1 72 608", *theirs[1:610]]


def test_an_action_that_the_avatar_lacks_is_written_as_nil(path):
    assert written(path, "USE RIGHT RIGHT RIGHT") == ["5 1 2 3", "NIL", "RIGHT", "RIGHT", "RIGHT"]


def test_a_win_scores_at_least_one(path):
    assert written(path, "RIGHT", "Ag") == ["5 1 1 0", "RIGHT"]


def test_nothing_is_written_while_the_avatar_is_dead(path):
    assert written(path, "LEFT " * 10) == ["5 0 -1 9", "LEFT", "LEFT"]


def test_an_unfinished_game_ends_with_escape(path):
    assert written(path, "RIGHT") == written(path, "RIGHT NIL") == ["5 0 2 1", "RIGHT", "ESCAPE"]
    assert written(path, "") == ["5 0 0 0", "ESCAPE"]
    assert written(path, "LEFT LEFT NIL") == ["5 0 -1 9", "LEFT", "LEFT"]


def test_lines_after_escape_are_spare(path):
    path.write_text("5 0 0 0\nACTION_ESCAPE\nACTION_RIGHT\n")
    read = read_action_file(path, corridor())
    assert (read.recording.branch.ticks, read.message) == (1, None)


def test_a_file_as_an_editor_saves_it(path):
    path.write_bytes(b"\xef\xbb\xbf5\t1 2.0 2 \r\naction_right \r\n\tACTION_RIGHT\r\nAction_Right\r\n\r\n")
    assert is_action_file(path)
    assert read_action_file(path, corridor()).message is None


def test_odd_lines_and_a_cut_file_are_pointed_out(path):
    path.write_text("5 1 2 2\nACTION_RIGHT\nACTION_RI")
    message = read_action_file(path, corridor()).message
    assert "cut short" in message and "from line 3" in message and "an unfinished game with 2 points" in message


def test_what_cannot_be_an_action_file(path):
    path.write_text("ACTION_UP\nACTION_UP\n")
    with pytest.raises(RollscopeError, match=r":1: .*first line"):
        read_action_file(path, corridor())
    with pytest.raises(RollscopeError, match="32 bits"):
        written(path, "", seed=2**31)
    with pytest.raises(RollscopeError, match="for VGDL games"):
        write_action_file(Recording(load_game("rapid-roll-easy"), 0).branch, path)
