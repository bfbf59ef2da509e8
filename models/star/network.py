"""The star network: a residual CNN whose kernels follow the four lines through a point.

A small network reads every possible line, four points either way, into a table. A point starts from
the sum over its four lines. In each block it then hears from the board as a whole, and from the
other points on those lines, through a gate that depends on what stands there. Nothing depends on
which way is up, so one position teaches all eight of its reflections.

Features are [row of `Points`, channel]. This is the network's one definition: change it, and
training, export and play follow.
"""

import copy
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from gomoku_zero.evaluation.planes import Plane
from gomoku_zero.evaluation.star.survey import ARM, DIRECTIONS, LINE_INPUTS, NOWHERE
from gomoku_zero.evaluation.star.weights import HIDDEN, PREFIX
from gomoku_zero.game.rules import Rule
from gomoku_zero.native.lanes import LANES
from models.network import Heads, Network
from models.shape import NetworkShape
from models.star import accelerator
from models.star.overlines import stand_ins
from models.star.points import ListPoints, Points
from models.star.sums import gated, highest, looked_up, summed, total
from models.team import Team

_FOLLOWING_RATE = 0.1
_BLOCKS_SHARE = 0.5  # divided among the blocks, so that depth neither swells features nor steps
_WIDEST_GATE = 4.0  # a few rare lines would open theirs so wide that sixteen bits overflow
_STABLE_SIZE = 4 * 32  # blocks times channels, up to which a star learns without shares too
# At the start of training:
_TAP_MEAN = _TAP_SPREAD = 0.2
_READ_GAIN = 2.0  # most of a line's flags are zero
_EMBEDDING_GAIN, _GATE_GAIN = 0.3, 2.0  # a point hears more from others than from its own lines
_GATE_BIAS = 0.5  # half open
_CONTEXT_GAIN, _OUT_GAIN = 0.3, 0.5  # a block is close to the identity
_FAR_LOGIT, _DRAW_LOGIT = -6.0, -3.0


def largest_share(blocks: int, channels: int) -> float:
    """For the blocks of a star that was trained without shares, if it is not to diverge."""
    return max(_BLOCKS_SHARE / blocks, min(1.0, _STABLE_SIZE / (blocks * channels)) ** 2)


class Rectified(nn.Linear):
    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(super().forward(features))


class Along(nn.Module):
    """A table's rows for each point's lines: [direction, row, channel]."""

    def forward(self, table: Tensor, points: Points) -> Tensor | list[Tensor]:
        if torch.onnx.is_in_onnx_export():  # there, taking one direction of them would copy it
            return [functional.embedding(points.lines[n], table) for n in range(DIRECTIONS)]
        return functional.embedding(points.lines, table)


class Embed(nn.Module):
    """A point's first features: the sum over its lines, and its position's context."""

    def forward(self, table: Tensor, context: Tensor, points: Points) -> Tensor:
        own = looked_up(context.to(table.dtype), points.positions)
        return torch.relu(own + total(functional.embedding(points.lines, table), own))


class Pool(nn.Module):
    """[position, (channel, sum or maximum)], of features that are zero or more."""

    def forward(self, features: Tensor, points: Points) -> Tensor:
        sums = summed(features, points.members) * points.scales.to(features.dtype)
        return torch.stack([sums, highest(features, points.members)], dim=2).flatten(1)


class Listed(nn.Module):
    """With zeros for the rows that are no listed point, which `Pool` and `Mix` count on."""

    def forward(self, features: Tensor, points: Points) -> Tensor:
        return features * points.is_listed.to(features.dtype)


class Mix(nn.Module):
    """A point's own features, its position's context, and the messages from along its lines."""

    def forward(
        self,
        own: Tensor,
        context: Tensor,
        messages: Tensor,
        taps: Tensor,
        gates: Tensor,
        points: Points,
    ) -> Tensor:
        # Each message is weighted for each distance, and then picked up by those that far off.
        weights = taps.flatten(1).T.contiguous().to(messages.dtype)[:, None]
        sent = weights.expand(-1, points.is_listed.shape[0], -1) * messages
        heard = gated(sent.flatten(0, 1), points.stars, gates)
        return torch.relu(own + looked_up(context, points.positions) + heard)


class NormalisedLinear(nn.Linear):
    """For pooled inputs, which are large and far from zero: any step would switch whole units off.

    In training it follows their mean and spread, and changes its weights so that its answers stay.
    """

    mean: Tensor
    gain: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("gain", torch.ones(inputs))

    def forward(self, features: Tensor) -> Tensor:
        if self.training:
            variance, mean = torch.var_mean(features.detach().float(), dim=0, correction=0)
            shift = _FOLLOWING_RATE * (mean - self.mean)
            gain = self.gain.lerp((1 + variance).rsqrt(), _FOLLOWING_RATE)
            self.bias.data += (self.weight.data * (shift * self.gain)).sum(dim=1)
            self.weight.data *= self.gain / gain
            self.mean += shift
            self.gain.copy_(gain)
        return super().forward((features - self.mean) * self.gain)


class StarBlock(nn.Module):
    share: Tensor  # of its change, that is added to the features

    def __init__(self, channels: int, share: float) -> None:
        super().__init__()
        self.register_buffer("share", torch.tensor([share]))
        self.message = Rectified(channels, channels)
        # [channel, straight or diagonal, distance]
        self.taps = nn.Parameter(_TAP_MEAN + _TAP_SPREAD * torch.randn(channels, 2, ARM))
        self.own = nn.Linear(channels, channels)
        self.context = nn.Linear(2 * channels, channels)
        self.out = nn.Linear(channels, channels)
        self.listed, self.pool, self.mix = Listed(), Pool(), Mix()
        self.context.weight.data *= _CONTEXT_GAIN
        self.out.weight.data *= _OUT_GAIN

    def forward(self, features: Tensor, gates: Tensor, points: Points) -> Tensor:
        messages = self.listed(self.message(features), points)
        context = self.context(self.pool(messages, points))
        mixed = self.mix(self.own(features), context, messages, self.taps, gates, points)
        change: Tensor = self.out(mixed)
        return features + change * self.share.to(change.dtype)


class StarNetwork(Network):
    weight_prefix = PREFIX
    memory_format = torch.contiguous_format
    eight_bit_layers = ("message", "head")
    # A common line's gradient has thousands of terms. Unlike a card, a CPU would round each sum.
    cpu_learns_in_half = False
    widest_gate: Tensor

    def __init__(self, shape: NetworkShape) -> None:
        super().__init__(shape)
        channels = shape.channels + -shape.channels % LANES
        self.read = Rectified(LINE_INPUTS, HIDDEN)
        self.line = Rectified(HIDDEN, HIDDEN)
        self.refine = Rectified(HIDDEN, HIDDEN)
        self.embedding = nn.Linear(HIDDEN, channels)
        self.gate = nn.Linear(HIDDEN, channels)
        self.register_buffer("widest_gate", torch.tensor([_WIDEST_GATE]))
        self.colour = nn.Parameter(torch.zeros(channels))
        share = _BLOCKS_SHARE / shape.blocks
        self.blocks = nn.ModuleList(StarBlock(channels, share) for _ in range(shape.blocks))
        self.head = Rectified(channels, channels)
        self.policy = nn.Linear(channels, 1, bias=False)
        self.far_logit = nn.Parameter(torch.tensor([_FAR_LOGIT]))  # of the points not listed
        self.value_hidden = NormalisedLinear(2 * channels, HIDDEN)
        self.value = nn.Linear(HIDDEN, 1)
        self.uncertainty = nn.Linear(HIDDEN, 1)
        self.draw = nn.Linear(HIDDEN, 1)
        self.list_points, self.embed, self.pool = ListPoints(), Embed(), Pool()
        self.along, self.listed = Along(), Listed()
        self.read.weight.data *= _READ_GAIN
        self.embedding.weight.data *= _EMBEDDING_GAIN
        self.gate.weight.data *= _GATE_GAIN
        self.gate.bias.data += _GATE_BIAS
        self.draw.bias.data += _DRAW_LOGIT

    def forward(self, planes: Tensor) -> Heads:
        points = self.list_points(planes)

        # The table of lines does not depend on the planes, so ONNX Runtime works it out once.
        ends = points.readings, points.readings.flip(1)
        forwards, backwards = (self.read(each.flatten(1)) for each in ends)
        lines = self.refine(self.line(forwards + backwards))
        gates = self.gate(lines)
        widest = self.widest_gate.to(gates.dtype)
        gates = self.along(gates.clamp(-widest, widest), points)

        colour = planes[:, Plane.COLOUR, 0, :1] * self.colour
        features = self.embed(self.embedding(lines), colour, points)
        for block in self.blocks:
            features = block(features, gates, points)
        features = self.listed(self.head(features), points)

        logits = torch.cat([self.far_logit, self.policy(features)[NOWHERE + 1 :, 0]])
        value_features = torch.relu(self.value_hidden(self.pool(features, points)))
        return {
            "policy": logits.gather(0, points.row_of.flatten()).view_as(points.row_of),
            "value": self.value(value_features)[:, 0],
            "value_uncertainty": self.uncertainty(value_features)[:, 0],
            "draw_chance": self.draw(value_features)[:, 0],
        }

    def mixing_weights(self) -> list[nn.Parameter]:
        return [each for each in self.parameters() if each.ndim == 2 and len(each) > 1]

    def relu_biases(self) -> list[Tensor]:
        layers = "read", "line", "refine", "embedding", "message", "own", "head", "value_hidden"
        endings = tuple(f"{layer}.bias" for layer in layers)
        return [each for name, each in self.named_parameters() if name.endswith(endings)]

    def rule_buffers(self, rule: Rule) -> dict[str, Tensor]:
        return {"list_points.stand_ins": torch.from_numpy(stand_ins(rule))}

    def accelerated(self, team: Team) -> Self:
        compiled: dict[type, type[nn.Module]] = {
            ListPoints: accelerator.ListPoints,
            Along: accelerator.Unchanged,
            Listed: accelerator.Unchanged,
            Embed: accelerator.Embed,
            StarBlock: accelerator.Block,
            Pool: accelerator.Pool,
            nn.Linear: accelerator.Linear,
            Rectified: accelerator.Rectified,
        }
        return self.with_layers_replaced(compiled, team)

    def deepen(self, trained_blocks: int) -> None:
        """Split each trained block into copies that share its effect.

        A new block with no effect would keep the answers exact. But at first it can add only noise,
        so learning switches off all of its units, for good.
        """
        blocks = []
        for index, block in enumerate(list(self.blocks)[:trained_blocks]):
            assert isinstance(block, StarBlock)
            copies = (self.shape.blocks + index) // trained_blocks
            share = min(
                float(block.share) / copies, largest_share(len(self.blocks), len(self.colour))
            )
            for tensor in block.out.parameters():
                tensor.mul_(float(block.share) / copies / share)
            block.share.fill_(share)
            blocks += [copy.deepcopy(block) for _ in range(copies)]
        self.blocks = nn.ModuleList(blocks).eval()
