"""Positions with a known best move, and games of odd shapes."""

import numpy as np
import pytest

from rollscope.controllers import make_controller
from rollscope.engine import load_game
from support.games import GVGAI, needs_gvgai, tiny_game
from support.slow_search import SLOW

pytestmark = pytest.mark.bounds
LEARNERS = [name for name in SLOW if name != "mcts"]

CORRIDOR = """
    BasicGame
        SpriteSet
            avatar > HorizontalAvatar
            gem > Resource
            pit > Immovable
            wall > Immovable
        LevelMapping
            g > gem
            p > pit
        InteractionSet
            avatar wall > stepBack
            gem avatar > killSprite scoreChange=1
            avatar pit > killSprite
        TerminationSet
            SpriteCounter stype=avatar win=False
            SpriteCounter stype=gem win=True
"""


def play(agent, ticks):
    state = agent.game.start(0)
    while state.status == "running" and state.tick < ticks:
        state.step(agent.decide(state).action)
    return state


@pytest.mark.parametrize("name", SLOW)
def test_walks_to_a_win_and_away_from_a_loss(name):
    assert play(make_controller(name, tiny_game(CORRIDOR, "wpA   gw"), iterations=1000), 10).status == "win"


@pytest.mark.parametrize("name", LEARNERS)
def test_knowledge_leads_to_what_lies_beyond_the_horizon(name):
    game = tiny_game(CORRIDOR, f"w{' ' * 40}A{' ' * 40}gw")
    assert play(make_controller(name, game, iterations=200), 70).status == "win"
    assert play(make_controller(name, game, iterations=200, knowledge=False), 70).status == "running"


def test_linear_q_learns_to_walk_towards_the_gem():
    game = tiny_game(CORRIDOR, f"wg{' ' * 20}A{' ' * 20}w")
    weights = make_controller("mcts-linear-q", game, iterations=100).decide(game.start(0)).weights
    assert weights.columns[weights.values[0].argmax()] == "LEFT"


def test_with_both_switches_off_the_es_controller_is_plain_mcts():
    game = load_game("butterflies")
    plain = make_controller("mcts", game, iterations=30)
    bare = make_controller("mcts-es", game, iterations=30, evolution=False, knowledge=False)
    assert play(plain, 30).data == play(bare, 30).data
    decision = bare.decide(game.start(0))
    assert decision.weights is decision.knowledge is None


def test_equal_actions_are_played_equally_often():
    game = tiny_game(CORRIDOR.replace("Horizontal", "Moving"), "wwwww\nwAwgw\nwwwww")
    agent, state = make_controller("mcts", game, iterations=10), game.start(0)
    _, counts = np.unique([agent.decide(state).action for _ in range(2000)], return_counts=True)
    np.testing.assert_allclose(counts, 2000 / len(game.actions), rtol=0.15)


def test_trails_and_path_show_where_the_avatar_goes_and_dies():
    game = tiny_game(CORRIDOR, "wwwwww\nwpA gw\nwwwwww")
    agent = make_controller("mcts", game, iterations=500)
    agent.explain = True
    decision = agent.decide(game.start(0))
    assert decision.line == ("RIGHT", "RIGHT")
    assert (decision.path // game.block).tolist() == [[2, 1], [3, 1], [4, 1]]
    assert np.argwhere(decision.trails.visits).tolist() == [[1, 1], [1, 2], [1, 3], [1, 4]]
    assert np.argwhere(decision.trails.deaths).tolist() == [[1, 1]]
    assert decision.trails.deaths[1, 1] == decision.trails.visits[1, 1]


def test_trails_of_an_avatar_that_leaves_the_screen_stay_on_its_edge():
    game = tiny_game(CORRIDOR.replace("Horizontal", "Moving"), "A \n  \n g")
    agent = make_controller("mcts", game, iterations=200)
    agent.explain = True
    decision = agent.decide(game.start(0))
    assert decision.trails.visits.sum() == decision.simulated_ticks


@pytest.mark.parametrize("name", SLOW)
def test_a_dead_avatar_in_a_game_that_goes_on(name):
    game = tiny_game(CORRIDOR.replace("SpriteCounter stype=avatar win=False", ""), "wpA gw")
    agent, state = make_controller(name, game, iterations=20), game.start(0)
    agent.explain = True
    state.step("LEFT")
    assert not state.avatar.alive
    assert agent.decide(state).iterations == (20 if state.status == "running" else 0)


@pytest.mark.parametrize("name", SLOW)
def test_one_action_and_no_features(name):
    game = tiny_game(CORRIDOR.replace("gem > Resource", "gem > Immovable"), "wA gw")
    game.actions = game.actions[:1]
    decision = make_controller(name, game, iterations=50).decide(game.start(0))
    assert decision.line == game.actions * 10
    assert decision.tree.visits.tolist() == [50, *range(50, 40, -1)]
    if name in LEARNERS:
        assert decision.knowledge.rows == ()
        assert decision.weights.values.shape == (name == "mcts-linear-q", 1)


@pytest.mark.parametrize("name", LEARNERS)
def test_hundreds_of_features(name):
    letters = [chr(0x4E00 + number) for number in range(244)]
    sprites = "".join(f"\n            t{ord(letter)} > Passive" for letter in letters)
    mapping = "".join(f"\n            {letter} > t{ord(letter)}" for letter in letters)
    rules = CORRIDOR.replace("SpriteSet", "SpriteSet" + sprites).replace("LevelMapping", "LevelMapping" + mapping)
    game = tiny_game(rules, f"wA{''.join(letters)}gw")
    decision = make_controller(name, game, iterations=20).decide(game.start(0))
    assert len(decision.knowledge.rows) == 245
    assert np.isfinite(decision.weights.values).all()


@needs_gvgai
def test_every_search_takes_every_official_game():
    levels = sorted(GVGAI.glob("games/*physics/*_lvl0.txt"))
    games = [level.with_name(level.name.replace("_lvl0", "")) for level in levels if "invest" not in level.name]
    assert len(games) >= 129
    for game in map(load_game, games):
        for name in SLOW:
            agent, state = make_controller(name, game, iterations=3, max_nodes=100), game.start(0)
            agent.explain = True
            for _ in range(2):
                decision = agent.decide(state)
                assert decision.iterations == (3 if state.status == "running" else 0), (game, name)
                assert np.isfinite(decision.tree.value).all() or decision.iterations == 0, (game, name)
                state.step(decision.action)
