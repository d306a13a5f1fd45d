"""The DQN weights that ship for the bundled games."""

import random

import pytest

from rollscope import assets
from rollscope.controllers import make_controller
from rollscope.engine import list_levels, load_game
from rollscope.engine.loading import BUNDLED_GAMES, VGDL_GAMES
from rollscope.engine.seeds import make_seeds
from rollscope.learners.dqn import play_games

SEEDS = make_seeds(4, "shipped weights")


def random_play_wins(game, seed):
    state, rng = game.start(seed), random.Random(seed)
    while state.status == "running":
        state.step(rng.choice(game.actions))
    return state.status == "win"


@pytest.mark.parametrize("name", BUNDLED_GAMES)
def test_dqn_plays_every_level_of_every_bundled_game(name):
    for level in list_levels(name):
        game = load_game(name, level)
        assert make_controller("dqn", game).decide(game.start()).action in (*game.actions, "NIL")


def test_all_shipped_weights_are_under_10_mb():
    assert sum(file.stat().st_size for file in assets.WEIGHTS.iterdir()) < 10_000_000


@pytest.mark.parametrize("levels", [(0, 1, 2), (3, 4)], ids=["trained on", "unseen"])
def test_they_win_more_than_random_play_over_the_ten_games(levels):
    games = [load_game(name, level) for name in VGDL_GAMES for level in levels]
    wins = sum(play_games(game, make_controller("dqn", game).policy, SEEDS).wins.sum() for game in games)
    assert wins > sum(random_play_wins(game, seed) for game in games for seed in SEEDS)
