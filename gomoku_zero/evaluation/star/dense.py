"""A dense layer applied to many rows, which is most of the star network's arithmetic.

A multiply-add takes several cycles, and a processor can start two in each. To keep it busy,
`transform` works on as many sums at once as fit in its registers: those of four rows, for one
`Lanes` of outputs or, where the registers are wide, three.
"""

import math
from enum import IntEnum

from gomoku_zero.compiled import FloatRows, compiled, inlined
from gomoku_zero.lanes import FIT_ONE_REGISTER, LANES, Lanes, filled, larger, load, spread, store

ROWS_AT_ONCE = 4  # the arrays of `transform` need room for whole groups of rows
_OUTPUTS_AT_ONCE = 3 * LANES if FIT_ONE_REGISTER else LANES

_Four = tuple[Lanes, Lanes, Lanes, Lanes]  # one for each of those rows


class Finish(IntEnum):
    """What `transform` does with its result."""

    STORE = 0
    RECTIFY = 1  # store it with zero for what is negative
    ADD = 2  # to what is there


@inlined
def _first_sums(layer: FloatRows, out: FloatRows, row: int, lane: int, finish: int) -> _Four:
    a = b = c = d = load(layer, 0, lane)
    if finish == Finish.ADD:
        a, b = a + load(out, row, lane), b + load(out, row + 1, lane)
        c, d = c + load(out, row + 2, lane), d + load(out, row + 3, lane)
    return a, b, c, d


@inlined
def _add_products(sums: _Four, inputs: _Four, weights: Lanes) -> _Four:
    a, b = sums[0] + inputs[0] * weights, sums[1] + inputs[1] * weights
    c, d = sums[2] + inputs[2] * weights, sums[3] + inputs[3] * weights
    return a, b, c, d


@inlined
def _store_sums(out: FloatRows, row: int, lane: int, sums: _Four, floor: Lanes) -> None:
    store(out, row, lane, larger(sums[0], floor))
    store(out, row + 1, lane, larger(sums[1], floor))
    store(out, row + 2, lane, larger(sums[2], floor))
    store(out, row + 3, lane, larger(sums[3], floor))


@compiled
def transform(inputs: FloatRows, layer: FloatRows, out: FloatRows, rows: int, finish: int) -> None:
    """inputs @ layer[1:] + layer[0]"""
    floor = filled(0.0 if finish == Finish.RECTIFY else -math.inf)
    for row in range(0, rows, ROWS_AT_ONCE):
        for lane in range(0, layer.shape[1], _OUTPUTS_AT_ONCE):
            outputs = min(_OUTPUTS_AT_ONCE, layer.shape[1] - lane)
            has_second, has_third = outputs > LANES, outputs > 2 * LANES
            first = second = third = _first_sums(layer, out, row, lane, finish)
            if has_second:
                second = _first_sums(layer, out, row, lane + LANES, finish)
            if has_third:
                third = _first_sums(layer, out, row, lane + 2 * LANES, finish)

            for channel in range(len(layer) - 1):
                column = (
                    spread(inputs, row, channel),
                    spread(inputs, row + 1, channel),
                    spread(inputs, row + 2, channel),
                    spread(inputs, row + 3, channel),
                )
                first = _add_products(first, column, load(layer, 1 + channel, lane))
                if has_second:
                    second = _add_products(second, column, load(layer, 1 + channel, lane + LANES))
                if has_third:
                    third = _add_products(third, column, load(layer, 1 + channel, lane + 2 * LANES))

            _store_sums(out, row, lane, first, floor)
            if has_second:
                _store_sums(out, row, lane + LANES, second, floor)
            if has_third:
                _store_sums(out, row, lane + 2 * LANES, third, floor)
