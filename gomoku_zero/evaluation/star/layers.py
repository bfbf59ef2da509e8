"""The star network's layers that join points.

Features are [row of a survey, channel], and channels come in multiples of `LANES`. The evaluator
runs these functions on int16, with taps and gates as fractions, and the learner on float32.
"""

from typing import NamedTuple

from gomoku_zero.compiled import inlined
from gomoku_zero.evaluation.star.survey import ARM, DIRECTIONS, NOWHERE, Survey
from gomoku_zero.lanes import LANES, AnyRows, Lanes, fraction, larger, load, store

SUM_SCALE = 1 / 32  # brings a sum over points to the size of their maximum
_WIDEST = 3 * LANES


class Star(NamedTuple):
    """What reaches a point from the others on its four lines."""

    messages: AnyRows  # [row]; `mix` clears the row `NOWHERE`
    taps: AnyRows  # [(direction, distance)]: their weights
    gates: AnyRows  # [line number]: how much gets through along such a line


@inlined
def embed(survey: Survey, table: AnyRows, context: AnyRows, out: AnyRows) -> None:
    """relu(the position's context + the table's rows for the point's four lines)"""
    for position in range(len(context)):
        for row in range(survey.starts[position], survey.starts[position + 1]):
            for lane in range(0, out.shape[1], LANES):
                total = load(context, position, lane)
                for direction in range(DIRECTIONS):
                    total = total + load(table, survey.lines[row, direction], lane)
                store(out, row, lane, larger(total, fraction(out, 0.0)))


@inlined
def _heard(survey: Survey, star: Star, row: int, direction: int, lane: int) -> Lanes:
    """What reaches the point `row` along one of its lines."""
    neighbours, total = survey.neighbours[row], fraction(star.taps, 0.0)
    for distance in range(ARM):
        tap = direction * ARM + distance
        ahead = load(star.messages, neighbours[2 * tap], lane)
        behind = load(star.messages, neighbours[2 * tap + 1], lane)
        total = total + load(star.taps, tap, lane) * (ahead + behind)
    return total * load(star.gates, survey.lines[row, direction], lane)


@inlined
def _mix_channels(
    survey: Survey, star: Star, context: AnyRows, features: AnyRows, first: int, width: int
) -> None:
    """`mix` for `width` times `LANES` channels, which share the work of finding the neighbours."""
    second, third = first + LANES * (width > 1), first + 2 * LANES * (width > 2)
    zero = fraction(features, 0.0)
    for position in range(len(context)):
        for row in range(survey.starts[position], survey.starts[position + 1]):
            a = load(features, row, first) + load(context, position, first)
            b = load(features, row, second) + load(context, position, second)
            c = load(features, row, third) + load(context, position, third)
            for direction in range(DIRECTIONS):
                a = a + _heard(survey, star, row, direction, first)
                b = b + _heard(survey, star, row, direction, second)
                c = c + _heard(survey, star, row, direction, third)
            # The compiler drops the sums that are not stored.
            store(features, row, first, larger(a, zero))
            if width > 1:
                store(features, row, second, larger(b, zero))
            if width > 2:
                store(features, row, third, larger(c, zero))


@inlined
def mix(survey: Survey, star: Star, context: AnyRows, features: AnyRows) -> None:
    """features = relu(features + the position's context + the star's messages)"""
    star.messages[NOWHERE] = 0
    for lane in range(0, features.shape[1], _WIDEST):
        channels = min(_WIDEST, features.shape[1] - lane)
        if channels > 2 * LANES:
            _mix_channels(survey, star, context, features, lane, 3)
        elif channels > LANES:
            _mix_channels(survey, star, context, features, lane, 2)
        else:
            _mix_channels(survey, star, context, features, lane, 1)


@inlined
def pool(survey: Survey, features: AnyRows, out: AnyRows) -> None:
    """For each position, the scaled sums of its features and then their maxima, at least zero."""
    channels, scale = features.shape[1], fraction(out, SUM_SCALE)
    for position in range(len(out)):
        for lane in range(0, channels, LANES):
            total = highest = fraction(out, 0.0)
            for row in range(survey.starts[position], survey.starts[position + 1]):
                point = load(features, row, lane)
                total, highest = total + point * scale, larger(highest, point)
            store(out, position, lane, total)
            store(out, position, channels + lane, highest)
