"""The residual network: blocks of full 3 x 3 convolutions, which is what a GPU is built for."""

import torch
from torch import Tensor, nn

from gomoku_zero.evaluation.planes import PLANE_COUNT
from models.lines import LINE_FEATURES, LineFeatures
from models.shape import NetworkShape

_HEAD_CHANNELS = 16


class Convolution(nn.Module):
    """A convolution that keeps the board's size, and its batch normalisation."""

    def __init__(self, inputs: int, outputs: int, kernel: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, features: Tensor) -> Tensor:
        normalised: Tensor = self.norm(self.conv(features))
        return normalised


class ResidualBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = Convolution(channels, channels, 3)
        self.second = Convolution(channels, channels, 3)
        nn.init.constant_(self.second.norm.weight, 0.3)  # start close to the identity

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(features + self.second(torch.relu(self.first(features))))


class ResidualNetwork(nn.Module):
    def __init__(self, shape: NetworkShape) -> None:
        super().__init__()
        self.shape = shape
        self.lines = LineFeatures()
        self.from_lines = Convolution(LINE_FEATURES, shape.channels, 1)
        self.from_planes = Convolution(PLANE_COUNT, shape.channels, 1)
        self.blocks = nn.Sequential(*(ResidualBlock(shape.channels) for _ in range(shape.blocks)))
        self.policy = nn.Conv2d(shape.channels, 1, 1)
        self.value_features = Convolution(shape.channels, _HEAD_CHANNELS, 1)
        self.value_hidden = nn.Linear(2 * _HEAD_CHANNELS, 2 * _HEAD_CHANNELS)
        self.value = nn.Linear(2 * _HEAD_CHANNELS, 1)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """[N, 4, size, size] -> policy logits [N, size * size], and the value before tanh [N]."""
        flags = planes.relu()  # the colour plane, too, becomes 0 or 1
        features = torch.relu(self.from_planes(flags) + self.from_lines(self.lines(planes)))
        features = self.blocks(features)
        spread = torch.relu(self.value_features(features))
        # Pooling is what frees the value head from the board's size.
        pooled = torch.cat([spread.mean(dim=(2, 3)), spread.amax(dim=(2, 3))], dim=1)
        value = self.value(torch.relu(self.value_hidden(pooled)))
        return self.policy(features).flatten(1), value.squeeze(1)
