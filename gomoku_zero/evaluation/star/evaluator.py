"""The star network's forward pass, step for step as in `models/star/network.py`."""

import math
from typing import NamedTuple

import numpy as np

from gomoku_zero.evaluation.evaluator import Evaluation
from gomoku_zero.evaluation.planes import Plane, PlaneBatch
from gomoku_zero.evaluation.star.dense import Finish, transform
from gomoku_zero.evaluation.star.layers import Block, Inner, block, embed, pool, sum_scale
from gomoku_zero.evaluation.star.survey import (
    NOWHERE,
    Scratch,
    Survey,
    new_room,
    rows_of,
    survey_position,
)
from gomoku_zero.evaluation.star.weights import HIDDEN, StarWeights
from gomoku_zero.native.compiled import Array, FloatRows, boxed, compiled
from gomoku_zero.native.lanes import LANES, ShortRows, aligned


class Workspace(NamedTuple):
    """For one position at a time, whose features then stay in the fastest cache."""

    survey: Survey
    scratch: Array[Scratch]  # `boxed`
    features: ShortRows  # these four: [row of the survey]
    messages: ShortRows
    mixed: ShortRows
    outputs: ShortRows
    pooled: ShortRows  # these three have one row
    context: ShortRows
    hidden: ShortRows


class Star(NamedTuple):
    """An evaluator as compiled code takes it."""

    weights: StarWeights
    space: Workspace
    logits: FloatRows  # these two are room for the answers to one position
    values: FloatRows


@compiled
def evaluate(star: Star, batch: PlaneBatch, logits: FloatRows, values: FloatRows) -> None:
    """`values` has three rows; the others take the uncertainties and the draws."""
    weights, space = star.weights, star.space
    for position in range(len(batch)):
        rows = survey_position(batch[position], weights.stand_ins, space.survey, space.scratch[0])
        survey, features = rows_of(space.survey, 0, rows), space.features[:rows]
        inner = Inner(space.messages[:rows], space.mixed[:rows], space.pooled, space.context)
        colour = int(batch[position, Plane.COLOUR.value, 0, 0] < 0)
        scale = sum_scale(weights.pooling, rows)
        embed(survey, weights.embeddings, weights.colours[colour:], features)
        for n in range(len(weights.taps)):
            layers = weights.message[n], weights.context[n], weights.own[n], weights.out[n]
            block(survey, Block(*layers, weights.taps[n], weights.gates), inner, features, scale)
        transform(features, weights.head, inner.mixed, Finish.RECTIFY)

        transform(inner.mixed, weights.policy, space.outputs[:rows], Finish.STORE)
        logits[position] = weights.far_logit
        for row in range(NOWHERE + 1, rows):
            logits[position, survey.points[row]] = space.outputs[row, 0] / weights.unit
        pool(inner.mixed, scale, space.pooled)
        transform(space.pooled, weights.value_hidden, space.hidden, Finish.RECTIFY)
        transform(space.hidden, weights.value, space.outputs[:1], Finish.STORE)
        values[0, position] = math.tanh(space.outputs[0, 0] / weights.unit)
        values[1, position] = space.outputs[0, 1] / weights.unit
        values[2, position] = 1 / (1 + math.exp(-space.outputs[0, 2] / weights.unit))


class StarEvaluator:
    """For one size of board, and one thread at a time."""

    def __init__(self, weights: StarWeights, size: int) -> None:
        self._size, width = size, weights.head.shape[1]
        shapes = [(1 + size * size, n) for n in (width, width, width, LANES)]
        shapes += [(1, n) for n in (2 * width, width, HIDDEN)]
        arrays = (aligned(np.zeros(shape), np.int16) for shape in shapes)
        survey, scratch = new_room(1, size)
        answers = np.zeros((1, size * size), np.float32), np.zeros((3, 1), np.float32)
        self.compiled = Star(weights, Workspace(survey, boxed(scratch), *arrays), *answers)

    def for_another_thread(self) -> "StarEvaluator":
        return StarEvaluator(self.compiled.weights, self._size)

    def __call__(self, planes: PlaneBatch) -> Evaluation:
        assert planes.shape[2:] == (self._size, self._size), "compiled code checks no bounds"
        logits = np.empty((len(planes), self._size**2), np.float32)
        values = np.empty((3, len(planes)), np.float32)
        evaluate(self.compiled, planes, logits, values)
        return Evaluation(logits, *values)
