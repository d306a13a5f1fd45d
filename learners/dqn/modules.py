"""The built-in networks, as torch modules.

A DQN network is any `nn.Module` from inks, uint8 [batch, stack, rows, columns], to Q-values, float32 [batch, actions].
"""

import torch
from torch import Tensor, nn

from .layout import CONVOLUTIONS, Layout


def ink_planes(inks: Tensor, count: int) -> Tensor:
    """Floats [batch, (count - 1) · stack, rows, columns]: 1 where a frame has an ink, for each ink but the blank."""
    return (inks[:, None] == torch.arange(1, count, device=inks.device).view(-1, 1, 1, 1)).flatten(1, 2).float()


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
        self.hidden_norm = (
            nn.LayerNorm(layout.design.width, elementwise_affine=False) if layout.design.hidden_norm else nn.Identity()
        )
        self.head = nn.Linear(layout.design.width, layout.shapes["head.bias"][0])
        self.register_buffer("combination", torch.from_numpy(layout.combination).flatten(0, 1), persistent=False)

    def features(self, inks: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, inks: Tensor) -> Tensor:
        sides = torch.stack([inks, inks.flip(3)], 1).flatten(0, 1) if self.mirror else inks
        return (
            self.head(self.hidden_norm(self.hidden(self.features(sides))).relu()).view(len(inks), -1) @ self.combination
        )


class Mlp(QNetwork):
    """It has an input for each ink but the blank at each pixel. `compiled/` is a faster copy of this one."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.pixels = Dense(layout.shapes["pixels.weight"][0], layout.design.width, bias=False)
        self.norm = nn.LayerNorm(layout.design.width)

    def features(self, inks: Tensor) -> Tensor:
        return self.norm(self.pixels(ink_planes(inks, self.inks).flatten(1))).relu()


class ConvNet(QNetwork):
    """The convolutions of Mnih et al. (2015). They see a plane for each ink but the blank."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        first, second, third = CONVOLUTIONS
        self.ink_planes = layout.design.ink_planes
        self.conv1 = nn.Conv2d(layout.shapes["conv1.weight"][1], *first)
        self.conv2 = nn.Conv2d(self.conv1.out_channels, *second)
        self.conv3 = nn.Conv2d(self.conv2.out_channels, *third)

    def features(self, inks: Tensor) -> Tensor:
        planes = ink_planes(inks, self.inks) if self.ink_planes else inks / (self.inks - 1)
        return self.conv3(self.conv2(self.conv1(planes).relu()).relu()).relu().flatten(1)


MODULES = {"mlp": Mlp, "conv": ConvNet}
