"""Matrix products in 16-bit integers, which are most of the star network's arithmetic.

A processor multiplies twice as many of these at once as of float32, and they take half the cache.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.compiled import FloatRows, Floats, compiled, inlined
from gomoku_zero.lanes import (
    LANES,
    WHOLE,
    IntRows,
    Lanes,
    ShortRows,
    add_pair,
    aligned,
    fraction,
    has_feature,
    larger,
    load,
    narrowed,
    store,
)

UNIT = 512  # a feature of 1.0, so they run from -64 to 64
ROWS = 4  # worked on at once, to share each load of the weights
_BIASES, _SHIFTS, _PAIRS = range(3)  # the rows of a layer; the last is the first of many
_MOST_SHIFT = 13  # which leaves an int32 room for eight times the features' range
# A product takes several cycles, so as many sums are under way as there are registers for.
_WIDEST = 3 * LANES if has_feature("avx512bw") else LANES
_Sums = tuple[Lanes, Lanes, Lanes, Lanes]  # one for each of the rows
_Product = tuple[ShortRows, IntRows, ShortRows, int, int]  # the arguments of `transform`


class Finish(IntEnum):
    STORE = 0
    RECTIFY = 1  # store the result, with zero for what is negative
    ADD = 2  # to what is there


def fixed(numbers: FloatRows, unit: float = UNIT) -> NDArray[np.int16]:
    return aligned(np.rint(unit * numbers).clip(1 - WHOLE, WHOLE - 1), np.int16)


def packed(weights: FloatRows, biases: Floats) -> IntRows:
    """A layer for `transform`. Each output's weights are shifted left until they fill an int16."""
    shifts = np.log2(WHOLE / np.abs(weights).max(axis=1).clip(min=1)).clip(0, _MOST_SHIFT) // 1
    pairs = fixed(weights * 2 ** shifts[:, None], 1).view(np.int32).T
    starts = (UNIT * biases).clip(-4 * WHOLE, 4 * WHOLE) + 0.5  # the half rounds
    layer = np.vstack([starts * 2**shifts, shifts, pairs])
    return aligned(np.pad(layer, [(0, 0), (0, -len(weights) % LANES)]), np.int32)


@inlined
def _add_pairs(inputs: ShortRows, row: int, pair: int, weights: Lanes, sums: _Sums) -> _Sums:
    return (
        add_pair(inputs, row, 2 * pair, weights, sums[0]),
        add_pair(inputs, row + 1, 2 * pair, weights, sums[1]),
        add_pair(inputs, row + 2, 2 * pair, weights, sums[2]),
        add_pair(inputs, row + 3, 2 * pair, weights, sums[3]),
    )


@inlined
def _finish(layer: IntRows, out: ShortRows, row: int, lane: int, sums: _Sums, finish: int) -> None:
    for offset in range(ROWS):
        result = narrowed(sums[offset], load(layer, _SHIFTS, lane))
        if finish == Finish.RECTIFY:
            result = larger(result, fraction(out, 0.0))
        elif finish == Finish.ADD:
            result = result + load(out, row + offset, lane)
        store(out, row + offset, lane, result)


@inlined
def _columns(product: _Product, first: int, width: int) -> None:
    """`transform` for `width` times `LANES` columns. The compiler drops the sums not stored."""
    inputs, layer, out, count, finish = product
    second, third = first + LANES * (width > 1), first + 2 * LANES * (width > 2)
    for row in range(0, count, ROWS):
        x, y, z = (
            load(layer, _BIASES, first),
            load(layer, _BIASES, second),
            load(layer, _BIASES, third),
        )
        a, b, c = (x, x, x, x), (y, y, y, y), (z, z, z, z)
        for pair in range(len(layer) - _PAIRS):
            a = _add_pairs(inputs, row, pair, load(layer, _PAIRS + pair, first), a)
            b = _add_pairs(inputs, row, pair, load(layer, _PAIRS + pair, second), b)
            c = _add_pairs(inputs, row, pair, load(layer, _PAIRS + pair, third), c)
        _finish(layer, out, row, first, a, finish)
        if width > 1:
            _finish(layer, out, row, second, b, finish)
        if width > 2:
            _finish(layer, out, row, third, c, finish)


@compiled
def transform(inputs: ShortRows, layer: IntRows, out: ShortRows, count: int, finish: int) -> None:
    """inputs @ weights.T + biases, for the first `count` rows, rounded up to `ROWS`."""
    product = inputs, layer, out, count, finish
    for lane in range(0, layer.shape[1], _WIDEST):
        columns = min(_WIDEST, layer.shape[1] - lane)
        if columns > 2 * LANES:
            _columns(product, lane, 3)
        elif columns > LANES:
            _columns(product, lane, 2)
        else:
            _columns(product, lane, 1)
