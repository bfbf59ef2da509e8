"""The fastest way to run a network on this machine's CPU. A slower way is logged, with its cost."""

import logging
import math
from functools import lru_cache
from typing import NamedTuple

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
_SLIGHT = 0.2  # of that
_OVERFLOW = 1.0  # rounding that is usually within its limit never moves an answer so far
_log = logging.getLogger(__name__)


def compiled_evaluator(arrays: Arrays, size: int, unit: int = UNIT) -> Evaluator:
    """For weights that `compiled_form` has accepted, with the unit that it chose."""
    return StarEvaluator(star_weights(arrays, unit), size)


class _Errors(NamedTuple):
    usual: float  # as a share of what rounding may cost
    worst: float


def _errors(ours: Evaluation, exact: Evaluation, far_logit: float) -> _Errors:
    """Logits are held to a share of their spread, which is small until a network has learned.

    Medians, because an older star's sums over all of a large empty board may fit no unit.
    """
    listed, logit_errors = exact.logits != far_logit, abs(ours.logits - exact.logits)
    limit = _ROUNDING * np.median(exact.logits.std(axis=1, where=listed)) + 2 / UNIT
    uncertainty_errors = (ours.uncertainties - exact.uncertainties) / 2
    others = np.abs([ours.values - exact.values, uncertainty_errors, ours.draws - exact.draws])
    of_logits = np.median(logit_errors.mean(axis=1, where=listed)) / limit
    usual = np.max([of_logits, *np.median(others, axis=1) / _ROUNDING])
    return _Errors(float(usual), float(max(logit_errors.max(), others.max())))


def compiled_form(
    arrays: Arrays, size: int, definition: Evaluator, model: bytes
) -> StarWeights | None:
    """The weights for compiled code, if it answers as `definition` does. Else `model` must play.

    They get the widest range whose rounding is slight. A few probes measure rounding well, but
    they miss the rare position, with many threats, whose features are half as large again. So a
    range that the probes fill by more than half is the last resort.
    """
    if not is_star(arrays):
        return None
    planes, cost = probe_positions(size, _PROBES), "several"
    exact, compiled = definition(planes), None
    fitting: list[StarWeights] = []
    last = _Errors(usual=math.inf, worst=math.inf)
    for unit in UNITS:
        try:
            weights = star_weights(arrays, unit)
        except (KeyError, ValueError, TypeError):  # other layers than compiled code has
            break
        compiled = StarEvaluator(weights, size)
        errors = _errors(compiled(planes), exact, weights.far_logit)
        if errors.worst > last.worst:  # finer steps do worse only by overflowing
            fitting = fitting[:-1] or fitting
            break
        if last.usual <= _SLIGHT:
            break
        if errors.usual <= 1 and errors.worst < _OVERFLOW:
            fitting.append(weights)
            last = errors
    if fitting:
        return fitting[-1]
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


def fastest_evaluator(
    model: bytes, size: int, int8: bool = False, own_size: int | None = None
) -> Evaluator:
    """The range is chosen on the model's own size, so that a site's one copy answers the same."""
    weights = compiled_form_of_file(model, own_size or size)
    if weights is None:
        return OnnxEvaluator(model) if int8 else general_evaluator(model, size)
    return StarEvaluator(weights, size)
