"""Two-player games as PettingZoo environments."""

import copy

import numpy as np
import pytest

from rollscope.engine import RollscopeError
from rollscope.engine.frames import View
from support.duels import duel

pytest.importorskip("pettingzoo")

from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils.conversions import parallel_to_aec

from rollscope.engine.gym.parallel import parallel_env

ROOM = "wwwwwww\nwAcs pw\nwf vcBw\nwwwwwww"
LONG = "Timeout limit=30 count_score=True"


def play(env, first, second):
    names = {"player_0": first, "player_1": second}
    return env.step({agent: env.get_action_meanings(agent).index(name) for agent, name in names.items()})


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("observation", ["pixels", "inks", "symbolic", "text"])
def test_it_passes_pettingzoos_own_tests(observation):
    def make():
        return parallel_env(duel(ROOM, endings=LONG), observation=observation, render_mode="rgb_array")

    parallel_api_test(make(), num_cycles=50)
    parallel_seed_test(make, num_cycles=10)
    if observation != "text":  # the test of the turn-taking interface takes only arrays
        api_test(parallel_to_aec(make()), num_cycles=10)


def test_each_agent_has_its_own_actions_rewards_view_and_result():
    game = duel(ROOM, endings="Timeout limit=1 count_score=True")
    env = parallel_env(game, observation="symbolic")
    seen, _ = env.reset(seed=1)
    secret = [kind.name for kind in game.types].index("secret")
    assert [seen[agent][secret].sum() for agent in env.agents] == [1, 0]
    assert ["USE" in env.get_action_meanings(agent) for agent in env.agents] == [False, True]
    assert play(env, "RIGHT", "LEFT")[1] == {"player_0": 1, "player_1": 2}
    _, _, terminated, truncated, infos = play(copy.deepcopy(env), "NIL", "NIL")
    assert all(terminated.values()) and not any(truncated.values())
    assert [info["status"] for info in infos.values()] == ["loss", "win"]
    assert env.game_state.tick == 1


def test_a_dead_player_stays_until_the_tick_limit_cuts_the_game_short():
    env = parallel_env(duel(ROOM, endings="SpriteCounter stype=red limit=0"), observation="inks", repeat=1500)
    env.reset()
    infos = play(env, "NIL", "UP")[4]
    assert not infos["player_1"]["alive"] and len(env.agents) == 2
    _, _, terminated, truncated, _ = play(env, "NIL", "NIL")
    assert all(truncated.values()) and not any(terminated.values()) and not env.agents


@pytest.mark.parametrize("level", ["wA cBw", "wM cMw"])
@pytest.mark.parametrize(("view", "rows"), [(None, ["w@ c&w", "w& c@w"]), (View(7, 1, True), ["  w@ c&", "& c@w  "])])
def test_text_tells_a_player_from_the_other(level, view, rows):
    env = parallel_env(duel(level), observation="text", view=view)
    seen, _ = env.reset()
    rows = rows if env.game_state.avatar.x == 10 else rows[::-1]
    assert [text.splitlines()[1].replace(".", " ") for text in seen.values()] == rows
    assert all("& the other player" in text and text in env.observation_space(agent) for agent, text in seen.items())


def test_mistakes_are_named():
    with pytest.raises(RollscopeError, match="no player 1"):
        parallel_env("zelda")
    env = parallel_env(duel(ROOM))
    with pytest.raises(RollscopeError, match="Call reset"):
        play(env, "NIL", "NIL")
    with pytest.warns(UserWarning, match="levle"):
        env.reset(options={"levle": 1})
    for actions in ({"player_0": 0}, {"player_0": -1, "player_1": 0}, {"player_0": np.zeros(2), "player_1": 0}, [0, 0]):
        with pytest.raises(RollscopeError, match="need a number from 0"):
            env.step(actions)
