"""Self-play on one core. It never imports torch."""

import time

import numpy as np

from gomoku_zero.evaluation.evaluator import Evaluator
from gomoku_zero.evaluation.fastest import fastest_evaluator
from gomoku_zero.evaluation.pattern_evaluator import PatternEvaluator
from gomoku_zero.search.mcts.root import seed_exploration
from selfplay.lockstep import Lockstep
from selfplay.samples import Sample, Samples
from selfplay.settings import Job
from selfplay.worker import SLICE_SECONDS, Harvest, Weights

# On a CPU a larger batch is no faster, and it would keep more games waiting.
BATCH_SIZE = 64


def gather(tables: list[Lockstep]) -> tuple[Samples, int]:
    """The samples, and the number, of the games that have ended at these tables."""
    parts, games = [np.zeros(0, Sample.dtype)], 0
    for table in tables:
        samples, count = table.take_finished()
        parts += samples
        games += count
    return np.concatenate(parts, dtype=Sample.dtype), games


class CpuWorker:
    def __init__(self, job: Job, seconds: float = SLICE_SECONDS) -> None:
        seed_exploration(job.seed)
        self._job, self._seconds = job, seconds
        self._version: int | None = None
        self._evaluator: Evaluator = PatternEvaluator(job.size, job.rule)
        self._table = Lockstep(job, BATCH_SIZE, job.settings.pattern_playouts)

    def play(self, weights: Weights | None) -> Harvest:
        cpu_at_start = time.thread_time()
        if weights is not None:
            if self._version is None:
                self._table = Lockstep(self._job, BATCH_SIZE, self._job.settings.playouts)
            self._evaluator = fastest_evaluator(weights.onnx, self._job.size)
            self._version = weights.version
        deadline = time.monotonic() + self._seconds
        evaluations, inference_seconds = 0, 0.0
        while time.monotonic() < deadline:
            planes = self._table.collect()
            before = time.thread_time()
            evaluation = self._evaluator(planes)
            inference_seconds += time.thread_time() - before
            self._table.deliver(evaluation)
            evaluations += len(planes)
        samples, games = gather([self._table])
        return Harvest(
            samples,
            games,
            evaluations=0 if self._version is None else evaluations,
            cpu_seconds=time.thread_time() - cpu_at_start,
            inference_seconds=inference_seconds,
            version=self._version,
        )

    def close(self) -> None:
        pass
