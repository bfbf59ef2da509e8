"""From the torch network to one self-contained ONNX file.

The graph is written out node by node, mirroring `forward`. That takes milliseconds, where
torch's exporter takes seconds, so training can afford it every iteration; and its plain form is
one that ONNX Runtime fuses into int8 kernels. `check_export` holds the two together.
"""

import numpy as np
import torch
from onnx import TensorProto, helper

from gomoku_zero.errors import ModelError
from gomoku_zero.evaluation.model import ModelInfo
from gomoku_zero.evaluation.onnx_evaluator import INPUT, OnnxEvaluator
from gomoku_zero.evaluation.planes import PLANE_COUNT
from gomoku_zero.evaluation.probes import probe_positions
from models.network import Network
from models.residual_graph import trace_residual
from models.star import StarNetwork
from models.star_graph import StarGraph

_OPSET, _IR_VERSION = 17, 8
_TOLERANCE = 1e-3


def to_onnx(network: Network, info: ModelInfo) -> bytes:
    """The model file for a network in evaluation mode."""
    graph = StarGraph(network) if isinstance(network, StarNetwork) else trace_residual(network)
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
        helper.make_graph(graph.nodes, "gomoku-zero", [planes], outputs, [*graph.weights.values()]),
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
