"""The pooled view, and batches of games on several levels."""

import random
from collections import Counter

import numpy as np
import pytest

from rollscope.engine import RollscopeError, load_game
from rollscope.engine.frames import Camera, GameBatch, View
from rollscope.engine.frames.painting import BLANK, BORDER
from rollscope.engine.loading import VGDL_GAMES
from rollscope.engine.model import AVATAR, NO_SCENERY, NO_UNDRAWN
from support.games import tiny_game

pytestmark = pytest.mark.bounds

POOLED = View(15, 15, True, 1.0, 1.2, pooled=True)
RULES = """
    BasicGame square_size=10
        SpriteSet
            grass > Immovable color=GREEN
            wall > Immovable color=GRAY
            key > Resource color=GOLD limit=9
            avatar > MovingAvatar healthPoints=3 color=BLUE
        LevelMapping
            . > grass
            w > wall
            k > grass key
            A > grass avatar
        InteractionSet
            avatar wall > stepBack
            key avatar > collectResource
        TerminationSet
            SpriteCounter stype=avatar limit=0 win=False
"""


def cells_around_the_avatar(camera, state):
    """The ink of each cell that is not blank, by its (row, column) on a grid that is centred on the avatar."""
    block, sprites = camera.game.block, state.look(NO_UNDRAWN | NO_SCENERY)
    width, height = camera.game.width * block, camera.game.height * block
    x, y = width / 2, height / 2
    for sprite in sprites[sprites["category"] == AVATAR]:
        centre = sprite["x"] + sprite["width"] / 2, sprite["y"] + sprite["height"] / 2
        x, y = centre if 0 <= centre[0] <= width and 0 <= centre[1] <= height else (x, y)

    def touched(start, end, centre):
        return sorted({(pixel - int((centre - block / 2) // 1)) // block for pixel in range(start, end)})

    cells = {}
    for kind, _, _, left, top, wide, high, dx, dy in sprites.tolist():
        ink = camera.palette.inks[kind, int(dx < 0) if abs(dx) >= abs(dy) else 2 + (dy < 0)]
        columns = touched(max(left, 0), min(left + wide, width), x)
        cells |= {(row, column): ink for row in touched(max(top, 0), min(top + high, height), y) for column in columns}
    (above, *rows, below), (before, *columns, after) = touched(-1, height + 1, y), touched(-1, width + 1, x)
    edges = [((edge, c), (edge + inwards, c)) for c in columns for edge, inwards in ((above, 1), (below, -1))]
    edges += [((r, edge), (r, edge + inwards)) for r in rows for edge, inwards in ((before, 1), (after, -1))]
    cells |= {edge: BORDER for edge, inner in edges if not cells.get(edge) and not cells.get(inner)}
    return {cell: ink for cell, ink in cells.items() if ink != BLANK}


def slowly(camera, state):
    """Each pixel takes the rarest ink of its cells, or the first of equals. The gauges then go on top."""
    view, cells = camera.view, cells_around_the_avatar(camera, state)
    counts = Counter(cells.values()) | Counter({BORDER: 10**9})
    frame = np.zeros((view.rows, view.columns), np.uint8)
    for cell, ink in sorted(cells.items(), key=lambda item: (counts[item[1]], item[0]), reverse=True):
        pixel = [(view.edges(side, 0, 1)[1:-1] < offset).sum() for side, offset in zip(frame.shape, cell, strict=True)]
        frame[tuple(pixel)] = ink
    inks = {kind.name: max(ink, BORDER) for kind, ink in zip(state.game.types, camera.palette.inks[:, 0], strict=True)}
    held = [inks[name] for name, amount in state.resources.items() for _ in range(amount)][: view.columns]
    frame[0, : len(held)] = held
    if state.avatar.health > 0:
        frame[-1, : state.avatar.health] = inks[state.avatar.type]
    return frame


@pytest.mark.parametrize("name", VGDL_GAMES)
@pytest.mark.parametrize("view", [POOLED, View(6, 5, True, 2.0, 1.5, pooled=True)])
def test_pooled_frames_equal_a_slow_painters(name, view):
    game, rng = load_game(name), random.Random(0)
    camera, state = Camera(game, view), game.start(1)
    for _ in range(4):
        np.testing.assert_array_equal(camera.draw(state), slowly(camera, state))
        for _ in range(17):
            state.step(rng.choice(game.actions))


def test_a_far_key_shows_among_walls_and_the_gauges_show_what_is_held():
    game = tiny_game(RULES, "w" * 40 + "\nwAk" + "w" * 35 + "kw\n" + "w" * 40)
    camera, state = Camera(game, View(5, 5, True, pooled=True)), game.start()
    signs = {ink: kind.name[0] for kind, ink in zip(game.types, camera.palette.inks[:, 0], strict=True)} | {BLANK: " "}
    state.step("RIGHT")
    rows = ["".join(signs[ink] for ink in row) for row in camera.draw(state)]
    assert rows == ["k    ", "wwwww", "w awk", "wwwww", "aaa  "]


def test_two_more_rows_hold_the_gauges_clear_of_the_picture():
    game = tiny_game(RULES, "w" * 40 + "\nwAk" + "w" * 35 + "kw\n" + "w" * 40)
    camera, state = Camera(game, View(3, 5, True, pooled=True)), game.start()
    signs = {ink: kind.name[0] for kind, ink in zip(game.types, camera.palette.inks[:, 0], strict=True)} | {BLANK: " "}
    state.step("RIGHT")
    frame = camera.draw(state)
    assert ["".join(signs[ink] for ink in row) for row in frame] == ["k  ", "www", "wak", "www", "aaa"]
    assert signs[camera.onto_screen(frame, state)[6, 10]] == "a"


def test_a_pooled_view_must_follow_the_avatar():
    with pytest.raises(RollscopeError, match="pooled view follows"):
        View(9, 9, pooled=True)


@pytest.mark.parametrize("name", ["zelda", "boulderdash", "frogs"])
@pytest.mark.parametrize("view", [POOLED, View(9, 9, follow=True), View(12, 7)])
def test_a_batch_of_levels_of_different_sizes_plays_as_single_games_do(name, view):
    first, rng = load_game(name), random.Random(1)
    levels = [first, load_game(name, 4), *(first.varied(seed, 1) for seed in range(4))]
    assert len({(level.width, level.height) for level in levels}) > 2
    cameras, batch = {level: Camera(level, view) for level in levels}, GameBatch(Camera(first, view), 3)
    for seed in range(4):  # each place in the batch gets larger and smaller levels, and some share one
        states = [rng.choice(levels).start(seed) for _ in range(3)]
        for index, state in enumerate(states):
            batch.put(index, state)
        for _ in range(15):
            actions = [rng.choice(first.actions) for _ in states]
            batch.step(np.array([first.codes[action] for action in actions], np.uint8))
            for index, (state, action) in enumerate(zip(states, actions, strict=True)):
                state.step(action)
                assert (batch.state(index).game, batch.state(index).data) == (state.game, state.data)
                assert (batch.frames[index] == cameras[state.game].draw(state)).all()


def test_a_batch_refuses_a_state_of_other_rules():
    with pytest.raises(RollscopeError, match="made for zelda, not for frogs"):
        GameBatch(Camera(load_game("zelda"), POOLED), 1).put(0, load_game("frogs").start())
