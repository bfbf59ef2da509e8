"""A larger network that starts out computing exactly what a smaller one does."""

import torch
from torch import nn

from models.network import Network, new_network
from models.residual import ResidualBlock
from models.shape import NetworkShape
from models.star import StarBlock


def grown(small: Network, shape: NetworkShape) -> Network:
    """New channels and blocks get random weights, but no say in the outputs until they learn."""
    large = new_network(shape).eval()
    tensors = large.state_dict()  # shares the network's memory
    with torch.no_grad():
        for name, old in small.state_dict().items():
            if old.ndim > 1:
                tensors[name][: len(old)] = 0  # so that old channels ignore new ones
            tensors[name][tuple(map(slice, old.shape))] = old
    for block in list(large.blocks)[small.shape.blocks :]:
        assert isinstance(block, StarBlock | ResidualBlock)
        last = block.out if isinstance(block, StarBlock) else block.second.norm
        for tensor in last.parameters():
            nn.init.zeros_(tensor)
    return large
