import pytest

from rollscope.controllers import make_controller
from rollscope.engine import load_game


def play(name, seed, ticks=10_000, **settings):
    game = load_game(name)
    player, state, actions = make_controller("scripted", game, **settings), game.start(seed), []
    while state.status == "running" and state.tick < ticks:
        actions.append(player.decide(state).action)
        state.step(actions[-1])
    return state, actions


def test_with_a_persons_reaction_time_it_reaches_the_cap_on_easy():
    assert play("rapid-roll-easy", seed=0)[0].status == "win"


@pytest.mark.parametrize("seed", range(3))
def test_it_is_its_reaction_time_that_kills_it_on_hard(seed):
    late, _ = play("rapid-roll-hard", seed)
    assert late.status == "loss"
    assert late.score > 10 * 102.1
    assert play("rapid-roll-hard", seed, ticks=2 * late.tick, reaction_ticks=0)[0].status == "running"


def test_it_answers_the_first_new_platform_exactly_its_reaction_time_late():
    def first_move(ticks):
        return next(
            i for i, action in enumerate(play("rapid-roll-easy", 0, 40, reaction_ticks=ticks)[1]) if action != "NIL"
        )

    assert first_move(6) == first_move(0) + 6


def test_a_rewind_or_an_opinion_changes_none_of_its_moves():
    game = load_game("rapid-roll-hard")
    player, state, states = make_controller("scripted", game), game.start(0), []
    for action in play(game.name, 0, ticks=100)[1]:
        states.append((state.copy(), action))
        player.analyse(game.start(9))
        assert player.decide(state).action == action
        state.step(action)
    assert all(player.decide(past).action == action for past, action in states[-20:])
