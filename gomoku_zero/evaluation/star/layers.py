"""The star network's layers. Features are [row of a survey, channel], in multiples of `LANES`."""

import math
from enum import IntEnum
from typing import NamedTuple

from gomoku_zero.compiled import FloatRows, compiled
from gomoku_zero.evaluation.star.survey import ARM, DIRECTIONS, NOWHERE, Survey
from gomoku_zero.lanes import LANES, filled, larger, load, spread, store

SUM_SCALE = 1 / 32  # brings a sum over points to the size of their maximum
ROWS_AT_ONCE = 4  # in `transform`, whose arrays need room for whole groups of rows


class Finish(IntEnum):
    """What `transform` does with its result."""

    STORE = 0
    RECTIFY = 1  # store it with zero for what is negative
    ADD = 2  # to what is there


class Star(NamedTuple):
    """What reaches a point from the others on its four lines."""

    messages: FloatRows  # [row]; `mix` clears the row `NOWHERE`
    taps: FloatRows  # [(direction, distance)]: their weights
    gates: FloatRows  # [line number]: how much gets through along such a line


@compiled
def transform(inputs: FloatRows, layer: FloatRows, out: FloatRows, rows: int, finish: int) -> None:
    """inputs @ layer[1:] + layer[0], for four rows at once so that each weight is loaded once."""
    floor = filled(0.0 if finish == Finish.RECTIFY else -math.inf)
    for row in range(0, rows, ROWS_AT_ONCE):
        for lane in range(0, layer.shape[1], LANES):
            a = b = c = d = load(layer, 0, lane)
            if finish == Finish.ADD:
                a, b = a + load(out, row, lane), b + load(out, row + 1, lane)
                c, d = c + load(out, row + 2, lane), d + load(out, row + 3, lane)
            for channel in range(len(layer) - 1):
                weights = load(layer, 1 + channel, lane)
                a = a + weights * spread(inputs, row, channel)
                b = b + weights * spread(inputs, row + 1, channel)
                c = c + weights * spread(inputs, row + 2, channel)
                d = d + weights * spread(inputs, row + 3, channel)
            store(out, row, lane, larger(a, floor))
            store(out, row + 1, lane, larger(b, floor))
            store(out, row + 2, lane, larger(c, floor))
            store(out, row + 3, lane, larger(d, floor))


@compiled
def embed(survey: Survey, table: FloatRows, context: FloatRows, out: FloatRows) -> None:
    """relu(the position's context + the table's rows for the point's four lines)"""
    for position in range(len(context)):
        for row in range(survey.starts[position], survey.starts[position + 1]):
            for lane in range(0, out.shape[1], LANES):
                total = load(context, position, lane)
                for direction in range(DIRECTIONS):
                    total = total + load(table, survey.lines[row, direction], lane)
                store(out, row, lane, larger(total, filled(0.0)))


@compiled
def mix(survey: Survey, star: Star, context: FloatRows, features: FloatRows) -> None:
    """features = relu(features + the position's context + the star's messages)"""
    star.messages[NOWHERE] = 0
    for position in range(len(context)):
        for row in range(survey.starts[position], survey.starts[position + 1]):
            neighbours = survey.neighbours[row]
            for lane in range(0, features.shape[1], LANES):
                total = load(features, row, lane) + load(context, position, lane)
                for direction in range(DIRECTIONS):
                    line = filled(0.0)
                    for distance in range(ARM):
                        tap = direction * ARM + distance
                        ahead = load(star.messages, neighbours[2 * tap], lane)
                        behind = load(star.messages, neighbours[2 * tap + 1], lane)
                        line = line + load(star.taps, tap, lane) * (ahead + behind)
                    total = total + line * load(star.gates, survey.lines[row, direction], lane)
                store(features, row, lane, larger(total, filled(0.0)))


@compiled
def pool(survey: Survey, features: FloatRows, out: FloatRows) -> None:
    """For each position, the scaled sums of its features and then their maxima, at least zero."""
    channels = features.shape[1]
    for position in range(len(out)):
        for lane in range(0, channels, LANES):
            total = highest = filled(0.0)
            for row in range(survey.starts[position], survey.starts[position + 1]):
                point = load(features, row, lane)
                total, highest = total + point, larger(highest, point)
            store(out, position, lane, total * filled(SUM_SCALE))
            store(out, position, channels + lane, highest)
