"""The fastest way to run a model file on this machine's CPU."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np

from gomoku_zero.evaluation.evaluator import Evaluation, Evaluator
from gomoku_zero.evaluation.int8 import difference, fastest_form
from gomoku_zero.evaluation.onnx_evaluator import OnnxEvaluator
from gomoku_zero.evaluation.planes import PlaneBatch
from gomoku_zero.evaluation.probes import probe_positions
from gomoku_zero.evaluation.star.evaluator import StarEvaluator
from gomoku_zero.evaluation.star.weights import StarWeights, star_weights

_PROBE_SIZE, _PROBES, _TOLERANCE = 9, 8, 1e-3
_SMALLEST_SHARE = 8  # positions; fewer are evaluated sooner than another thread wakes


class _Threaded:
    """Shares each batch among evaluators that release the GIL."""

    def __init__(self, evaluators: Sequence[Evaluator]) -> None:
        self._evaluators = evaluators
        self._threads = ThreadPoolExecutor(len(evaluators) - 1)

    def __call__(self, planes: PlaneBatch) -> Evaluation:
        count = max(1, min(len(self._evaluators), len(planes) // _SMALLEST_SHARE))
        shares = np.array_split(planes, count)
        (first, own), *others = zip(self._evaluators[:count], shares, strict=True)
        waiting = [self._threads.submit(evaluator, share) for evaluator, share in others]
        logits, values = zip(first(own), *(each.result() for each in waiting), strict=True)
        return np.concatenate(logits), np.concatenate(values)


@lru_cache(maxsize=2)  # a match makes its players anew for every game
def compiled_form(model: bytes) -> StarWeights | None:
    """The weights for compiled code, if with them it answers as the file's own graph does."""
    weights = star_weights(model)
    if weights is None:
        return None
    planes = probe_positions(_PROBE_SIZE, _PROBES)
    error = difference(StarEvaluator(weights, _PROBE_SIZE)(planes), OnnxEvaluator(model)(planes))
    return weights if error.value_error + error.policy_error < _TOLERANCE else None


def fastest_evaluator(model: bytes, size: int, threads: int = 1) -> Evaluator:
    """For a float32 model: compiled code if it is a star network, else ONNX Runtime."""
    weights = compiled_form(model)
    if weights is None:
        return OnnxEvaluator(fastest_form(model, size), threads)
    evaluators = [StarEvaluator(weights, size) for _ in range(threads)]
    return _Threaded(evaluators) if threads > 1 else evaluators[0]
