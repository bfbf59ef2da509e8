"""The star network's forward pass, step for step as in `models/star/network.py`."""

import math
from typing import NamedTuple

import numpy as np

from gomoku_zero.compiled import FloatRows, Floats, compiled
from gomoku_zero.evaluation.evaluator import Evaluation
from gomoku_zero.evaluation.planes import Plane, PlaneBatch
from gomoku_zero.evaluation.star.dense import ROWS, UNIT, Finish, transform
from gomoku_zero.evaluation.star.layers import Star, embed, mix, pool
from gomoku_zero.evaluation.star.survey import NOWHERE, Survey, new_survey, survey_batch
from gomoku_zero.evaluation.star.weights import HIDDEN, StarWeights
from gomoku_zero.lanes import ShortRows, aligned


class Workspace(NamedTuple):
    """For one position at a time, whose features then stay in the fastest cache."""

    survey: Survey
    features: ShortRows  # these three: [row of the survey]
    messages: ShortRows
    mixed: ShortRows
    pooled: ShortRows  # these three use their first row
    context: ShortRows
    hidden: ShortRows


@compiled
def _evaluate(
    weights: StarWeights, space: Workspace, batch: PlaneBatch, logits: FloatRows, values: Floats
) -> None:
    survey, features, messages, mixed, pooled, context, hidden = space
    for position in range(len(batch)):
        survey_batch(batch[position : position + 1], survey)
        rows, colour = survey.starts[1], int(batch[position, Plane.COLOUR.value, 0, 0] < 0)
        embed(survey, weights.embeddings, weights.colours[colour : colour + 1], features)
        for block in range(len(weights.taps)):
            transform(features, weights.message[block], messages, rows, Finish.RECTIFY)
            pool(survey, messages, pooled[:1])
            transform(pooled, weights.context[block], context, 1, Finish.STORE)
            transform(features, weights.own[block], mixed, rows, Finish.STORE)
            mix(survey, Star(messages, weights.taps[block], weights.gates), context[:1], mixed)
            transform(mixed, weights.out[block], features, rows, Finish.ADD)
        transform(features, weights.head, mixed, rows, Finish.RECTIFY)

        transform(mixed, weights.policy, messages, rows, Finish.STORE)
        logits[position] = weights.far_logit
        for row in range(NOWHERE + 1, rows):
            logits[position, survey.points[row]] = messages[row, 0] / UNIT
        pool(survey, mixed, pooled[:1])
        transform(pooled, weights.value_hidden, hidden, 1, Finish.RECTIFY)
        transform(hidden, weights.value, context, 1, Finish.STORE)
        values[position] = math.tanh(context[0, 0] / UNIT)


class StarEvaluator:
    """For one size of board, and one thread at a time."""

    def __init__(self, weights: StarWeights, size: int) -> None:
        self._weights, self._size, width = weights, size, weights.head.shape[1]
        shapes = [(size * size + ROWS, width)] * 3 + [(ROWS, n) for n in (2 * width, width, HIDDEN)]
        arrays = (aligned(np.zeros(shape), np.int16) for shape in shapes)
        self._space = Workspace(new_survey(1, size), *arrays)

    def __call__(self, planes: PlaneBatch) -> Evaluation:
        assert planes.shape[2:] == (self._size, self._size), "compiled code checks no bounds"
        logits = np.empty((len(planes), self._size**2), np.float32)
        values = np.empty(len(planes), np.float32)
        _evaluate(self._weights, self._space, planes, logits, values)
        return logits, values
