"""What a self-play worker is, wherever it runs: weights go in, finished games come out."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # importing these starts the engine
    from gomoku_zero.evaluation.evaluator import Arrays
    from models.graph import Graph

SLICE_SECONDS = 1.0  # a worker reports, and looks for new weights, this often
PATIENCE_SECONDS = 300  # a worker that is silent for longer has hung

Logs = NDArray[np.void]  # of `episode.GameLog`


@dataclass(frozen=True)
class Weights:
    version: int  # the learner's step
    arrays: "Arrays"
    graph: "Graph | None" = None  # for ONNX Runtime; None where compiled code fits the network
    unit: int = 0  # for that code: see `StarWeights`. 0 is the usual one


@dataclass(frozen=True)
class FinishedGames:
    samples: NDArray[np.void]
    logs: Logs  # one for each game
    evaluations: int  # positions sent through the network
    cpu_seconds: float
    inference_seconds: float  # the part of `cpu_seconds` spent in the evaluator
    version: int | None  # of the weights in use; None for the pattern evaluator
    unsound: bool = False  # the network has given answers that were not finite

    @property
    def games(self) -> int:
        return len(self.logs)

    def first(self, games: int | None) -> "FinishedGames":
        """At most so many of them."""
        logs = self.logs[:games]
        return replace(self, samples=self.samples[: logs["samples"].sum()], logs=logs)


class Worker(Protocol):
    def play(self, weights: Weights | None) -> FinishedGames:
        """Play for one slice of time. `weights` is None unless they have changed.

        Until it has been given any, a worker plays with the pattern evaluator. If it dies,
        `WorkerLostError` is raised, and only its unfinished games are lost.
        """

    def wind_up(self) -> FinishedGames:
        """Cut the games in progress short, and return them. `play` cannot follow."""

    def close(self) -> None:
        """End the worker. Another thread may call this, to interrupt `play`."""
