"""Controllers that were written for one player play either side of a two-player game."""

import contextlib

import pytest

from rollscope.controllers import make_controller
from rollscope.engine import Decision, RollscopeError, load_game, play_episode
from support.duels import duel

CORRIDORS = "wwwwwww\nwpA  cw\nwwwwwww\nwc  Bpw\nwwwwwww"  # each player's coin lies away from its pit
TIMEOUT = "Timeout limit=12 count_score=True"


def wait(state):
    return Decision("NIL")


@pytest.mark.parametrize("player", [0, 1])
@pytest.mark.parametrize("name", ["mcts", "mcts-es", "mcts-q", "planner"])
def test_a_search_plays_for_its_own_score(name, player):
    game = duel(CORRIDORS, endings=TIMEOUT)
    state = game.start()
    with contextlib.closing(make_controller(name, game, player=player, iterations=200)) as controller:
        list(play_episode(state, *[controller.decide, wait][:: 1 - 2 * player]))
    assert state.scores == [(1, 0), (0, 2)][player]
    assert state.side(player).status == "win"


def test_a_users_agent_is_given_its_own_side_even_from_a_state_of_the_whole_game(tmp_path):
    (tmp_path / "agent.py").write_text(
        "class Peeker:\n"
        "  def decide(self, state):\n"
        "    seen = {sprite.type for sprite in state.observe()['immovable']}\n"
        "    return 'LEFT' if (state.avatar.type, state.game.player, seen) == ('blue', 1, {'fog'}) else 'UP'\n"
    )
    game = duel("AsfB")
    with contextlib.closing(make_controller(tmp_path / "agent.py", game, player=1)) as agent:
        assert [agent.decide(state).action for state in (game.start(), game.start().side(0))] == ["LEFT"] * 2


def test_a_dead_player_is_not_asked():
    asked = []

    def fall(state):
        asked.append((state.game.player, state.tick))
        return Decision("RIGHT")

    played = list(play_episode(duel(CORRIDORS).start(), wait, fall))
    assert asked == [(1, 0)]
    assert [second.decision.action for _, second in played] == ["RIGHT"] + ["NIL"] * 5


def test_the_wrong_number_of_controllers_or_player_is_refused():
    with pytest.raises(RollscopeError, match="needs two controllers"):
        next(play_episode(duel("AB").start(), wait))
    with pytest.raises(RollscopeError, match="one controller, not two"):
        next(play_episode(load_game("zelda").start(), wait, wait))
    with pytest.raises(RollscopeError, match="no player 1"):
        make_controller("random", load_game("zelda"), player=1)
    with pytest.raises(RollscopeError, match="an edited copy"):
        make_controller("random", duel("AB"), player=1).decide(duel("A B").start())
