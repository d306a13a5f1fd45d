import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rollscope import assets
from rollscope.assets.art.build import make_images
from rollscope.engine import list_levels, load_game
from rollscope.engine.drawing.images import our_picture
from rollscope.engine.loading import VGDL_GAMES

WINS = json.loads(Path(__file__).with_name("wins.json").read_text())  # "game level": [seed, a letter for each action]
ACTIONS = {"U": "UP", "D": "DOWN", "L": "LEFT", "R": "RIGHT", "F": "USE", "N": "NIL"}


@pytest.mark.parametrize("level", range(5))
@pytest.mark.parametrize("name", VGDL_GAMES)
def test_every_level_loads_cleanly_and_can_be_won(name, level):
    game = load_game(name, level)
    assert not game.warnings
    seed, letters = WINS[f"{name} {level}"]
    state = game.start(seed)
    for letter in letters:
        state.step(ACTIONS[letter])
    assert (state.status, state.tick) == ("win", len(letters))


@pytest.mark.parametrize("name", VGDL_GAMES)
def test_every_game_has_five_levels_and_art_for_all_it_shows(name):
    assert list(list_levels(name)) == [0, 1, 2, 3, 4]
    shown = {kind for level in range(5) for kind in load_game(name, level).types if kind.drawn and kind.occurs}
    assert [kind.name for kind in shown if our_picture(kind.image or "") is None] == []


def test_the_images_are_what_their_source_builds():
    for name, built in make_images().items():
        with Image.open(assets.SPRITES / f"{name}.png") as shipped:
            assert np.array_equal(shipped.convert("RGBA"), built.convert("RGBA")), name
            assert shipped.getpalette()[:12] == built.getpalette()[:12], name
