"""Matrix products, which are most of the star network's arithmetic.

The learner's are in float32. The evaluator's are in int16, of which a processor multiplies twice as
many at once.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.native.compiled import FloatRows, Floats, generic, inlined, unsigned
from gomoku_zero.native.lanes import (
    LANES,
    WHOLE,
    AnyRows,
    IntRows,
    Lanes,
    Span,
    add_product,
    aligned,
    has_feature,
    in_spans,
    load,
    narrowed,
    rectified,
    store,
)

UNIT = 512  # a feature of 1.0, so they run from -64 to 64
UNITS = 64, 128, 256, UNIT, 1024, 2048  # each network gets one of these
BIASES, SHIFT, WEIGHTS = range(3)  # the rows of a layer; the last is the first of many
_MOST_SHIFT = 13  # which leaves an int32 room for eight times the features' range
# A product takes several cycles, so as many sums are under way as there are registers for.
WIDEST = 3 if has_feature("avx512bw") else 1  # times `LANES`
_ROWS_AT_ONCE = 2 if has_feature("simd128") else 4
_Product = tuple[AnyRows, AnyRows, AnyRows, AnyRows, int]  # the arguments of `multiply`


class Finish(IntEnum):
    STORE = 0
    RECTIFY = 1  # store the result, with zero for what is negative
    ADD = 2  # to what is there


def fixed(numbers: FloatRows, unit: float = UNIT) -> NDArray[np.int16]:
    return aligned(np.rint(unit * numbers).clip(1 - WHOLE, WHOLE - 1), np.int16)


def packed(weights: FloatRows, biases: Floats, unit: int = UNIT) -> IntRows:
    """A layer for `transform`. The weights are shifted left until the largest fills an int16."""
    shift = np.log2(WHOLE / np.abs(weights).max(initial=1)).clip(0, _MOST_SHIFT) // 1
    pairs = fixed(weights, 2**shift).view(np.int32).T
    starts = (unit * biases).clip(-4 * WHOLE, 4 * WHOLE) + 0.5  # the half rounds
    layer = np.vstack([starts * 2**shift, np.full_like(starts, shift), pairs])
    return aligned(np.pad(layer, [(0, 0), (0, -len(weights) % LANES)]), np.int32)


@inlined
def _finish(product: _Product, row: int, lanes: Span, sums: Lanes, shift: int) -> None:
    _, _, _, out, finish = product
    result = narrowed(sums, shift)
    if finish == Finish.RECTIFY:
        result = rectified(result)
    elif finish == Finish.ADD:
        result = result + load(out, row, lanes)
    store(out, row, lanes, result)


@inlined
def _columns(product: _Product, lanes: Span) -> None:
    """`multiply` for these columns. Several rows at once share each load of the weights."""
    inputs, weights, layer, out, _ = product
    biases, shift = load(layer, BIASES, lanes), layer[SHIFT, 0]
    for start in range(0, len(out) - _ROWS_AT_ONCE + 1, _ROWS_AT_ONCE):
        i, j, k, m = unsigned(start), unsigned(start + 1), unsigned(start + 2), unsigned(start + 3)
        a = b = c = d = biases
        for inner in range(len(weights)):
            some = load(weights, inner, lanes)
            a, b = add_product(inputs[i, inner], some, a), add_product(inputs[j, inner], some, b)
            c, d = add_product(inputs[k, inner], some, c), add_product(inputs[m, inner], some, d)
        _finish(product, i, lanes, a, shift)
        _finish(product, j, lanes, b, shift)
        if _ROWS_AT_ONCE == 4:  # or else the compiler drops the work for these two
            _finish(product, k, lanes, c, shift)
            _finish(product, m, lanes, d, shift)
    for row in range(len(out) - len(out) % _ROWS_AT_ONCE, len(out)):
        a = biases
        for inner in range(len(weights)):
            a = add_product(inputs[unsigned(row), inner], load(weights, inner, lanes), a)
        _finish(product, row, lanes, a, shift)


@generic
def multiply(inputs: AnyRows, weights: AnyRows, layer: AnyRows, out: AnyRows, finish: int) -> None:
    """inputs @ weights + the layer's biases, for as many rows as `out` has."""
    in_spans(_columns, out.shape[1], WIDEST, ((inputs, weights, layer, out, finish),))


@inlined
def transform(inputs: AnyRows, layer: AnyRows, out: AnyRows, finish: int) -> None:
    multiply(inputs.view(layer.dtype), layer[WEIGHTS:], layer, out, finish)
