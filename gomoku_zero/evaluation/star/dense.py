"""Matrix products with many rows and few columns, which are most of the star network's arithmetic.

A multiply-add takes several cycles, and a processor can start two in each. To keep it busy,
`multiply` works on as many sums at once as fit in its registers: those of four rows, for one
`Lanes` of columns or, where the registers are wide, three.
"""

import math
from enum import IntEnum

from gomoku_zero.compiled import FloatRows, compiled, inlined
from gomoku_zero.lanes import LANES, WIDEST, Lanes, filled, larger, load, spread, store

_Rows = tuple[int, int, int, int]
_Four = tuple[Lanes, Lanes, Lanes, Lanes]  # one for each of those rows
_Product = tuple[FloatRows, bool, FloatRows, FloatRows, FloatRows, int]  # see `multiply`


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


@inlined
def _multiply_tile(product: _Product, rows: _Rows, lane: int, width: int) -> None:
    """Work out four rows of `width` times `LANES` columns, from the column `lane` on."""
    left, turned, right, bias, out, finish = product
    down, across = (1, left.shape[1]) if turned else (left.shape[1], 1)
    first = second = third = _first_sums(bias, out, rows, lane, finish)
    if width > 1:
        second = _first_sums(bias, out, rows, lane + LANES, finish)
    if width > 2:
        third = _first_sums(bias, out, rows, lane + 2 * LANES, finish)

    for inner in range(len(right)):
        factors = (
            spread(left, 0, rows[0] * down + inner * across),
            spread(left, 0, rows[1] * down + inner * across),
            spread(left, 0, rows[2] * down + inner * across),
            spread(left, 0, rows[3] * down + inner * across),
        )
        first = _add_products(first, factors, load(right, inner, lane))
        if width > 1:
            second = _add_products(second, factors, load(right, inner, lane + LANES))
        if width > 2:
            third = _add_products(third, factors, load(right, inner, lane + 2 * LANES))

    floor = filled(0.0 if finish == Finish.RECTIFY else -math.inf)
    _store_sums(out, rows, lane, first, floor)
    if width > 1:
        _store_sums(out, rows, lane + LANES, second, floor)
    if width > 2:
        _store_sums(out, rows, lane + 2 * LANES, third, floor)


@compiled
def multiply(
    left: FloatRows, turned: bool, right: FloatRows, bias: FloatRows, out: FloatRows, finish: int
) -> None:
    """(left.T if turned else left) @ right + bias, for the rows of `out`. `bias` may have none."""
    product, last = (left, turned, right, bias, out, finish), len(out) - 1
    for row in range(0, len(out), 4):
        rows = row, min(row + 1, last), min(row + 2, last), min(row + 3, last)
        for lane in range(0, out.shape[1], WIDEST):
            columns = min(WIDEST, out.shape[1] - lane)
            # With a constant width, each case compiles to a loop that has no tests inside.
            if columns > 2 * LANES:
                _multiply_tile(product, rows, lane, 3)
            elif columns > LANES:
                _multiply_tile(product, rows, lane, 2)
            else:
                _multiply_tile(product, rows, lane, 1)


@compiled
def transform(inputs: FloatRows, layer: FloatRows, out: FloatRows, rows: int, finish: int) -> None:
    """inputs @ layer[1:] + layer[0], for the first `rows` rows."""
    multiply(inputs, False, layer[1:], layer[:1], out[:rows], finish)
