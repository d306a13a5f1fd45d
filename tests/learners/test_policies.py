"""Both learners' policies as copies, and on games that they were not made for."""

import copy
import pickle

import numpy as np
import pytest

from rollscope.controllers.dqn import Dqn
from rollscope.controllers.fvi import Fvi
from rollscope.engine import RollscopeError, load_game
from rollscope.learners import dqn, fvi
from rollscope.learners.fvi.weights import shipped_weights
from support.dqn import tiny_trainer

HARD = "rapid-roll-hard"
KINDS = {
    "compiled": (dqn, Dqn, lambda: tiny_trainer().policy),
    "torch": (dqn, Dqn, lambda: tiny_trainer(width=8).policy),
    "fvi": (fvi, Fvi, lambda: fvi.Weights.load(shipped_weights(load_game(HARD)), load_game(HARD))),
}


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda policy: pickle.loads(pickle.dumps(policy))])
@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_of_a_policy_gives_the_same_values(kind, duplicate):
    _, controller, make = KINDS[kind]
    game, policy = load_game(HARD), make()
    expected = controller.playing(game, policy).decide(game.start(1)).values.values
    twin = duplicate(policy)
    (policy.theta if kind == "fvi" else policy.vector)[:] = 0
    assert expected.any()
    np.testing.assert_equal(controller.playing(game, twin).decide(game.start(1)).values.values, expected)


@pytest.mark.parametrize("kind", KINDS)
def test_a_policy_of_another_game_is_refused(kind, tmp_path):
    learner, controller, make = KINDS[kind]
    easy, policy = load_game("rapid-roll-easy"), make()
    uses = (
        lambda: learner.play_games(easy, policy, [0]),
        lambda: controller.playing(easy, policy),
        lambda: policy.pack(easy, *[{}] * (learner is dqn)),
    )
    for use in uses:
        with pytest.raises(RollscopeError, match="made for rapid-roll-hard, and does not fit rapid-roll-easy"):
            use()


@pytest.mark.parametrize(("kind", "other"), [("compiled", "fvi"), ("fvi", "compiled")])
def test_the_other_learners_policy_is_refused(kind, other):
    learner, controller, make = KINDS[kind]
    game, policy = load_game(HARD), KINDS[other][2]()
    player = controller.playing(game, make())
    with pytest.raises(RollscopeError, match="plays with"):
        learner.play_games(game, policy, [0])
    with pytest.raises(RollscopeError, match="plays with"):
        player.policy = policy
        player.decide(game.start())


def test_a_policy_plays_and_learns_from_other_levels_of_its_game():
    trainer, other = tiny_trainer("zelda", repeat=10), load_game("zelda", 4)
    assert dqn.play_games(other, trainer.policy, [0]).ticks[0] > 0
    trainer.demonstrate("first", trainer.game.start(), ["NIL"] * 10)
    trainer.demonstrate("other", other.start(), ["NIL"] * 10)
    assert next(trainer.run(0)).demonstration_steps == 2
