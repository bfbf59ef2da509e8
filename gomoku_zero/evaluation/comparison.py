"""How far apart two evaluators are, and how fast one is."""

import timeit
from dataclasses import dataclass

import numpy as np

from gomoku_zero.evaluation.evaluator import Evaluation, Evaluator, softmax
from gomoku_zero.evaluation.planes import PlaneBatch

TOLERANCE = 1e-3  # within it, two float32 forms of a network are one function
_MAX_VALUE_ERROR, _MAX_POLICY_ERROR = 0.04, 0.08  # the limits for forms with fewer bits


@dataclass(frozen=True)
class Difference:
    value_error: float  # mean absolute difference
    policy_error: float  # mean share of the probability that lies on other moves
    same_move: float  # share of positions with the same favourite

    @property
    def severity(self) -> float:
        """The worse of the two errors, as a multiple of its limit."""
        errors = self.value_error / _MAX_VALUE_ERROR, self.policy_error / _MAX_POLICY_ERROR
        return float(np.max(errors))

    @property
    def acceptable(self) -> bool:
        return self.severity <= 1


def difference(first: Evaluation, second: Evaluation) -> Difference:
    return Difference(
        value_error=float(np.abs(first.values - second.values).mean()),
        policy_error=float(
            np.abs(softmax(first.logits) - softmax(second.logits)).sum(axis=1).mean() / 2
        ),
        same_move=float((first.logits.argmax(axis=1) == second.logits.argmax(axis=1)).mean()),
    )


def largest_difference(first: Evaluator, second: Evaluator, *batches: PlaneBatch) -> float:
    """In any part of their answers."""
    answers = [(first(each), second(each)) for each in batches]
    pairs = [pair for one, other in answers for pair in zip(one, other, strict=True)]
    return float(np.max([np.abs(one - other).max() for one, other in pairs]))


def positions_per_second(evaluator: Evaluator, planes: PlaneBatch) -> float:
    """The best of a few calls, which is what other work on the machine disturbs least."""
    return len(planes) / min(timeit.repeat(lambda: evaluator(planes), repeat=3, number=1))
