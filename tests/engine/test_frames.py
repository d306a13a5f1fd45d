import random

import numpy as np
import pytest

from rollscope.engine import RollscopeError, load_game
from rollscope.engine.frames import CUT, GOING_ON, LOST, REST, WON, Camera, GameBatch, View, choices_of
from rollscope.engine.model import AVATAR, NO_UNDRAWN
from support.games import tiny_game

pytestmark = pytest.mark.bounds

RULES = """
    BasicGame square_size=10
        SpriteSet
            floor > Immovable hidden=True color=GRAY
            coin > Immovable color=GOLD
            fake > Immovable color=GOLD
            trap > Immovable invisible=True color=RED
            lid > Immovable color=BLUE
            avatar > {avatar}
        LevelMapping
            . > floor
            c > floor coin
            f > floor fake
            t > floor trap
            l > floor lid
            u > floor coin lid
        InteractionSet
            coin avatar > killSprite scoreChange=5
            avatar trap > killSprite
        TerminationSet
            SpriteCounter stype=avatar limit=0 win=False
            {ending}
"""


def room(level, avatar="MovingAvatar", ending=""):
    return tiny_game(RULES.format(avatar=avatar, ending=ending), level)


def frame_of(game, view, actions=()):
    state = game.start()
    for action in actions:
        state.step(action)
    return Camera(game, view).draw(state)


def ink_of(game, name):
    return Camera(game, View()).palette.inks[[kind.name for kind in game.types].index(name), 0]


def slowly(camera, state):
    """Each pixel takes the ink of the last box that touches it."""
    game, view, sprites = camera.game, camera.view, state.look(NO_UNDRAWN)
    width, height = game.width * game.block, game.height * game.block
    x, y = (width / 2, height / 2) if view.follow else (0, 0)
    for sprite in sprites[sprites["category"] == AVATAR] if view.follow else ():
        centre = sprite["x"] + sprite["width"] / 2, sprite["y"] + sprite["height"] / 2
        x, y = centre if 0 <= centre[0] <= width and 0 <= centre[1] <= height else (x, y)
    across, down = view.edges(view.columns, width, game.block) + x, view.edges(view.rows, height, game.block) + y
    frame = np.zeros((view.rows, view.columns), np.uint8)

    def paint(left, top, right, bottom, ink):
        columns = (across[:-1] < right - 1e-7) & (across[1:] > left + 1e-7)
        frame[np.ix_((down[:-1] < bottom - 1e-7) & (down[1:] > top + 1e-7), columns)] = ink

    for box in [(-0.5, -0.5, 0, height + 0.5), (width, -0.5, width + 0.5, height + 0.5)]:
        paint(*box, 1)
    for box in [(-0.5, -0.5, width + 0.5, 0), (-0.5, height, width + 0.5, height + 0.5)]:
        paint(*box, 1)
    painted = False
    for kind, _, _, left, top, wide, high, dx, dy in sprites.tolist():
        ink = camera.palette.inks[kind, int(dx < 0) if abs(dx) >= abs(dy) else 2 + (dy < 0)]
        box = max(0, left), max(0, top), min(width, left + wide), min(height, top + high)
        if (ink or painted) and box[0] < box[2] and box[1] < box[3]:
            paint(*box, ink)
            painted = True
    return frame


@pytest.mark.parametrize("name", ["rapid-roll-hard", "frogs", "zelda", "aliens"])
@pytest.mark.parametrize("view", [View(37, 23), View(20, 20, True, 0.5, 1.17), View(15, 9, True, 1.0, 1.6)])
def test_frames_equal_a_slow_painters(name, view):
    game, rng = load_game(name), random.Random(0)
    camera, state = Camera(game, view), game.start(1)
    for _ in range(5):
        np.testing.assert_array_equal(camera.draw(state), slowly(camera, state))
        for _ in range(13):
            state.step(rng.choice(game.actions))


def test_a_following_view_keeps_the_avatar_in_the_middle():
    game, view = room("A.c\n..l"), View(5, 3, follow=True)
    signs = {0: " ", 1: "#"} | {ink_of(game, "avatar"): "A", ink_of(game, "coin"): "c", ink_of(game, "lid"): "l"}
    for actions, rows in (([], [" ####", " #A c", " #  l"]), (["RIGHT"], ["#####", "# Ac#", "#  l#"])):
        assert ["".join(signs[ink] for ink in row) for row in frame_of(game, view, actions)] == rows


@pytest.mark.parametrize("view", [View(8, 2), View(7, 3, follow=True)])
@pytest.mark.parametrize(("shown", "same"), [("A.t.", "A..."), ("A.u.", "A.l."), ("A.f.", "A.c.")])
def test_what_is_invisible_covered_or_alike_makes_no_difference(view, shown, same):
    assert (frame_of(room(shown), view) == frame_of(room(same), view)).all()
    assert (frame_of(room(shown), view) != frame_of(room("Ac.."), view)).any()


def test_an_invisible_avatar_is_not_followed():
    game, view = room("A...c", avatar="MovingAvatar invisible=True"), View(5, 3, follow=True)
    assert (frame_of(game, view) == frame_of(game, view, ["RIGHT"])).all()


def test_an_avatar_that_turns_shows_its_heading():
    game = room("...\n.A.\n...", avatar="OrientedAvatar")
    inks = {frame_of(game, View(1, 1, follow=True), [action]).item() for action in ("LEFT", "RIGHT", "UP", "DOWN")}
    assert len(inks) == 4


def test_values_go_back_to_where_their_pixels_are_on_the_screen():
    game = room("...A.\n....c")
    camera, state = Camera(game, View(3, 3, follow=True)), game.start()
    spread = camera.onto_screen(1.0 * (camera.draw(state) == ink_of(game, "coin")), state)
    assert np.kron([[0, 0, 0, 0, 0], [0, 0, 0, 0, 1]], np.ones((4, 4))).tolist() == spread.tolist()


@pytest.mark.parametrize("name", ["rapid-roll-hard", "aliens"])
def test_a_batch_plays_as_single_states_do(name):
    game, rng = load_game(name), random.Random(1)
    camera, states = Camera(game, View(12, 12, follow=True)), [game.start(seed) for seed in range(3)]
    batch = GameBatch(camera, 3, repeat=3, reward_limit=1)
    for index, state in enumerate(states):
        batch.put(index, state)
    for _ in range(40):
        actions = [rng.choice([*choices_of(game), None]) for _ in states]
        batch.step(np.array([REST if action is None else game.codes[action] for action in actions], np.uint8))
        for index, (state, action) in enumerate(zip(states, actions, strict=True)):
            reward = 0
            for _ in range(3):
                if action and state.status == "running":
                    state.step(action)
                    reward += np.clip(state.reward, -1, 1)
            assert batch.state(index).data == state.data
            assert (batch.frames[index] == camera.draw(state)).all()
            assert action is None or batch.results["reward"][index] == pytest.approx(reward)


@pytest.mark.parametrize(
    ("action", "ending", "outcome"),
    [("RIGHT", "", LOST), ("NIL", "", CUT), ("NIL", "Timeout limit=30 win=True", WON)],
)
def test_only_the_tick_limit_cuts_a_game_short(action, ending, outcome):
    game = room("A.t", ending=ending)
    batch = GameBatch(Camera(game, View(3, 1)), 1, repeat=game.max_ticks + 1)
    batch.put(0, game.start())
    assert batch.results["outcome"][0] == GOING_ON
    batch.step(np.array([game.codes[action]], np.uint8))
    assert batch.results["outcome"][0] == outcome


@pytest.mark.parametrize("arguments", [(0, 4), (4, 1000), (4.5, 4), (4, 4, True, 0), (4, 4, True, 1, 0.5)])
def test_an_impossible_view_is_refused(arguments):
    with pytest.raises(RollscopeError, match="view"):
        View(*arguments)


@pytest.mark.bounds
@pytest.mark.parametrize("name", ["boulderdash", "rapid-roll-hard", "sokoban"])
def test_a_trace_tells_of_every_step_until_the_game_ends(name):
    game = load_game(name)
    camera, state = Camera(game, View(7, 7, follow=True)), game.start(3)
    batch, actions = GameBatch(camera, 2), random.Random(0).choices(game.actions, k=700)
    batch.put(1, state)
    traces = list(batch.trace(1, np.array([game.codes[action] for action in actions], np.uint8)))
    steps = [step for trace in traces for step in zip(*trace, strict=True)]
    for action, (frame, result, data) in zip(actions, steps, strict=False):
        assert state.status == "running"
        state.step(action)
        assert (data, result["exact_reward"]) == (state.data, state.reward) and (frame == camera.draw(state)).all()
    assert len(steps) == len(actions) or state.status != "running"
    assert batch.state(1).data == state.data
