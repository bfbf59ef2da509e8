"""The star network as ONNX nodes, mirroring `StarNetwork.forward` on a `Grid`.

Features are [N, channel, y, x]. Each weight keeps its name from torch, so that
`gomoku_zero.evaluation.star.weights` can find it again.
"""

from functools import reduce

import torch
from onnx import TensorProto
from torch import Tensor

from gomoku_zero.evaluation.int8 import FLOAT_PREFIX
from gomoku_zero.evaluation.onnx_evaluator import INPUT
from gomoku_zero.evaluation.planes import Plane
from gomoku_zero.evaluation.star.layers import SUM_SCALE
from gomoku_zero.evaluation.star.survey import ARM, MARGIN, OPENING_MARGIN, OPENING_STONES
from gomoku_zero.evaluation.star.weights import PREFIX
from models.graph import Graph
from models.grid import LINE_INPUTS
from models.star import StarNetwork

_EIGHT_BIT_LAYERS = ("read", "line", "refine")  # the largest, and the least delicate
_BOARD_AXES = torch.tensor([2, 3])


def _trimmed(kernels: Tensor) -> tuple[Tensor, list[int]]:
    """Kernels for one direction without their empty rows or columns, and the padding they need."""
    used = kernels.flatten(0, -3).any(dim=0)
    tall, wide = (int(used.any(dim=axis).sum() > 1) * ARM for axis in (1, 0))
    return kernels[..., ARM - tall : ARM + tall + 1, ARM - wide : ARM + wide + 1], [tall, wide] * 2


class StarGraph(Graph):
    def __init__(self, network: StarNetwork) -> None:
        super().__init__()
        self._network, self._tensors = network, network.state_dict()
        self.prefix = FLOAT_PREFIX
        self._listed = self._listed_points()
        lines = self._read_lines()
        self._gates = [self._layer("gate", line) for line in lines]
        colour = self.node("GlobalMaxPool", self._plane(Plane.COLOUR))
        colour = self.node("Mul", colour, self._named("colour", -1, 1, 1))
        features = self._relu_of_sum(colour, *(self._layer("embedding", line) for line in lines))
        for index in range(len(network.blocks)):
            features = self._block(f"blocks.{index}", features)
        self._heads(self._rectified("head", features))

    def _named(self, name: str, *shape: int) -> str:
        return self.weight(self._tensors[name].reshape(shape), PREFIX + name)

    def _fixed(self, ones_and_zeros: Tensor) -> str:
        return self.node("Cast", ones_and_zeros.to(torch.uint8), to=TensorProto.FLOAT)

    def _layer(self, name: str, features: str) -> str:
        weights = self._named(f"{name}.weight", *self._tensors[f"{name}.weight"].shape, 1, 1)
        biases = [self._named(bias, -1) for bias in [f"{name}.bias"] if bias in self._tensors]
        return self.node("Conv", features, weights, *biases)

    def _rectified(self, name: str, features: str) -> str:
        self.prefix = "" if name in _EIGHT_BIT_LAYERS else FLOAT_PREFIX
        out = self.node("Relu", self._layer(name, features))
        self.prefix = FLOAT_PREFIX
        return out

    def _relu_of_sum(self, *terms: str) -> str:
        return self.node("Relu", reduce(lambda a, b: self.node("Add", a, b), terms))

    def _plane(self, plane: Plane) -> str:
        return self.node("Gather", INPUT, torch.tensor([plane]), axis=1)

    def _listed_points(self) -> str:
        stones = self.node("Add", self._plane(Plane.MOVER), self._plane(Plane.OPPONENT))
        count = self.node("ReduceSum", stones, _BOARD_AXES)
        near, wide = (
            self.node("MaxPool", stones, kernel_shape=[2 * margin + 1] * 2, pads=[margin] * 4)
            for margin in (MARGIN, OPENING_MARGIN)
        )
        opening, empty = (
            self.node("Cast", self.node("Less", count, torch.tensor(limit)), to=TensorProto.FLOAT)
            for limit in (float(OPENING_STONES), 1.0)
        )
        reached = self.node("Max", near, self.node("Mul", wide, opening), empty)
        return self.node("Sub", reached, stones)

    def _read_lines(self) -> list[str]:
        """For each direction, what the network makes of the line through every point."""
        flags, lines = self.node("Abs", INPUT), []
        arms_swapped = torch.arange(LINE_INPUTS).roll(LINE_INPUTS // 2)
        for kernels, pads in map(_trimmed, self._network.kernels.reading):
            forwards = self.node("Conv", flags, self._fixed(kernels.flatten(0, 2)), pads=pads)
            backwards = self.node("Gather", forwards, arms_swapped, axis=1)
            both = self.node(
                "Add", *(self._rectified("read", way) for way in (forwards, backwards))
            )
            lines.append(self._rectified("refine", self._rectified("line", both)))
        return lines

    def _pool(self, listed_features: str) -> str:
        sums = self.node("ReduceSum", listed_features, _BOARD_AXES)
        pair = (
            self.node("Mul", sums, torch.tensor(SUM_SCALE)),
            self.node("GlobalMaxPool", listed_features),
        )
        return self.node("Reshape", self.node("Concat", *pair, axis=2), torch.tensor([0, -1, 1, 1]))

    def _block(self, name: str, features: str) -> str:
        sent = self.node("Mul", self._rectified(f"{name}.message", features), self._listed)
        terms = [
            self._layer(f"{name}.own", features),
            self._layer(f"{name}.context", self._pool(sent)),
        ]
        channels = len(self._tensors["colour"])
        taps = self._named(f"{name}.taps", channels, 2, ARM)
        for direction, (rings, pads) in enumerate(map(_trimmed, self._network.kernels.rings)):
            weights = self.node("Gather", taps, torch.tensor([direction // 2]), axis=1)
            kernel = self.node("MatMul", weights, self._fixed(rings.flatten(1)))
            kernel = self.node("Reshape", kernel, torch.tensor([channels, 1, *rings.shape[1:]]))
            heard = self.node("Conv", sent, kernel, pads=pads, group=channels)
            terms.append(self.node("Mul", heard, self._gates[direction]))
        return self.node("Add", features, self._layer(f"{name}.out", self._relu_of_sum(*terms)))

    def _heads(self, features: str) -> None:
        listed = self.node("Cast", self._listed, to=TensorProto.BOOL)
        logits = self._layer("policy", features), self._named("far_logit", 1)
        self.node("Flatten", self.node("Where", listed, *logits), output="policy")
        pooled = self._pool(self.node("Mul", features, self._listed))
        value = self.node("Tanh", self._layer("value", self._rectified("value_hidden", pooled)))
        self.node("Reshape", value, torch.tensor([-1]), output="value")
