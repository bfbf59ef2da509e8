"""A larger network that starts from what a smaller one knows."""

import copy

import torch
from torch import nn

from models.network import Network, new_network
from models.residual import ResidualBlock
from models.shape import NetworkShape
from models.star import StarBlock, StarNetwork


@torch.no_grad()
def grown(small: Network, shape: NetworkShape) -> Network:
    """It gives the same answers, or nearly the same if it is a star network with more blocks."""
    large = _holding(small, shape)
    old_blocks = small.shape.blocks
    if isinstance(large, StarNetwork):
        _split_blocks(large, old_blocks)
    else:
        for block in list(large.blocks)[old_blocks:]:
            assert isinstance(block, ResidualBlock)
            for tensor in block.second.norm.parameters():
                nn.init.zeros_(tensor)
    return large


def _holding(small: Network, shape: NetworkShape) -> Network:
    """New channels get random weights, but no say in the outputs until they learn."""
    large = new_network(shape).eval()
    tensors = large.state_dict()  # shares the network's memory
    for name, old in small.state_dict().items():
        if old.ndim > 1:
            tensors[name][: len(old)] = 0  # so that old channels ignore new ones
        tensors[name][tuple(map(slice, old.shape))] = old
    return large


def _split_blocks(network: StarNetwork, trained: int) -> None:
    """Fill the network with copies of its first blocks, which share each one's effect.

    A new block with no effect would keep the answers exact. But at first it can add only noise, so
    learning switches off all of its units, for good.
    """
    blocks = []
    for index, block in enumerate(list(network.blocks)[:trained]):
        assert isinstance(block, StarBlock)
        copies = (network.shape.blocks + index) // trained
        for tensor in block.out.parameters():
            tensor.div_(copies)
        blocks += [copy.deepcopy(block) for _ in range(copies)]
    network.blocks = nn.ModuleList(blocks).eval()
