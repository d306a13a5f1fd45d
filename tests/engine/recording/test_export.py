import dataclasses

import imageio_ffmpeg
import numpy as np
import psutil
import pytest
from PIL import Image, ImageSequence

from rollscope.engine import RollscopeError, load_game, load_source
from rollscope.engine.drawing import Renderer
from rollscope.engine.drawing.animation import Animation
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
    assert np.abs(last - drawn(branch, 8).ravel()).mean() < 2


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


@pytest.mark.parametrize(
    ("name", "cell_px"), [("zelda", 13), ("boulderdash", 16), ("frogs", 7), ("rapid-roll-easy", 16)]
)
def test_drawing_only_what_changed_gives_the_whole_picture(name, cell_px):
    game, rng = load_game(name), np.random.default_rng(0)
    check_animation(game, cell_px, [str(move) for move in rng.choice(game.actions, 40)])


def test_an_animation_follows_walls_that_join_and_pictures_larger_than_their_sprites():
    zelda = load_game("zelda").source
    rules = zelda.rules.replace("InteractionSet", "InteractionSet\n        wall sword > killSprite")
    rules = rules.replace("> ShootAvatar", "> ShootAvatar shrinkfactor=2.5")
    game = load_source(dataclasses.replace(zelda, rules=rules, layout="wwwww\nwwwkw\nwwwww\nwwwww\nwAwDw\nwwwww"))
    end = check_animation(game, 16, ["RIGHT", "USE", *["NIL"] * 8, "RIGHT", "UP", "USE", "NIL"])
    assert sum(sprite.type == "wall" for sprite in end.sprites()) == game.source.layout.count("w") - 2


def check_animation(game, cell_px, moves):
    renderer, state = Renderer(game, cell_px), game.start()
    picture = np.zeros((*renderer.size[::-1], 3), np.uint8)
    animation = Animation(renderer, picture)
    for move in moves:
        expected = picture.copy()
        for left, top, right, bottom in animation.show(state):
            expected[top:bottom, left:right] = picture[top:bottom, left:right]
        assert np.array_equal(picture, renderer.draw(state)) and np.array_equal(picture, expected)
        state.step(move)
    return state


def test_a_fast_games_gif_leaves_frames_out_and_keeps_its_pace(tmp_path, monkeypatch):
    game = load_game("sokoban")
    monkeypatch.setattr(game, "ticks_per_second", 120)
    list(export_video(Recording.of_actions(game, 0, [5] * 24, "human").branch, tmp_path / "a.gif"))
    with Image.open(tmp_path / "a.gif") as gif:
        *durations, last = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert (min(durations), sum(durations), last) == (20, 200, 1500)
