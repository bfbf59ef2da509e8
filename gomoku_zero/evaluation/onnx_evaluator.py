"""A network on the CPU, through ONNX Runtime."""

from typing import Any, Self

import numpy as np
import onnx
import onnxruntime

from gomoku_zero.evaluation.evaluator import Arrays, Evaluation
from gomoku_zero.evaluation.planes import PlaneBatch

INPUT = "planes"
OUTPUTS = ["policy", "value"]
# In a file these are only inner tensors, as programs may take all of its outputs for that pair.
UNCERTAINTY, DRAW = INNER_OUTPUTS = "value_uncertainty", "draw_chance"
_FATAL_ONLY = 4  # errors reach us as exceptions, and need not be logged as well


def _open_session(model: bytes, is_brief: bool) -> Any:
    options = onnxruntime.SessionOptions()
    if is_brief:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_cpu_mem_arena = False
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    return onnxruntime.InferenceSession(
        model, options, providers=["CPUExecutionProvider"], enable_fallback=0
    )


def arrays_in(model: bytes) -> Arrays:
    return {
        each.name: onnx.numpy_helper.to_array(each)
        for each in onnx.load_from_string(model).graph.initializer
        if not onnx.external_data_helper.uses_external_data(each)
    }


class OnnxEvaluator:
    def __init__(self, model: bytes, is_brief: bool = False) -> None:
        """One that `is_brief` runs slowly, but opens sooner and leaves 20 MiB less behind."""
        parsed = onnx.load_from_string(model)
        tensors = {name for node in parsed.graph.node for name in node.output}
        self._inner = [name for name in INNER_OUTPUTS if name in tensors]
        for name in self._inner:
            parsed.graph.output.add(name=name)
        model = parsed.SerializeToString() if self._inner else model
        self.session = _open_session(model, is_brief)

    def for_another_thread(self) -> Self:
        return self  # threads may run one session at once

    def __call__(self, planes: PlaneBatch) -> Evaluation:
        names, inputs = OUTPUTS + self._inner, {INPUT: planes.astype(np.float32)}
        logits, values, *more = self.session.run(names, inputs)
        flat = (each.astype(np.float32).reshape(len(planes)) for each in more)
        given = dict(zip(self._inner, flat, strict=True))
        return Evaluation.of(logits, values, *map(given.get, INNER_OUTPUTS))
