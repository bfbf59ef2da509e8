"""From a torch network to its ONNX graph, by torch's exporter, and checked against the network."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import onnx
import torch
from torch import Tensor, nn

from gomoku_zero.errors import ModelError
from gomoku_zero.evaluation.comparison import TOLERANCE, largest_difference
from gomoku_zero.evaluation.int8 import FLOAT_PREFIX
from gomoku_zero.evaluation.onnx_evaluator import INPUT, OUTPUTS, OnnxEvaluator
from gomoku_zero.evaluation.probes import probe_positions
from models.graph import Graph
from models.network import Network, for_playing

_OPSET = 17
_FREE_AXES = {
    INPUT: {0: "batch", 2: "height", 3: "width"},
    "policy": {0: "batch", 1: "points"},
    "value": {0: "batch"},
}


class _Playing(nn.Module):
    """The heads that a model file has."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, planes: Tensor) -> tuple[Tensor, ...]:
        return tuple(for_playing(self.network(planes)).values())


@contextmanager
def _exporter_heard() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # `check_export` tests what they warn of
            yield
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"torch cannot export this network to ONNX: {cause:.300}") from error


def export_graph(network: Network, size: int) -> Graph:
    """A graph that takes the `arrays()` of any network of this shape."""
    # The exporter merges weights that are equal, so it is shown none.
    playing, file = _Playing(network.jittered().for_inference()).eval(), io.BytesIO()
    for layer in playing.modules():  # it would write out all that follows from a fixed buffer
        for name, buffer in list(layer.named_buffers(recurse=False)):
            layer.register_buffer(name, buffer, persistent=True)
    planes = torch.from_numpy(probe_positions(size, 2)).float()
    with _exporter_heard():
        torch.onnx.export(
            playing,
            (planes,),
            file,  # type: ignore[arg-type]
            input_names=[INPUT],
            output_names=list(for_playing(playing.network(planes))),
            opset_version=_OPSET,
            dynamic_axes=_FREE_AXES,
            do_constant_folding=False,  # so that each weight can be replaced
            dynamo=False,  # tracing takes half a second, and torch.export fifty times as long
        )
    model = onnx.load_from_string(file.getvalue())
    del model.graph.output[len(OUTPUTS) :]
    _rename(model.graph, network)
    graph = Graph(model.SerializeToString())
    other = network.jittered(seed=1)
    check_export(other, graph.filled(other.arrays()), size)
    return graph


def _rename(graph: onnx.GraphProto, network: Network) -> None:
    """Give weights the names that `arrays()` has, and mark the nodes that int8 must leave."""
    names = {f"network.{n.removeprefix(network.weight_prefix)}": n for n in network.arrays()}
    for weights in graph.initializer:
        weights.name = names.get(weights.name, weights.name)
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        if set(network.eight_bit_layers).isdisjoint(node.name.split("/")):
            node.name = FLOAT_PREFIX + node.name


def check_export(network: Network, model: bytes, size: int) -> float:
    """The largest difference from torch over several batch and board sizes. Raises if large."""
    evaluator, definition = OnnxEvaluator(model), network.for_inference().evaluate
    batches = [probe_positions(size, count) for count in (1, 7, 32)]
    other = probe_positions(9 if size > 9 else 15, 3)
    with suppress(RuntimeError):  # a user's network may be made for one size of board
        batches += [other] if definition(other)[0].shape == (3, other[0, 0].size) else []
    try:
        largest = largest_difference(evaluator, definition, *batches)
    except Exception as error:  # ONNX Runtime's errors share no narrower base class
        raise ModelError(
            "the ONNX graph fails on other batch or board sizes; in `forward`, take sizes from "
            "`shape`, and not from `len` or `int`"
        ) from error
    if not largest <= TOLERANCE:
        raise ModelError(f"the ONNX graph differs from torch by {largest:g}; nothing was written")
    return largest
