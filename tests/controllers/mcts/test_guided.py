"""`mcts-net`: a search that a trained network guides."""

import numpy as np
import pytest
from scipy.special import softmax

from rollscope.controllers import make_controller
from rollscope.controllers.mcts.guided import MctsNet, NetSettings
from rollscope.controllers.teachers import make_teacher, remake_teacher
from rollscope.engine import RollscopeError, load_game, play_episode
from rollscope.engine.frames import Camera
from rollscope.learners.dqn import Policy, Trainer, read_run
from support.dqn import everything, tiny_trainer, train, trainer_on_levels
from support.games import tiny_game

pytestmark = pytest.mark.bounds

CORRIDOR = """
    BasicGame
        SpriteSet
            goal > Immovable color=GREEN
        LevelMapping
            g > goal
        InteractionSet
            avatar wall > stepBack
            goal avatar > killSprite
        TerminationSet
            SpriteCounter stype=goal limit=0 win=True
            Timeout limit=70 win=False
"""


def values_of(policy, state):
    return policy.values(Camera(state.game, policy.design.frame_view()).draw(state)[None, None])[0]


@pytest.mark.parametrize(("name", "repeat"), [("zelda", 1), ("butterflies", 1), ("rapid-roll-hard", 2)])
def test_a_playout_follows_the_network_and_is_worth_the_return_that_it_was_trained_on(name, repeat, tmp_path):
    trainer = tiny_trainer(name, discount=0.81, reward_scale=0.3, defeat_weight=0.7)
    (tmp_path / "w.safetensors").write_bytes(trainer.pack_best())
    game, policy, discount = trainer.game, trainer.best_policy, 0.81 ** (1 / repeat)
    agent = make_controller("mcts-net", game, weights=tmp_path / "w.safetensors", revisit_cost=0, depth=40)
    for number in (1, 7, 60):
        playout = agent.trace_iteration(game.start(5), number).playout
        state, total = game.start(5).fork(playout.seed), 0.0
        for tick, move in enumerate(playout.moves):
            assert tick < len(playout.selections) or move == policy.actions[values_of(policy, state).argmax()]
            state.step(move)
            total += discount**tick * 0.3 * np.clip(state.reward, -1, 1)
        ending = {"win": 1, "loss": -0.7, "running": discount * values_of(policy, state).max()}[state.status]
        assert playout.reward == pytest.approx(total + discount**tick * ending, abs=1e-6)


def test_the_prior_is_a_softmax_of_the_networks_values():
    trainer = tiny_trainer("zelda")
    state, policy = trainer.game.start(), trainer.policy
    agent = MctsNet(trainer.game, 0, NetSettings(iterations=20, temperature=0.1, prior_noise=0.3), policy)
    shown = agent.decide(state).values
    assert shown.actions == policy.actions and "NIL" in shown.actions
    expected = 0.7 * softmax(values_of(policy, state) / 0.1) + 0.3 / len(policy.actions)
    np.testing.assert_allclose(shown.priors, expected, rtol=1e-5)


@pytest.mark.parametrize(("cost", "outcome"), [(0, "loss"), (NetSettings().revisit_cost, "win")])
def test_the_cost_of_revisits_leads_on_where_the_network_knows_nothing(cost, outcome):
    game = tiny_game(CORRIDOR, "\n".join(["w" * 30, "wA" + " " * 26 + "gw", "w" * 30]))
    policy = Policy(tiny_trainer(game).policy.layout, 0)
    agent, state = MctsNet(game, 0, NetSettings(iterations=50, revisit_cost=cost), policy), game.start()
    list(play_episode(state, agent.decide))
    assert state.status == outcome


def test_other_weights_can_be_given_mid_game_and_unsuitable_ones_change_nothing(tmp_path):
    for name, changes in {"first": {}, "second": {"seed": 1}, "stacked": {"stack": 2}}.items():
        (tmp_path / name).write_bytes(tiny_trainer("zelda", **changes).pack_best())
    game = load_game("zelda")
    agent, fresh = (make_controller("mcts-net", game, weights=tmp_path / n, iterations=9) for n in ("first", "second"))
    agent.configure(weights=tmp_path / "second")
    with pytest.raises(RollscopeError, match="stack=1"):
        agent.configure(weights=tmp_path / "stacked")
    assert agent.decide(game.start()).values.priors.tolist() == fresh.decide(game.start()).values.priors.tolist()


def test_it_teaches_the_network_that_guides_it_and_such_a_run_resumes(tmp_path):
    game, pupils = load_game("zelda"), []
    teacher = make_teacher("mcts-net", game, iterations=5)
    watched = teacher._replace(open=lambda *lesson: pupils.append(lesson[2].vector) or teacher.open(*lesson))
    keen = {"teacher_effort": 0.2, "teacher_steps": 10}
    report = train(whole := trainer_on_levels(teacher=watched, **keen), 400)
    assert report.teacher_moves > 0 and not np.array_equal(pupils[0], pupils[-1])
    with trainer_on_levels(folder=tmp_path, teacher=teacher, **keen) as trainer:
        train(trainer, 200)
    with Trainer.resume(tmp_path, teacher=remake_teacher(read_run(tmp_path), game)) as trainer:
        train(trainer, 400)
    assert everything(trainer) == everything(whole)
