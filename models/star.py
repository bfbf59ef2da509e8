"""The star network: a residual CNN whose kernels follow the four lines through a point.

A small network first reads each line, four points either way, and a point starts from the sum over
its lines. In each block a point then hears from the board as a whole, and from the other points on
those lines, through a gate that depends on what stands there. Nothing depends on which way is up,
so one position teaches all eight of its reflections.

How the points are held is left to a layout. `Grid` is the plain way, and suits a GPU; `PointList`
gives the same numbers several times faster on a CPU.
"""

import torch
from torch import Tensor, nn

from gomoku_zero.evaluation.planes import Plane
from gomoku_zero.evaluation.star.survey import ARM
from gomoku_zero.evaluation.star.weights import HIDDEN
from gomoku_zero.lanes import LANES
from models.grid import LINE_INPUTS, Grid, GridKernels
from models.point_list import PointList
from models.shape import NetworkShape

Layout = Grid | PointList


class StarBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.message = nn.Linear(channels, channels)
        # [channel, straight or diagonal, distance]
        self.taps = nn.Parameter(0.1 + 0.1 * torch.randn(channels, 2, ARM))
        self.own = nn.Linear(channels, channels)
        self.context = nn.Linear(2 * channels, channels)
        self.out = nn.Linear(channels, channels)
        self.context.weight.data *= 0.3
        self.out.weight.data *= 0.5  # start close to the identity

    def forward(self, features: Tensor, gates: Tensor, layout: Layout) -> Tensor:
        messages = layout.dense(self.message, features, relu=True)
        context = self.context(layout.pool(messages))
        mixed = layout.mix(layout.dense(self.own, features), context, messages, self.taps, gates)
        return layout.dense(self.out, mixed).add_(features)


class StarNetwork(nn.Module):
    def __init__(self, shape: NetworkShape) -> None:
        super().__init__()
        self.shape = shape
        channels = shape.channels + -shape.channels % LANES
        self.kernels = GridKernels()
        self.read = nn.Linear(LINE_INPUTS, HIDDEN)
        self.line = nn.Linear(HIDDEN, HIDDEN)
        self.refine = nn.Linear(HIDDEN, HIDDEN)
        self.embedding = nn.Linear(HIDDEN, channels)
        self.gate = nn.Linear(HIDDEN, channels)
        self.colour = nn.Parameter(torch.zeros(channels))
        self.blocks = nn.ModuleList(StarBlock(channels) for _ in range(shape.blocks))
        self.head = nn.Linear(channels, channels)
        self.policy = nn.Linear(channels, 1, bias=False)
        self.far_logit = nn.Parameter(torch.tensor([-6.0]))  # of every point that is not listed
        self.value_hidden = nn.Linear(2 * channels, HIDDEN)
        self.value = nn.Linear(HIDDEN, 1)
        self.read.weight.data *= 2
        self.gate.bias.data += 0.5

    def forward(self, planes: Tensor, layout: Layout | None = None) -> tuple[Tensor, Tensor]:
        """[N, 4, size, size] -> policy logits [N, size * size], and the value before tanh [N]."""
        if layout is None:
            fits_compiled_code = planes.is_cpu and planes.dtype is torch.float32
            layout = PointList(planes) if fits_compiled_code else Grid(planes, self.kernels)
        forwards, backwards = (layout.dense(self.read, each, relu=True) for each in layout.readings)
        lines = layout.dense(self.line, forwards + backwards, relu=True)
        lines = layout.dense(self.refine, lines, relu=True)
        colour = planes[:, Plane.COLOUR, 0, :1] * self.colour
        features = layout.embed(layout.dense(self.embedding, lines), colour)
        gates = layout.dense(self.gate, lines)
        for block in self.blocks:
            features = block(features, gates, layout)
        features = layout.dense(self.head, features, relu=True)
        value = self.value(self.value_hidden(layout.pool(features)).relu())
        return layout.on_board(self.policy(features), self.far_logit), value.squeeze(1)
