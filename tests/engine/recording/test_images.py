"""A recording carries its game's own images."""

import pickle
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from safetensors import numpy as safetensors

from rollscope.app.cli import main
from rollscope.app.editing.checking import check
from rollscope.app.editing.draft import Draft
from rollscope.engine import RollscopeError, load_game
from rollscope.engine.drawing import Renderer, images
from rollscope.engine.recording import Recording, load_recording, save_recording, storage
from rollscope.engine.recording.export import export_video
from rollscope.engine.vgdl.sprite_set import MAX_TYPES
from support.recordings import rewrite

RULES = """
BasicGame square_size=10
    SpriteSet
        thing > Immovable img=set/é
        other > Immovable img=__metadata__
        avatar > OrientedAvatar img=set/large
    LevelMapping
        t > thing
        o > other
    InteractionSet
        avatar wall > stepBack
    TerminationSet
        Timeout limit=100
"""
TEAL = (1, 150, 160)


def first_frame(game):
    return Renderer(game, 32).draw(game.start())


@pytest.fixture
def game_file(tmp_path):
    folder, sprites = tmp_path / "root/examples/grid", tmp_path / "root/sprites"
    folder.mkdir(parents=True)
    (sprites / "set").mkdir(parents=True)
    (folder / "game.txt").write_text(RULES, encoding="utf-8")
    (folder / "game_lvl0.txt").write_text("toA")
    rng, notes = np.random.default_rng(0), PngImagePlugin.PngInfo()
    notes.add_text("Author", "someone")
    Image.new("RGB", (5, 5), TEAL).save(sprites / "set/é.png", pnginfo=notes)
    for name, shape in {"__metadata__": (3, 7), "set/large_0": (300, 280, 4), "unused": (2, 2, 3)}.items():
        Image.fromarray(rng.integers(256, size=shape, dtype=np.uint8)).save(sprites / f"{name}.png")
    return folder / "game.txt"


@pytest.fixture
def moved(game_file, tmp_path):
    """A recording whose game and images are gone, and how its first frame looked."""
    game, path = load_game(game_file), tmp_path / "game.rollscope"
    save_recording(Recording.of_actions(game, 0, [5], "human").snapshot(), path)
    frame = first_frame(game)
    shutil.rmtree(tmp_path / "root")
    return path, frame


def test_the_editor_keeps_a_recordings_images(moved):
    path, frame = moved
    draft = Draft.of(load_recording(path).game)
    assert np.array_equal(first_frame(check(draft.source(), images=draft.images).game), frame)


def test_an_experiments_episode_is_saved_with_the_games_images(game_file, tmp_path):
    out = ["--out", str(tmp_path / "out")]
    assert main(["eval", "--games", str(game_file), "--controllers", "random", "--repeats", "1", *out]) == 0
    assert main(["eval", "--recording", "0", *out]) == 0
    saved = load_recording(tmp_path / "out" / "episode-0.rollscope")
    assert np.array_equal(first_frame(saved.game), first_frame(load_game(game_file)))


def test_images_are_shown_elsewhere_and_survive_another_save(moved):
    path, frame = moved
    for _ in range(2):
        recording = load_recording(path)
        assert np.array_equal(first_frame(recording.game), frame)
        save_recording(recording.snapshot(), path)
    assert np.array_equal(first_frame(pickle.loads(pickle.dumps(recording.game))), frame)


def test_only_the_pixels_that_are_drawn_are_passed_on(moved):
    with zipfile.ZipFile(moved[0]) as archive:
        packed = archive.read("images.safetensors")
    assert set(safetensors.load(packed)) == {"img=set/é", "img=__metadata__", "img=set/large"}
    assert b"someone" not in packed


def test_a_video_shows_them(moved, tmp_path):
    list(export_video(load_recording(moved[0]).branch, tmp_path / "a.gif"))
    with Image.open(tmp_path / "a.gif") as gif:
        assert (np.abs(np.array(gif.convert("RGB"), int) - TEAL).max(axis=2) < 30).sum() >= 48 * 48


def test_the_sample_has_its_images():
    game = load_recording(Path(__file__).with_name("orbit-v2.rollscope")).game
    assert (first_frame(game)[:32, :32] == TEAL).all()


@pytest.mark.parametrize(
    "packed",
    [
        b"no arrays",
        (2**40).to_bytes(8, "little"),
        safetensors.save({"img=set/é": np.zeros((2, 2, 4), np.uint8)})[:-1],
        safetensors.save({"img=set/é": np.zeros((2, 2, 4), np.float32)}),
        *(safetensors.save({"img=set/é": np.zeros(shape, np.uint8)}) for shape in [(4,), (0, 2, 4), (1, 257, 4)]),
    ],
    ids=range(7),
)
def test_bad_images_are_refused(moved, packed):
    rewrite(moved[0], images=packed)
    with pytest.raises(RollscopeError, match=r"damaged.*(image|array)"):
        load_recording(moved[0])


def test_a_name_is_never_a_path_and_unused_images_are_dropped(moved, tmp_path):
    rewrite(moved[0], images=safetensors.save({f"img={tmp_path}/out.png": np.zeros((1, 1, 4), np.uint8)}))
    save_recording(load_recording(moved[0]).snapshot(), moved[0])
    assert list(tmp_path.iterdir()) == [moved[0]]
    assert load_recording(moved[0]).game.images == b""


def test_the_limit_fits_any_game_and_is_kept(moved, monkeypatch):
    assert (MAX_TYPES + 2) * images._KEPT_SIDE**2 * 4 + images._MAX_HEADER_BYTES <= storage.MAX_IMAGE_BYTES
    monkeypatch.setattr(storage, "MAX_IMAGE_BYTES", 1000)
    with pytest.raises(RollscopeError, match="limit is 1,000"):
        load_recording(moved[0])
