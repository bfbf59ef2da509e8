"""The layers in `gomoku_zero.evaluation.star` for float32, and their backward passes.

Most of those add to their outputs, which `accelerator` clears first.
"""

from typing import NamedTuple

import numpy as np

from gomoku_zero.compiled import FloatRows, compiled
from gomoku_zero.evaluation.star import layers
from gomoku_zero.evaluation.star.layers import SUM_SCALE
from gomoku_zero.evaluation.star.survey import ARM, DIRECTIONS, NOWHERE, Survey
from gomoku_zero.lanes import LANES, fraction, if_positive, load, store


class Star(NamedTuple):
    messages: FloatRows
    taps: FloatRows
    gates: FloatRows


@compiled
def embed(survey: Survey, table: FloatRows, context: FloatRows, out: FloatRows) -> None:
    layers.embed(survey, table, context, out)


@compiled
def mix(survey: Survey, star: Star, context: FloatRows, features: FloatRows) -> None:
    layers.mix(survey, layers.Star(*star), context, features)


@compiled
def pool(survey: Survey, features: FloatRows, out: FloatRows) -> None:
    layers.pool(survey, features, out)


@compiled
def relu_backward(
    survey: Survey, output: FloatRows, gradient: FloatRows, to: FloatRows, to_context: FloatRows
) -> None:
    """The gradient before a relu: for each row, and summed for each position."""
    for position in range(len(to_context)):
        for row in range(survey.starts[position], survey.starts[position + 1]):
            for lane in range(0, output.shape[1], LANES):
                inner = if_positive(load(output, row, lane), load(gradient, row, lane))
                store(to, row, lane, inner)
                store(to_context, position, lane, load(to_context, position, lane) + inner)


@compiled
def embed_backward(survey: Survey, gradient: FloatRows, to_table: FloatRows) -> None:
    for row in range(NOWHERE + 1, len(gradient)):
        for line in survey.lines[row]:
            for lane in range(0, gradient.shape[1], LANES):
                store(to_table, line, lane, load(to_table, line, lane) + load(gradient, row, lane))


@compiled
def mix_backward(survey: Survey, star: Star, gradient: FloatRows, to: Star) -> None:
    for row in range(NOWHERE + 1, len(gradient)):
        neighbours = survey.neighbours[row]
        for direction in range(DIRECTIONS):
            line = survey.lines[row, direction]
            for lane in range(0, gradient.shape[1], LANES):
                outer, heard = load(gradient, row, lane), fraction(gradient, 0.0)
                gated = outer * load(star.gates, line, lane)
                for distance in range(ARM):
                    tap = direction * ARM + distance
                    ahead, behind = neighbours[2 * tap], neighbours[2 * tap + 1]
                    both = load(star.messages, ahead, lane) + load(star.messages, behind, lane)
                    weight = load(star.taps, tap, lane)
                    heard, share = heard + weight * both, weight * gated
                    store(to.taps, tap, lane, load(to.taps, tap, lane) + gated * both)
                    store(to.messages, ahead, lane, load(to.messages, ahead, lane) + share)
                    store(to.messages, behind, lane, load(to.messages, behind, lane) + share)
                store(to.gates, line, lane, load(to.gates, line, lane) + outer * heard)
    to.messages[NOWHERE] = 0


@compiled
def pool_backward(
    survey: Survey, features: FloatRows, pooled: FloatRows, gradient: FloatRows, to: FloatRows
) -> None:
    """Points that tie for a maximum share its gradient."""
    channels = features.shape[1]
    for position in range(len(pooled)):
        first, end = survey.starts[position], survey.starts[position + 1]
        highest, ties = pooled[position, channels:], to[NOWHERE]
        of_sum, of_highest = gradient[position, :channels], gradient[position, channels:]
        for row in range(first, end):
            for channel in range(channels):
                ties[channel] += np.float32(features[row, channel] == highest[channel])
        for channel in range(channels):
            ties[channel] = of_highest[channel] / max(np.float32(1), ties[channel])
        for row in range(first, end):
            for channel in range(channels):
                is_highest = np.float32(features[row, channel] == highest[channel])
                to[row, channel] = (
                    np.float32(SUM_SCALE) * of_sum[channel] + is_highest * ties[channel]
                )
        ties[:] = 0
