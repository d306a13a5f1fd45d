"""Puzzles that need the search over macro-actions."""

import random

import numpy as np
import pytest

from rollscope.controllers import make_controller
from rollscope.controllers.planner import regions
from rollscope.controllers.planner.dynamics import find_period
from rollscope.engine.kernels import entry
from support.games import tiny_game

pytestmark = pytest.mark.bounds

FOUNTAINS = """
    BasicGame
        SpriteSet
            door > Door
            crate > Passive
            fountain > SpawnPoint stype=jet {fountain}
            jet > Missile orientation=DOWN speed=0.5
            lever > Immovable
            moat > Immovable
            pebble > Missile singleton=True
            avatar > ShootAvatar stype=pebble rotateInPlace=True
        LevelMapping
            d > door
            c > crate
            f > fountain
            l > lever
            m > moat
        InteractionSet
            avatar wall fountain > stepBack
            avatar EOS > wrapAround
            crate avatar > bounceForward
            crate wall crate fountain moat > undoAll
            jet wall crate > killSprite
            avatar jet moat > killSprite
            pebble wall EOS > killSprite
            lever pebble > transformToAll stype=fountain stypeTo=moat
            door avatar > killSprite
        TerminationSet
            SpriteCounter stype=door win=True
            SpriteCounter stype=avatar win=False
"""
# Each jet must be blocked with a crate, and nothing scores on the way.
JETS = """
    wwwwwwwwfwwwwwfwwwwwfwww
    w                      w
    w                      w
    w  A                   w
    w                      w
    w    c     c     c     w
    w                     dw
    wwwwwwwwwwwwwwwwwwwwwwww
"""


def fountains(level, fountain=""):
    return tiny_game(FOUNTAINS.format(fountain=fountain), level)


def play(game, limit, warm_up=20, **settings):
    """The last state, and the ticks spent waiting. The jets have `warm_up` ticks to reach the floor."""
    planner, state, waits = make_controller("planner", game, **settings), game.start(), 0
    for _ in range(warm_up):
        state.step("NIL")
    while state.status == "running" and state.tick < limit:
        decision = planner.decide(state)
        waits += decision.notes["mode"] == "waiting to think"
        state.step(decision.action)
    return state, waits


def test_macros_solve_a_puzzle_that_single_moves_do_not():
    state, _ = play(fountains(JETS), 400, iterations=150)
    assert state.status == "win"
    assert play(fountains(JETS), state.tick + 100, iterations=150, macros=False)[0].status == "running"


def test_a_line_that_was_found_early_is_begun_early():
    state, waits = play(fountains(JETS), 400, iterations=3000)
    assert state.status == "win"
    assert waits < 30


def test_a_lever_across_a_moat_is_shot():
    level = """
        wwwwwwwwwwwwwwwwfwww
        w                  w
        w                  w
        wlmmmm       A    dw
        w                  w
        wwwwwwwwwwwwwwwwwwww
    """
    assert play(fountains(level), 200, iterations=60)[0].status == "win"


def test_a_search_that_runs_out_of_nodes_tries_more_places_to_use():
    rules = """
        BasicGame
            SpriteSet
                treasure > Immovable hidden=True
                spade > OrientedFlicker limit=1
                avatar > ShootAvatar stype=spade
            LevelMapping
                t > treasure
            InteractionSet
                avatar wall > stepBack
                treasure spade > killSprite
            TerminationSet
                SpriteCounter stype=treasure win=True
    """
    field = [
        "w" * 22,
        "wA" + " " * 19 + "w",
        *["w" + " " * 20 + "w"] * 5,
        "w" + " " * 16 + "t   w",
        *["w" + " " * 20 + "w"] * 2,
    ]
    game = tiny_game(rules, "\n".join([*field, "w" * 22]))
    planner = make_controller("planner", game, iterations=50)
    state = game.start()
    while state.status == "running" and state.tick < 400:
        state.step(planner.decide(state).action)
    assert state.status == "win"
    assert planner._player.deliberation._macros.macros.breadth > 1


def test_with_chance_it_looks_for_a_solution_before_a_move_can_ruin_the_puzzle():
    rules = FOUNTAINS.format(fountain="prob=0.5").replace("avatar jet moat >", "avatar moat >")
    rules = rules.replace(
        "crate wall crate fountain moat > undoAll", "crate wall > undoAll\n            moat crate > killBoth"
    )
    level = """
        wwwwwwwwwwwwwwwwwwwwww
        w         wwwwwwwwwfww
        wA           m dww   w
        w         wwwwwwwwwwww
        w         w
        w      c  w
        w         w
        wwwwwwwwwww
    """
    state, waits = play(tiny_game(rules, level), 59, warm_up=0, iterations=500)
    assert waits > 0
    assert state.status == "win"


@pytest.mark.parametrize(("fountain", "period"), [("", 1), ("cooldown=7", 7), ("cooldown=40", 40), ("prob=0.5", 0)])
def test_the_period_of_an_idle_world(fountain, period):
    game = fountains(JETS, fountain)
    planner = make_controller("planner", game, iterations=200)
    planner.decide(game.start())
    player = planner._player
    player.budget.open(planner.settings, 1.0)
    player.budget.grant(1.0)
    assert find_period(player.probe, player.sim, 0) == period


@entry
def flood(level: regions.RegionMap, start: int, passable: int, walls: int, wanted: int) -> int:
    regions.flood_region(level, start, passable)
    return regions.count_obstacles(level, passable, walls, wanted)


@pytest.mark.parametrize("seed", range(20))
def test_the_region_and_the_obstacles_match_a_plain_search(seed):
    rng, (width, height), (ground, wall, crate, door) = random.Random(seed), (9, 6), (1, 2, 4, 8)
    grid = {(x, y): rng.choices([ground, wall, crate], [5, 1, 3])[0] for x in range(width) for y in range(height)}
    start, goal = rng.sample(sorted(grid), 2)
    grid[start], grid[goal] = ground, door
    crossed = {start: 0}
    for _ in grid:
        for (x, y), count in list(crossed.items()):
            for near in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                if grid.get(near, wall) != wall:
                    crossed[near] = min(crossed.get(near, 99), count + (grid[near] != ground))

    level = regions.RegionMap(width, height, np.zeros(4, bool))
    cells = level.cells.reshape(height + 2, width + 1)
    cells[:] = regions.BORDER
    for (x, y), types in grid.items():
        cells[y + 1, x] = types
    obstacles = flood(level, (start[1] + 1) * (width + 1) + start[0], ground, wall, door)
    assert {(x, y - 1) for y, x in np.argwhere(cells & regions.IN_REGION)} == {c for c, n in crossed.items() if n == 0}
    assert obstacles == (crossed[goal] - 1 if goal in crossed else regions.tuning.MAX_OBSTACLES)
