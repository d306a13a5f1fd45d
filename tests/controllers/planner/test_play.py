"""Tiny games, each of which needs one of the planner's abilities."""

import numpy as np
import pytest

from rollscope.controllers import make_controller
from rollscope.engine import load_game
from support.games import tiny_game

pytestmark = pytest.mark.bounds

CRATES = """
    BasicGame
        SpriteSet
            pit > Immovable
            crate > Passive
        LevelMapping
            o > pit
            c > crate
        InteractionSet
            avatar wall > stepBack
            crate avatar > bounceForward
            crate wall crate > undoAll
            crate pit > killBoth scoreChange=1
        TerminationSet
            SpriteCounter stype=crate win=True
"""
# The first crate goes into the near pit in one push, after which the others cannot both be sunk.
WAREHOUSE = """
    wwwwwwwww
    wo      w
    w  w c  w
    wAco  w w
    w   c   w
    w  w   ow
    wwwwwwwww
"""
ERRAND = """
    BasicGame
        SpriteSet
            gate > Immovable
            token > Resource limit=1
            lava > Immovable
            inlet > Portal stype=outlet
            outlet > Immovable
            rover > RandomNPC
            cart > Missile orientation=LEFT
        LevelMapping
            g > gate
            t > token
            x > lava
            i > inlet
            o > outlet
            r > rover
            c > cart
        InteractionSet
            avatar wall > stepBack
            rover wall > stepBack
            cart wall > reverseDirection
            avatar lava rover cart > killSprite
            avatar inlet > teleportToExit
            token avatar > collectResource
            gate avatar > killIfOtherHasMore resource=token limit=1
        TerminationSet
            SpriteCounter stype=gate win=True
            SpriteCounter stype=avatar win=False
"""
# A caged rover makes the world one of chance. Nothing scores, and the way to the token first leads away from it.
MAZE = """
    wwwwwwwwwwwwwwwwwwwwww
    wA                   w
    wwwwwwwwwwwwwwwwwwww w
    wt                   w
    wwwwwwwwwwww wwwwwwwww
    wg           w r     w
    wwwwwwwwwwwwwwwwwwwwww
"""


def play(game, limit, seed=0, **settings):
    """The last state and all decisions."""
    planner, state, decisions = make_controller("planner", game, seed=seed, **settings), game.start(seed), []
    while state.status == "running" and state.tick < limit:
        decisions.append(planner.decide(state))
        state.step(decisions[-1].action)
    return state, decisions


def successors(layer, seen):
    for state in layer:
        for action in (*state.game.actions, "NIL"):
            child = state.copy()
            child.step(action)
            if child.fingerprint() not in seen:
                seen.add(child.fingerprint())
                yield child


def shortest_win(game):
    layer, seen = [game.start()], set()
    while all(state.status != "win" for state in layer):
        layer = list(successors(layer, seen))
    return layer[0].tick


def test_a_puzzle_too_large_for_one_move_is_solved_by_thinking_over_many():
    game = tiny_game(CRATES, WAREHOUSE)
    state, decisions = play(game, 600, iterations=30)
    assert state.status == "win"
    waits = [decision for decision in decisions if decision.notes["mode"] == "waiting to think"]
    assert len(waits) > 1
    assert {decision.action for decision in waits} == {"NIL"}


def test_a_search_whose_states_overflow_its_memory_still_finds_the_win(monkeypatch):
    monkeypatch.setattr("rollscope.controllers.planner.tuning.RING_BYTES", 16384)
    assert play(tiny_game(CRATES, WAREHOUSE), 600, iterations=500)[0].status == "win"


def test_a_search_that_runs_out_of_nodes_settles_for_what_it_found(monkeypatch):
    monkeypatch.setattr("rollscope.controllers.planner.tuning.MAX_NODES", 128)
    assert play(tiny_game(CRATES, WAREHOUSE), 60, iterations=100)[0].score >= 1


def test_a_short_puzzle_is_won_in_the_fewest_moves():
    game = tiny_game(CRATES, "wwwwwww\nwA    w\nw  c  w\nw    ow\nwwwwwww")
    state, _ = play(game, 50, iterations=2000)
    assert (state.status, state.tick) == ("win", shortest_win(game))


def test_targets_lead_through_a_maze_that_is_far_longer_than_the_horizon():
    settings = {"iterations": 100, "horizon": 6, "exploration": False}
    state, decisions = play(tiny_game(ERRAND, MAZE), 300, **settings)
    assert state.status == "win"
    assert {"token", "gate"} <= {decision.notes.get("target") for decision in decisions}
    assert play(tiny_game(ERRAND, MAZE), 300, targets=False, **settings)[0].status == "running"


def test_it_goes_through_a_portal_and_between_moving_dangers():
    level = """
        wwwwwwwwwwww
        wA t  iw r w
        wwwwwwwwwwww
        wo xxxxxxxxw
        w    c     w
        w c     c  w
        wxxxxxxxx gw
        wwwwwwwwwwww
    """
    assert play(tiny_game(ERRAND, level), 200, iterations=500)[0].status == "win"


def test_moves_that_kill_for_certain_or_by_chance_are_ruled_out():
    level = """
        wwwwwwww
        w  x   w
        w  A r w
        w      w
        wwwwwwww
        wg     w
    """
    decisions = [play(tiny_game(ERRAND, level), 1, seed, iterations=2000)[1][0] for seed in range(10)]
    assert all("UP" in decision.values.unsafe and decision.action not in ("UP", "RIGHT") for decision in decisions)
    assert sum(set(decision.values.unsafe) == {"UP", "RIGHT"} for decision in decisions) >= 8


def test_a_move_that_is_fatal_only_some_ticks_later_is_ruled_out():
    # Only the niche is out of the carts' way, and there is just time to get there.
    level = """
        wwwwwwwwww
        wwww wwwwg
        w  A  cc w
        wwwwwwwwww
    """
    game = tiny_game(ERRAND, level)
    doomed = []
    for action in (*game.actions, "NIL"):
        layer = [game.start()]
        layer[0].step(action)
        assert layer[0].status == "running"
        for _ in range(15):
            layer = [state for state in successors(layer, set()) if state.status == "running"]
        if not layer:
            doomed.append(action)
    assert 0 < len(doomed) < 5
    assert set(play(game, 1, iterations=2000)[1][0].values.unsafe) == set(doomed)


def test_an_explained_decision_shows_its_target_path_and_trails():
    game = tiny_game(ERRAND, MAZE)
    planner, state = make_controller("planner", game, iterations=300, exploration=False), game.start()
    planner.explain = True
    while (decision := planner.decide(state)).notes.get("target") != "token" and state.tick < 100:
        state.step(decision.action)
    half = game.block // 2
    assert decision.target == (game.block + half, 3 * game.block + half)
    assert decision.path[0].tolist() == [state.avatar.x + half, state.avatar.y + half]
    assert len(decision.path) == len(decision.line) + 1
    assert decision.trails.visits.sum() == decision.simulated_ticks - 1  # one more predicts the chosen move
    values = decision.values
    assert values.values[values.actions.index(decision.action)] == np.nanmax(values.values)


def test_it_learns_what_each_type_does():
    level = """
        wwwwwww
        wx A tw
        wwwwwww
        wg  r w
    """
    _, decisions = play(tiny_game(ERRAND, level), 2, iterations=500, deliberation=False)
    table = decisions[-1].knowledge
    known = {
        row: dict(zip(table.columns, values, strict=True)) for row, values in zip(table.rows, table.values, strict=True)
    }
    assert (known["wall"]["blocks"], known["wall"]["kills"]) == (1, 0)
    assert known["lava"]["kills"] == 1
    assert known["token"]["worth"] > 10 * max(known["wall"]["worth"], known["lava"]["worth"])
    assert "gate" not in known


def test_it_stays_alive_in_hard_rapid_roll():
    state, _ = play(load_game("rapid-roll-hard"), 500, iterations=1000)
    assert state.status == "running"


def test_while_points_come_freely_a_distant_setback_is_not_worth_the_whole_budget(monkeypatch):
    def work():
        _, decisions = play(load_game("rapid-roll-hard"), 120, iterations=10_000)
        return sum(decision.simulated_ticks for decision in decisions[60:])

    at_ease = work()
    monkeypatch.setattr("rollscope.controllers.planner.tuning.HIGH_PROGRESS_RATE", 2.0)
    assert at_ease < 0.7 * work()


def test_path_distances_match_a_plain_search_once_walls_are_known():
    game = tiny_game(ERRAND, MAZE)
    planner, state = make_controller("planner", game, iterations=200), game.start()
    planner.decide(state)
    ground = {
        (x, y) for y, row in enumerate(MAZE.split("\n")[1:-1]) for x, mark in enumerate(row.strip()) if mark != "w"
    }
    expected, layer, distance = {}, {(1, 1)}, 0
    while layer:
        expected |= dict.fromkeys(layer, distance)
        around = {(x + dx, y + dy) for x, y in layer for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))}
        layer, distance = (around & ground) - set(expected), distance + 1
    reach = planner._player.targets.from_avatar.reshape(game.height, game.width)
    assert {(x, y): reach[y, x] for x, y in ground if reach[y, x] < 1000} == expected


SLOW = CRATES.replace("crate > Passive", "crate > Passive\n            avatar > MovingAvatar cooldown=4")


def test_a_puzzle_is_solved_although_the_avatars_cooldown_cannot_be_seen():
    state, decisions = play(tiny_game(SLOW, WAREHOUSE), 1500, iterations=200)
    assert state.status == "win"
    assert "following a solution" in {decision.notes["mode"] for decision in decisions}


ORCHARD = """
    BasicGame
        SpriteSet
            tree > SpawnPoint stype=fruit cooldown=6 prob=0.9
            fruit > Flicker limit=3
            exit > Door
            vase > Immovable
            stick > OrientedFlicker limit=1
            rover > RandomNPC
            avatar > ShootAvatar stype=stick
        LevelMapping
            t > tree
            e > exit
            v > vase
            r > rover
        InteractionSet
            avatar wall vase > stepBack
            rover wall > stepBack
            fruit avatar > killSprite scoreChange=1
            vase stick > killSprite
            exit avatar > killSprite
        TerminationSet
            SpriteCounter stype={goal} win=True
"""


def test_points_that_never_run_out_do_not_keep_it_from_what_it_has_not_reached():
    level = "\n".join(["w" * 64, "wAt" + " " * 56 + "ewr w", "w" * 64])
    state, _ = play(tiny_game(ORCHARD.format(goal="exit"), level), 900, iterations=20)
    assert state.status == "win"
    assert state.score > 10


def test_a_target_that_only_a_shot_removes_is_shot_although_that_scores_nothing():
    level = """
        wwwwwwwwwwwwwwwwwwww
        wv      v      vwr w
        w   A           wwww
        wv      v      vw
        wwwwwwwwwwwwwwwww
    """
    assert (
        play(tiny_game(ORCHARD.format(goal="vase"), level), 250, iterations=100, exploration=False)[0].status == "win"
    )


def test_it_does_not_shoot_for_points_what_it_could_collect():
    rules = """
        BasicGame
            SpriteSet
                token > Resource limit=1
                gate > Immovable
                dart > Missile speed=1
                avatar > ShootAvatar stype=dart
            LevelMapping
                t > token
                g > gate
            InteractionSet
                avatar wall > stepBack
                dart wall > killSprite
                token avatar > collectResource
                token dart > killSprite scoreChange=5
                gate avatar > killIfOtherHasMore resource=token limit=1
            TerminationSet
                SpriteCounter stype=gate win=True
    """
    level = "\n".join(["w" * 30, "wg" + " " * 20 + "A     tw", "w" * 30])
    state, _ = play(tiny_game(rules, level), 100, iterations=100, horizon=10, exploration=False)
    assert (state.status, state.score) == ("win", 0)
