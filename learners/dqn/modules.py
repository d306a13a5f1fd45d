"""The built-in networks, as torch modules.

A DQN network is any `nn.Module` from inks, uint8 [batch, stack, rows, columns], to Q-values, float32 [batch, actions].
"""

import torch
from torch import Tensor, nn

from .layout import CONVOLUTIONS, Layout


class Dense(nn.Module):
    """A linear layer whose weight is [inputs, outputs], as the weights file and the compiled network hold it."""

    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(inputs, outputs))
        self.bias = nn.Parameter(torch.zeros(outputs)) if bias else None

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs @ self.weight if self.bias is None else torch.addmm(self.bias, inputs, self.weight)


class QNetwork(nn.Module):
    """Features, a hidden layer and a head. `Layout.combination` turns the head's outputs into Q."""

    combination: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.inks, self.mirror = layout.inks, layout.design.mirror
        self.hidden = Dense(layout.shapes["hidden.weight"][0], layout.design.width)
        self.head = nn.Linear(layout.design.width, layout.shapes["head.bias"][0])
        self.register_buffer("combination", torch.from_numpy(layout.combination).flatten(0, 1), persistent=False)

    def features(self, inks: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, inks: Tensor) -> Tensor:
        sides = torch.stack([inks, inks.flip(3)], 1).flatten(0, 1) if self.mirror else inks
        return self.head(self.hidden(self.features(sides)).relu()).view(len(inks), -1) @ self.combination


class Mlp(QNetwork):
    """It has an input for each ink but the blank at each pixel. `compiled/` is a faster copy of this one."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.pixels = Dense(layout.shapes["pixels.weight"][0], layout.design.width, bias=False)
        self.norm = nn.LayerNorm(layout.design.width)

    def features(self, inks: Tensor) -> Tensor:
        planes = inks.flatten(1)[:, None] == torch.arange(1, self.inks, device=inks.device)[:, None]
        return self.norm(self.pixels(planes.flatten(1).float())).relu()


class ConvNet(QNetwork):
    """The convolutions of Mnih et al. (2015). They see each ink as a grey level."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        first, second, third = CONVOLUTIONS
        self.conv1 = nn.Conv2d(layout.design.stack, *first)
        self.conv2 = nn.Conv2d(self.conv1.out_channels, *second)
        self.conv3 = nn.Conv2d(self.conv2.out_channels, *third)

    def features(self, inks: Tensor) -> Tensor:
        return self.conv3(self.conv2(self.conv1(inks / (self.inks - 1)).relu()).relu()).relu().flatten(1)


MODULES = {"mlp": Mlp, "conv": ConvNet}
