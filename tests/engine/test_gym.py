import copy
import pickle
import subprocess
import sys
from textwrap import dedent

import gymnasium
import numpy as np
import pygame
import pytest
from gymnasium.utils.env_checker import check_env

from rollscope.engine import BUNDLED_GAMES, RollscopeError, load_game
from rollscope.engine.drawing import Renderer
from rollscope.engine.frames import View
from support.games import GVGAI, needs_gvgai, official_file

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # a resource may be an earlier test's


@pytest.mark.parametrize("name", BUNDLED_GAMES)
@pytest.mark.parametrize("observation", ["pixels", "symbolic"])
def test_every_game_passes_gymnasiums_checks(name, observation):
    env = gymnasium.make(f"rollscope/{name}-v0", observation=observation)
    check_env(env.unwrapped, skip_render_check=observation == "symbolic")


def test_an_episode_is_the_game_of_that_seed():
    env = gymnasium.make("rollscope/rapid-roll-hard-v0", observation="symbolic", repeat=2, render_mode="rgb_array")
    game = load_game("rapid-roll-hard")
    state, terminated = game.start(7), False
    env.reset(options={"game_seed": 7})
    while not terminated:
        observation, reward, terminated, truncated, info = env.step(0)
        rewards = [(state.step("LEFT"), state.reward)[1] for _ in range(2) if state.status == "running"]
        assert (reward, truncated) == (sum(rewards), False)
        assert (observation == state.grid()).all()
    assert info == {"score": state.score, "tick": state.tick, "status": "loss"}
    assert (env.render() == Renderer(game).draw(state)).all()


@pytest.mark.parametrize(("limit", "is_terminated"), [(5, True), (1999, True), (2000, True), (5000, False)])
def test_a_timeout_terminates_and_the_tick_limit_truncates(tmp_path, limit, is_terminated):
    rules = f"""
        BasicGame
            SpriteSet
                avatar > MovingAvatar
            LevelMapping
                . > wall
            InteractionSet
                avatar wall > stepBack
            TerminationSet
                Timeout limit={limit} win=True
    """
    (tmp_path / "wait.txt").write_text(dedent(rules))
    (tmp_path / "wait_lvl3.txt").write_text(".A.\n")
    env = gymnasium.make("rollscope/vgdl-v0", game=tmp_path / "wait.txt", level=3, repeat=3000)
    env.reset()
    assert env.step(0)[2:4] == (is_terminated, not is_terminated)


def test_a_view_shapes_the_pixels():
    view = View(9, 7, follow=True)
    inks, pixels = (gymnasium.make("rollscope/zelda-v0", observation=kind, view=view) for kind in ("inks", "pixels"))
    assert pixels.observation_space.shape == (7, 9, 3)
    np.testing.assert_array_equal(
        pixels.reset(seed=1)[0], inks.unwrapped.observer.camera.picture(inks.reset(seed=1)[0])
    )


@pytest.mark.parametrize(
    "options",
    [
        {"observation": "pixel"},
        {"repeat": 0},
        {"level": 99},
        {"game": None},
        {"view": (9, 9)},
        {"view": View(follow=True, growth=1.2), "observation": "symbolic"},
        {"level": []},
        {"level": [0, 99]},
        {"level": [[0]]},
        {"level": [load_game("zelda"), load_game("frogs")]},
        {"vary": 0.5},
        {"vary": -1},
        {"vary": 10**6},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(RollscopeError):
        gymnasium.make("rollscope/zelda-v0", **options)


@pytest.mark.parametrize("options", [{"levle": 1}, {"game_seed": "7"}, {"level": 99}, {"level": 0.5}])
def test_bad_reset_options_are_refused(options):
    with pytest.raises(RollscopeError):
        gymnasium.make("rollscope/zelda-v0").reset(options=options)


def test_neighbouring_seeds_start_independent_games_that_can_be_played_again():
    envs = gymnasium.make_vec("rollscope/zelda-v0", num_envs=40, vectorization_mode="sync", observation="symbolic")
    envs.reset(seed=0)
    seeds = envs.unwrapped.get_attr("game_seed")
    assert min(np.diff(sorted(seeds))) > 1000
    env = envs.unwrapped.envs[3].unwrapped
    assert env.state.data == env.game.start(seeds[3]).data
    env.reset(seed=3)
    assert env.game_seed == seeds[3]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copied_environment_goes_on_alike_and_apart(duplicate):
    env = gymnasium.make("rollscope/aliens-v0", render_mode="rgb_array", repeat=5)
    env.reset(seed=1)
    env.render()
    twin = duplicate(env)
    for one, other in zip(*([each.step(0)[0], each.render(), each.reset()[0]] for each in (env, twin)), strict=True):
        np.testing.assert_array_equal(one, other)
    env.step(0)
    assert twin.unwrapped.state.tick == 0


def test_episodes_draw_their_levels_and_a_reset_can_name_one(tmp_path):
    env = gymnasium.make("rollscope/zelda-v0", level=[0, 1, 2], observation="inks")
    env.reset(seed=0)
    played = [(env.reset()[1]["level"], env.unwrapped.game.level, env.step(0)[4]["level"]) for _ in range(30)]
    assert set(played) == {(level,) * 3 for level in "012"}
    (tmp_path / "mine.txt").write_text(load_game("zelda", 3).source.layout)
    for level in (3, tmp_path / "mine.txt"):
        env.reset(options={"level": level, "game_seed": 4})
        assert env.unwrapped.state.data == load_game("zelda", 3).start(4).data
    assert env.reset()[1]["level"] in "012"


@pytest.mark.parametrize(("vary", "different"), [(True, 20), (2, 4)])
def test_a_games_seed_decides_its_variation(vary, different):
    one, other = (gymnasium.make("rollscope/zelda-v0", level=[0, 1], vary=vary).unwrapped for _ in range(2))
    one.reset(seed=0)
    levels = set()
    for _ in range(20):
        one.reset()
        other.reset(options={"game_seed": one.game_seed})
        assert (one.game.source, one.state.data) == (other.game.source, other.state.data)
        levels.add(one.game.level_identity)
    assert len(levels) == different


def test_short_episodes_share_a_variation_and_each_can_be_played_again():
    one, other = (gymnasium.make("rollscope/zelda-v0", level=[0, 1], vary=True).unwrapped for _ in range(2))
    one.reset(seed=0)
    first, levels, seeds = one.state.data, [], set()
    for _ in range(50):
        levels.append(one.game.level_identity)
        seeds.add(one.game_seed)
        for _ in range(8):
            one.step(0)
        one.reset()
    assert levels == [levels[0]] * 25 + [levels[-1]] * 25 and levels[0] != levels[-1] and len(seeds) > 40
    one.step(0)
    one.reset()
    other.reset(options={"game_seed": one.game_seed})
    assert (one.game.source, one.state.data) == (other.game.source, other.state.data)
    one.step(0)
    one.reset(seed=0)
    assert one.state.data == first


def test_a_game_without_level_text_cannot_vary():
    with pytest.raises(RollscopeError, match="does not have"):
        gymnasium.make("rollscope/rapid-roll-easy-v0", vary=True)


@pytest.mark.parametrize("name", ["aliens", "sokoban", "rapid-roll-easy"])
def test_the_full_action_space_is_the_same_in_every_game(name):
    env = gymnasium.make(f"rollscope/{name}-v0", full_action_space=True).unwrapped
    assert env.get_action_meanings() == ["NIL", "UP", "DOWN", "LEFT", "RIGHT", "USE"]
    env.reset()
    state = env.state.copy()
    for index, action in enumerate(env.get_action_meanings()):
        state.step(action)
        env.step(np.array(index))
        assert env.state.data == state.data


def test_the_keys_are_the_windows():
    env = gymnasium.make("rollscope/aliens-v0").unwrapped
    meanings = {key: env.get_action_meanings()[action] for (key,), action in env.get_keys_to_action().items()}
    left, right = (
        dict.fromkeys([pygame.K_LEFT, pygame.K_a], "LEFT"),
        dict.fromkeys([pygame.K_RIGHT, pygame.K_d], "RIGHT"),
    )
    assert meanings == left | right | {pygame.K_SPACE: "USE", pygame.K_x: "NIL"}
    assert isinstance(env.metadata["render_fps"], int)


def test_a_state_that_is_held_follows_the_game_and_one_can_be_put_back():
    env = gymnasium.make("rollscope/zelda-v0").unwrapped
    first, _ = env.reset(seed=0)
    held, saved, kept = env.state, env.state.copy(), first.copy()
    after = env.step(2)[0]
    assert held.tick == 1 and (first == kept).all() and (after != first).any()
    env.reset(options={"level": 4})
    env.state = saved
    np.testing.assert_array_equal(env.step(2)[0], after)


@pytest.mark.parametrize("action", [-1, 6, 0.5, "LEFT", [0], None])
def test_a_bad_action_is_refused(action):
    with pytest.raises(RollscopeError, match="from 0 to 5"):
        gymnasium.make("rollscope/zelda-v0").unwrapped.step(action)


@pytest.mark.parametrize(
    "imports",
    [
        "import gymnasium, rollscope.engine",
        "import rollscope.engine, gymnasium",
    ],
)
def test_importing_the_engine_registers_the_games_in_either_order(imports):
    code = f"{imports}; gymnasium.spec('rollscope/zelda-v0')"
    subprocess.run([sys.executable, "-c", code], check=True)


@needs_gvgai
@pytest.mark.bounds
def test_every_official_game_is_an_environment():
    files = [
        official_file(path.name) for path in GVGAI.glob("traces/*") if not path.name.startswith(("generated", "invest"))
    ]
    assert len(files) == 129
    for file in files:
        for observation in ("pixels", "symbolic"):
            env = gymnasium.make("rollscope/vgdl-v0", game=file, observation=observation)
            env.reset(seed=0)
            frame, state = env.step(env.action_space.n - 1)[0], env.unwrapped.state
            camera = env.unwrapped.observer.camera
            assert (frame == (camera.picture(camera.draw(state)) if camera else state.grid())).all(), file


def test_a_two_player_game_is_refused_but_one_side_of_it_plays(tmp_path):
    rules = """
        BasicGame no_players=2
            SpriteSet
                first > MovingAvatar
                second > MovingAvatar
            LevelMapping
                A > first
                B > second
            InteractionSet
                first second > stepBack
            TerminationSet
                Timeout limit=9 win=True,False
    """
    (tmp_path / "duel.txt").write_text(dedent(rules))
    for level, text in enumerate(["A B\n", "A  B\n"]):
        (tmp_path / f"duel_lvl{level}.txt").write_text(text)
    with pytest.raises(RollscopeError, match="two-player game"):
        gymnasium.make("rollscope/vgdl-v0", game=tmp_path / "duel.txt")
    env = gymnasium.make("rollscope/vgdl-v0", game=load_game(tmp_path / "duel.txt").side(1), level=[0, 1], repeat=20)
    env.reset(options={"level": 1})
    assert env.step(0)[2:] == (
        True,
        False,
        {"score": 0, "tick": env.unwrapped.state.tick, "status": "loss", "level": "1"},
    )
