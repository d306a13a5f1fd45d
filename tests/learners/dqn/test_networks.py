"""A user's own network, and what the convolutions see."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_equal
from torch import nn

from rollscope.controllers import make_controller
from rollscope.controllers.dqn import Dqn
from rollscope.engine import RollscopeError, load_game
from rollscope.learners.dqn import Policy, Trainer, preset_settings
from rollscope.learners.dqn.layout import Layout
from rollscope.learners.dqn.modules import ConvNet
from support.dqn import everything, train, trainer_on_levels


class Awkward(nn.Module):
    """It has dropout, running statistics, a layer that is used twice, a frozen one and a single number."""

    def __init__(self, layout, width=8):
        super().__init__()
        shared = nn.Linear(width, width)
        self.inks, self.scale = nn.Embedding(layout.inks, 2).requires_grad_(False), nn.Parameter(torch.tensor(1.0))
        first = nn.Linear(2 * layout.stack_pixels, width)
        self.layers = nn.Sequential(nn.Flatten(), first, nn.BatchNorm1d(width), nn.Dropout(), shared, nn.Tanh(), shared)
        self.head = nn.Linear(width, len(layout.actions))

    def forward(self, frames):
        return self.scale * self.head(self.layers(self.inks(frames.long())))


def own_trainer(network=Awkward, folder=None):
    return trainer_on_levels("missilecommand", folder=folder, network=network, threads=1)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with own_trainer(folder=tmp_path_factory.mktemp("run")) as trainer:
        folder = trainer.folder
        train(trainer, 100)
    return folder


def test_an_own_network_trains_resumes_and_plays(tmp_path):
    whole = own_trainer()
    first = whole.policy.weights
    train(whole, 240)
    unchanged = {name for name, weights in whole.policy.weights.items() if np.allclose(weights, first[name], atol=1e-6)}
    assert unchanged <= {"inks.weight", "layers.1.bias", "layers.4.weight", "layers.4.bias"}  # 4 is held as 6
    assert "inks.weight" in unchanged
    with own_trainer(folder=tmp_path) as trainer:
        train(trainer, 120)
    with Trainer.resume(tmp_path, network=Awkward) as trainer:
        train(trainer, 240)
    assert everything(trainer) == everything(whole)
    game = load_game("missilecommand", 4)
    policy = Policy.load(tmp_path / "weights.safetensors", game, network=Awkward)
    assert_equal(policy.weights, whole.policy.weights)
    assert Dqn.playing(game, policy).decide(game.start()).action in policy.actions


def test_a_module_is_copied_and_gives_the_first_weights():
    module = Awkward(own_trainer().policy.layout)
    before, trainer = module.head.weight.detach().clone(), own_trainer(module)
    assert_equal(trainer.policy.weights["head.weight"], before.numpy())
    train(trainer, 100)
    assert torch.equal(module.head.weight, before) and (trainer.policy.weights["head.weight"] != before.numpy()).any()


@pytest.mark.parametrize(
    ("network", "message"),
    [(None, "network of your own"), (lambda layout: Awkward(layout, 9), r"another network: .* was \[.*8.*now \[.*9")],
)
def test_its_files_need_the_same_network_again(run, network, message):
    with pytest.raises(RollscopeError, match=message):
        Trainer.resume(run, network=network)
    with pytest.raises(RollscopeError, match=message):
        Policy.load(run / "weights.safetensors", load_game("missilecommand"), network)


def test_the_controller_by_name_says_how_to_play_it(run):
    with pytest.raises(RollscopeError, match="network="):
        make_controller("dqn", load_game("missilecommand"), weights=str(run / "weights.safetensors"))


def test_a_built_in_networks_files_take_no_other(tmp_path):
    own_trainer(None, tmp_path).close()
    with pytest.raises(RollscopeError, match="built-in network"):
        Trainer.resume(tmp_path, network=Awkward)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ("resnet", "is an nn.Module"),
        (nn.Sequential(nn.Flatten(), nn.Linear(64, 6)), "takes uint8 frames"),
        (nn.Flatten(), r"\[2, 6\] here, not \[2, 64\]"),
        (lambda layout: Awkward(layout).requires_grad_(False), "no parameters"),
    ],
)
def test_a_network_that_does_not_fit_is_refused_at_once(network, message):
    with pytest.raises(RollscopeError, match=message):
        own_trainer(network)


def test_the_convolutions_see_a_plane_for_each_ink_of_each_frame():
    game = load_game("zelda")
    layout = Layout(game, preset_settings(game, network="conv", view_rows=36, view_columns=36, stack=2))
    frames, module, seen = torch.randint(layout.inks, (3, 2, 36, 36), dtype=torch.uint8), ConvNet(layout), []
    module.conv1.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs))
    module(frames)
    planes = [frames[:, layer] == ink for ink in range(1, layout.inks) for layer in range(2)]
    assert torch.equal(seen[0], torch.stack(planes, 1).float())
