"""Fixtures, marks, bumps, sleepers, boxes and the grid only save time. With all of them off, a game must play the same."""

import itertools
import os
import random

import numpy as np
import pytest

from rollscope.engine import Action
from rollscope.engine.vgdl import analysis, game, tables
from rollscope.engine.vgdl.rules.state import WorldHead
from support.games import tiny_game
from support.random_games import random_game, random_maze, random_quarry

GAMES = int(os.environ.get("ROLLSCOPE_RANDOM_GAMES", "120"))
CROWDED = 600  # sprites; the obvious way takes too long beyond this


class Weightless(tables.Tables):
    """Nothing is solid, so making every type stand changes only how it is searched."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.kinds["solid"] = False


class Obvious(Weightless):
    """Every sprite is the subject of each of its rules in every tick, and is compared with every object."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.kinds["stands"] = self.kinds["has_edge_rule"] = self.kinds["is_counted"] = True
        self.kinds["rests"] = self.kinds["quick_size"] = self.kinds["lists_itself"] = self.kinds[
            "bump_fixtures"
        ] = self.kinds["silent_bumps"] = 0
        self.kinds["fixture_groups"] = self.kinds["subject_groups"]
        self.kinds["partner_spans"] = self.kinds["stride"] = self.kinds["plain_missile"] = 0
        self.spans["examined"] = self.spans["update_order"] = self.spans["pooled_types"]
        self.kinds["idles"] = self.kinds["may_lie_dormant"] = 0
        self.spans["rules"]["may_stand"] = True
        self.spans["pair_starts"][:], self.spans["sleepers"] = 0, self.spans["sleepers"][:0]
        self.first_timeout, self.spare_boxes = 0, -1


def states_played_both_ways(seed, rules, level, ticks, monkeypatch):
    """Each state of a random game, once it has been found equal to that of the obvious way."""
    with monkeypatch.context() as patch:
        patch.setattr(game, "Tables", Weightless)
        patch.setattr(tables, "SPARE_BOXES", (tables.SPARE_BOXES, 3, tables.SPARE_BOXES, -1)[seed % 4])
        fast = tiny_game(rules, level, verbatim=True)
        patch.setattr(game, "Tables", Obvious)
        patch.setattr(analysis, "_is_inert", lambda *arguments: False)
        slow = tiny_game(rules, level, verbatim=True)
    rng, first, second = random.Random(seed), fast.start(seed), slow.start(seed)
    while first.tick < ticks and first.status == "running":
        action = rng.choices(list(Action), k=2) if fast.is_joint else rng.choice(list(Action))
        first.step(action)
        second.step(action)
        slow.thread_model().directions[:] = slow.thread_model().angles[:] = 0
        if len(first.look()) >= CROWDED or "stopped" in f"{first.ending} {second.ending}":
            break
        where = f"game {seed}, tick {first.tick}"
        assert np.array_equal(first.look().view(np.uint8), second.look().view(np.uint8)), where
        assert (sides_of(first), fast.random_state(first)) == (sides_of(second), slow.random_state(second)), where
        yield first


def sides_of(state):
    sides = [state.side(player) for player in range(state.game.players)]
    return [(side.score, side.status, side.resources, side.events(), getattr(side, "counters", ())) for side in sides]


def is_asleep(state):
    return bool(np.frombuffer(state.data, WorldHead.dtype, 1)["asleep"][0])


@pytest.mark.bounds
@pytest.mark.parametrize("first_seed", range(0, GAMES, 40))
def test_random_games_play_as_they_do_the_obvious_way(first_seed, monkeypatch):
    for seed in range(first_seed, first_seed + 40):
        for state in states_played_both_ways(seed, *random_game(seed), 40, monkeypatch):
            state.fork(seed).fingerprint()


@pytest.mark.bounds
def test_random_two_player_games_play_alike_the_obvious_way_and_on_either_sides_model(monkeypatch):
    for seed in range(GAMES // 2):
        side = None
        for state in states_played_both_ways(seed, *random_game(seed, players=2), 30, monkeypatch):
            side = side or state.game.side(1).start(seed)
            side.step(state.last_actions)
            assert side.side(0).data == state.data, f"game {seed}, tick {state.tick}"


@pytest.mark.bounds
def test_boulders_sleep_and_wake_without_changing_the_game(monkeypatch):
    wakings = 0
    for seed in range(GAMES):
        asleep = map(is_asleep, states_played_both_ways(seed, *random_quarry(seed), 80, monkeypatch))
        wakings += list(itertools.pairwise(asleep)).count((True, False))
    assert wakings > GAMES / 8


@pytest.mark.bounds
def test_walkers_bump_early_and_crates_settle_without_changing_the_game(monkeypatch):
    early = settling = 0
    for seed in range(GAMES // 2):
        *_, last = states_played_both_ways(seed, *random_maze(seed), 60, monkeypatch)
        kinds = last.game.thread_model().kinds
        early, settling = early + kinds["silent_bumps"].any(), settling + kinds["settles"].any()
    assert min(early, settling) > GAMES / 4


@pytest.mark.bounds
@pytest.mark.parametrize("size", ["", "wMult=20", "wMult=40"])
def test_boxes_meet_alike_far_from_the_screen_and_when_they_are_huge(size, monkeypatch):
    rules = f"""
BasicGame square_size=1000
    SpriteSet
        slow > Missile speed=0.9 orientation=RIGHT {size}
        fast > Missile speed=0.93 orientation=RIGHT
    LevelMapping
        s > slow
        f > fast
    InteractionSet
        fast slow > changeResource resource=fast value=0 scoreChange=1
        avatar slow fast > changeResource resource=fast value=0 scoreChange=1000
"""
    *_, last = states_played_both_ways(0, rules, "f s\n A ", 200, monkeypatch)
    assert last.tick == 200 and last.score % 1000 > 50


@pytest.mark.bounds
@pytest.mark.parametrize("spawner", ["prob=0.3", "prob=0.6 cooldown=3 total=4", "cooldown=7"])
def test_dormant_spawners_spawn_as_the_others_do(spawner, monkeypatch):
    rules = f"""
BasicGame
    SpriteSet
        spark > Flicker limit=3
        vent > SpawnPoint stype=spark {spawner}
    LevelMapping
        v > vent
    InteractionSet
        vent avatar > killSprite
        avatar EOS > stepBack
"""
    *_, last = states_played_both_ways(0, rules, "vvvvv\nv A v\nvvvvv", 60, monkeypatch)
    assert last.tick == 60 and last.game.thread_model().kinds["may_lie_dormant"].any()


def test_a_game_that_is_called_deterministic_plays_alike_on_every_seed():
    games = [tiny_game(*random_game(seed), verbatim=True) for seed in range(GAMES)]
    certain = [each for each in games if each.is_deterministic]
    for each in certain:
        first, second = each.start(1), each.start(2**40)
        for action in random.Random(0).choices(list(Action), k=30):
            first.step(action)
            second.step(action)
        assert first.fork(0).data == second.fork(0).data
    assert GAMES / 30 < len(certain) < GAMES / 2


def test_bumps_that_are_done_early_are_still_reported_as_fired():
    rules = """
        BasicGame
            SpriteSet
                bug > RandomNPC
            LevelMapping
                b > bug
            InteractionSet
                bug wall > stepBack
                avatar wall > stepBack
        """
    cells = tiny_game(rules, "wwwww\nwbwAw\nwwwww")
    state = cells.start()
    state.step("NIL")
    assert [firing.times for firing in cells.rules_fired(state, "UP")] == [1, 1]


def test_the_rules_of_a_sleeping_type_are_still_reported_as_fired():
    rules = """
        BasicGame
            SpriteSet
                rock > Missile speed=0.2 orientation=DOWN
            LevelMapping
                r > rock
            InteractionSet
                rock wall > stepBack
        """
    quarry = tiny_game(rules, "rrA\nwww")
    state = quarry.start()
    for _ in range(3):
        state.step("NIL")
    assert is_asleep(state)
    assert [(firing.text, firing.times) for firing in quarry.rules_fired(state, "NIL")] == [("rock wall > stepBack", 2)]


@pytest.mark.bounds
@pytest.mark.parametrize("chaser", ["Chaser speed=0.3", "Fleeing maxDistance=40", "LOSChaser speed=0.5"])
def test_chasers_with_shortlists_go_where_they_would_without(chaser, monkeypatch):
    rules = f"""
        BasicGame square_size=10
            SpriteSet
                crumb > Immovable
                ant > {chaser} stype=crumb
            LevelMapping
                c > crumb
                a > ant
            InteractionSet
                crumb ant > killSprite
        """
    rng = random.Random(0)
    level = "A\n".join("".join(rng.choices("ca ", [8, 1, 40], k=30)) for _ in range(20))
    fast = tiny_game(rules, level).start(1)
    monkeypatch.setattr(analysis, "_is_inert", lambda *arguments: False)
    slow = tiny_game(rules, level).start(1)
    for _ in range(150):
        fast.step("NIL")
        slow.step("NIL")
        assert fast.sprites() == slow.sprites()
