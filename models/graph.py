"""An ONNX graph under construction."""

from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor


class Graph:
    """Collects nodes. Each method takes and returns the names of tensors."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.weights: dict[str, TensorProto] = {}
        self.prefix = ""  # of the names of the next nodes

    def node(self, operator: str, *inputs: str | Tensor, output: str = "", **fields: object) -> str:
        name = f"{self.prefix}{operator}{len(self.nodes)}"
        names = [each if isinstance(each, str) else self.weight(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [output or name], name, **fields))  # type: ignore[arg-type]
        return output or name

    def weight(self, tensor: Tensor, name: str = "") -> str:
        name = name or f"weight{len(self.weights)}"
        self.weights[name] = numpy_helper.from_array(tensor.detach().cpu().numpy(), name)
        return name
