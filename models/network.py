"""The policy-value network, of either kind. Both fit any board size."""

from models.residual import ResidualNetwork
from models.shape import NetworkShape
from models.star import StarNetwork

Network = StarNetwork | ResidualNetwork


def new_network(shape: NetworkShape) -> Network:
    return StarNetwork(shape) if shape.kind == "star" else ResidualNetwork(shape)
