import itertools
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from rollscope import assets
from rollscope.engine import RollscopeError, load_game
from rollscope.engine.drawing import Renderer, type_colors
from rollscope.engine.drawing.images import our_picture
from rollscope.engine.drawing.motifs import MOTIFS
from rollscope.engine.drawing.renderer import BACKDROP
from rollscope.engine.loading import VGDL_GAMES
from rollscope.engine.model import NO_UNDRAWN, Seen
from support.games import GVGAI, needs_gvgai, tiny_game

RULES = """
BasicGame square_size=10
    SpriteSet
        thing > Immovable {thing}
        avatar > OrientedAvatar
    LevelMapping
        t > thing
    InteractionSet
        avatar wall > stepBack
    TerminationSet
        Timeout limit=100
"""
TEAL = (1, 150, 160)


def users_game(root, thing):
    folder = root / "examples" / "grid"
    folder.mkdir(parents=True, exist_ok=True)
    (root / "sprites" / "set").mkdir(parents=True, exist_ok=True)
    (folder / "game.txt").write_text(RULES.format(thing=thing))
    (folder / "game_lvl0.txt").write_text("t A\n")
    return load_game(folder / "game.txt")


def teal_cells(game, cell_px=20):
    return (Renderer(game, cell_px).draw(game.start()) == TEAL).all(axis=2)


def save_teal(path, side=24):
    Image.new("RGB", (side, side), TEAL).save(path)


@pytest.mark.parametrize("name", VGDL_GAMES)
def test_a_frame_is_the_draw_list_painted_afresh(name):
    game = load_game(name, 1)
    renderer, state = Renderer(game, 9), game.start(1)
    first = renderer.draw(state)
    for action in itertools.islice(itertools.cycle(game.actions[::-1]), 21):
        state.step(action)
    frame = renderer.draw(state)
    assert frame.shape == (9 * game.height, 9 * game.width, 3)
    assert frame.dtype == np.uint8
    assert frame.flags.c_contiguous
    assert np.array_equal(frame, Renderer(game, 9).draw_sprites(state.look(NO_UNDRAWN)))
    assert np.array_equal(first, renderer.draw(game.start(1)))


@pytest.mark.parametrize("file", ["set/a.png", "set/a_0.png"])
def test_a_users_image_fills_its_cell(tmp_path, file):
    game = users_game(tmp_path, "img=set/a")
    save_teal(tmp_path / "sprites" / file)
    teal = teal_cells(game)
    assert teal[:, :20].all()
    assert teal.sum() == 400


def test_shrinkfactor_shrinks_the_picture_about_its_centre(tmp_path):
    game = users_game(tmp_path, "img=set/a shrinkfactor=0.5")
    save_teal(tmp_path / "sprites/set/a.png")
    teal = teal_cells(game)
    assert teal[5:15, 5:15].all()
    assert teal.sum() == 100


@pytest.mark.parametrize("fault", ["damaged", "cut short", "huge", "above", "absolute", "long name", "folder"])
def test_a_bad_image_gets_the_stand_in(tmp_path, fault):
    names = {"above": "../outside", "absolute": (tmp_path / "outside").as_posix(), "long name": "a" * 5000}
    game = users_game(tmp_path, f"img={names.get(fault, 'set/a')}")
    expected = Renderer(game).draw(game.start())
    file = tmp_path / "sprites/set/a.png"
    save_teal(tmp_path / "outside.png")
    if fault == "damaged":
        file.write_bytes(b"no image")
    elif fault == "cut short":
        file.write_bytes((tmp_path / "outside.png").read_bytes()[:50])
    elif fault == "huge":
        Image.new("RGB", (5000, 1), TEAL).save(file)
    elif fault == "folder":
        file.mkdir()
    assert np.array_equal(Renderer(game).draw(game.start()), expected)
    assert (expected[:, :10] != BACKDROP).any()


def test_a_copy_of_a_bundled_game_keeps_its_art(tmp_path):
    for name in ("zelda.txt", "zelda_lvl0.txt"):
        shutil.copy(assets.GAMES / name, tmp_path)
    copy, bundled = load_game(tmp_path / "zelda.txt"), load_game("zelda")
    assert np.array_equal(Renderer(copy).draw(copy.start()), Renderer(bundled).draw(bundled.start()))


@pytest.mark.parametrize(
    ("box", "columns", "rows"),
    [
        ((3, 2, 10, 5), (6, 26), (4, 14)),
        ((-5, -5, 10, 10), (0, 10), (0, 10)),
        ((-(10**9), 0, 10, 10), (0, 0), (0, 0)),
        ((5, 0, 0, 10), (0, 0), (0, 0)),
        ((5, -(10**8), 10**9, 10**9), (10, 60), (0, 20)),
    ],
)
def test_boxes_may_be_anywhere_and_any_size(tmp_path, box, columns, rows):
    game = users_game(tmp_path, "img=set/a")
    save_teal(tmp_path / "sprites/set/a.png")
    sprites = np.zeros(1, Seen.dtype)
    sprites[["type", "x", "y", "width", "height"]] = (2, *box)
    expected = np.zeros((20, 60), bool)
    expected[slice(*rows), slice(*columns)] = True
    assert np.array_equal((Renderer(game, 20).draw_sprites(sprites) == TEAL).all(axis=2), expected)


@pytest.mark.parametrize("make", [lambda: tiny_game(RULES.format(thing=""), "A t"), lambda: load_game("zelda")])
def test_the_avatar_shows_which_way_it_faces(make):
    game = make()
    renderer, state, looks = Renderer(game, 16), game.start(), set()
    for action in ("UP", "LEFT", "DOWN", "RIGHT"):
        state.step(action)
        x, y = (side * 16 // game.block for side in (state.avatar.x, state.avatar.y))
        looks.add(renderer.draw(state)[y : y + 16, x : x + 16].tobytes())
    assert len(looks) == 4


def test_many_types_with_no_image_all_differ():
    names = [f"{stem}{number}" for stem in ("box", "xyz", "floor") for number in range(20)]
    letters = [chr(0x100 + number) for number in range(len(names))]
    rules = "BasicGame\n SpriteSet\n" + "".join(f"  {name} > Immovable color=RED\n" for name in names)
    rules += " LevelMapping\n" + "".join(f"  {letter} > {name}\n" for letter, name in zip(letters, names, strict=True))
    game = tiny_game(rules + " InteractionSet\n TerminationSet\n  Timeout limit=9\n", "Aw" + "".join(letters))
    legend = Renderer(game).legend()
    assert [item.name for item in legend] == ["wall", "avatar", *names]
    assert len({item.image.tobytes() for item in legend}) == len(legend)
    assert len({(0, 0, 0), *map(tuple, type_colors(game))}) == len(game.types) + 1


def test_a_colour_in_a_name_goes_before_others_natural_colours():
    names = ["cherry", "redGhost", "redGhost2"]
    rules = "BasicGame\n SpriteSet\n" + "".join(f"  {name} > Passive\n" for name in names)
    rules += " LevelMapping\n" + "".join(f"  {number} > {name}\n" for number, name in enumerate(names))
    game = tiny_game(rules + " InteractionSet\n TerminationSet\n  Timeout limit=9\n", "A012")
    for item in Renderer(game).legend()[-2:]:
        red, green, blue = item.image[..., :3].mean(axis=(0, 1))
        assert red > 1.2 * max(green, blue), item.name


def test_the_legend_leaves_out_what_cannot_be_seen():
    names = [item.name for item in Renderer(load_game("aliens", 0)).legend()]
    assert sorted(names) == ["avatar", "bomb", "bunker", "laser", "scout", "sky"]


def test_type_colors_do_not_depend_on_the_level():
    assert np.array_equal(type_colors(load_game("aliens", 0)), type_colors(load_game("aliens", 4)))


def test_every_motif_has_its_art_and_its_own_words():
    assert [motif.image for motif in MOTIFS if our_picture(motif.image) is None] == []
    words = [word for motif in MOTIFS for word in motif.words]
    assert len(words) == len(set(words))


@pytest.mark.parametrize("cell_px", [0, -3, 10**6])
def test_an_impossible_size_is_refused(cell_px):
    with pytest.raises(RollscopeError, match="pixels"):
        Renderer(load_game("zelda"), cell_px)


def test_threads_may_share_a_renderer():
    game = load_game("frogs")
    states = [game.start(seed) for seed in range(8)]
    for ticks, state in enumerate(states):
        for _ in range(ticks):
            state.step("NIL")
    with ThreadPoolExecutor(4) as pool:
        frames = list(pool.map(Renderer(game, 8).draw, states))
    assert np.array_equal(frames, list(map(Renderer(game, 8).draw, states)))


def test_pygame_is_loaded_late_and_silently_and_never_started():
    script = """
import sys
from rollscope.engine.drawing import type_colors
assert "pygame" not in sys.modules
from rollscope.engine.drawing import Renderer
assert not sys.modules["pygame"].display.get_init()
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@needs_gvgai
def test_official_games_get_a_different_picture_for_each_type():
    for file in sorted(GVGAI.glob("games/*physics/*_lvl0.txt"))[::5]:
        name = file.name.removesuffix("_lvl0.txt")
        if name != "invest":
            legend = Renderer(load_game(file.with_stem(name))).legend(16)
            assert len({item.image.tobytes() for item in legend}) == len(legend), name
