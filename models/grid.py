"""The star network's operations as plain convolutions over the whole board.

Features are [N, y, x, channel]. A point that does not matter is computed like the rest, and
multiplied by zero wherever others would hear of it.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gomoku_zero.evaluation.planes import PLANE_COUNT, Plane
from gomoku_zero.evaluation.star.layers import SUM_SCALE
from gomoku_zero.evaluation.star.survey import ARM, MARGIN, OPENING_MARGIN, OPENING_STONES
from models.lines import DIRECTION_STEPS

_READ_PLANES = (Plane.MOVER, Plane.OPPONENT, Plane.COLOUR)  # the last shows where the board is
LINE_INPUTS = 2 * ARM * len(_READ_PLANES)
SPAN = 2 * ARM + 1


class GridKernels(nn.Module):
    """Fixed kernels of ones and zeros, which pick out the points of a line."""

    reading: Tensor  # [direction, arm, distance, plane read] of [plane, SPAN, SPAN]
    rings: Tensor  # [direction, distance] of [SPAN, SPAN]: that point on both arms

    def __init__(self) -> None:
        super().__init__()
        picks = torch.zeros(len(DIRECTION_STEPS), 2, ARM, SPAN, SPAN)
        for direction, (dx, dy) in enumerate(DIRECTION_STEPS):
            for arm, sign in enumerate((1, -1)):
                steps = sign * torch.arange(1, ARM + 1)
                picks[direction, arm, torch.arange(ARM), ARM + dy * steps, ARM + dx * steps] = 1
        planes = torch.eye(PLANE_COUNT)[list(_READ_PLANES)]
        reading = torch.einsum("dakyx,rp->dakrpyx", picks, planes)
        self.register_buffer("reading", reading, persistent=False)
        self.register_buffer("rings", picks.sum(dim=1), persistent=False)


def _listed_points(planes: Tensor) -> Tensor:
    """[N, 1, y, x]: one on the points that matter, as `survey` lists them."""
    stones = planes[:, Plane.MOVER, None] + planes[:, Plane.OPPONENT, None]
    count = stones.sum(dim=(2, 3), keepdim=True)
    near, wide = (functional.max_pool2d(stones, 2 * m + 1, 1, m) for m in (MARGIN, OPENING_MARGIN))
    return torch.where(count < OPENING_STONES, wide, near) + (count == 0) - stones


class Grid:
    def __init__(self, planes: Tensor, kernels: GridKernels) -> None:
        self._rings = kernels.rings
        self._listed = _listed_points(planes).permute(0, 2, 3, 1)
        lines = functional.conv2d(planes.abs(), kernels.reading.flatten(0, 3), padding=ARM)
        lines = torch.unflatten(lines.permute(0, 2, 3, 1), 3, (len(DIRECTION_STEPS), 2, -1))
        # Each line from either end: [N, y, x, direction, LINE_INPUTS]
        self.readings = lines.flatten(4), lines.flip(4).flatten(4)

    def dense(self, layer: nn.Linear, inputs: Tensor, relu: bool = False) -> Tensor:
        """A layer that works on each point, or each line, alone."""
        out: Tensor = layer(inputs)
        return out.relu_() if relu else out

    def embed(self, lines: Tensor, context: Tensor) -> Tensor:
        """A point's first features: the sum over its lines, and the position's `context`."""
        return torch.relu(lines.sum(dim=3) + context[:, None, None])

    def mix(
        self, own: Tensor, context: Tensor, messages: Tensor, taps: Tensor, gates: Tensor
    ) -> Tensor:
        """Add to a point's own features the context, and the messages from along its lines."""
        total = own + context[:, None, None]
        sent = (messages * self._listed).permute(0, 3, 1, 2)
        for direction, rings in enumerate(self._rings):
            kernel = torch.einsum("ck,kyx->cyx", taps[:, direction // 2], rings).unsqueeze(1)
            heard = functional.conv2d(sent, kernel, padding=ARM, groups=len(kernel))
            total = total + gates[:, :, :, direction] * heard.permute(0, 2, 3, 1)
        return torch.relu(total)

    def pool(self, features: Tensor) -> Tensor:
        """[N, 2 * channels]: each channel's sum and maximum. No feature may be negative."""
        listed = features * self._listed
        pair = SUM_SCALE * listed.sum(dim=(1, 2)), listed.amax(dim=(1, 2))
        return torch.stack(pair, dim=2).flatten(1)

    def on_board(self, logits: Tensor, elsewhere: Tensor) -> Tensor:
        """[N, size * size], from one logit for each listed point and one for all the others."""
        return torch.where(self._listed > 0, logits, elsewhere).flatten(1)
