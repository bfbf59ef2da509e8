"""Eight-bit inference: two to three times as fast on most processors, but not on all.

So it is never assumed. `try_int8` measures the speed and the error on this machine.
"""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

from gomoku_zero.evaluation.comparison import Difference, difference, positions_per_second
from gomoku_zero.evaluation.onnx_evaluator import INPUT, OnnxEvaluator, arrays_in
from gomoku_zero.evaluation.planes import PlaneBatch
from gomoku_zero.evaluation.probes import probe_positions
from gomoku_zero.evaluation.star.weights import is_star

FLOAT_PREFIX = "float/"  # nodes whose names start so are too delicate, and stay in float32
_TOLERATED = 1.5  # times the acceptable error; the speed is worth far more than that costs
_MIN_SPEED_UP = 1.1
_CALIBRATING, _PROBES, _TIMED = 64, 48, 8  # positions
_ERRORS_ONLY = 3


@dataclass(frozen=True)
class Int8Trial:
    model: bytes
    difference: Difference
    speed_up: float

    @property
    def worthwhile(self) -> bool:
        return self.difference.severity <= _TOLERATED and self.speed_up >= _MIN_SPEED_UP


class _Calibration:
    def __init__(self, planes: PlaneBatch) -> None:
        self._batches = iter([{INPUT: planes.astype(np.float32)}])

    def get_next(self) -> dict[str, NDArray[np.float32]] | None:
        return next(self._batches, None)


@contextmanager
def _ascii_temporary_folder() -> Iterator[str]:
    """On Windows, onnx cannot open a path outside ASCII, such as one with the user's name in it.

    The quantiser makes temporary folders of its own, so those must move too.
    """
    usual = tempfile.gettempdir()
    tempfile.tempdir = usual if usual.isascii() else os.environ.get("PUBLIC", usual)
    try:
        with tempfile.TemporaryDirectory() as folder:
            yield folder
    finally:
        tempfile.tempdir = usual


@contextmanager
def _advice_unheard() -> Iterator[None]:
    """The quantiser advises a step that our graphs do not need, and does so on the root logger.

    If that has no handler, it would get one, which then repeats every later warning.
    """
    quiet_before, handler = logging.root.manager.disable, logging.NullHandler()
    logging.disable(logging.WARNING)
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
        logging.disable(quiet_before)


def quantize(model: bytes, size: int, seven_bit_weights: bool = False) -> bytes:
    """The same network with uint8 activations and int8 weights, as standard QDQ operators."""
    from onnxruntime.quantization import QuantType, quantize_static

    graph = onnx.load_from_string(model)
    delicate = [node.name for node in graph.graph.node if node.name.startswith(FLOAT_PREFIX)]
    onnxruntime.set_default_logger_severity(_ERRORS_ONLY)  # calibration warns of its own leftovers
    with _advice_unheard(), _ascii_temporary_folder() as folder:
        source, target = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        source.write_bytes(model)
        quantize_static(
            source,
            target,
            _Calibration(probe_positions(size, _CALIBRATING)),
            op_types_to_quantize=["Conv", "Gemm", "Add", "Relu", "Concat"],
            nodes_to_exclude=delicate,
            per_channel=True,
            reduce_range=seven_bit_weights,
            activation_type=QuantType.QUInt8,
            weight_type=QuantType.QInt8,
        )
        return target.read_bytes()


def try_int8(model: bytes, size: int) -> Int8Trial:
    """Quantize `model`, and compare the result with it on positions not used to calibrate."""
    planes, exact, trials = probe_positions(size, _PROBES, seed=1), OnnxEvaluator(model), []
    expected = exact(planes)
    # Processors without VNNI overflow on full-range weights; seven bits are safe there.
    for seven_bit_weights in (False, True):
        rough = OnnxEvaluator(quantized := quantize(model, size, seven_bit_weights))
        fast, slow = (positions_per_second(each, planes[:_TIMED]) for each in (rough, exact))
        trials.append(Int8Trial(quantized, difference(expected, rough(planes)), fast / slow))
        if trials[-1].difference.acceptable:
            break
    return min(trials, key=lambda trial: trial.difference.severity)


@lru_cache(maxsize=2)  # a match makes its players anew for every game
def fastest_form(model: bytes, size: int) -> bytes:
    """The model in int8 if that is both faster and accurate here, else as it is."""
    nodes = onnx.load_from_string(model).graph.node
    # A star's time goes into look-ups, which fewer bits hardly speed up.
    if is_star(arrays_in(model)) or all(node.name.startswith(FLOAT_PREFIX) for node in nodes):
        return model
    trial = try_int8(model, size)
    if trial.speed_up >= _MIN_SPEED_UP and not trial.worthwhile:
        message = (
            "int8 is too inaccurate for this network, so it plays in float32: %.1f times slower."
        )
        logging.getLogger(__name__).warning(message, trial.speed_up)
    return trial.model if trial.worthwhile else model
