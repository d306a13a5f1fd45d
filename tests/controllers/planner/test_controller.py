"""What the workbench and experiments rely on."""

import random
import threading

import numpy as np
import pytest

from rollscope.controllers import make_controller
from rollscope.controllers.planner import PlannerSettings
from rollscope.engine import load_game
from rollscope.engine.settings import describe
from support.games import GVGAI, needs_gvgai, tiny_game

GAMES = ["zelda", "sokoban", "rapid-roll-hard"]
SWITCHES = [setting.name for setting in describe(PlannerSettings) if setting.kind is bool]
HUNT = """
    BasicGame
        SpriteSet
            berry > Immovable
            wolf > RandomNPC cooldown=2
        LevelMapping
            b > berry
            x > wolf
        InteractionSet
            avatar wall > stepBack
            wolf wall > stepBack
            berry avatar > killSprite scoreChange=1
            avatar wolf > killSprite
        TerminationSet
            SpriteCounter stype=avatar win=False
"""
YARD = """
    wwwwwwwwwwwwww
    wA  b  x  b  w
    w b  x  b  x w
    w   b  x  b bw
    wwwwwwwwwwwwww
"""


def moves(game, ticks, before_move=lambda planner, state: None, **settings):
    planner, state, played = make_controller("planner", game, seed=3, **settings), game.start(5), []
    while state.status == "running" and state.tick < ticks:
        before_move(planner, state)
        decision = planner.decide(state)
        played.append((decision.action, decision.simulated_ticks, decision.line))
        state.step(decision.action)
    return played


@pytest.mark.parametrize("name", GAMES)
def test_a_seed_plays_alike_whatever_is_analysed_or_explained(name):
    def meddle(planner, state):
        planner.explain = True
        planner.analyse(state, 0.5)
        planner.analyse(state.game.start(9), 2)

    game = load_game(name)
    assert moves(game, 25, iterations=100) == moves(game, 25, meddle, iterations=100)


@pytest.mark.parametrize("name", ["butterflies", "rapid-roll-hard"])
def test_it_cannot_see_the_games_own_random_numbers(name):
    game = load_game(name)
    decisions = [make_controller("planner", game, iterations=300).decide(game.start().fork(seed)) for seed in (1, 2)]
    assert decisions[0].line == decisions[1].line
    np.testing.assert_array_equal(decisions[0].values.values, decisions[1].values.values)


@pytest.mark.bounds
@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("iterations", [1, 20, 200])
def test_any_state_in_any_order_gets_a_move_within_the_budget(name, iterations):
    game, rng = load_game(name), random.Random(0)
    planner, states = make_controller("planner", game, iterations=iterations), [game.start()]
    for _ in range(80):
        state = (states[-1] if rng.random() < 0.7 else rng.choice(states)).copy()
        before = state.data
        decision = planner.decide(state)
        assert state.data == before
        assert decision.action == decision.line[0]
        assert decision.action in (*game.actions, "NIL")
        assert decision.simulated_ticks <= 10 * iterations + 20
        state.step(decision.action if rng.random() < 0.7 else rng.choice(game.actions))
        states.append(state)


@pytest.mark.bounds
@pytest.mark.parametrize("switch", sorted(set(SWITCHES) - {"macros"}))  # which test_macros.py covers
def test_each_switch_changes_the_play(switch):
    game, budget = (load_game("sokoban"), 20) if switch == "deliberation" else (tiny_game(HUNT, YARD), 200)
    assert moves(game, 30, iterations=budget, **{switch: False}) != moves(game, 30, iterations=budget)


def test_an_interrupt_ends_a_long_thought():
    game = load_game("boulderdash")
    planner, decided = make_controller("planner", game, budget_ms=600_000), []
    thinker = threading.Thread(target=lambda: decided.append(planner.decide(game.start())), daemon=True)
    thinker.start()
    while thinker.is_alive():
        planner.interrupt()
        thinker.join(0.01)
    assert decided[0].elapsed_ms < 60_000
    planner.configure(iterations=50)
    assert planner.decide(game.start()).simulated_ticks > 100


@needs_gvgai
@pytest.mark.bounds
def test_it_takes_every_official_game():
    files = [file for file in sorted(GVGAI.glob("games/*physics/*.txt")) if "_lvl" not in file.name]
    assert len(files) == 130
    for file in files:
        if file.stem == "invest":  # it uses an effect that does not exist, and is refused
            continue
        assert moves(load_game(file), 4, iterations=40)


@needs_gvgai
def test_with_chance_it_does_not_wait_again_and_again_for_a_line_that_it_has_found():
    """Goats far from the avatar stand still. Waiting for the search's own tick kept the avatar still too."""
    game = load_game(GVGAI / "games/gridphysics/chase.txt", 3)
    state, planner, waits = game.start(123456789), make_controller("planner", game, 1, iterations=500), 0
    while state.status == "running" and state.tick < 600:
        decision = planner.decide(state)
        waits += decision.notes["mode"] == "waiting to think"
        state.step(decision.action)
    assert waits < state.tick / 3
