"""What a search assumes of the other player, and makes of its points."""

from collections import Counter

import pytest

from rollscope.controllers import make_controller
from rollscope.controllers.other_player import OtherPlayerModel, OtherPlayerSettings, score_weight
from rollscope.engine import Decision, load_game, play_episode
from support.duels import duel, played

SEARCHES = ["mcts", "mcts-q", "mcts-path", "rhea", "planner"]
ON_POINTS, TOGETHER = "Timeout limit=6 count_score=True", "Timeout limit=6 win=True,True"
LONG = "Timeout limit=99 count_score=True"


def wait(state):
    return Decision("NIL")


@pytest.mark.parametrize(
    ("endings", "weight"),
    [
        (ON_POINTS, -1),
        (f"SpriteCounter stype=coin limit=0 win=True,True; {ON_POINTS}", -1),
        (f"SpriteCounter stype=avatar limit=0 win=False; {TOGETHER}", 1),
        (f"SpriteCounter stype=blue limit=0 win=True; {TOGETHER}", 0),
    ],
)
def test_the_endings_say_what_the_others_points_are_worth(endings, weight):
    assert [score_weight(duel("AcB", endings=endings).side(player), "auto") for player in (0, 1)] == [weight] * 2
    assert score_weight(load_game("zelda"), "auto") == 0


@pytest.mark.parametrize(("endings", "scores"), [(ON_POINTS, (1, 0)), (TOGETHER, (2, 9))])
@pytest.mark.parametrize("name", SEARCHES)
def test_a_search_gives_points_to_a_partner_but_not_to_a_rival(name, endings, scores):
    rules = "coin red > killSprite scoreChange=1,0; wand red > killSprite scoreChange=1,9; avatar wall > stepBack"
    game = duel("wwwwwww\nwcAvwBw\nwwwwwww", rules, endings)
    state = game.start()
    list(play_episode(state, make_controller(name, game, iterations=300, other_score="auto").decide, wait))
    assert state.scores == scores


def test_the_planner_takes_a_draw_rather_than_a_point_that_hands_the_other_the_win():
    endings = "SpriteCounter stype=red limit=0 win=False,True; Timeout limit=6 win=False,False"
    game = duel("wwwwww\nwcAwBw\nwwwwww", "red coin > killSprite scoreChange=1,0; avatar wall > stepBack", endings)
    state = game.start()
    list(play_episode(state, make_controller("planner", game, iterations=300).decide, wait))
    assert state.outcomes == ("loss", "loss")


def simulated_moves(other_moves, history):
    """Player 0's first two moves in 300 play-outs of player 1, who has seen these pairs of moves."""
    game = duel("     A         B", endings=LONG).side(1)
    model = game.new_model()
    other = OtherPlayerModel(game, model)
    other.configure(OtherPlayerSettings(other_moves=other_moves))
    for tick in range(len(history) + 1):
        state = played(game, " ".join(history[:tick]))
        state.load_into(model)
        other.observe()
    return Counter(other.replies(state, seed, ["NIL", "NIL"]) for seed in range(300))


def test_each_model_moves_the_other_player_as_it_says():
    pacing = ["L.", "R."] * 12
    assert simulated_moves("still", pacing) == {("NIL", "NIL"): 300}
    assert simulated_moves("recent", pacing)["LEFT", "RIGHT"] > 230
    for moves in (simulated_moves("random", pacing), simulated_moves("recent", [])):
        assert len(moves) == 25 and max(moves.values()) < 30


@pytest.mark.parametrize("name", ["mcts", "rhea", "planner"])
def test_an_opinion_teaches_a_search_nothing_about_the_other_player(name):
    game = duel("wwwwwwww\nwA c c w\nw c c Bw\nwwwwwwww", endings=LONG)
    asked, plain = (make_controller(name, game, iterations=40) for _ in range(2))
    state = game.start()
    for _ in range(6):
        asked.analyse(played(game, ".U " * state.tick))
        decisions = asked.decide(state), plain.decide(state)
        assert decisions[0].line == decisions[1].line
        assert decisions[0].values.visits.tolist() == decisions[1].values.visits.tolist()
        state.step((decisions[0].action, "LEFT"))


@pytest.mark.parametrize("player", [0, 1])
def test_a_traced_playout_replays_with_the_other_players_moves(player):
    game = duel("wwwwwwww\nwAcccccw\nwcccccBw\nwwwwwwww", endings=LONG)
    search, root = make_controller("mcts", game, player=player, iterations=20), game.start().side(player)
    for number in range(1, 20):
        playout = search.trace_iteration(root, number).playout
        state = root.fork(playout.seed)
        for step in playout.steps(player):
            state.step(step)
        assert state.scores[player] - state.scores[1 - player] == playout.reward
