"""The number format that the learner computes in."""

import timeit
from functools import cache

import torch

from models.network import Network

_WORTHWHILE = 1.25  # speed-up, for learning in fewer bits


def learning_dtype(device: torch.device, network: Network) -> torch.dtype:
    """What the learner's forward pass computes in. The weights themselves stay float32."""
    if device.type == "cuda":
        # Before Ampere, bfloat16 is only emulated; float16 with loss scaling is the fast way.
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    if device.type == "cpu" and network.cpu_learns_in_half:
        pays = _seconds_for(torch.float32) > _WORTHWHILE * _seconds_for(torch.bfloat16)
        return torch.bfloat16 if pays else torch.float32
    return torch.float32


@cache
def _seconds_for(dtype: torch.dtype) -> float:
    """Time a convolution on the CPU: bfloat16 doubles the speed on some, and ruins it on others."""
    features, kernel = (
        torch.ones(shape, dtype=dtype).contiguous(memory_format=torch.channels_last)
        for shape in ((32, 32, 15, 15), (32, 32, 3, 3))
    )
    return min(timeit.repeat(lambda: torch.conv2d(features, kernel, padding=1), number=1))
