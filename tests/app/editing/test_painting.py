import numpy as np
import pytest

from rollscope.app.editing.painting import Grid, line, rectangle
from rollscope.app.editing.palette import SpritePalette
from rollscope.app.editing.trials import LevelTest, deaths, summarise
from rollscope.engine import load_game
from rollscope.engine.drawing import Renderer
from rollscope.engine.loading import VGDL_GAMES
from rollscope.engine.seeds import make_seeds
from support.games import tiny_game

ROOM = Grid.of("wwww\nwA.w\nw.cw\nwwww\n")
CORRIDOR = """
BasicGame square_size=10
    SpriteSet
        trap > Immovable
        avatar > HorizontalAvatar
    LevelMapping
        t > trap
    InteractionSet
        avatar wall > stepBack
        avatar trap > killSprite scoreChange=-1
    TerminationSet
        SpriteCounter stype=avatar win=False
        Timeout limit=200 win=True
"""


def test_a_grid_is_read_as_the_game_reads_it():
    assert Grid.of("abc\r\nd\nefgh\n\n").rows == ("abc", "d  ", "efg")
    assert Grid.of("\nab").rows == ("  ", "ab")
    assert Grid.of("w" * 100_000 + "\nw" * 100_000) is None


def test_the_tools_paint_inside_the_level_only():
    assert ROOM.painted(line((-2, -2), (9, 9)), "x").rows == ("xwww", "wx.w", "w.xw", "wwwx")
    assert ROOM.painted(rectangle((2, 2), (1, 0)), "x").rows == ("wxxw", "wxxw", "wxxw", "wwww")
    assert ROOM.painted(ROOM.region((2, 1)), "x").rows == ("wwww", "wAxw", "w.cw", "wwww")
    assert len(ROOM.region((0, 0))) == 12


def test_resizing_keeps_the_outer_wall():
    assert ROOM.resized(5, 5, ".").rows == ("wwwww", "wA..w", "w.c.w", "w...w", "wwwww")
    assert ROOM.resized(5, 5, ".").resized(4, 4, ".") == ROOM
    assert Grid.of("ab\ncd").resized(3, 1, ".").rows == ("ab.",)


@pytest.mark.parametrize("name", VGDL_GAMES)
def test_the_painter_shows_what_the_game_starts_with(name):
    game = load_game(name, 2)
    palette, grid = SpritePalette(game), Grid.of(game.source.layout)
    assert np.array_equal(palette.draw(grid, 8), Renderer(game, 8).draw(game.start()))
    assert palette.blank(grid) == ("_" if name == "boulderdash" else ".")


def test_a_trial_says_where_and_how_the_agent_died():
    test = LevelTest(tiny_game(CORRIDOR, "wwww\nwAtw"), "random", {}, 4)
    test.run()
    assert deaths(test.trials) == {(2, 1): 4}
    assert summarise(test.trials) == ["Won 0 of 4 · mean score -1.0", "4 × died touching trap"]


def test_trials_are_independent_games_and_the_same_in_every_test():
    tests = [LevelTest(tiny_game(CORRIDOR, "wwww\nwAtw"), "random", {}, games) for games in (4, 6)]
    for test in tests:
        test.run()
    assert tests[0].trials == tests[1].trials[:4]
    assert [trial.seed for trial in tests[1].trials] == make_seeds(6, "level test")


def test_a_trial_counts_wins():
    test = LevelTest(tiny_game(CORRIDOR, "wAwt"), "random", {}, 2)
    test.run()
    assert summarise(test.trials) == ["Won 2 of 2 · mean score 0.0 · fastest win 201 ticks"]
    assert not deaths(test.trials)
