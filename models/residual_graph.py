"""The residual network as ONNX nodes, mirroring `ResidualNetwork.forward`."""

import torch
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval

from gomoku_zero.evaluation.int8 import FLOAT_PREFIX
from gomoku_zero.evaluation.onnx_evaluator import INPUT
from models.graph import Graph
from models.lines import LINE_FEATURES, WINDOW
from models.residual import Convolution, ResidualBlock, ResidualNetwork

_FLAG_GAIN = 8.0
_LINE_GAINS = (1.0, 1.0, 2.0, 6.0)  # by threshold: fewer windows pass the higher ones


class _Graph(Graph):
    def conv(self, features: str, layer: nn.Conv2d) -> str:
        assert layer.bias is not None
        pads = [layer.kernel_size[0] // 2] * 4
        return self.node("Conv", features, layer.weight, layer.bias, pads=pads)

    def convolution(self, features: str, layer: Convolution) -> str:
        return self.conv(features, fuse_conv_bn_eval(layer.conv, layer.norm))

    def linear(self, features: str, layer: nn.Linear) -> str:
        return self.node("Gemm", features, layer.weight, layer.bias, transB=1)


def _trace_stem(graph: _Graph, network: ResidualNetwork) -> str:
    """The sum of the two 1 x 1 convolutions, written as one so that int8 rounds it only once.

    In int8 all its inputs share one scale. So the small ones are amplified, and their weights
    shrunk to match.
    """
    lines, pads = network.lines, [WINDOW // 2] * 4
    gains = torch.tensor(_LINE_GAINS).repeat(LINE_FEATURES // len(_LINE_GAINS))
    graph.prefix = FLOAT_PREFIX
    flags = graph.node("Mul", graph.node("Relu", INPUT), torch.tensor(_FLAG_GAIN))
    on_board = graph.node("Abs", INPUT)

    graph.prefix = ""
    windows = graph.node("Conv", on_board, lines.counting, lines.offsets, pads=pads)
    summing = lines.summing * gains.view(-1, 1, 1, 1)
    counts = graph.node(
        "Conv", graph.node("Relu", windows), summing, pads=pads, group=LINE_FEATURES
    )
    first, second = (
        fuse_conv_bn_eval(layer.conv, layer.norm)
        for layer in (network.from_planes, network.from_lines)
    )
    assert first.bias is not None and second.bias is not None
    weights = torch.cat([first.weight / _FLAG_GAIN, second.weight / gains.view(1, -1, 1, 1)], dim=1)
    inputs = graph.node("Concat", flags, counts, axis=1)
    return graph.node("Conv", inputs, weights, first.bias + second.bias)


def trace_residual(network: ResidualNetwork) -> Graph:
    graph = _Graph()
    features = graph.node("Relu", _trace_stem(graph, network))
    for block in network.blocks:
        assert isinstance(block, ResidualBlock)
        inner = graph.node("Relu", graph.convolution(features, block.first))
        total = graph.node("Add", features, graph.convolution(inner, block.second))
        features = graph.node("Relu", total)
    logits = graph.conv(features, network.policy)
    spread = graph.node("Relu", graph.convolution(features, network.value_features))

    graph.prefix = FLOAT_PREFIX
    graph.node("Flatten", logits, output="policy")
    pools = [graph.node(pool, spread) for pool in ("GlobalAveragePool", "GlobalMaxPool")]
    pooled = graph.node("Flatten", graph.node("Concat", *pools, axis=1))
    hidden = graph.node("Relu", graph.linear(pooled, network.value_hidden))
    value = graph.node("Tanh", graph.linear(hidden, network.value))
    graph.node("Squeeze", value, torch.tensor([1]), output="value")
    return graph
