"""Matrix products, which are most of the star network's arithmetic.

The learner's are in float32. The evaluator's are in int16, of which a processor multiplies twice as
many at once.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.compiled import FloatRows, Floats, generic, inlined
from gomoku_zero.lanes import (
    LANES,
    WHOLE,
    AnyRows,
    IntRows,
    Lanes,
    add_product,
    aligned,
    fraction,
    has_feature,
    larger,
    load,
    narrowed,
    store,
)

UNIT = 512  # a feature of 1.0, so they run from -64 to 64
BIASES, SHIFTS, WEIGHTS = range(3)  # the rows of a layer; the last is the first of many
_ROWS = 4  # worked on at once, to share each load of the weights
_MOST_SHIFT = 13  # which leaves an int32 room for eight times the features' range
# A product takes several cycles, so as many sums are under way as there are registers for.
_WIDEST = 3 * LANES if has_feature("avx512bw") else LANES
_Sums = tuple[Lanes, Lanes, Lanes, Lanes]  # one for each of the rows
_Product = tuple[AnyRows, AnyRows, AnyRows, AnyRows, int]  # the arguments of `multiply`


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
def _add_products(factors: tuple[float, ...], weights: Lanes, sums: _Sums) -> _Sums:
    a, b = add_product(factors[0], weights, sums[0]), add_product(factors[1], weights, sums[1])
    c, d = add_product(factors[2], weights, sums[2]), add_product(factors[3], weights, sums[3])
    return a, b, c, d


@inlined
def _finish(product: _Product, row: int, lane: int, sums: _Sums) -> None:
    _, _, layer, out, finish = product
    for offset in range(_ROWS):
        if row + offset < len(out):
            result = narrowed(sums[offset], load(layer, SHIFTS, lane))
            if finish == Finish.RECTIFY:
                result = larger(result, fraction(out, 0.0))
            elif finish == Finish.ADD:
                result = result + load(out, row + offset, lane)
            store(out, row + offset, lane, result)


@inlined
def _columns(product: _Product, first: int, width: int) -> None:
    """`multiply` for `width` times `LANES` columns. The compiler drops the sums not stored."""
    inputs, weights, layer, out, _ = product
    second, third, last = first + LANES * (width > 1), first + 2 * LANES * (width > 2), len(out) - 1
    x, y, z = load(layer, BIASES, first), load(layer, BIASES, second), load(layer, BIASES, third)
    for row in range(0, len(out), _ROWS):
        a, b, c = (x, x, x, x), (y, y, y, y), (z, z, z, z)
        i, j, k = min(row + 1, last), min(row + 2, last), min(row + 3, last)
        for inner in range(len(weights)):
            factors = inputs[row, inner], inputs[i, inner], inputs[j, inner], inputs[k, inner]
            a = _add_products(factors, load(weights, inner, first), a)
            b = _add_products(factors, load(weights, inner, second), b)
            c = _add_products(factors, load(weights, inner, third), c)
        _finish(product, row, first, a)
        if width > 1:
            _finish(product, row, second, b)
        if width > 2:
            _finish(product, row, third, c)


@generic
def multiply(inputs: AnyRows, weights: AnyRows, layer: AnyRows, out: AnyRows, finish: int) -> None:
    """inputs @ weights + the layer's biases, for as many rows as `out` has."""
    product = inputs, weights, layer, out, finish
    for lane in range(0, out.shape[1], _WIDEST):
        columns = min(_WIDEST, out.shape[1] - lane)
        if columns > 2 * LANES:
            _columns(product, lane, 3)
        elif columns > LANES:
            _columns(product, lane, 2)
        else:
            _columns(product, lane, 1)


@inlined
def transform(inputs: AnyRows, layer: AnyRows, out: AnyRows, finish: int) -> None:
    multiply(inputs.view(layer.dtype), layer[WEIGHTS:], layer, out, finish)
