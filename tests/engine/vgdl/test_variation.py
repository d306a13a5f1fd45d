"""Levels given as text, and variations of levels."""

import functools
import pickle
import random
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import label

from rollscope.engine import RollscopeError, load_game, load_source
from rollscope.engine.loading import VGDL_GAMES
from rollscope.engine.recording import Recording, load_recording, save_recording
from support.games import GVGAI, needs_gvgai, tiny_game
from support.random_games import random_game

pytestmark = pytest.mark.bounds

CROWDED = 100_000  # bytes of state; a random game whose sprites multiply is slow beyond this

RULES = """
BasicGame
    SpriteSet
        floor > Immovable hidden=True
        stone > Immovable
        door > Immovable
        coin > Resource limit=3
        ghost > RandomNPC
        truck > Missile orientation=RIGHT speed=0.2
        hero > MovingAvatar
    LevelMapping
        . > floor
        w > stone
        d > floor door
        c > floor coin
        g > floor ghost
        t > floor truck
        A > floor hero
    InteractionSet
        hero stone > stepBack
        ghost stone > stepBack
        truck EOS > wrapAround
        hero ghost truck > killSprite
        coin hero > collectResource
        door hero > killIfOtherHasMore resource=coin limit=3
    TerminationSet
        SpriteCounter stype=door limit=0 win=True
        SpriteCounter stype=hero limit=0 win=False
"""
LEVEL = """\
wwwwwwwwwwww
wA...w...c.w
w.c..w.....w
w..........w
w.t...t..t.w
w..www...g.w
w.c..g...d.w
wwwwwwwwwwww
"""


def grid(game):
    return np.array([list(row) for row in game.source.layout.splitlines()])


def random_play(game, seed, ticks=40):
    """The bytes of every state."""
    state, rng = game.start(seed), random.Random(seed)
    states = [state.data]
    while state.status == "running" and state.tick < ticks and len(state.data) < CROWDED:
        state.step(rng.choice(game.actions))
        states.append(state.data)
    return states


def assert_same_game(game, other):
    for name in ("level_identity", "width", "height", "block", "types", "actions"):
        assert getattr(game, name) == getattr(other, name), name
    assert [problem.message for problem in game.warnings] == [problem.message for problem in other.warnings]
    assert random_play(game, 3) == random_play(other, 3)


def ticks_of_waiting(game):
    state = game.start(1)
    while state.status == "running" and state.tick < 3:
        state.step("NIL")
    return state.tick + (state.status == "running")


def is_walled(game):
    """Whether one character goes all the way round."""
    rows = game.source.layout.splitlines()
    return len(set(rows[0] + rows[-1] + "".join(row[:1] + row[-1:] for row in rows))) == 1


def avatars(game):
    return sum(sprite.category == "avatar" for sprite in game.start().sprites())


def check_variations(game, seeds):
    """What holds for every game. Returns the variations."""
    variations = [game.varied(seed) for seed in seeds]
    for seed, variation in zip(seeds, variations, strict=True):
        assert variation.source == game.varied(seed).source
        assert (variation.identity, variation.actions) == (game.identity, game.actions)
        assert avatars(variation) == avatars(game)
        assert is_walled(variation) or not is_walled(game), variation.source.layout
        random_play(variation, seed)
    assert_same_game(variations[-1], load_source(variations[-1].source))
    return variations


@functools.cache
def crossings():
    game = tiny_game(RULES, LEVEL)
    return [game.varied(seed) for seed in range(150)]


@pytest.mark.parametrize("name", VGDL_GAMES)
def test_a_level_given_as_text_plays_as_if_it_were_loaded(name):
    first = load_game(name)
    for level in [*range(5), *range(5)]:  # the second time, it shares the tables of an earlier one
        text = load_game(name, level).source.layout
        assert_same_game(first.with_level(text, "mine"), load_source(replace(first.source, level="mine", layout=text)))


def test_so_does_a_variation_of_a_random_game():
    for seed in range(25):
        game = tiny_game(*random_game(seed), verbatim=True)
        for variation in [game.varied(number) for number in range(3)]:
            assert_same_game(variation, load_source(variation.source))


def test_a_level_as_an_editor_saves_it_is_the_same_level():
    game = tiny_game(RULES, LEVEL)
    saved = game.with_level("\ufeff" + LEVEL.replace("\n", "\r\n") + "\r\n")
    assert saved.level_identity == game.level_identity
    assert saved.varied(1).level_identity == game.varied(1).level_identity


@pytest.mark.parametrize(
    ("text", "message"), [("", "first line is empty"), ("www\nw.w\nwww", "no avatar"), (3, "as text, not as int")]
)
def test_a_bad_level_is_refused(text, message):
    with pytest.raises(RollscopeError, match=message):
        tiny_game(RULES, LEVEL).with_level(text)


@pytest.mark.parametrize("name", VGDL_GAMES)
def test_variations_of_the_bundled_games(name):
    for level in range(5):
        game = load_game(name, level)
        variations = check_variations(game, range(8))
        assert len({variation.level_identity for variation in variations}) >= 7
        assert {avatars(variation) for variation in variations} == {1}
        assert min(map(ticks_of_waiting, variations)) > 1
        assert load_game(name, level).varied(7).source == variations[7].source


@needs_gvgai
def test_variations_of_the_official_games():
    varied = 0
    for file in sorted(GVGAI.glob("games/*physics/*_lvl0.txt")):
        try:
            game = load_game(file.with_name(file.name.replace("_lvl0", "")))
        except RollscopeError:
            continue
        variations = check_variations(game, range(4))
        assert len({variation.level_identity for variation in variations}) > 1, file.name
        assert min(map(ticks_of_waiting, variations)) >= min(2, ticks_of_waiting(game)), file.name
        varied += 1
    assert varied > 100


def test_counts_that_the_rules_need_are_kept_and_enemies_come_and_go():
    counts = {character: {int((grid(game) == character).sum()) for game in crossings()} for character in "Acdg"}
    assert (counts["A"], counts["c"], counts["d"]) == ({1}, {3}, {1})
    assert min(counts["g"]) == 1 and max(counts["g"]) > 2


def test_what_could_be_reached_still_can():
    for cells in map(grid, crossings()):
        assert len(set(label(cells != "w")[0][np.isin(cells, list("Acd"))])) == 1


def test_traffic_keeps_to_a_lane_with_no_walls_in_it():
    for cells in map(grid, crossings()):
        lanes = np.flatnonzero((cells == "t").any(axis=1))
        assert len(lanes) == 1 or (len(lanes) == 2 and len(cells) > 8)  # a stretched level may have it twice
        assert "w" not in cells[lanes, 1:-1]


def test_a_river_that_is_mostly_under_logs_stays_a_river():
    game = load_game("frogs")
    for cells in (grid(game.varied(seed)) for seed in range(40)):
        assert set(cells[np.isin(cells, list("oM")).any(axis=1)].ravel()) <= set("~oM")


def test_no_variation_is_won_by_one_move():
    game = tiny_game(
        RULES.replace("limit=3\n    T", "limit=0\n    T"), "wwwwww\nwA...w\nw....w\nw....w\nw...dw\nwwwwww"
    )
    for seed in range(60):
        (row, column), (door_row, door_column) = (np.argwhere(grid(game.varied(seed)) == c)[0] for c in "Ad")
        assert abs(row - door_row) + abs(column - door_column) > 1


def test_strength_sets_how_much_changes():
    game = tiny_game(RULES, LEVEL)
    weak, strong = ([grid(game.varied(seed, strength)) for seed in range(20)] for strength in (0, 1))
    assert max((cells != grid(game)).sum() for cells in weak) <= 4 * 12  # two edits, each at most a swap of rows
    assert len({cells.shape for cells in strong}) > 3


def test_the_names_of_sprites_change_nothing():
    names = dict(zip(["floor", "stone", "door", "coin", "ghost", "truck", "hero"], "zyxwvut", strict=True))
    renamed = tiny_game(re.sub("|".join(names), lambda found: names[found[0]] * 3, RULES), LEVEL)
    assert [renamed.varied(seed).source.layout for seed in range(40)] == [g.source.layout for g in crossings()[:40]]


@pytest.mark.parametrize("level", ["A", "Ad", "A\n.\nd", "A.d\n.", "wwww\nwAdw\nwwww", "A" + "." * 998 + "d"])
def test_the_smallest_and_thinnest_levels_can_be_varied(level):
    check_variations(tiny_game(RULES, level), range(6))


def test_a_recording_of_a_variation_opens_on_that_variation(tmp_path):
    game = load_game("zelda").varied(4, 1)
    played = Recording.of_actions(game, 9, [game.codes[action] for action in ("LEFT", "UP", "USE")], "random")
    save_recording(played.snapshot(), tmp_path / "game.rollscope")
    opened = load_recording(tmp_path / "game.rollscope")
    assert opened.game.level_identity == game.level_identity
    assert opened.branch.state_at(3).data == played.branch.state_at(3).data


def test_a_variation_can_be_pickled_and_varied_again():
    variation = crossings()[5]
    assert pickle.loads(pickle.dumps(variation)).varied(2).level_identity == variation.varied(2).level_identity


@pytest.mark.parametrize(
    ("seed", "strength", "message"),
    [(1.5, None, "whole number"), ("1", None, "whole number"), *[(1, s, "0 to 1") for s in (-0.1, 2, np.nan, "1")]],
)
def test_a_bad_seed_or_strength_is_refused(seed, strength, message):
    with pytest.raises(RollscopeError, match=message):
        load_game("zelda").varied(seed, strength)


def test_any_whole_number_is_a_seed():
    game = load_game("zelda")
    assert game.varied(np.int64(4), np.float32(0.5)).source == game.varied(4, 0.5).source
    assert len({game.varied(seed, 1).level_identity for seed in (1, -1, 2**63, 10**30 + 5)}) == 4


def test_a_game_without_level_text_says_so(catch):
    for game in (load_game("rapid-roll-easy"), catch):
        with pytest.raises(RollscopeError, match=game.name):
            game.varied(1)
        with pytest.raises(RollscopeError, match=game.name):
            game.with_level("A")
