"""A star network from a checkpoint of an earlier version, as today's, with the same answers."""

import torch
from torch import Tensor

from gomoku_zero.evaluation.star.survey import no_stand_ins
from gomoku_zero.evaluation.star.weights import HIDDEN, with_fifth_points


def migrate(tensors: dict[str, Tensor], owner: str, version: int) -> None:
    """Change the learner whose names start with `owner`, if it has a star."""
    if f"{owner}average/read.weight" not in tensors:
        return
    if version == 1:
        widened = ["optimiser/muon/0/momentum_buffer", "network/read.weight", "average/read.weight"]
        for name in tensors.keys() & {owner + each for each in widened}:
            tensors[name] = torch.from_numpy(with_fifth_points(tensors[name].numpy()))
    for group in (f"{owner}network/", f"{owner}average/"):
        if version < 3 and (hidden := tensors.get(f"{group}value_hidden.weight")) is not None:
            tensors.setdefault(f"{group}value_hidden.mean", torch.zeros(hidden.shape[1]))
            tensors[f"{group}uncertainty.weight"] = torch.zeros(1, HIDDEN)
            tensors[f"{group}uncertainty.bias"] = torch.zeros(1)
        if version < 4 and f"{group}read.weight" in tensors:
            tensors[f"{group}list_points.stand_ins"] = torch.from_numpy(no_stand_ins())
