"""A star network from a checkpoint of version 1, as today's, with the same answers."""

import torch
from torch import Tensor

from gomoku_zero.evaluation.star.weights import with_fifth_points


def migrate(tensors: dict[str, Tensor], owner: str) -> None:
    """Change the learner whose names start with `owner`, if it has a star."""
    if f"{owner}network/read.weight" not in tensors:
        return
    widened = ["optimiser/muon/0/momentum_buffer", "network/read.weight", "average/read.weight"]
    for name in tensors.keys() & {owner + each for each in widened}:
        tensors[name] = torch.from_numpy(with_fifth_points(tensors[name].numpy()))
    for group in (f"{owner}network/", f"{owner}average/"):
        inputs = tensors[f"{group}value_hidden.weight"].shape[1]
        tensors[f"{group}value_hidden.mean"] = torch.zeros(inputs)
