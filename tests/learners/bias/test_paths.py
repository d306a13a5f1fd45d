"""Walking distances, path features and what is learned on them, in levels small enough to check by eye."""

import random
from collections import deque

import numpy as np
import pytest

from rollscope.controllers import make_controller
from rollscope.engine import load_game
from rollscope.learners.bias import measured, walking
from rollscope.learners.mapping.cost_map import FAR
from support.games import GVGAI, needs_gvgai, tiny_game

pytestmark = pytest.mark.bounds

RULES = """
    BasicGame
        SpriteSet
            wall > Immovable
            mist > Immovable
            pit > Immovable
            key > Immovable
            door > Immovable
            exit > Immovable
            portal > Portal stype=exit
            secret > Immovable hidden=True
            avatar > MovingAvatar
                bare >
                keyed >
        LevelMapping
            A > bare
            K > keyed
            m > mist
            p > pit
            k > key
            d > door
            i > portal
            o > exit
            s > secret
        InteractionSet
            avatar wall EOS > stepBack
            mist pit > killSprite
            avatar pit > killSprite
            bare door > stepBack
            bare key > transformTo stype=keyed killSecond=True
            door keyed > killSprite
            avatar portal > teleportToExit
        TerminationSet
            SpriteCounter stype=avatar win=False
            SpriteCounter stype=door win=True
"""
HOOK = """
    wwwwwwwwwwwwwwww
    wdwA           w
    w wwwwwwwwwwww w
    w             kw
    wwwwwwwwwwwwwwww
"""


def play(agent, ticks, seed=0):
    state, decisions = agent.game.start(seed), []
    while state.status == "running" and state.tick < ticks:
        decisions.append(agent.decide(state))
        state.step(decisions[-1].action)
    return state, decisions


def settled(level, **settings):
    """An agent that has searched the start of the level twice, so that its map knows what the first search met."""
    agent = make_controller("mcts-path", tiny_game(RULES, level), **{"iterations": 200} | settings)
    agent.decide(agent.game.start(0))
    return agent, agent.decide(agent.game.start(0))


def distances_to(agent, name):
    walking_map = agent._workers[0].search.evaluator.walking
    goal = next(goal for goal, label in walking_map.labels().items() if label == name)
    return walking_map.distances[goal].reshape(agent.game.height, agent.game.width)


def entry_of(table, row, column):
    return table.values[table.rows.index(row), table.columns.index(column)]


def breadth_first(rows):
    found = {(y, x): 0 for y, row in enumerate(rows) for x, letter in enumerate(row) if letter == "k"}
    queue = deque(found)
    while queue:
        y, x = queue.popleft()
        for near in (y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1):
            if near not in found and rows[near[0]][near[1]] != "w":
                found[near] = found[y, x] + 1
                queue.append(near)
    return found


@pytest.mark.parametrize("seed", range(5))
def test_distances_go_around_what_was_found_to_block_and_through_what_was_not(seed):
    rng = random.Random(seed)
    rows = ["w" * 12, "wA wdwwwwwww", "wm wwwwwwwww"]
    rows += ["w" + "".join(rng.choices(" wmk", (12, 4, 2, 0.5), k=10)) + "w" for _ in range(7)] + ["wkwwwwwwwwww"]
    rows = [*rows, "w" * 12]
    agent, decision = settled("\n".join(rows))
    assert entry_of(decision.knowledge, "wall", "blocks") == pytest.approx(1)
    distances, expected = distances_to(agent, "key"), breadth_first(rows)
    for y, x in np.argwhere(np.array([list(row) for row in rows]) != "w").tolist():
        assert distances[y, x] == expected.get((y, x), FAR)


def test_nothing_blocks_until_a_play_out_has_met_it():
    agent = make_controller("mcts-path", tiny_game(RULES, HOOK), iterations=50)
    ways = []
    for _ in range(2):
        agent.decide(agent.game.start(0))
        ways.append(distances_to(agent, "door")[1, 3])
    assert ways == [2, 28]


def test_a_portal_is_a_shortcut_once_it_has_been_taken():
    agent, _ = settled("wwwwwwwwwwwwwwwwwwwww\nwA iwo             dw\nwwwwwwwwwwwwwwwwwwwww")
    assert distances_to(agent, "door")[1, 1] == 2 + 1 + 14


def test_the_features_of_each_action():
    agent, decision = settled("wwwwww\nwpA kw\nww wdw\nwwwwww")
    search = agent._workers[0].search
    agent.game.start(0).load_into(search.simulation.model)
    search.simulation.version += 1
    measured(search.policy.features, search.simulation)
    labels = search.evaluator.walking.labels()
    values = search.policy.features.values[:, :-1].reshape(4, -1, 3)

    def features(name):
        goal = next(goal for goal, label in labels.items() if label == name)
        return {action: tuple(row[goal, :2]) for action, row in zip(agent.game.actions, values, strict=True)}

    assert features("key") == {"UP": (0, 0), "DOWN": (-1, 0), "LEFT": (-1, 0), "RIGHT": (1, 0)}
    assert features("pit") == {"UP": (0, 0), "DOWN": (-1, 0), "LEFT": (1, 1), "RIGHT": (-1, 0)}
    assert features("wall")["UP"] == (0, 1)
    assert entry_of(decision.weights, "pit", "touch") < 0


def test_hidden_types_have_no_features():
    _, decision = settled("wAs kdw")
    assert decision.weights.rows == ("wall", "key", "door", "(unexplored)")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("mcts-path", {}),
        ("mcts-es", {"features": "path", "reward": "progress"}),
        ("mcts-q", {"features": "path", "reward": "progress"}),
        ("mcts-linear-q", {"features": "path", "reward": "progress"}),
    ],
)
def test_it_fetches_a_key_and_walks_the_long_way_to_the_door(name, settings):
    assert play(make_controller(name, tiny_game(RULES, HOOK), iterations=100, **settings), 60)[0].status == "win"


def test_the_papers_reward_leaves_the_wall_once_it_measures_walks():
    game = tiny_game(RULES.replace("door > Immovable", "door > Resource"), HOOK.replace("A", "K").replace("k", " "))
    ends = [play(make_controller("mcts-es", game, iterations=100, reward=r), 60)[0] for r in ("straight", "walking")]
    assert [state.status for state in ends] == ["running", "win"]


def test_it_finds_what_lies_beyond_the_map_of_a_large_level(monkeypatch):
    monkeypatch.setattr(walking, "MAX_DISTANCES", 4 * 11 * 11)
    rows = [["w" if x % 4 == y % 4 == 2 else " " for x in range(60)] for y in range(40)]
    rows[20][29], rows[0][59], rows[39][0] = "A", "k", "d"
    rows[0][0] = rows[39][59] = "w"
    agent = make_controller("mcts-path", tiny_game(RULES, "\n".join(map("".join, rows))), iterations=40)
    assert agent._workers[0].search.evaluator.walking.distances.size == 4 * 11 * 11
    assert play(agent, 400)[0].status == "win"


def test_honey_attracts_and_zombies_repel():
    _, decisions = play(make_controller("mcts-path", load_game("survivezombies"), iterations=100), 200)
    for column in "approach", "touch":
        assert entry_of(decisions[-1].weights, "honey", column) > 0 > entry_of(decisions[-1].weights, "zombie", column)


@pytest.mark.parametrize("name", ["mcts-es", "mcts-es4", "mcts-q", "mcts-linear-q"])
@pytest.mark.parametrize("game", ["zelda", "rapid-roll-hard"])
def test_every_learner_takes_all_features_and_rewards_between_moves(name, game):
    agent = make_controller(name, load_game(game), iterations=20)
    agent.explain = True
    for features in "path", "offsets", "distances":
        for reward in "progress", "walking", "straight":
            agent.configure(features=features, reward=reward)
            decision = agent.decide(agent.game.start(0))
            assert (decision.weights.columns[0] == "approach") == (features == "path")
            assert any(row.endswith(" dx") for row in decision.weights.rows) == (features == "offsets")
            assert np.isfinite([*decision.weights.values.flat, *decision.gauges.values()]).all()
            assert bool(decision.weights_note) == (name == "mcts-q" and features != "path")


@pytest.mark.parametrize("name", ["mcts-q", "mcts-linear-q"])
@pytest.mark.parametrize("features", ["distances", "path"])
def test_the_error_gauge_against_a_transition_worked_by_hand(name, features):
    game = tiny_game(RULES.replace("door > Immovable", "door > Resource"), "K  d")
    policy = make_controller(name, game, features=features, discount=0.5)._workers[0].search.policy
    assert np.isnan(policy.gauges()["mean error"])
    policy.replay.before[0], policy.replay.after[0], policy.replay.stored = 1, 1, 1
    policy.replay.transitions["reward"][0], policy.weights[:], policy.target[:] = 1, 4, 2
    weights = policy.size if policy.linear else 1  # as printed, each weight has an error of its own
    assert policy.gauges()["mean error"] == abs(1 + (0.5 * 2 - 4) * weights)


@needs_gvgai
def test_it_takes_every_official_game():
    for level in sorted(GVGAI.glob("games/*physics/*_lvl0.txt")):
        if "invest" not in level.name:
            game = load_game(level.with_name(level.name.replace("_lvl0", "")))
            _, decisions = play(make_controller("mcts-path", game, iterations=10, max_nodes=100), 4)
            assert all(np.isfinite(decision.weights.values).all() for decision in decisions), game
