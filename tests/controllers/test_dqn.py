import dataclasses
import subprocess
import sys

import numpy as np
import pytest

from rollscope import assets
from rollscope.controllers import make_controller
from rollscope.controllers.dqn import Dqn
from rollscope.engine import RollscopeError, load_game, load_source
from rollscope.learners.dqn import Policy, play_games
from support.dqn import ship_weights, tiny_trainer, train


def play(agent, state, ticks=10**9, between=lambda: None):
    actions = []
    while state.status == "running" and len(actions) < ticks:
        actions.append(agent.decide(state).action)
        between()
        state.step(actions[-1])
    return actions


def stacked(name="rapid-roll-hard"):
    train(trainer := tiny_trainer(name, stack=3, repeat=3), 600)
    return trainer.game, trainer.policy


@pytest.mark.parametrize("name", ["rapid-roll-easy", "rapid-roll-hard"])
def test_the_shipped_weights_reach_the_cap(name):
    game = load_game(name)
    assert play_games(game, Policy.load(assets.WEIGHTS / f"dqn-{name}.safetensors", game), range(20)).wins.sum() >= 19
    play(make_controller("dqn", game), state := game.start(0), ticks=2000)
    assert (state.status, state.tick) == ("running", 2000)


@pytest.mark.parametrize("name", ["rapid-roll-hard", "missilecommand", "zelda"])
def test_it_plays_as_the_evaluation_does(name):
    game, policy = stacked(name)
    results, agent = play_games(game, policy, range(2)), Dqn.playing(game, policy)
    for seed in range(2):
        play(agent, state := game.start(seed))
        assert (state.score, state.tick) == (results.scores[seed], results.ticks[seed])


@pytest.mark.parametrize("event", ["rewind", "take-over"])
def test_after_a_rewind_or_a_take_over_it_starts_afresh(event):
    game, policy = stacked()
    agent, state = Dqn.playing(game, policy), game.start(1)
    play(agent, state, 2)
    earlier = state.copy()
    play(agent, state, 5)
    if event == "rewind":
        state = earlier
    else:
        chosen = agent.decide(state).action
        state.step("LEFT" if chosen != "LEFT" else "RIGHT")
    assert (agent.decide(state).values.values == Dqn.playing(game, policy).decide(state).values.values).all()


def test_analysing_changes_nothing():
    game, policy = stacked()
    plain, asked, state, other = Dqn.playing(game, policy), Dqn.playing(game, policy), game.start(2), game.start(9)
    for _ in range(12):
        before = state.data
        asked.analyse(other)
        asked.analyse(state)
        decision = plain.decide(state)
        assert (asked.decide(state).values.values == decision.values.values).all()
        assert state.data == before
        state.step(decision.action)


def test_a_decision_explains_itself():
    game = load_game("rapid-roll-hard")
    agent, state = make_controller("dqn", game), game.start(3)
    play(agent, state, 100)
    decision = agent.analyse(state)
    assert decision.action == decision.values.actions[decision.values.values.argmax()]
    assert (decision.view.shape, decision.view.dtype, decision.saliency) == ((20, 20, 3), np.uint8, None)
    agent.explain = True
    saliency = agent.analyse(state).saliency
    assert saliency.shape == (4 * game.height, 4 * game.width) and (saliency.min(), saliency.max()) == (0, 1)


def test_saliency_lies_on_the_only_sprite_that_the_network_reads():
    trainer = tiny_trainer(mirror=False, view="screen", view_columns=15, view_rows=24)
    game, policy = trainer.game, trainer.policy
    policy.weights["pixels.weight"][: 5 * 15 * 24] = 0  # all inks but the ball's
    agent, state = Dqn.playing(game, policy), game.start()
    agent.explain = True
    rows, columns = (agent.decide(state).saliency > 0.01).nonzero()
    assert (4 * columns.mean(), 4 * rows.mean()) == pytest.approx((state.avatar.x + 8, state.avatar.y + 8), abs=8)
    assert np.ptp(rows) < 8 and np.ptp(columns) < 8


def test_weights_fit_other_levels_and_can_be_swapped_between_moves(tmp_path):
    with tiny_trainer("zelda", tmp_path / "a") as first, tiny_trainer("zelda", tmp_path / "b", view_rows=5):
        pass
    game = load_game("zelda", 1)
    agent = make_controller("dqn", game, weights=tmp_path / "a" / "weights.safetensors")
    assert (agent.policy.vector == first.policy.vector).all()
    agent.configure(weights=tmp_path / "b" / "weights.safetensors")
    with pytest.raises(RollscopeError, match="no such file"):
        agent.configure(weights=tmp_path / "none")
    assert agent.decide(game.start()).view.shape == (5, 8, 3)


def zelda_with(**changes):
    return load_source(dataclasses.replace(load_game("zelda").source, bundled=False, **changes))


def test_a_game_without_weights_says_how_to_get_some():
    with pytest.raises(RollscopeError, match=r"No DQN weights ship for quest.*rollscope train dqn"):
        make_controller("dqn", zelda_with(name="quest"))


def test_shipped_weights_play_any_level_of_their_rules_and_no_other_rules(tmp_path, monkeypatch):
    policy, zelda = ship_weights(monkeypatch, tmp_path, "zelda"), load_game("zelda", 4)
    for game in (zelda, zelda.varied(1), zelda_with(rules=f"# My copy\n{zelda.source.rules}")):
        assert (make_controller("dqn", game).policy.vector == policy.vector).all()
    edited = zelda_with(rules=zelda.source.rules.replace("scoreChange=", "scoreChange=1", 1))
    with pytest.raises(RollscopeError, match=r"for the bundled zelda, and this one has other rules.*train dqn"):
        make_controller("dqn", edited)


def test_the_shipped_weights_play_without_torch():
    code = (
        "import sys; from rollscope.controllers import make_controller; from rollscope.engine import load_game;"
        "make_controller('dqn', load_game('rapid-roll-easy')); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
