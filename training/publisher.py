"""The network in the forms that others use: weights for the workers, and a model file."""

from gomoku_zero.evaluation.fastest import compiled_form
from gomoku_zero.evaluation.model import ModelInfo
from gomoku_zero.evaluation.star.weights import StarWeights
from models.export import export_graph
from models.network import Network
from selfplay.workers.worker import Weights


class Publisher:
    """It exports the graph once. From then on only the weights change."""

    def __init__(self, network: Network, size: int) -> None:
        self._graph, self._size = export_graph(network, size), size
        self._is_compiled = self._compiled(network.jittered()) is not None

    def weights(self, network: Network, version: int) -> Weights:
        # An edit to the network may show only once its weights have grown.
        if self._is_compiled and (compiled := self._compiled(network)):
            return Weights(version, network.arrays(), unit=compiled.unit)
        self._is_compiled = False
        return Weights(version, network.arrays(), self._graph)

    def model_file(self, network: Network, info: ModelInfo) -> bytes:
        return self._graph.filled(network.arrays(), info)

    def _compiled(self, network: Network) -> StarWeights | None:
        arrays, definition = network.arrays(), network.for_inference().evaluate
        return compiled_form(arrays, self._size, definition, self._graph.filled(arrays))
