"""Matrix products with many rows and few columns, which are most of the star network's arithmetic.

A multiply-add takes several cycles, and a processor can start two in each. To keep it busy,
`multiply` works on as many sums at once as fit in its registers: those of four rows, for one
`Lanes` of columns or, where the registers are wide, three.
"""

import math
from enum import IntEnum

from gomoku_zero.compiled import FloatRows, compiled, inlined
from gomoku_zero.lanes import FIT_ONE_REGISTER, LANES, Lanes, filled, larger, load, spread, store

_COLUMNS_AT_ONCE = 3 * LANES if FIT_ONE_REGISTER else LANES

_Rows = tuple[int, int, int, int]
_Four = tuple[Lanes, Lanes, Lanes, Lanes]  # one for each of those rows


class Finish(IntEnum):
    """What to do with a result."""

    STORE = 0
    RECTIFY = 1  # store it with zero for what is negative
    ADD = 2  # to what is there


@inlined
def _first_sums(bias: FloatRows, out: FloatRows, rows: _Rows, lane: int, finish: int) -> _Four:
    a = b = c = d = load(bias, 0, lane) if len(bias) else filled(0.0)
    if finish == Finish.ADD:
        a, b = a + load(out, rows[0], lane), b + load(out, rows[1], lane)
        c, d = c + load(out, rows[2], lane), d + load(out, rows[3], lane)
    return a, b, c, d


@inlined
def _add_products(sums: _Four, factors: _Four, lanes: Lanes) -> _Four:
    a, b = sums[0] + factors[0] * lanes, sums[1] + factors[1] * lanes
    c, d = sums[2] + factors[2] * lanes, sums[3] + factors[3] * lanes
    return a, b, c, d


@inlined
def _store_sums(out: FloatRows, rows: _Rows, lane: int, sums: _Four, floor: Lanes) -> None:
    store(out, rows[0], lane, larger(sums[0], floor))
    store(out, rows[1], lane, larger(sums[1], floor))
    store(out, rows[2], lane, larger(sums[2], floor))
    store(out, rows[3], lane, larger(sums[3], floor))


@compiled
def multiply(
    left: FloatRows, turned: bool, right: FloatRows, bias: FloatRows, out: FloatRows, finish: int
) -> None:
    """(left.T if turned else left) @ right + bias, for the rows of `out`. `bias` may have none."""
    floor, last = filled(0.0 if finish == Finish.RECTIFY else -math.inf), len(out) - 1
    down, across = (1, left.shape[1]) if turned else (left.shape[1], 1)
    for row in range(0, len(out), 4):
        rows = row, min(row + 1, last), min(row + 2, last), min(row + 3, last)
        for lane in range(0, out.shape[1], _COLUMNS_AT_ONCE):
            columns = min(_COLUMNS_AT_ONCE, out.shape[1] - lane)
            has_second, has_third = columns > LANES, columns > 2 * LANES
            first = second = third = _first_sums(bias, out, rows, lane, finish)
            if has_second:
                second = _first_sums(bias, out, rows, lane + LANES, finish)
            if has_third:
                third = _first_sums(bias, out, rows, lane + 2 * LANES, finish)

            for inner in range(len(right)):
                factors = (
                    spread(left, 0, rows[0] * down + inner * across),
                    spread(left, 0, rows[1] * down + inner * across),
                    spread(left, 0, rows[2] * down + inner * across),
                    spread(left, 0, rows[3] * down + inner * across),
                )
                first = _add_products(first, factors, load(right, inner, lane))
                if has_second:
                    second = _add_products(second, factors, load(right, inner, lane + LANES))
                if has_third:
                    third = _add_products(third, factors, load(right, inner, lane + 2 * LANES))

            _store_sums(out, rows, lane, first, floor)
            if has_second:
                _store_sums(out, rows, lane + LANES, second, floor)
            if has_third:
                _store_sums(out, rows, lane + 2 * LANES, third, floor)


@compiled
def transform(inputs: FloatRows, layer: FloatRows, out: FloatRows, rows: int, finish: int) -> None:
    """inputs @ layer[1:] + layer[0], for the first `rows` rows."""
    multiply(inputs, False, layer[1:], layer[:1], out[:rows], finish)
