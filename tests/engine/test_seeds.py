import numpy as np

from rollscope.engine import make_seeds
from rollscope.engine.seeds import nth_seed
from support.games import tiny_game

COIN = """
    BasicGame
        SpriteSet
            hive > SpawnPoint stype=wall prob=0.5
        LevelMapping
            h > hive
"""


def heads(seeds):
    game = tiny_game(COIN, "Ah")
    states = [game.start(seed) for seed in seeds]
    for state in states:
        state.step("NIL")
    return sum(len(state.sprites()) - 2 for state in states)


def test_a_series_plays_independent_games_where_neighbouring_seeds_do_not():
    assert heads(range(400)) in (0, 400)
    assert all(160 < heads(make_seeds(400, key)) < 240 for key in range(5))


def test_a_series_never_repeats_and_depends_only_on_its_key():
    series = make_seeds(20_000, 3, "zelda")
    assert len(set(series)) == len(series)
    assert max(series) < 2**31
    assert make_seeds(5, np.int64(3), "zelda") == series[:5]
    assert not set(make_seeds(100, 4, "zelda")) & set(series[:100])
    assert nth_seed(1, 0, "zelda", "0") == 1338266558  # stored results depend on it
