"""The fastest way to run a network on this machine's CPU. A slower way is logged, with its cost."""

import logging
from functools import lru_cache

import numpy as np

from gomoku_zero.evaluation.comparison import positions_per_second
from gomoku_zero.evaluation.evaluator import Arrays, Evaluation, Evaluator
from gomoku_zero.evaluation.int8 import fastest_form
from gomoku_zero.evaluation.onnx_evaluator import OnnxEvaluator, arrays_in
from gomoku_zero.evaluation.probes import probe_positions
from gomoku_zero.evaluation.star.dense import UNIT, UNITS
from gomoku_zero.evaluation.star.evaluator import StarEvaluator
from gomoku_zero.evaluation.star.weights import StarWeights, is_star, star_weights

_PROBES = 16
_ROUNDING = 0.02  # several times what sixteen bits cost a trained network
_log = logging.getLogger(__name__)


def compiled_evaluator(arrays: Arrays, size: int, unit: int = UNIT) -> Evaluator:
    """For weights that `compiled_form` has accepted, with the unit that it chose."""
    return StarEvaluator(star_weights(arrays, unit), size)


def _only_rounded(ours: Evaluation, exact: Evaluation, far_logit: float) -> bool:
    """Logits are held to a share of their spread, which is small until a network has learned.

    Medians, because sums over all of a large empty board may leave the range of sixteen bits.
    """
    listed = exact.logits != far_logit
    logit_error = np.median(abs(ours.logits - exact.logits).mean(axis=1, where=listed))
    limit = _ROUNDING * np.median(exact.logits.std(axis=1, where=listed)) + 2 / UNIT
    uncertainty_errors = (ours.uncertainties - exact.uncertainties) / 2
    errors = np.abs([ours.values - exact.values, uncertainty_errors, ours.draws - exact.draws])
    return bool(logit_error <= limit and np.median(errors, axis=1).max() <= _ROUNDING)


def compiled_form(
    arrays: Arrays, size: int, definition: Evaluator, model: bytes
) -> StarWeights | None:
    """The weights for compiled code, if it answers as `definition` does. Else `model` must play."""
    if not is_star(arrays):
        return None
    planes, cost = probe_positions(size, _PROBES), "several"
    exact, compiled = definition(planes), None
    for unit in UNITS:
        try:
            weights = star_weights(arrays, unit)
        except (KeyError, ValueError, TypeError):  # other layers than compiled code has
            break
        compiled = StarEvaluator(weights, size)
        if _only_rounded(compiled(planes), exact, weights.far_logit):
            return weights
    rate = positions_per_second(OnnxEvaluator(model), planes)
    if compiled is not None:
        cost = f"{positions_per_second(compiled, planes) / rate:.1f}"
    _log.warning(
        "The compiled evaluator does not fit this network, so it plays in ONNX Runtime: "
        "%.0f positions a second, %s times slower.",
        rate,
        cost,
    )
    return None


@lru_cache(maxsize=8)  # a match makes its players anew for every game
def compiled_form_of_file(model: bytes, size: int) -> StarWeights | None:
    return compiled_form(arrays_in(model), size, OnnxEvaluator(model, is_brief=True), model)


def general_evaluator(model: bytes, size: int) -> Evaluator:
    """ONNX Runtime, for any float32 model."""
    return OnnxEvaluator(fastest_form(model, size))


def fastest_evaluator(model: bytes, size: int, int8: bool = False) -> Evaluator:
    weights = compiled_form_of_file(model, size)
    if weights is None:
        return OnnxEvaluator(model) if int8 else general_evaluator(model, size)
    return StarEvaluator(weights, size)
