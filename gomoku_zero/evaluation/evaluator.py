"""The one thing that tree search asks of patterns, ONNX Runtime and torch alike."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.evaluation.planes import PlaneBatch
from gomoku_zero.native.compiled import FloatRows, Floats


class Evaluation(NamedTuple):
    logits: FloatRows  # [N, y * size + x], not masked
    values: Floats  # [N], from -1 to 1 for the side to move
    uncertainties: Floats  # [N]: the log of a value's expected squared error, over a usual one's
    draws: Floats  # [N]: the chance that nobody wins

    @classmethod
    def of(
        cls,
        logits: FloatRows,
        values: Floats,
        uncertainties: Floats | None = None,
        draws: Floats | None = None,
    ) -> Self:
        """To an evaluator that does not say, every position is a usual one, and none is drawn."""
        more = (np.zeros_like(values) if each is None else each for each in (uncertainties, draws))
        return cls(logits, values, *more)


Evaluator = Callable[[PlaneBatch], Evaluation]
Arrays = Mapping[str, NDArray[np.float32]]  # a network's weights, by their names in a model file


@runtime_checkable
class Shareable(Protocol):
    """An evaluator that is worth running on several threads, since it releases the GIL."""

    def for_another_thread(self) -> Evaluator: ...


def softmax(logits: FloatRows) -> FloatRows:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    priors: FloatRows = weights / weights.sum(axis=1, keepdims=True)
    return priors
