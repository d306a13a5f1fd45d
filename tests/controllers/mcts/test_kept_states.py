"""Keeping the states of nodes only saves time. With no room for any, a search must be the very same."""

import numpy as np
import pytest

from rollscope.controllers import make_controller
from rollscope.controllers.mcts import kept_states
from rollscope.engine import load_game
from support.games import tiny_game

pytestmark = pytest.mark.bounds

RULES = """
    BasicGame
        SpriteSet
            seed > Immovable
            fruit > Immovable
            pit > Immovable
        LevelMapping
            s > seed
            p > pit
        InteractionSet
            avatar EOS > stepBack
            fruit avatar > killSprite scoreChange=1
            seed avatar > spawn stype=fruit prob={chance}
            avatar pit > killSprite
        TerminationSet
            SpriteCounter stype=avatar win=False
"""


def garden(chance):
    return tiny_game(RULES.format(chance=chance), "p  s\n A  \ns  s")


def search(game, room, monkeypatch, **budget):
    """All that two moves show, and how many states the last one kept."""
    monkeypatch.setattr(kept_states, "KEPT_BYTES", room)
    agent, state, shown = make_controller("mcts", game, seed=1, depth=6, **budget), game.start(2), []
    agent.explain = True
    for _ in range(2):
        decision = agent.decide(state)
        arrays = decision.tree.visits, decision.tree.value, decision.trails.visits, decision.trails.deaths
        shown.append((decision.action, decision.iterations, decision.simulated_ticks, *map(np.ndarray.tolist, arrays)))
        state.step(decision.action)
    return shown, agent._workers[0].search.kept.count


@pytest.mark.parametrize("budget", [{"iterations": 2000}, {"sim_ticks": 5003}])
@pytest.mark.parametrize("chance", [1, 0.5])
def test_a_search_is_the_same_with_much_little_or_no_room(chance, budget, monkeypatch):
    game = garden(chance)
    (much, many), (little, few), (none, nothing) = (
        search(game, room, monkeypatch, **budget) for room in (10**7, 6000, 0)
    )
    assert much == little == none
    assert many > 50 > few > nothing == 0


@pytest.mark.parametrize("name", ["rapid-roll-hard", "chase"])
def test_no_state_is_kept_that_chance_had_a_part_in(name, monkeypatch):
    game = load_game(name)
    assert search(game, 10**7, monkeypatch, iterations=300) == search(game, 0, monkeypatch, iterations=300)
