import json
import random
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rollscope import assets
from rollscope.assets.art.build import make_images
from rollscope.engine import list_levels, load_game
from rollscope.engine.drawing.images import our_picture
from rollscope.engine.loading import TWO_PLAYER_GAMES, VGDL_FILES, VGDL_GAMES
from rollscope.engine.model import NO_PERMANENT

WINS = json.loads(Path(__file__).with_name("wins.json").read_text())  # "game level": [seed, each player's letters]
ACTIONS = {"U": "UP", "D": "DOWN", "L": "LEFT", "R": "RIGHT", "F": "USE", "N": "NIL"}
MIRRORED = str.maketrans("LR", "RL")
CONTESTS = ("snowfight", "carrotdash")


def played(game, seed, first, second):
    state = game.start(seed)
    for pair in zip(first, second, strict=True):
        if state.status == "running":
            state.step([ACTIONS[letter] for letter in pair])
    return state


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


@pytest.mark.parametrize("level", range(5))
@pytest.mark.parametrize("name", TWO_PLAYER_GAMES)
def test_every_level_for_two_loads_cleanly_and_can_be_won_by_each(name, level):
    game = load_game(name, level)
    seed, first, second = WINS[f"{name} {level}"]
    assert not game.warnings
    if name in CONTESTS:
        assert played(game, seed, first, second).outcomes == ("win", "loss")
        assert played(game, seed, second.translate(MIRRORED), first.translate(MIRRORED)).outcomes == ("loss", "win")
    else:
        assert played(game, seed, first, second).outcomes == ("win", "win")


@pytest.mark.parametrize("level", range(5))
@pytest.mark.parametrize("name", CONTESTS)
def test_a_contest_favours_neither_side(name, level):
    game, rng = load_game(name, level), random.Random(level)
    opening = WINS[f"{name} {level}"][1]
    for ticks in range(len(opening) + 1):  # both follow a winner's way for a while, so that they meet
        first, second = (opening[:ticks] + "".join(rng.choices("UDLRFN", k=150)) for _ in range(2))
        one = played(game, 0, first, second.translate(MIRRORED))
        other = played(game, 0, second, first.translate(MIRRORED))
        assert (one.scores, one.outcomes, one.tick) == (other.scores[::-1], other.outcomes[::-1], other.tick)


@pytest.mark.parametrize("player", range(2))
@pytest.mark.parametrize("level", range(5))
def test_the_puzzle_needs_both_players(level, player):
    """Every position that one player can reach alone is visited, and some battery is in none of them."""
    start = load_game("gatekeepers", level).start().side(player)
    waiting, seen, untouched = [start], set(), {(s.x, s.y) for s in start.sprites() if s.type == "battery"}
    crate = [kind.name for kind in start.game.types].index("crate")
    while waiting:
        before = waiting.pop(0)
        for action in ("UP", "DOWN", "LEFT", "RIGHT"):
            state = before.copy()
            state.step(("NIL", action) if player else (action, "NIL"))
            sprites, place = state.look(NO_PERMANENT), (state.avatar.x, state.avatar.y)
            position = place, *sprites[sprites["type"] == crate][["x", "y"]].tolist()
            if position not in seen:
                seen.add(position)
                untouched.discard(place)
                waiting.append(state)
    assert untouched


@pytest.mark.parametrize("name", VGDL_FILES)
def test_every_game_has_five_levels_and_art_for_all_it_shows(name):
    assert list(list_levels(name)) == [0, 1, 2, 3, 4]
    shown = {kind for level in range(5) for kind in load_game(name, level).types if kind.drawn and kind.occurs}
    assert [kind.name for kind in shown if our_picture(kind.image or "") is None] == []


def test_the_images_are_what_their_source_builds():
    for name, built in make_images().items():
        with Image.open(assets.SPRITES / f"{name}.png") as shipped:
            assert np.array_equal(shipped.convert("RGBA"), built.convert("RGBA")), name
            assert shipped.getpalette()[:12] == built.getpalette()[:12], name
