import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

from rollscope.engine import RollscopeError
from rollscope.engine.frames import View
from rollscope.engine.gym.vector import GameVectorEnv

COUNT = 4
FOLLOWING = View(15, 15, follow=True)


def native_and_sync(name, mode=AutoresetMode.NEXT_STEP, **options):
    native = gymnasium.make_vec(f"rollscope/{name}-v0", COUNT, autoreset_mode=mode, **options)
    assert isinstance(native, GameVectorEnv)
    return native, gymnasium.make_vec(f"rollscope/{name}-v0", COUNT, "sync", {"autoreset_mode": mode}, **options)


def random_actions(envs, steps):
    return np.random.default_rng(0).integers(envs.single_action_space.n, size=(steps, envs.num_envs))


def play(envs, steps=40):
    """All that it returns, which later steps must leave as it is."""
    returned = [envs.reset(seed=3)]
    for actions in random_actions(envs, steps):
        returned.append(envs.step(actions))
        ended = returned[-1][2] | returned[-1][3]
        if envs.metadata["autoreset_mode"] is AutoresetMode.DISABLED and ended.any():
            returned.append(envs.reset(options={"reset_mask": ended}))
    return returned


@pytest.mark.bounds
@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("frogs", {"repeat": 2}),
        ("frogs", {"level": [0, 3], "observation": "text", "view": View(5, 5, follow=True), "repeat": 2}),
        ("zelda", {"level": [0, 1], "vary": True, "observation": "symbolic", "repeat": 100, "full_action_space": True}),
        ("frogs", {"vary": True, "observation": "symbolic", "max_episode_steps": 9}),
        ("portals", {"level": [0, 4], "vary": 2, "observation": "inks", "view": FOLLOWING, "max_episode_steps": 9}),
        ("sokoban", {"observation": "inks", "repeat": 700}),
        ("rapid-roll-hard", {"view": View(9, 9, follow=True, pooled=True), "repeat": 11}),
    ],
)
def test_it_equals_single_environments_step_for_step(name, options, mode):
    native, sync = native_and_sync(name, mode, **options)
    assert (native.observation_space, native.action_space) == (sync.observation_space, sync.action_space)
    ours, theirs = play(native, 20), play(sync, 20)
    assert sum((each[2] | each[3]).sum() for each in ours if len(each) == 5) >= COUNT
    for one, other in zip(ours, theirs, strict=True):
        assert data_equivalence(one, other, exact=True)
    assert native.game_seeds == list(sync.get_attr("game_seed"))


def test_reset_takes_a_seed_and_options_for_each_game():
    envs = gymnasium.make_vec("rollscope/zelda-v0", 3, level=[0, 1], render_mode="rgb_array")
    single = gymnasium.make("rollscope/zelda-v0", level=[0, 1], render_mode="rgb_array")
    levels, seeds = [4, None, 2], [7, 7, 9]
    observations, _ = envs.reset(seed=seeds, options={"level": levels})
    for index, picture in enumerate(envs.render()):
        expected, _ = single.reset(seed=seeds[index], options={"level": levels[index]})
        assert (observations[index] == expected).all() and (picture == single.render()).all()
        assert envs.states[index].data == single.unwrapped.state.data
    assert envs.reset(options={"level": 3})[1]["level"].tolist() == ["3"] * 3


def test_the_vector_wrappers_give_what_they_do_over_single_environments():
    def wrapped(envs):
        envs = wrappers.RecordEpisodeStatistics(wrappers.FlattenObservation(wrappers.GrayscaleObservation(envs)))
        return wrappers.DictInfoToList(wrappers.NormalizeReward(wrappers.NormalizeObservation(envs)))

    ours, theirs = (play(wrapped(envs)) for envs in native_and_sync("frogs", view=FOLLOWING))
    episodes = [[info["episode"] for step in each for info in step[-1] if "episode" in info] for each in (ours, theirs)]
    assert episodes[0] and [(e["r"], e["l"]) for e in episodes[0]] == [(e["r"], e["l"]) for e in episodes[1]]
    assert data_equivalence([step[:-1] for step in ours], [step[:-1] for step in theirs])


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_a_copy_goes_on_alike_and_apart(duplicate):
    envs = gymnasium.make_vec("rollscope/frogs-v0", COUNT, level=[0, 1], vary=2, observation="inks", view=FOLLOWING)
    play(envs, 7)
    one, other = ([each.step(actions) for actions in random_actions(envs, 20)] for each in (duplicate(envs), envs))
    assert data_equivalence(one, other, exact=True)


@pytest.mark.parametrize("actions", [[0, 6], [-1, 0], [0, 256], [0], [[0], [0]], [0.5, 1.0], ["UP", "UP"], None])
def test_bad_actions_are_refused_and_nothing_is_played(actions):
    envs = gymnasium.make_vec("rollscope/zelda-v0", 2)
    envs.reset()
    with pytest.raises(RollscopeError):
        envs.step(actions)
    assert envs.step([0, 5])[4]["tick"].tolist() == [1, 1]


@pytest.mark.parametrize("options", [{"num_envs": 0}, {"autoreset_mode": "soon"}, {"max_episode_steps": 0}])
def test_bad_options_are_refused(options):
    with pytest.raises(RollscopeError):
        gymnasium.make_vec("rollscope/zelda-v0", **options)


def test_games_that_need_a_reset_are_not_stepped():
    envs = gymnasium.make_vec("rollscope/sokoban-v0", 2, autoreset_mode="Disabled", repeat=3000)
    with pytest.raises(ResetNeeded):
        envs.step([0, 0])
    with pytest.raises(ResetNeeded):
        envs.reset(options={"reset_mask": np.array([True, False])})
    envs.reset()
    assert envs.step([0, 0])[3].all()
    with pytest.raises(ResetNeeded):
        envs.step([0, 0])
    for options in ({"reset_mask": [1, 0]}, {"level": [0]}):
        with pytest.raises(RollscopeError):
            envs.reset(options=options)


def test_stable_baselines_learns_just_what_it_does_from_single_environments():
    sb3 = pytest.importorskip("stable_baselines3")
    from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

    from rollscope.engine.gym.sb3 import Sb3VecEnv

    options = {"level": [0, 1], "observation": "symbolic", "view": View(5, 5, follow=True), "max_episode_steps": 6}
    native = Sb3VecEnv(gymnasium.make_vec("rollscope/frogs-v0", COUNT, **options))
    singles = DummyVecEnv([lambda: gymnasium.make("rollscope/frogs-v0", **options)] * COUNT)
    ours, theirs = (
        sb3.PPO("MlpPolicy", VecMonitor(envs), n_steps=16, n_epochs=2, seed=0, device="cpu").learn(128)
        for envs in (native, singles)
    )
    lengths = [[episode["l"] for episode in each.ep_info_buffer] for each in (ours, theirs)]
    assert lengths[0] == lengths[1] and min(lengths[0]) < max(lengths[0]) == 6
    np.testing.assert_array_equal(ours.policy.parameters_to_vector(), theirs.policy.parameters_to_vector())
    assert native.env_method("get_action_meanings", indices=0) == singles.env_method("get_action_meanings", indices=0)
