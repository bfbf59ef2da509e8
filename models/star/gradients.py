"""The layers in `gomoku_zero.evaluation.star` for a batch in float32, and their backward passes.

They finish one position before the next, so its features stay in the processor's cache. `to_x` is
the loss's gradient for `x`. Those for weights are added to what is there.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.evaluation.planes import PlaneBatch
from gomoku_zero.evaluation.star import layers
from gomoku_zero.evaluation.star.dense import SHIFT, WEIGHTS, WIDEST, Finish, multiply, transform
from gomoku_zero.evaluation.star.layers import pairs, sum_scale, taps_along, weighted
from gomoku_zero.evaluation.star.survey import (
    ARM,
    DIRECTIONS,
    NOWHERE,
    Scratch,
    StandIns,
    Survey,
    list_points,
    rows_of,
    survey_position,
)
from gomoku_zero.native.compiled import FloatRows, Floats, Ints, compiled, inlined, unsigned
from gomoku_zero.native.lanes import (
    LANES,
    Lanes,
    Span,
    fraction,
    if_at_least,
    in_spans,
    load,
    store,
)

_IntRows = Annotated[NDArray[np.int64], np.int64, 2]
_TINY = 1e-30
_STRETCH = 128  # rows whose features fit the fastest cache


class Batch(NamedTuple):
    surveys: Survey  # one after another
    starts: Ints  # [position]: its first row; and at the end, the number of rows
    pooling: Floats


class Block(NamedTuple):  # these two: as in `layers`
    message: FloatRows
    context: FloatRows
    own: FloatRows
    out: FloatRows
    taps: FloatRows
    gates: FloatRows


class Inner(NamedTuple):
    messages: FloatRows
    mixed: FloatRows
    pooled: FloatRows
    context: FloatRows


@inlined
def _part(inner: Inner, first: int, end: int, position: int) -> Inner:
    pooled, context = inner.pooled[position : position + 1], inner.context[position : position + 1]
    return Inner(inner.messages[first:end], inner.mixed[first:end], pooled, context)


@inlined
def _add(rows: FloatRows, row: int, lane: int, lanes: Lanes) -> None:
    store(rows, row, lane, load(rows, row, lane) + lanes)


@compiled
def _copy(source: FloatRows, target: FloatRows) -> None:
    for row in range(len(source)):
        for lane in range(0, source.shape[1], LANES):
            store(target, row, lane, load(source, row, lane))


@compiled
def _add_up(rows: FloatRows, to: FloatRows) -> None:
    """Into the first row of `to`, which in a layer holds the biases."""
    for lane in range(0, rows.shape[1], LANES):
        total = load(to, 0, lane)
        for row in range(len(rows)):
            total = total + load(rows, row, lane)
        store(to, 0, lane, total)


@compiled
def relu_backward(out: FloatRows, gradient: FloatRows, to: FloatRows) -> None:
    for row in range(len(out)):
        for lane in range(0, out.shape[1], LANES):
            outer = load(gradient, row, lane)
            store(to, row, lane, if_at_least(load(out, row, lane), fraction(outer, _TINY), outer))


@compiled
def count_rows(planes: PlaneBatch, room: Survey, scratch: Scratch, counts: Ints) -> None:
    for position in range(len(planes)):
        counts[position] = list_points(planes[position], room, scratch)


@compiled
def survey_batch(
    planes: PlaneBatch, stand_ins: StandIns, batch: Batch, scratch: Scratch, row_of: _IntRows
) -> None:
    for position in range(len(planes)):
        first = batch.starts[position]
        room = rows_of(batch.surveys, first, batch.starts[position + 1])
        row_of[position] = NOWHERE
        for row in range(NOWHERE + 1, survey_position(planes[position], stand_ins, room, scratch)):
            row_of[position, room.points[row]] = first + row


@compiled
def rank_lines(batch: Batch, ranks: Ints) -> None:
    """Number the lines that occur from zero on. `ranks` ends up above zero for those alone."""
    lines, count = batch.surveys.lines[: batch.starts[-1]], 0
    for row in range(len(lines)):
        for direction in range(DIRECTIONS):
            ranks[lines[row, direction]] = 1
    for number in range(len(ranks)):
        count += ranks[number]
        ranks[number] *= count
    for row in range(len(lines)):
        for direction in range(DIRECTIONS):
            lines[row, direction] = ranks[lines[row, direction]] - 1


@compiled
def linear(inputs: FloatRows, layer: FloatRows, out: FloatRows, finish: int) -> None:
    transform(inputs, layer, out, finish)


@compiled
def single(inputs: FloatRows, weights: FloatRows, out: FloatRows) -> None:
    """A layer with one output, and no bias."""
    for row in range(len(inputs)):
        total = np.float32(0)
        for lane in range(inputs.shape[1]):
            total += inputs[row, unsigned(lane)] * weights[0, unsigned(lane)]
        out[row, 0] = total


@compiled
def single_backward(
    inputs: FloatRows, weights: FloatRows, gradient: FloatRows, to_inputs: FloatRows, to: FloatRows
) -> None:
    for lane in range(0, inputs.shape[1], LANES):
        some, total = load(weights, 0, lane), load(to, 0, lane)
        for row in range(len(inputs)):
            outer = fraction(some, gradient[row, 0])
            store(to_inputs, row, lane, some * outer)
            total = total + load(inputs, row, lane) * outer
        store(to, 0, lane, total)


@compiled
def layer_backward(inputs: FloatRows, gradient: FloatRows, to_layer: FloatRows) -> None:
    no_biases = to_layer[SHIFT:]  # floats are not shifted, so that row stays zero
    for first in range(0, len(inputs), _STRETCH):
        some, outer = inputs[first : first + _STRETCH], gradient[first : first + _STRETCH]
        multiply(some.T, outer, no_biases, to_layer[WEIGHTS:], Finish.ADD)
        _add_up(outer, to_layer)


@compiled
def embed(batch: Batch, table: FloatRows, context: FloatRows, out: FloatRows) -> None:
    for position in range(len(context)):
        first, end = batch.starts[position], batch.starts[position + 1]
        layers.embed(rows_of(batch.surveys, first, end), table, context[position:], out[first:end])


@compiled
def embed_backward(
    batch: Batch, out: FloatRows, gradient: FloatRows, to_table: FloatRows, to_context: FloatRows
) -> None:
    for position in range(len(to_context)):
        for row in range(batch.starts[position], batch.starts[position + 1]):
            for lane in range(0, out.shape[1], LANES):
                outer = load(gradient, row, lane)
                inner = if_at_least(load(out, row, lane), fraction(outer, _TINY), outer)
                _add(to_context, position, lane, inner)
                for direction in range(DIRECTIONS):
                    _add(to_table, batch.surveys.lines[row, direction], lane, inner)


@compiled
def pool(batch: Batch, features: FloatRows, out: FloatRows) -> None:
    for position in range(len(out)):
        first, end = batch.starts[position], batch.starts[position + 1]
        layers.pool(features[first:end], sum_scale(batch.pooling, end - first), out[position:])


@compiled
def _pool_backward(
    batch: Batch, features: FloatRows, out: FloatRows, gradient: FloatRows, to: FloatRows
) -> None:
    """Points that tie for a maximum are alike, so the first of them can stand for all."""
    channels, to[NOWHERE] = features.shape[1], 0
    for lane in range(0, channels, LANES):
        highest, left = load(out, 0, channels + lane), load(gradient, 0, channels + lane)
        of_sum = load(gradient, 0, lane) * fraction(left, sum_scale(batch.pooling, len(features)))
        for row in range(NOWHERE + 1, len(features)):
            taken = if_at_least(load(features, row, lane), highest, left)
            left = left + taken * fraction(left, -1.0)
            store(to, row, lane, of_sum + taken)


@compiled
def pool_backward(
    batch: Batch, features: FloatRows, out: FloatRows, gradient: FloatRows, to: FloatRows
) -> None:
    for position in range(len(out)):
        first, end = batch.starts[position], batch.starts[position + 1]
        _pool_backward(
            batch, features[first:end], out[position:], gradient[position:], to[first:end]
        )


@compiled
def block(batch: Batch, weights: Block, inner: Inner, features: FloatRows, out: FloatRows) -> None:
    for position in range(len(inner.pooled)):
        first, end = batch.starts[position], batch.starts[position + 1]
        survey, here = rows_of(batch.surveys, first, end), _part(inner, first, end, position)
        _copy(features[first:end], out[first:end])
        scale = sum_scale(batch.pooling, end - first)
        layers.block(survey, layers.Block(*weights), layers.Inner(*here), out[first:end], scale)


@inlined
def _mix_backward(
    survey: Survey,
    weights: Block,
    to: Block,
    messages: FloatRows,
    to_inner: Inner,
    gated: FloatRows,
    lanes: Span,
) -> None:
    """A point is a neighbour of its neighbours, so gradients are gathered as messages are.

    `gated` is scratch.
    """
    zero = fraction(load(gated, NOWHERE, lanes), 0.0)
    store(gated, NOWHERE, lanes, zero)
    for direction in range(DIRECTIONS):
        taps = taps_along(weights.taps, direction, lanes)
        for row in range(NOWHERE + 1, len(messages)):
            line, outer = survey.lines[row, direction], load(to_inner.mixed, row, lanes)
            ungated = weighted(taps, pairs(survey, messages, row, direction, lanes))
            _add(to.gates, line, lanes, outer * ungated)
            store(gated, row, lanes, outer * load(weights.gates, line, lanes))
        a = b = c = d = zero  # the gradients of the four taps
        for row in range(NOWHERE + 1, len(messages)):
            both, sent = pairs(survey, gated, row, direction, lanes), load(messages, row, lanes)
            _add(to_inner.messages, row, lanes, weighted(taps, both))
            a, b = a + sent * both[0], b + sent * both[1]
            c, d = c + sent * both[2], d + sent * both[3]
        for distance, total in enumerate((a, b, c, d)):
            _add(to.taps, direction * ARM + distance, lanes, total)


@compiled
def block_backward(
    batch: Batch,
    turned: Block,
    to: Block,
    inner: Inner,
    room: Inner,
    features: FloatRows,
    gradient: FloatRows,
    to_features: FloatRows,
) -> None:
    """The layers of `turned` are transposed, and have no biases."""
    for position in range(len(inner.pooled)):
        first, end = batch.starts[position], batch.starts[position + 1]
        here, to_here = _part(inner, first, end, position), _part(room, 0, end - first, 0)
        survey = rows_of(batch.surveys, first, end)
        inputs, outer, to_inputs = features[first:end], gradient[first:end], to_features[first:end]

        layer_backward(here.mixed, outer, to.out)
        transform(outer, turned.out, to_here.mixed, Finish.STORE)
        relu_backward(here.mixed, to_here.mixed, to_here.mixed)
        to_here.context[0] = 0
        _add_up(to_here.mixed, to_here.context)
        layer_backward(here.pooled, to_here.context, to.context)
        transform(to_here.context, turned.context, to_here.pooled, Finish.STORE)
        _pool_backward(batch, here.messages, here.pooled, to_here.pooled, to_here.messages)
        given = survey, turned, to, here.messages, to_here, to_inputs
        in_spans(_mix_backward, features.shape[1], WIDEST, given)
        relu_backward(here.messages, to_here.messages, to_here.messages)

        _copy(outer, to_inputs)
        layer_backward(inputs, to_here.mixed, to.own)
        transform(to_here.mixed, turned.own, to_inputs, Finish.ADD)
        layer_backward(inputs, to_here.messages, to.message)
        transform(to_here.messages, turned.message, to_inputs, Finish.ADD)
