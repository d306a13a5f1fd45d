import imageio_ffmpeg
import numpy as np
import psutil
import pytest
from PIL import Image, ImageSequence

from rollscope.engine import RollscopeError, load_game
from rollscope.engine.recording import Recording
from rollscope.engine.recording.export import CaptionedFrames, export_moves, export_video
from support.recordings import branched_corridor


@pytest.fixture(scope="module")
def branch():
    return Recording.of_actions(load_game("rapid-roll-easy"), 0, [2] * 8, "human").branch


def drawn(branch, tick):
    return np.array(CaptionedFrames(branch).draw(branch.state_at(tick)), int)


def test_a_gif_shows_each_tick_at_the_games_pace(branch, tmp_path):
    shares = list(export_video(branch, tmp_path / "-a b.GIF", 2, 6))
    assert shares == sorted(shares) and shares[-1] == 1
    with Image.open(tmp_path / "-a b.GIF") as gif:
        frames = [(np.array(frame.convert("RGB")), frame.info["duration"]) for frame in ImageSequence.Iterator(gif)]
    assert len(frames) == 5
    for tick, (frame, _) in enumerate(frames, 2):
        assert np.abs(frame - drawn(branch, tick)).max() < 32
    assert sum(ms for _, ms in frames[:4]) == pytest.approx(4000 / branch.game.ticks_per_second, abs=10)


def test_an_mp4_shows_each_tick(branch, tmp_path):
    list(export_video(branch, tmp_path / "game.mp4"))
    facts, *frames = imageio_ffmpeg.read_frames(tmp_path / "game.mp4")
    assert (facts["size"], len(frames)) == (CaptionedFrames(branch).size, 9)
    last = np.frombuffer(frames[-1], np.uint8)
    assert np.argmin([np.abs(last - drawn(branch, tick).ravel()).mean() for tick in range(9)]) == 8


def test_cancelling_keeps_the_old_file_and_ends_ffmpeg(branch, tmp_path):
    others = set(psutil.Process().children())
    path = tmp_path / "game.mp4"
    path.write_text("old")
    export = export_video(branch, path)
    next(export), next(export)
    export.close()
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
    assert set(psutil.Process().children()) <= others


@pytest.mark.parametrize(
    ("name", "ticks", "problem"),
    [
        ("a.avi", (), "gif or .mp4"),
        ("no/a.gif", (), "not saved"),
        ("a.gif", (0, 9), "no tick 9"),
        ("a.gif", (5, 4), "after"),
    ],
)
def test_bad_requests(branch, tmp_path, name, ticks, problem):
    with pytest.raises(RollscopeError, match=problem):
        list(export_video(branch, tmp_path / name, *ticks))
    assert not list(tmp_path.iterdir())


def test_moves_as_a_table(tmp_path):
    export_moves(branched_corridor().branch, tmp_path / "moves.csv")
    rows = (tmp_path / "moves.csv").read_text().splitlines()[1:]
    assert rows == ["0,mcts-q,RIGHT,2,,,3,0.1", "1,mine.py,LEFT,2,,,,", "2,mcts-q,NIL,2,7,70,3,7.1"]
