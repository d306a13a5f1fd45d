import random
import re

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from rollscope.engine import BUNDLED_GAMES, RollscopeError, load_game
from rollscope.engine.frames import Camera, View
from rollscope.engine.gym.observer import StateObserver
from support.games import tiny_game
from support.random_games import random_game

pytestmark = [pytest.mark.filterwarnings("error", "ignore::ResourceWarning"), pytest.mark.bounds]

VIEWS = [View(), View(15, 15, follow=True), View(20, 12, True, 0.5, 1.17), View(9, 9, True, growth=1.5, pooled=True)]

CELLAR = """
    BasicGame
        SpriteSet
            floor > Immovable hidden=True
            rat > RandomNPC color=RED
            roof > Immovable color=GRAY
            gem > Resource limit=5 color=BLUE
            grass > Immovable color=GREEN
            avatar > ShootAvatar stype=gem speed=1 healthPoints=3
        LevelMapping
            . > floor
            r > floor rat
            X > floor roof
            g > floor gem
            , > floor grass
            A > floor avatar
        InteractionSet
            gem avatar > collectResource killResource=True
            avatar grass > addHealthPoints value=0
            rat EOS > stepBack
            avatar EOS > stepBack
        TerminationSet
            Timeout limit=200 win=True
"""


def some_states(game, ticks=40, every=5):
    rng, state = random.Random(1), game.start(1)
    for tick in range(ticks):
        if tick % every == 0:
            yield state
        state.step(rng.choice(game.actions))


def window(state, rows, columns):
    """The slow way to a following symbolic view."""
    game, avatar = state.game, state.avatar
    down = np.arange(rows) - rows // 2 + (avatar.y + game.block // 2) // game.block
    across = np.arange(columns) - columns // 2 + (avatar.x + game.block // 2) // game.block
    padded = np.pad(state.grid(), [(0, 0), (1, 1), (1, 1)])
    return padded[:, down.clip(-1, game.height) + 1][:, :, across.clip(-1, game.width) + 1]


def assert_observations_are_the_slow_ones(game, views=VIEWS):
    for view in views:
        camera, inks = Camera(game, view), StateObserver(game, observation="inks", view=view)
        pixels = StateObserver(game, view=view)
        for state in some_states(game):
            assert (inks.observe(state) == camera.draw(state)).all()
            assert (pixels.observe(state) == camera.picture(camera.draw(state))).all()
    whole, near = (StateObserver(game, observation="symbolic", view=view) for view in (None, View(7, 4, follow=True)))
    for state in some_states(game, every=13):
        np.testing.assert_array_equal(whole.observe(state), state.grid())
        np.testing.assert_array_equal(near.observe(state), window(state, 4, 7))


@pytest.mark.parametrize("name", BUNDLED_GAMES)
def test_observations_are_the_cameras_frames_and_the_states_grid(name):
    assert_observations_are_the_slow_ones(load_game(name))


def test_so_are_those_of_random_games():
    played = 0
    for seed in range(30):
        try:
            game = tiny_game(*random_game(seed), verbatim=True)
        except RollscopeError:
            continue
        assert_observations_are_the_slow_ones(game, [VIEWS[1 + seed % 2]])
        played += 1
    assert played > 10


def test_a_moving_sprite_passes_behind_a_permanent_one():
    game = tiny_game(CELLAR, "XXXXX\nX.r.X\nXXXXX\nXXXXA")
    assert_observations_are_the_slow_ones(game)
    observer, rat = (
        StateObserver(game, observation="inks", view=View(5, 4)),
        [kind.name for kind in game.types].index("rat"),
    )
    seen = {observer.camera.palette.inks[rat, 0] in observer.observe(state) for state in some_states(game, every=1)}
    assert seen == {True, False}


@pytest.mark.parametrize("observation", ["pixels", "inks", "symbolic", "text"])
@pytest.mark.parametrize("options", [{}, {"view": View(15, 15, follow=True)}, {"vary": True}])
def test_every_level_fits_one_space(observation, options):
    env = gymnasium.make("rollscope/zelda-v0", level=[0, 1], observation=observation, **options)
    check_env(env.unwrapped, skip_render_check=True)
    for level in range(5):
        assert env.reset(options={"level": level})[0] in env.observation_space
    others = gymnasium.make("rollscope/zelda-v0", level=[4], observation=observation, **options)
    assert others.observation_space == env.observation_space


@pytest.mark.parametrize("name", ["zelda", "sokoban"])
def test_a_symbolic_observation_holds_the_whole_of_any_variation(name):
    env = gymnasium.make(f"rollscope/{name}-v0", level=[3, 4], vary=True, observation="symbolic").unwrapped
    for seed in range(25):
        planes, grid = env.reset(seed=seed)[0], env.state.grid()
        np.testing.assert_array_equal(planes[:, : env.game.height, : env.game.width], grid)
        assert planes.sum() == grid.sum()


def test_a_level_that_does_not_fit_scrolls_after_the_avatar():
    env = gymnasium.make("rollscope/vgdl-v0", game=tiny_game(CELLAR, "A.."), observation="symbolic").unwrapped
    with pytest.warns(UserWarning, match="larger than the observation's 3 by 1"):
        env.reset(options={"level": env.game.with_level("AX,gX")})
    for left in (0, 1, 2, 2):
        planes = env.step(env.actions.index("RIGHT"))[0]
        np.testing.assert_array_equal(planes, env.state.grid()[:, :, left : left + 3])


def test_text_has_the_map_its_legend_and_what_the_avatar_holds():
    game = tiny_game(CELLAR, "XXXX\nAg,g")
    state = game.start()
    for _ in range(2):
        state.step("RIGHT")
    assert StateObserver(game, observation="text").observe(state).splitlines() == [
        "Tick 2, score 0, running",
        "RRRR",
        "..@g",
        "Legend: @ avatar, g gem, R roof, . nothing",
        "You are @, facing right, on grass, with health 3 of 3, holding 1 gem.",
        "Actions: 0 USE, 1 LEFT, 2 RIGHT, 3 DOWN, 4 UP, 5 NIL",
    ]
    near = StateObserver(game, observation="text", view=View(5, 3, follow=True)).observe(state)
    assert near.splitlines()[1:4] == ["RRRR ", "..@g ", "     "]


@pytest.mark.parametrize("name", BUNDLED_GAMES)
def test_text_explains_every_symbol_and_names_nothing_hidden(name):
    observer = StateObserver(name, observation="text")
    for state in some_states(observer.game, every=13):
        text = observer.observe(state)
        _, *rows, legend, _, _ = text.splitlines()
        meanings = dict(re.findall(r"[:,] (\S) (\w+)", legend))
        assert text in observer.observation_space
        assert set("".join(rows)) <= meanings.keys()
        assert not {kind.name for kind in state.game.types if kind.hidden} & set(meanings.values())


def test_an_observer_shows_any_state_as_the_environment_does():
    options = {"level": [0, 1], "observation": "symbolic", "full_action_space": True}
    env, observer = gymnasium.make("rollscope/zelda-v0", **options), StateObserver(load_game("zelda", 3), **options)
    env.reset(options={"level": 3, "game_seed": 5})
    state = load_game("zelda", 3).start(5)
    for action in (4, 5, 2, 0):
        state.step(observer.actions[action])
        np.testing.assert_array_equal(env.step(action)[0], observer.observe(state))
    for other in (load_game("frogs").start(), "state"):
        with pytest.raises(RollscopeError):
            observer.observe(other)
