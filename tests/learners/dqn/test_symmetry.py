"""Weights that are shared over a game's symmetries."""

import numpy as np
import pytest

from rollscope.engine import load_game
from rollscope.engine.frames import Camera
from rollscope.learners.dqn import preset_settings
from rollscope.learners.dqn.backends import make_learner
from rollscope.learners.dqn.layout import Layout
from rollscope.learners.dqn.memory import Minibatch
from rollscope.learners.dqn.symmetry import turns_of
from support.games import tiny_game

pytestmark = pytest.mark.bounds

RULES = """
    BasicGame
        SpriteSet
            wall > Immovable color=GRAY
            coin > Resource color=GOLD limit=9
            avatar > OrientedAvatar healthPoints=3 img=zelda/hero
            {sprite}
        LevelMapping
            w > wall
            c > coin
            x > extra
            A > avatar
        InteractionSet
            avatar wall > stepBack
            coin avatar > collectResource
            {rule}
        TerminationSet
            SpriteCounter stype=avatar limit=0 win=False
"""
LEVEL = np.array([list(row) for row in ("wwwwwwww", "w c  w w", "wcAc   w", "w c x  w", "w  w c w", "wwwwwwww")])
TURNS = [
    (np.fliplr, {"LEFT": "RIGHT", "RIGHT": "LEFT"}),
    (np.flipud, {"UP": "DOWN", "DOWN": "UP"}),
    (np.rot90, {"RIGHT": "UP", "UP": "LEFT", "LEFT": "DOWN", "DOWN": "RIGHT"}),
]


def game_with(sprite="extra > Immovable color=RED", rule="", cells=LEVEL):
    return tiny_game(RULES.format(sprite=sprite, rule=rule), "\n".join(map("".join, cells)))


def trained(game, **changes):
    settings = preset_settings(game, view_columns=5, view_rows=7, device="cpu", **changes)
    layout, generator = Layout(game, settings), np.random.default_rng(0)
    learner, batch = make_learner(layout, settings, layout.first_weights(generator), [game]), Minibatch(settings, 16)
    for _ in range(5):
        batch.frames[:] = generator.integers(0, layout.inks, batch.frames.shape)
        batch.actions[:], batch.returns[:] = generator.integers(0, 5, 16), generator.normal(size=16)
        learner.update(batch, settings, 1e-2)
    return learner


@pytest.mark.parametrize(("turn", "renamed"), TURNS)
def test_a_trained_network_values_the_turned_moves_of_a_turned_level_alike(turn, renamed):
    learner = trained(game_with())
    layout = learner.layout
    layout.named(learner.online)["head.bias"][:] = 0  # one number for each action, which is not shared

    def values(cells, names):
        game = game_with(cells=cells)
        state = game.start()
        for _ in range(6):  # over a coin and up to the wall, whichever way the avatar faced at first
            state.step(names.get("RIGHT", "RIGHT"))
        q = learner.values(Camera(game, layout.design.frame_view()).draw(state)[None, None])[0]
        return [q[layout.actions.index(names.get(action, action))] for action in layout.actions]

    assert np.ptp(values(LEVEL, {})) > 1e-2
    np.testing.assert_allclose(values(turn(LEVEL), renamed), values(LEVEL, {}), atol=1e-5)


def test_torch_shares_weights_as_the_compiled_network_does():
    compiled, reference = trained(game_with()), trained(game_with(), backend="torch")
    np.testing.assert_allclose(compiled.online, reference.arrays()["online"], atol=1e-3)


@pytest.mark.parametrize(
    ("sprite", "rule", "symmetries"),
    [
        ("extra > RandomNPC", "", (True, True, True)),
        ("extra > Missile orientation=DOWN", "", (True, False, False)),
        ("extra > Missile orientation=LEFT", "extra wall > reverseDirection", (True, True, False)),
        ("extra > Immovable orientation=LEFT", "avatar extra > attractGaze", (False, True, False)),
        ("extra > Immovable", "extra avatar > killIfFromAbove", (True, False, False)),
        ("extra > Immovable", "extra avatar > spawnLeft stype=coin", (False, True, False)),
    ],
)
def test_whatever_has_a_direction_rules_out_the_turns_that_change_it(sprite, rule, symmetries):
    assert game_with(sprite, rule).symmetries == symmetries


@pytest.mark.parametrize(
    ("name", "changes", "count"),
    [
        ("zelda", {}, 8),
        ("zelda", {"view": "follow"}, 4),
        ("zelda", {"view_rows": 15}, 1),
        ("zelda", {"width": 64}, 4),
        ("zelda", {"width": 20}, 1),
        ("boulderdash", {}, 2),
        ("rapid-roll-easy", {}, 1),
    ],
)
def test_the_view_and_the_network_must_allow_a_turn_too(name, changes, count):
    game = load_game(name)
    assert len(turns_of([game], Layout(game, preset_settings(game, **changes)))) == count
