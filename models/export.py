"""From the torch network to one self-contained ONNX file.

The graph is written out node by node, mirroring `Network.forward`. That takes milliseconds, where
torch's exporter takes seconds, so training can afford it every iteration; and its plain form is
one that ONNX Runtime fuses into int8 kernels. `check_export` holds the two together.
"""

import numpy as np
import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from gomoku_zero.errors import ModelError
from gomoku_zero.evaluation.int8 import FLOAT_PREFIX
from gomoku_zero.evaluation.model import ModelInfo
from gomoku_zero.evaluation.onnx_evaluator import INPUT, OnnxEvaluator
from gomoku_zero.evaluation.planes import PLANE_COUNT
from gomoku_zero.evaluation.probes import probe_positions
from models.lines import LINE_FEATURES, WINDOW
from models.network import Convolution, Network, ResidualBlock

_OPSET, _IR_VERSION = 17, 8
_TOLERANCE = 1e-3
_FLAG_GAIN = 8.0
_LINE_GAINS = (1.0, 1.0, 2.0, 6.0)  # by threshold: fewer windows pass the higher ones


class _Graph:
    """Collects nodes. Each method takes and returns the names of tensors."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.weights: list[TensorProto] = []
        self.prefix = ""

    def node(self, operator: str, *inputs: str | Tensor, output: str = "", **fields: object) -> str:
        name = f"{self.prefix}{operator}{len(self.nodes)}"
        names = [each if isinstance(each, str) else self._weight(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [output or name], name, **fields))  # type: ignore[arg-type]
        return output or name

    def conv(self, features: str, layer: nn.Conv2d) -> str:
        assert layer.bias is not None
        pads = [layer.kernel_size[0] // 2] * 4
        return self.node("Conv", features, layer.weight, layer.bias, pads=pads)

    def convolution(self, features: str, layer: Convolution) -> str:
        return self.conv(features, fuse_conv_bn_eval(layer.conv, layer.norm))

    def linear(self, features: str, layer: nn.Linear) -> str:
        return self.node("Gemm", features, layer.weight, layer.bias, transB=1)

    def _weight(self, tensor: Tensor) -> str:
        name = f"weight{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(tensor.detach().cpu().numpy(), name))
        return name


def _trace_stem(graph: _Graph, network: Network) -> str:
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


def _trace(network: Network) -> _Graph:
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


def to_onnx(network: Network, info: ModelInfo) -> bytes:
    """The model file for a network in evaluation mode."""
    graph = _trace(network)
    shapes: dict[str, list[str | int]] = {
        INPUT: ["batch", PLANE_COUNT, "height", "width"],
        "policy": ["batch", "points"],
        "value": ["batch"],
    }
    planes, *outputs = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        for name, shape in shapes.items()
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "gomoku-zero", [planes], outputs, graph.weights),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="gomoku-zero",
    )
    helper.set_model_props(model, info.as_metadata())
    data: bytes = model.SerializeToString()
    return data


def check_export(network: Network, model: bytes, size: int) -> float:
    """The largest difference from torch over several batch and board sizes. Raises if large."""
    evaluator, differences = OnnxEvaluator(model), []
    for count, side in ((1, size), (7, size), (32, size), (3, 9 if size > 9 else 15)):
        planes = probe_positions(side, count)
        with torch.no_grad():
            logits, value = network(torch.from_numpy(planes).float())
        for ours, theirs in zip(evaluator(planes), (logits, value.tanh()), strict=True):
            differences.append(np.abs(ours - theirs.numpy()).max())
    largest = float(np.max(differences))
    if not largest <= _TOLERANCE:
        raise ModelError(f"the ONNX graph differs from torch by {largest:g}; nothing was written")
    return largest
