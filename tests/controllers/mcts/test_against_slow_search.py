import pytest

from rollscope.controllers import make_controller
from rollscope.engine import load_game
from rollscope.engine.actions import ACTIONS
from support.games import tiny_game
from support.slow_search import SLOW

pytestmark = pytest.mark.bounds

# Types come and go, some pay and some kill, and the game can be won or lost within a rollout.
ORCHARD = """
    BasicGame
        SpriteSet
            avatar > MovingAvatar
            apple > Resource
            crate > Passive
            wasp > RandomNPC
            grub > RandomNPC cooldown=2
            wall > Immovable
        LevelMapping
            a > apple
            c > crate
            g > grub
        InteractionSet
            avatar wall > stepBack
            wasp wall > stepBack
            grub wall > stepBack
            apple avatar > killSprite scoreChange=1
            crate avatar > killSprite
            grub avatar > transformTo stype=wasp
            avatar wasp > killSprite scoreChange=-1
        TerminationSet
            SpriteCounter stype=avatar win=False
            SpriteCounter stype=apple win=True
"""
ORCHARD_LEVEL = """
    wwwwwwww
    w  c  aw
    wA  g  w
    w   a  w
    wwwwwwww
"""

CASES = [
    ("mcts", {}),
    ("mcts", {"ending_weight": None}),
    ("mcts", {"ending_weight": 0.5, "depth": 2, "exploration": 0.3}),
    ("mcts-es", {}),
    ("mcts-es", {"restart_ticks": 2, "knowledge": False}),
    ("mcts-es", {"rescore": False, "max_weight": 6, "sigma": 1}),
    ("mcts-es4", {}),
    ("mcts-q", {}),
    ("mcts-q", {"start_spread": 1, "discount": 0.5, "target_period": 7, "knowledge": False}),
    ("mcts-linear-q", {"target_period": 20}),
]


@pytest.mark.parametrize("game_name", ["orchard", "rapid-roll-hard"])
@pytest.mark.parametrize(("name", "settings"), CASES)
def test_every_visit_value_and_weight_is_that_of_the_slow_search(name, settings, game_name):
    game = tiny_game(ORCHARD, ORCHARD_LEVEL) if game_name == "orchard" else load_game(game_name)
    fast = make_controller(name, game, seed=5, **{"iterations": 30, "depth": 10} | settings)
    slow = SLOW[name](game, 5, fast.settings)
    state = game.start(3)
    while state.status == "running" and state.tick < 4:
        decision = fast.decide(state)
        assert decision.action == slow.decide(state)
        assert_same_tree(decision.tree, slow)
        if name != "mcts":
            assert_same_weights(decision.weights, slow)
        if decision.knowledge:
            assert_same_knowledge(decision.knowledge, slow)
        state.step(decision.action)
    assert state.tick == 4


def assert_same_tree(tree, slow):
    nodes = [slow.root]
    for parent, action in zip(tree.parent[1:], tree.action[1:], strict=True):
        nodes.append(nodes[parent].children[ACTIONS[action]])
    assert len(nodes) == 1 + sum(len(node.children) for node in nodes)
    assert tree.visits.tolist() == [len(node.rewards) for node in nodes]
    assert tree.value.tolist() == pytest.approx([slow.value(node) for node in nodes])


def assert_same_weights(table, slow):
    assert len(table.rows) >= 2
    for row, values in zip(table.rows, table.values.tolist(), strict=True):
        assert values == pytest.approx([slow.weights[row, action] for action in table.columns])


def assert_same_knowledge(table, slow):
    for row, (count, mean) in zip(table.rows, table.values.tolist(), strict=True):
        assert count == slow.counts[row]
        assert mean == pytest.approx(slow.gains[row] / count if count else float("nan"), nan_ok=True)
