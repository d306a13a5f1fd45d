import pytest

from rollscope.engine import Game, GameSource, load_game
from rollscope.engine.loading import BUNDLED_GAMES
from rollscope.engine.vgdl import VgdlGame, read_vgdl
from rollscope.engine.vgdl.files import find_games
from rollscope.engine.vgdl.wording import MAX_GOAL_LETTERS, goal_of
from support.duels import duel
from support.games import GVGAI, needs_gvgai

RULES = """{comment}
BasicGame
    SpriteSet
        coin > Immovable
        lava > Immovable
        avatar > MovingAvatar healthPoints=1
    LevelMapping
        c > coin
        l > lava
    InteractionSet
        {rule}
    TerminationSet
        {ending}
        SpriteCounter stype=avatar win=False
"""
BY_RULES = "Win when no coin is left. Lose if the avatar dies."


def game(comment="", rule="avatar lava > killSprite", ending="SpriteCounter stype=coin win=True"):
    rules = RULES.format(comment=comment, rule=rule, ending=ending)
    return VgdlGame(GameSource("vgdl", "hot-floor", "0", rules, "Alc"))


@pytest.mark.parametrize(
    ("comment", "goal"),
    [
        ("# Hot Floor: take the coin.\n# Lava burns.", "Take the coin. Lava burns."),
        ("\ufeff#### Hot floor ####\r\n#\tGoal: collect coins \r", "Collect coins"),
        ("# Sammle alle Münzen.", "Sammle alle Münzen."),
        ("# Copyright 2020 A. Person. All rights\n# are kept by her.\n\n# Take the coin.", "Take the coin."),
        ("# Take the coin.\n# Author: A. Person\n# Licence: MIT", "Take the coin."),
        ("# This program is free software; you can pass it on\n# and change it as you like.", BY_RULES),
        ("#BasicGame square_size=3\n#  avatar lava > killSprite", BY_RULES),
        ("# Hot Floor II: http://example.org/floor", BY_RULES),
        ("# Sam's Big Day", BY_RULES),
        ("# TODO: find a better name.", BY_RULES),
        ("", BY_RULES),
    ],
)
def test_the_goal_is_the_opening_comment_if_that_describes_the_game(comment, goal):
    assert game(comment).goal == goal


@pytest.mark.parametrize(
    ("ending", "goal"),
    [
        ("Timeout limit=1500 win=True", "Win when the avatar lasts 1,500 ticks."),
        ("Timeout limit=9 count_score=True", "Have points when time runs out after 9 ticks."),
        ("SpriteCounter stype=coin limit=2 win=True", "Win when there are at most 2 coin sprites."),
        ("SpriteCounterMore stype=coin limit=1 win=True", "Win when there is at least one coin."),
        ("MultiSpriteCounter stype1=coin stype2=lava win=True", "Win when no coin or lava is left."),
        ("", "It cannot be won, so score as much as you can in 2,000 ticks."),
    ],
)
def test_without_a_comment_the_terminations_give_the_goal(ending, goal):
    assert game(ending=ending).goal == f"{goal} Lose if the avatar dies."


@pytest.mark.parametrize(
    ("rule", "move", "ending"),
    [
        ("avatar lava > killSprite", "RIGHT", "The avatar was killed by the lava."),
        ("lava avatar > killBoth", "RIGHT", "The avatar was killed by the lava."),
        ("avatar lava > subtractHealthPoints", "RIGHT", "The avatar lost the last of its health to the lava."),
        ("avatar lava > transformTo stype=coin", "RIGHT", "The avatar touched the lava and became the coin."),
        ("avatar EOS > killSprite", "LEFT", "The avatar left the screen."),
        ("coin avatar > killSprite", "RIGHT", "The avatar reached the last coin."),
        ("coin lava avatar > killSprite", "RIGHT", "No coin is left."),
    ],
)
def test_an_ending_says_what_killed_the_avatar(rule, move, ending):
    state = game(rule=rule).start()
    while state.status == "running":
        state.step(move)
    assert state.ending == ending


MAGE = "SpriteCounterMore stype=mage limit={} win=True,True"
TO_MAGE = "{} wand > transformTo stype=mage"


@pytest.mark.parametrize(
    ("level", "rules", "termination", "ending"),
    [
        ("A vB", TO_MAGE.format("blue"), MAGE.format(1), "Player 1 reached the wand."),
        ("A vB", TO_MAGE.format("avatar"), MAGE.format(1), "An avatar reached the wand."),
        ("AvvB", TO_MAGE.format("avatar"), MAGE.format(2), "Both players reached the wand."),
        (
            "Ac B",
            "coin red > spawn stype=bigPit",
            "SpriteCounterMore stype=bigPit limit=1",
            "The first big pit appeared.",
        ),
        ("Ab B", "red bigPit > killSprite", "SpriteCounter stype=red", "Player 0 was killed by the big pit."),
        ("A pB", "pit blue > killBoth", "SpriteCounter stype=blue", "Player 1 was killed by the pit."),
        ("Ap B", "avatar pit > killSprite", "SpriteCounter stype=red", "Player 0 was killed by the pit."),
        ("Ap B", "red pit > killSprite", "SpriteCounter stype=avatar limit=1", "Player 0 was killed by the pit."),
        ("A vB", TO_MAGE.format("blue"), "MultiSpriteCounter stype1=mage limit=1", "Player 1 reached the wand."),
        ("AppB", "avatar pit > killSprite", "SpriteCounter stype=avatar", "Both players died."),
    ],
)
def test_an_ending_of_two_names_the_player_and_what_happened(level, rules, termination, ending):
    state = duel(level, rules, termination, sprites="bigPit > Immovable", mapping="b > bigPit").start()
    while state.status == "running":
        state.step(("RIGHT", "LEFT"))
    assert state.ending == ending


def test_nobody_is_said_to_reach_what_the_level_never_had():
    state = game(rule="coin avatar > killSprite").with_level("All").start()
    state.step("NIL")
    assert (state.status, state.ending) == ("win", "The level has no coin.")


def test_every_bundled_game_and_an_outside_one_have_a_goal():
    class Outside(Game):
        def start(self, seed=0):
            raise NotImplementedError

    goals = {name: load_game(name).goal for name in BUNDLED_GAMES}
    assert game(rule="coin avatar > killSprite").goal.startswith("Win when the avatar has reached every coin.")
    assert goals["zelda"].startswith("Fetch the key and leave by the door.")
    assert not any(goal.startswith("Win when") or len(goal) < 30 for goal in goals.values())
    assert Outside(GameSource("python", "outside", "0")).goal.startswith("Win within 2,000 ticks")


@needs_gvgai
def test_no_title_or_link_in_gvgais_games_is_taken_for_a_goal():
    for path in find_games(GVGAI / "games" / "gridphysics"):
        rules = path.read_text("utf-8")
        if "#" in rules.partition("BasicGame")[0] and (description := read_vgdl(rules).description):
            goal = goal_of(path.stem, rules, description)
            assert goal.startswith("Win when") and len(goal) <= MAX_GOAL_LETTERS, path
