"""The compiled update against torch's, and both against values that are known."""

import pickle

import numpy as np
import pytest
import torch
from torch import nn

from rollscope.engine import Action, RollscopeError, load_game
from rollscope.learners.dqn import Policy, preset_settings
from rollscope.learners.dqn.backends import make_learner
from rollscope.learners.dqn.layout import Layout
from rollscope.learners.dqn.memory import Minibatch
from rollscope.learners.dqn.modules import ConvNet, Mlp

pytestmark = pytest.mark.bounds
SMALL = {"view_columns": 5, "view_rows": 4, "device": "cpu"}


def learner_for(make_module=None, **changes):
    game = load_game("rapid-roll-hard")
    settings = preset_settings(game, **SMALL | changes)
    layout = Layout(game, settings, make_module)
    return make_learner(layout, settings, layout.first_weights(np.random.default_rng(0))), settings


def random_batch(settings, generator, size=24, imitated=0, imitation=0.5):
    batch = Minibatch(settings, size)
    for frames in (batch.frames, batch.next_frames):
        frames[:] = generator.integers(0, 7, frames.shape) * (generator.random(frames.shape) < 0.5)
    batch.actions[:] = generator.integers(0, 3, size)
    batch.returns[:] = generator.normal(0, 1.5, size)
    batch.discounts[:] = generator.choice([0, 0.9], size)
    batch.imitation[:imitated] = imitation
    return batch


@pytest.mark.parametrize(
    "changes",
    [
        {"double": True, "width": 64},
        {"mirror": False, "dueling": False, "double": False, "loss": "squared", "gap": 0, "width": 32},
        {"hidden_norm": True, "mirror": False, "double": False, "width": 64},
        {"stack": 3, "width": 96, "double": True, "margin": 0.8},
    ],
)
def test_compiled_updates_equal_torchs(changes):
    compiled, settings = learner_for(**changes, target_every=3)
    reference, _ = learner_for(**changes, backend="torch")
    assert type(compiled) is not type(reference)
    generator = np.random.default_rng(1)
    for _ in range(8):
        batch = random_batch(settings, generator, imitated=6)
        losses = [learner.update(batch, settings, 2e-3) for learner in (compiled, reference)]
        assert losses[0] == pytest.approx(losses[1], rel=1e-4)
    for name, vector in compiled.arrays().items():
        scale = np.abs(vector).max()
        np.testing.assert_allclose(vector, reference.arrays()[name], atol=1e-3 * scale, err_msg=name)
    np.testing.assert_allclose(compiled.values(batch.frames), reference.values(batch.frames), atol=1e-4)


class OwnNetwork(nn.Module):
    """Unlike the built-in ones, it has an embedding, buffers and a parameter with no dimensions."""

    def __init__(self, layout):
        super().__init__()
        layers = nn.Embedding(layout.inks, 4), nn.Flatten(), nn.Linear(4 * layout.stack_pixels, 16), nn.BatchNorm1d(16)
        self.layers = nn.Sequential(*layers, nn.ReLU(), nn.Linear(16, len(layout.actions)))
        self.scale = nn.Parameter(torch.tensor(1.0))

    def forward(self, inks):
        return self.scale * self.layers(inks.long())


def autograd_loss(module, batch, settings, imitated, imitation):
    """The papers' formulas in torch, for a first update, when the target network still equals the online one."""
    actions, returns, discounts = map(torch.tensor, (batch.actions[:, None], batch.returns, batch.discounts))
    next_value = module.eval()(torch.tensor(batch.next_frames)).amax(1).detach()
    q = module.train()(torch.tensor(batch.frames))
    taken = q.gather(1, actions).squeeze(1)
    targets = returns + discounts * next_value - settings.gap * (q.amax(1) - taken).detach()
    margins = torch.full_like(q, settings.margin).scatter(1, actions, 0.0)
    loss = (nn.functional.huber_loss if settings.loss == "huber" else nn.functional.mse_loss)(taken, targets)
    return loss + ((q + margins).amax(1) - taken)[:imitated].sum() * imitation / len(batch)


@pytest.mark.parametrize(
    ("make", "changes"),
    [
        (Mlp, {}),
        (ConvNet, {"network": "conv", "view_columns": 36, "view_rows": 36, "loss": "squared", "double": False}),
        (OwnNetwork, {"make_module": OwnNetwork}),
    ],
)
def test_an_update_equals_autograd_and_adam_on_the_plain_module(make, changes):
    learner, settings = learner_for(backend="torch", **changes)
    layout, batch = learner.layout, random_batch(settings, np.random.default_rng(4), imitated=6)
    module = make(layout)
    module.load_state_dict(layout.named(learner.online), strict=False)
    expected = autograd_loss(module, batch, settings, 6, 0.5)
    expected.backward()
    assert learner.update(batch, settings, 2e-3) == pytest.approx(expected.item(), rel=1e-6)
    for name, parameter in module.named_parameters():
        torch.testing.assert_close(layout.named(learner.gradient)[name], parameter.grad, rtol=1e-4, atol=1e-6)
        if parameter.grad.abs().max() > 1e-5:  # Adam magnifies a gradient that is only rounding
            stepped = parameter.detach() - 2e-3 * parameter.grad / (parameter.grad.abs() + 1e-7)
            torch.testing.assert_close(layout.named(learner.online)[name], stepped, rtol=0, atol=2e-4)


def test_any_module_becomes_a_policy_with_its_buffers():
    learner, settings = learner_for(OwnNetwork)
    batch = random_batch(settings, np.random.default_rng(5))
    losses = [learner.update(batch, settings, 1e-2) for _ in range(40)]
    policy = pickle.loads(pickle.dumps(Policy(learner.layout, learner.as_array(learner.online))))
    assert losses[-1] < losses[0] / 2 and policy.weights["layers.3.running_mean"].any()
    np.testing.assert_allclose(policy.values(batch.frames), learner.values(batch.frames), atol=1e-6)


@pytest.mark.parametrize("gap", [0, 0.5])
def test_values_converge_to_a_chains_known_ones(gap):
    """Action 0 leads from the first frame to the second, where action 1 pays 1. All else ends with nothing."""
    learner, settings = learner_for(mirror=False, gap=gap)
    batch = Minibatch(settings, 6)
    batch.frames[:3, 0, 0, 0] = batch.frames[3:, 0, 1, 1] = batch.next_frames[0, 0, 1, 1] = 2
    batch.actions[:], batch.discounts[0], batch.returns[4] = [0, 1, 2, 0, 1, 2], 0.8, 1
    for update in range(1500):
        learner.update(batch, settings, 3e-3 / (1 + update / 100))
    shortfall = -gap / (1 - gap)  # advantage learning widens each gap by 1 / (1 - gap)
    expected = [[0.8, 0.8 * shortfall, 0.8 * shortfall], [shortfall, 1, shortfall]]
    np.testing.assert_allclose(learner.values(batch.frames[[0, 3]]), expected, atol=0.02)


def test_imitation_puts_the_demonstrated_action_ahead():
    learner, settings = learner_for(margin=0.3)
    batch = random_batch(settings, np.random.default_rng(2), size=8)
    batch.returns[:], batch.discounts[:] = -1, 0  # alone, this would put it behind
    for _ in range(300):
        batch.imitation[:8] = 1
        learner.update(batch, settings, 2e-3)
    assert (learner.values(batch.frames).argmax(1) == batch.actions).all()


@pytest.mark.parametrize("changes", [{}, {"network": "conv", "view_columns": 36, "view_rows": 40}])
def test_a_mirrored_frame_swaps_left_and_right(changes):
    learner, settings = learner_for(**changes)
    policy = Policy(learner.layout, learner.as_array(learner.online))
    frames = random_batch(settings, np.random.default_rng(3), size=4).frames
    assert policy.actions == (Action.LEFT, Action.RIGHT, Action.NIL)
    values = policy.values(frames)
    assert np.abs(values[:, 0] - values[:, 1]).max() > 1e-6
    np.testing.assert_allclose(policy.values(frames[..., ::-1].copy()), values[:, [1, 0, 2]], atol=1e-7)


def test_asking_for_missing_cuda_is_an_error(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(RollscopeError, match="no CUDA device"):
        learner_for(device="cuda")
