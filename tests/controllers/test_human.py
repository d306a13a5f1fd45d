import pytest

from rollscope.controllers import make_controller
from rollscope.controllers.human import Keys
from rollscope.engine import Action, load_game

UP, DOWN, LEFT, RIGHT, USE, NIL = Action


class Player:
    """A human controller whose clock moves one tick at each move."""

    def __init__(self, name, **settings):
        game = load_game(name)
        self.now, self.state = 100.0, game.start(0)
        self.human = make_controller("human", game, **settings)
        self.keys = self.human.keys = Keys(clock=lambda: self.now)

    def tap(self, action):
        self.keys.press(action)
        self.keys.release(action)

    def moves(self, ticks):
        moves = []
        for _ in range(ticks):
            self.now += 0.045
            decision = self.human.poll(self.state)
            moves.append(decision and decision.action)
        return moves


def test_a_tap_between_two_ticks_is_played_once():
    player = Player("zelda")
    player.tap(LEFT)
    player.tap(UP)
    assert player.moves(3) == [LEFT, UP, NIL]


def test_a_short_press_moves_one_cell_and_a_long_one_runs():
    player = Player("zelda")
    player.keys.press(LEFT)
    assert player.moves(6) == [LEFT, NIL, NIL, LEFT, LEFT, LEFT]


def test_the_newest_key_wins_without_a_stall_and_the_older_one_comes_back():
    player = Player("zelda")
    player.keys.press(LEFT)
    player.moves(5)
    player.keys.press(UP)
    assert player.moves(2) == [UP, UP]
    player.keys.release(UP)
    assert player.moves(1) == [LEFT]


def test_rolling_from_one_key_to_the_next_does_not_lose_the_new_one():
    player = Player("zelda")
    player.keys.press(LEFT)
    player.moves(5)
    player.keys.release(LEFT)
    player.keys.press(UP)
    assert player.moves(1) == [UP]


def test_rapid_roll_follows_a_held_key_in_every_tick_and_ignores_keys_that_it_lacks():
    player = Player("rapid-roll-easy")
    player.keys.press(RIGHT)
    player.keys.press(DOWN)
    assert player.moves(3) == [RIGHT] * 3


@pytest.mark.parametrize(
    ("name", "wait_for_key", "waits"),
    [
        ("sokoban", "in puzzles", True),
        ("zelda", "in puzzles", False),
        ("zelda", "always", True),
        ("sokoban", "never", False),
    ],
)
def test_waiting_for_a_key(name, wait_for_key, waits):
    player = Player(name, wait_for_key=wait_for_key)
    player.tap(DOWN)
    assert player.moves(2) == [DOWN, None if waits else NIL]


def test_a_key_held_in_a_puzzle_repeats_slowly():
    player = Player("sokoban")
    player.keys.press(DOWN)
    assert [tick for tick, move in enumerate(player.moves(12)) if move] == [0, 5, 8, 11]


def test_clearing_forgets_held_keys_and_taps():
    player = Player("rapid-roll-easy")
    player.keys.press(LEFT)
    player.keys.clear()
    assert player.human.decide(player.state).action == NIL
