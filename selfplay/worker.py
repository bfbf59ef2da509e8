"""What a self-play worker is, wherever it runs: weights go in, finished games come out."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

SLICE_SECONDS = 1.0  # a worker reports, and looks for new weights, this often
PATIENCE_SECONDS = 300  # a worker that is silent for longer has hung


class WorkerLostError(Exception):
    """The worker died. Only its unfinished games are lost with it."""


@dataclass(frozen=True)
class Weights:
    version: int  # the learner's step
    onnx: bytes  # for workers on a CPU
    tensors: bytes  # the same network, for workers that run torch


@dataclass(frozen=True)
class Harvest:
    samples: NDArray[np.void]
    games: int
    evaluations: int  # positions sent through the network
    cpu_seconds: float
    inference_seconds: float  # the part of `cpu_seconds` spent in the evaluator
    version: int | None  # of the weights in use; None for the pattern evaluator


class Worker(Protocol):
    def play(self, weights: Weights | None) -> Harvest:
        """Play for one slice of time. `weights` is None unless they have changed.

        Until it has been given any, a worker plays with the pattern evaluator.
        """

    def close(self) -> None:
        """End the worker. Another thread may call this, to interrupt `play`."""
