"""The star network's layers that join points, for one position.

Features are [row of its survey, channel], and channels come in multiples of `LANES`. The evaluator
runs these functions on int16, with taps and gates as fractions, and the learner on float32.
"""

from typing import NamedTuple

from gomoku_zero.compiled import inlined
from gomoku_zero.evaluation.star.dense import Finish, transform
from gomoku_zero.evaluation.star.survey import ARM, DIRECTIONS, NOWHERE, Survey
from gomoku_zero.lanes import LANES, AnyRows, Lanes, fraction, larger, load, store

SUM_SCALE = 1 / 32  # brings a sum over points to the size of their maximum
_WIDEST = 3 * LANES


class Block(NamedTuple):
    message: AnyRows  # these four: layers for `transform`
    context: AnyRows
    own: AnyRows
    out: AnyRows
    taps: AnyRows  # [(direction, distance)]: the weight of a message from there
    gates: AnyRows  # [line number]: how much gets through along such a line


class Inner(NamedTuple):
    """What a block works out on its way."""

    messages: AnyRows
    mixed: AnyRows
    pooled: AnyRows  # these two have one row
    context: AnyRows


@inlined
def embed(survey: Survey, table: AnyRows, context: AnyRows, out: AnyRows) -> None:
    """relu(the position's context + the table's rows for the point's four lines)"""
    for row in range(len(out)):
        for lane in range(0, out.shape[1], LANES):
            total = load(context, 0, lane)
            for direction in range(DIRECTIONS):
                total = total + load(table, survey.lines[row, direction], lane)
            store(out, row, lane, larger(total, fraction(out, 0.0)))


@inlined
def pool(features: AnyRows, out: AnyRows) -> None:
    """The scaled sums of the features, and then their maxima, which are at least zero."""
    channels, scale = features.shape[1], fraction(out, SUM_SCALE)
    for lane in range(0, channels, LANES):
        total = highest = fraction(out, 0.0)
        for row in range(NOWHERE + 1, len(features)):
            point = load(features, row, lane)
            total, highest = total + point * scale, larger(highest, point)
        store(out, 0, lane, total)
        store(out, 0, channels + lane, highest)


@inlined
def pair(survey: Survey, features: AnyRows, row: int, tap: int, lane: int) -> Lanes:
    """The sum of the features of the two points in one direction and at one distance."""
    ahead, behind = survey.neighbours[row, 2 * tap], survey.neighbours[row, 2 * tap + 1]
    return load(features, ahead, lane) + load(features, behind, lane)


@inlined
def sent(survey: Survey, taps: AnyRows, messages: AnyRows, row: int, line: int, lane: int) -> Lanes:
    """What comes to the point `row` along one of its lines, before the gate."""
    total = fraction(taps, 0.0)
    for distance in range(ARM):
        tap = line * ARM + distance
        total = total + load(taps, tap, lane) * pair(survey, messages, row, tap, lane)
    return total


@inlined
def _heard(survey: Survey, weights: Block, inner: Inner, row: int, line: int, lane: int) -> Lanes:
    total = sent(survey, weights.taps, inner.messages, row, line, lane)
    return total * load(weights.gates, survey.lines[row, line], lane)


@inlined
def _mix(survey: Survey, weights: Block, inner: Inner, first: int, width: int) -> None:
    """mixed = relu(mixed + context + what is heard), for `width` times `LANES` channels.

    They share the work of finding the neighbours. The compiler drops the sums that are not stored.
    """
    second, third = first + LANES * (width > 1), first + 2 * LANES * (width > 2)
    mixed, zero = inner.mixed, fraction(inner.mixed, 0.0)
    for row in range(NOWHERE + 1, len(mixed)):
        a = load(mixed, row, first) + load(inner.context, 0, first)
        b = load(mixed, row, second) + load(inner.context, 0, second)
        c = load(mixed, row, third) + load(inner.context, 0, third)
        for direction in range(DIRECTIONS):
            a = a + _heard(survey, weights, inner, row, direction, first)
            b = b + _heard(survey, weights, inner, row, direction, second)
            c = c + _heard(survey, weights, inner, row, direction, third)
        store(mixed, row, first, larger(a, zero))
        if width > 1:
            store(mixed, row, second, larger(b, zero))
        if width > 2:
            store(mixed, row, third, larger(c, zero))


@inlined
def block(survey: Survey, weights: Block, inner: Inner, features: AnyRows) -> None:
    """Add the block's change to `features`."""
    transform(features, weights.message, inner.messages, Finish.RECTIFY)
    inner.messages[NOWHERE] = 0
    pool(inner.messages, inner.pooled)
    transform(inner.pooled, weights.context, inner.context, Finish.STORE)
    transform(features, weights.own, inner.mixed, Finish.STORE)
    for lane in range(0, features.shape[1], _WIDEST):
        channels = min(_WIDEST, features.shape[1] - lane)
        if channels > 2 * LANES:
            _mix(survey, weights, inner, lane, 3)
        elif channels > LANES:
            _mix(survey, weights, inner, lane, 2)
        else:
            _mix(survey, weights, inner, lane, 1)
    transform(inner.mixed, weights.out, features, Finish.ADD)
